//! `laurel serve`: the playground.

mod dafny;
mod limits;
mod replicas;

use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::NonEmptyStringValueParser;
use laurel_proxy::http::{Access, Config, Course, Origin, Page, Server};
use laurel_terminal::model::ModelArguments;
use laurel_terminal::signal;
use tokio::net::TcpListener;
use tracing::level_filters::LevelFilter;

use crate::course::Material;
use crate::{log, page};

const DEFAULT_PORT: u16 = 8080;

/// Serve the playground
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = DEFAULT_PORT)]
    port: u16,
    /// Serve a built page from this folder, instead of the one in this program
    #[arg(long, value_name = "FOLDER")]
    page: Option<PathBuf>,
    /// Offer the exercises in this folder
    #[arg(long, value_name = "DIR")]
    course: Option<PathBuf>,
    /// Serve no hint, repair, solution or model reply, whatever course.toml says
    #[arg(long, requires = "course")]
    assessed: bool,
    /// off, error, warn, info or debug [default: info if other machines can connect, else warn]
    #[arg(long, value_name = "LEVEL", env = log::VARIABLE)]
    log_level: Option<LevelFilter>,
    #[command(flatten)]
    dafny: dafny::DafnyArguments,
    #[command(flatten)]
    access: AccessArguments,
    #[command(flatten)]
    replicas: replicas::ReplicaArguments,
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    programs: limits::ProgramLimits,
    #[command(flatten)]
    requests: limits::RequestLimits,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Access")]
struct AccessArguments {
    /// A public name that this server answers to; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = host_name)]
    allow_host: Vec<String>,
    /// Another site whose pages may use this server, such as an exported playground; may be repeated
    #[arg(long, value_name = "URL", value_delimiter = ',')]
    allow_origin: Vec<Origin>,
    /// Other sites that may show the playground in a frame; may be repeated
    #[arg(long, value_name = "URL", value_delimiter = ',')]
    frame_ancestors: Vec<String>,
    /// Requests come through a reverse proxy that sets X-Forwarded-For
    #[arg(long)]
    behind_proxy: bool,
    /// What users must give to use the model [default: a new one, asked of other machines only]
    #[arg(long, value_name = "CODE", env = "LAUREL_CLASS_CODE", hide_env_values = true)]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    class_code: Option<String>,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments {
        host,
        port,
        page,
        course,
        assessed,
        log_level,
        dafny,
        access,
        replicas,
        model,
        programs,
        requests,
    } = arguments;
    let (page, model, replicas) = (choose_page(page)?, model.client()?, replicas.read()?);
    let material = course.map(|folder| read_course(&folder, assessed)).transpose()?;
    let is_assessed = material.as_ref().is_some_and(|material| material.course.assessed);
    ensure!(!(is_assessed && model.is_some()), "an assessed course is served with no --model");
    let listener = listen(&host, port).await?;
    let address = listener.local_addr()?;
    let class_code = access.class_code.clone();
    let access = access.for_address(&host, address.ip());
    let (public, other_sites) = (access.public, !access.origins.is_empty());
    log::start(log_level.unwrap_or(if public { LevelFilter::INFO } else { LevelFilter::WARN }));

    let checkers = dafny.checkers(public, programs.into()).await?;
    let course = match material {
        Some(mut material) => {
            material.finish(&checkers).await?;
            material.check_secrecy_with(&checkers).await?;
            let json = serde_json::to_string(&material.course.for_students())?;
            Some(Course { json: json.into(), assessed: is_assessed })
        }
        None => None,
    };
    let code_is_made_up = class_code.is_none();
    let server = Server::new(Config {
        checkers: checkers.clone(),
        model,
        class_code,
        page,
        course,
        access,
        limits: requests.into(),
        replicas,
    })
    .await?;
    let stop = signal::stop()?;
    announce(address);
    if code_is_made_up
        && (public || other_sites)
        && let Some(code) = server.class_code()
    {
        println!("The class code for the model is {code}");
    }
    tokio::spawn(dafny::warm_up(checkers));
    server.run(listener, stop).await;
    Ok(ExitCode::SUCCESS)
}

impl AccessArguments {
    fn for_address(self, host: &str, address: IpAddr) -> Access {
        Access {
            public: !address.is_loopback() || self.behind_proxy || !self.allow_host.is_empty(),
            behind_proxy: self.behind_proxy,
            hosts: self.allow_host.into_iter().chain([host.to_owned()]).collect(),
            origins: self.allow_origin,
            frame_ancestors: self.frame_ancestors,
        }
    }
}

fn read_course(folder: &Path, assessed: bool) -> Result<Material> {
    let mut material = Material::of_folder(folder)?;
    material.course.assessed |= assessed;
    material.check_secrecy()?;
    Ok(material)
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let plain = !text.is_empty() && !text.contains([':', '/', '*']);
    plain.then(|| text.to_owned()).ok_or("expected one name with no port, such as lab.example.org")
}

fn choose_page(folder: Option<PathBuf>) -> Result<Page> {
    let Some(folder) = folder else {
        if page::FILES.is_empty() {
            eprintln!("note: {}", page::MISSING);
        }
        return Ok(Page::Embedded(page::FILES));
    };
    ensure!(folder.join("index.html").is_file(), "{} has no index.html", folder.display());
    Ok(Page::Folder(folder))
}

async fn listen(host: &str, port: u16) -> Result<TcpListener> {
    match TcpListener::bind((host.trim_matches(['[', ']']), port)).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(anyhow!(
            "port {port} is taken by another program; choose another with --port, or any free one \
             with --port 0"
        )),
        bound => bound.with_context(|| format!("cannot listen on {host}, port {port}")),
    }
}

fn announce(address: SocketAddr) {
    let port = address.port();
    if !address.ip().is_unspecified() {
        return println!("Laurel Playground is at http://{address}/");
    }
    println!("Laurel Playground is at http://localhost:{port}/");
    for interface in if_addrs::get_if_addrs().unwrap_or_default() {
        if interface.ip().is_ipv4() && !interface.is_loopback() {
            println!("On {}, it is at http://{}:{port}/", interface.name, interface.ip());
        }
    }
}
