//! `laurel course gradescope`: the zip from which Gradescope builds a course's autograder.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, slice};

use anyhow::{Context, Error, Result, ensure};
use laurel_core::verify::DafnyVersion;
use laurel_project::{absolute, shown};
use laurel_proxy::install::Release;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::discover::name_in;
use super::grader::{GraderArguments, Share};
use super::manifest;
use super::material::Material;

/// Write the autograder zip that Gradescope takes for a course
///
/// It holds your solutions, so give it to Gradescope alone.
#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The course's folder
    #[arg(value_name = "DIR")]
    path: PathBuf,
    /// The zip to write
    #[arg(long, value_name = "FILE", default_value = "autograder.zip")]
    out: PathBuf,
    /// The `laurel` for x86-64 Linux that grades there [default: this one]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Put Dafny's archive from this folder in the zip, so that Gradescope need not download it
    #[arg(long, value_name = "FOLDER")]
    archives: Option<PathBuf>,
    /// The time-out that the assignment has on Gradescope
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u32).range(10..))]
    time_limit: u32,
    /// The memory that the assignment has on Gradescope
    #[arg(long, value_name = "MB", default_value_t = 768, value_parser = clap::value_parser!(u32).range(512..))]
    memory: u32,
    #[command(flatten)]
    grader: GraderArguments,
}

pub(super) async fn run(arguments: Arguments) -> Result<ExitCode> {
    laurel_project::check_writable(&arguments.out)?;
    let binary = linux_binary(arguments.binary.as_deref())?;
    let mut material = Material::of_folder(&arguments.path)?;
    let checker = arguments.grader.checker(&material.course.exercises, Share::default()).await?;
    material.finish(slice::from_ref(&checker)).await?;
    let dafny = checker.version();
    let setup = include_str!("setup.sh").replace("@SETUP@", &setup_flags(dafny)?);

    let mut zip = Packer(ZipWriter::new(Cursor::new(Vec::new())));
    let course = add_course(&mut zip, &absolute(&arguments.path)?, &material, dafny)?;
    let run = include_str!("run_autograder")
        .replace("@SECONDS@", &arguments.time_limit.to_string())
        .replace("@MEGABYTES@", &arguments.memory.to_string())
        .replace("@COURSE@", &course.replace('\'', r"'\''"));
    zip.add("setup.sh", 0o755, setup.as_bytes())?;
    zip.add("run_autograder", 0o755, run.as_bytes())?;
    zip.add("laurel", 0o755, &binary)?;
    if let Some(folder) = &arguments.archives {
        add_dafny(&mut zip, folder, dafny)?;
    }
    laurel_project::write(&arguments.out, zip.0.finish()?.into_inner())?;

    let points =
        material.course.exercises.iter().fold(0.0, |sum, exercise| sum + exercise.points());
    eprintln!(
        "Wrote {}. On Gradescope, set the autograder's points to {points}, and upload it under Configure Autograder.",
        arguments.out.display()
    );
    Ok(ExitCode::SUCCESS)
}

struct Packer(ZipWriter<Cursor<Vec<u8>>>);

impl Packer {
    fn add(&mut self, name: &str, mode: u32, bytes: &[u8]) -> Result<()> {
        let options =
            SimpleFileOptions::default().unix_permissions(mode).compression_level(Some(1));
        self.0.start_file(name, options)?;
        Ok(self.0.write_all(bytes)?)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", shown(path)))
}

fn linux_binary(named: Option<&Path>) -> Result<Vec<u8>> {
    const ELF: &[u8] = b"\x7fELF";
    const X86_64: &[u8] = &[0x3e, 0];
    let path = named.map_or_else(env::current_exe, |path| Ok(path.to_owned()))?;
    let binary = read(&path)?;
    ensure!(
        binary.starts_with(ELF) && binary.get(18..20) == Some(X86_64),
        "Gradescope runs x86-64 Linux, and {} is no program for that; name the `laurel` of that release archive with --binary",
        path.display()
    );
    Ok(binary)
}

/// What makes `laurel setup` install this very version, or fail.
fn setup_flags(dafny: DafnyVersion) -> Result<String> {
    if dafny.major < 4 {
        return Ok("--last-resort".to_owned());
    }
    let release = dafny.to_string().parse::<Release>().map_err(Error::msg);
    release.with_context(|| format!("Gradescope cannot grade with Dafny {dafny}"))?;
    Ok(format!("--dafny-version {dafny}"))
}

/// Adds just the files that the course uses, laid out as they are on disk, since one may lie
/// outside its folder. Returns that folder's name in the zip.
fn add_course(
    zip: &mut Packer,
    folder: &Path,
    material: &Material,
    dafny: DafnyVersion,
) -> Result<String> {
    let mut paths = BTreeSet::new();
    for source in &material.sources {
        let mut named = [&source.entry.file].into_iter().chain(&source.entry.solution);
        if let Some(name) = named.find(|name| Path::new(name).is_absolute()) {
            anyhow::bail!(
                "Gradescope would have no {name}; name it from the course's folder in course.toml"
            );
        }
        paths.extend([&source.path].into_iter().chain(&source.solution).chain(&source.libraries));
    }
    let mut above = folder.ancestors();
    let root = above.find(|root| paths.iter().all(|path| path.starts_with(root)));
    let root = root.context("the course's files have no folder in common")?;
    let name = |path: &Path| format!("course/{}", name_in(root, path));
    for path in paths {
        zip.add(&name(path), 0o644, &read(path)?)?;
    }
    let manifest = material.pinned_manifest(dafny)?;
    zip.add(&name(&folder.join(manifest::NAME)), 0o644, manifest.as_bytes())?;
    Ok(name(folder))
}

fn add_dafny(zip: &mut Packer, folder: &Path, dafny: DafnyVersion) -> Result<()> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let (for_linux, for_any) = (format!("dafny-{dafny}-x64-ubuntu"), format!("dafny-{dafny}.zip"));
    let suitable = names.filter(|name| {
        *name == for_any || (name.starts_with(&for_linux) && name.ends_with(".zip"))
    });
    // The makers' own is first by name, and needs nothing else.
    let name = suitable
        .min()
        .with_context(|| format!("{} holds no Dafny {dafny} for Linux", folder.display()))?;
    zip.add(&format!("archives/{name}"), 0o644, &read(&folder.join(&name))?)
}
