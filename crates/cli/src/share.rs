//! `laurel share`: prints a link that holds a program.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use anyhow::{Result, bail, ensure};
use laurel_core::source::SourceFile;
use laurel_core::verify::Options;
use laurel_project::Project;
use laurel_proxy::install;
use laurel_share::{Address, Snapshot, link};
use laurel_syntax::Program;
use laurel_terminal::plain;
use toml::Value;

use crate::batch::selection::select;

/// Print a playground link that holds a program
///
/// The link has the files, all that they include, the Dafny version and the options. Nothing is
/// uploaded, and anyone who has the link can read them.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The Dafny files of one program
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The playground that the link opens in
    #[arg(long, value_name = "URL", env = "LAUREL_BASE_URL")]
    #[arg(default_value = "http://127.0.0.1:8080/")]
    base_url: Address,
    /// The lemma, method or function to repair [default: the first that fails]
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
    /// The Dafny whose version the link names, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
    /// Flags for Dafny, such as --function-syntax:3; they add to those of dfyconfig.toml
    #[arg(last = true, value_name = "DAFNY FLAGS")]
    flags: Vec<String>,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    let projects = laurel_project::load_self_contained(&arguments.files)?;
    let [project] = &*projects else {
        bail!("these files belong to different projects, and a link holds one program");
    };
    let files = program(project)?;
    let target = arguments.member.map(|name| member(project, &files, name)).transpose()?;
    let options = options(project, &arguments.flags)?;
    // A link is of use to others even where no Dafny is installed.
    let dafny = match install::locate(arguments.dafny.as_deref()) {
        Ok(installation) => Some(installation.version),
        Err(error) if arguments.dafny.is_some() => return Err(error.into()),
        Err(_) => None,
    };
    let names: Vec<String> = files.iter().map(|file| plain(&file.name)).collect();
    let fragment = link::encode(&Snapshot { files, target, dafny, options, recording: None })?;

    println!("{}", arguments.base_url.link(&fragment));
    let version = dafny.map_or("any Dafny".into(), |version| format!("Dafny {version}"));
    eprintln!("The link holds {}, for {version}.", names.join(", "));
    if arguments.base_url.is_localhost() {
        eprintln!(
            "note: it points at localhost. Others can paste it under Open in any playground, or \
             give it to `laurel fix`; --base-url names another playground."
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// The files that were asked for and those that they need, and no others of the project.
fn program(project: &Project) -> Result<Vec<SourceFile>> {
    let (mut candidates, mut wanted) = (Vec::new(), Vec::new());
    for target in &project.targets {
        wanted.push(project.index(target)?);
        for file in project.program(target)? {
            if !candidates.contains(&file) {
                candidates.push(file);
            }
        }
    }
    // A program to check may hold a file too many, such as one with a function that is named like a
    // local variable. A link may not, so each file has to be included or really used.
    let parsed = Program::new(candidates.iter().map(|&file| project.files[file].text.as_str()));
    let mut needed = HashSet::new();
    while let Some(file) = wanted.pop() {
        if !needed.insert(file) {
            continue;
        }
        wanted.extend(project.includes(file)?);
        for (user, _) in parsed.decls().filter(|(_, decl)| candidates[decl.file] == file) {
            let used = parsed.uses().direct(user).into_iter().chain(parsed.ancestry(user));
            wanted.extend(used.map(|id| candidates[parsed[id].file]));
        }
    }
    candidates.retain(|file| needed.contains(file));
    Ok(candidates.into_iter().map(|file| project.with_mark(file)).collect())
}

/// The qualified name that `name` stands for.
fn member(project: &Project, files: &[SourceFile], name: String) -> Result<String> {
    let selection = select(slice::from_ref(project), slice::from_ref(&name))?;
    let found =
        files.iter().flat_map(|file| laurel_syntax::outline(&laurel_syntax::parse(&file.text)));
    let mut names: Vec<String> = found.map(|declaration| declaration.name).collect();
    names.retain(|name| selection.includes(name));
    ensure!(names.len() == 1, "{name} could be any of {}", names.join(", "));
    Ok(names.remove(0))
}

pub(crate) fn options(project: &Project, flags: &[String]) -> Result<Options> {
    let mut options = Options::default();
    for (name, value) in project.options().clone() {
        let value = if let Value::String(text) = value { text } else { value.to_string() };
        if set(&mut options, &name, &value).is_none() {
            eprintln!(
                "note: the project's option {} is not one that anyone may choose, and is left out",
                plain(&name)
            );
        }
    }
    let mut flags = flags.iter().peekable();
    while let Some(flag) = flags.next() {
        let written = flag.trim_start_matches('-');
        let (name, value) = written.split_once([':', '=']).unwrap_or_else(|| {
            (written, flags.next_if(|next| !next.starts_with('-')).map_or("true", String::as_str))
        });
        ensure!(set(&mut options, name, value).is_some(), "a link cannot hold the flag {flag}");
    }
    Ok(options)
}

/// `None` unless this is one of the options that anyone may choose, with a value that it takes.
fn set(options: &mut Options, name: &str, value: &str) -> Option<()> {
    match (name, value) {
        ("function-syntax", "3" | "4") => options.function_syntax_3 = value == "3",
        ("unicode-char", _) => options.unicode_char = Some(value.parse().ok()?),
        ("standard-libraries", _) => options.standard_libraries = value.parse().ok()?,
        ("isolate-assertions", _) => options.isolate_assertions = value.parse().ok()?,
        ("relax-definite-assignment", _) => {
            options.relax_definite_assignment = value.parse().ok()?
        }
        ("disable-nonlinear-arithmetic", _) => {
            options.disable_nonlinear_arithmetic = value.parse().ok()?;
        }
        _ => return None,
    }
    Some(())
}
