//! Installing a Dafny.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use laurel_provision::{first_route, packages};

use super::installation::Installation;
use super::release::{self, Release};
use super::report::{InstallError, Progress};
use super::store::{self, Installed, Record};
use super::{locate, probe, runtime};

/// The store's name for the last resort, whose version is the distribution's choice.
const LAST_RESORT: &str = "distribution";

/// The Dafny to use: the one that [`locate`](super::locate) finds, or else a newly installed one.
///
/// Once set-up has settled for the last resort, only `laurel setup` tries for Dafny 4 again, so that
/// no other command waits on a network that is not there.
pub fn ensure(explicit: Option<&Path>, progress: Progress) -> Result<Installation, InstallError> {
    match locate::locate(explicit) {
        Ok(found) if !found.is_last_resort() => Ok(found),
        Ok(found) if locate::chosen(explicit).is_some() => Ok(with_z3(found, progress)),
        Ok(found) if store::find(LAST_RESORT).is_some() => Ok(found),
        Ok(_) | Err(InstallError::NotFound) => Ok(install_best(None, progress)?.installation),
        Err(error) => Err(error),
    }
}

/// Installs the default release or, where it cannot be had, the last resort.
pub fn install_best(
    archives: Option<&Path>,
    progress: Progress,
) -> Result<Installed, InstallError> {
    let release = Release::DEFAULT;
    let archive = archives.map(|folder| release.archive_in(folder)).transpose()?;
    install_from(release, archive, progress).or_else(|error| {
        progress(&format!("{error:#}"));
        progress("Falling back on an older Dafny");
        install_last_resort(progress)
    })
}

/// Installs one release beside any others: from a folder of archives if given one, else from the
/// makers' releases or the mirror of them that `LAUREL_DAFNY_RELEASES` names.
pub fn install(
    release: Release,
    archives: Option<&Path>,
    progress: Progress,
) -> Result<Installed, InstallError> {
    let archive = archives.map(|folder| release.archive_in(folder)).transpose()?;
    Ok(install_from(release, archive, progress)?)
}

/// Pairs an older Dafny, from the path or the distribution, with the Z3 that it needs.
pub fn install_last_resort(progress: Progress) -> Result<Installed, InstallError> {
    let on_path = || {
        let mut all = locate::programs_on_path()
            .into_iter()
            .filter_map(|program| locate::open(&program).ok());
        all.find(Installation::is_last_resort).context("there is none")
    };
    let from_apt = || {
        progress("Installing the distribution's Dafny");
        packages::apt(&["dafny"]).and_then(|()| on_path())
    };
    Ok(store::add(LAST_RESORT, |_| {
        let advice = "Install the distribution's `dafny` package, or name any Dafny with --dafny or LAUREL_DAFNY.";
        let found =
            first_route("an older Dafny", &[("the path", &on_path), ("apt", &from_apt)], advice)?;
        let z3 = runtime::z3(found.version, progress)?;
        Ok(Record::of_foreign(found.version, found.program, z3))
    })?)
}

fn install_from(
    release: Release,
    archive: Option<PathBuf>,
    progress: Progress,
) -> Result<Installed> {
    let add = |archive: &dyn Fn() -> Result<File>| {
        store::add(&release.version.to_string(), |folder| {
            let archive = archive()?;
            progress(&format!("Unpacking Dafny {}", release.version));
            release::unpack(archive, folder)?;
            complete(release, &folder.join("dafny"), progress)
        })
    };
    let from_folder = || add(&|| Ok(File::open(archive.as_ref().context("none was given")?)?));
    let from_makers = || add(&|| release.download(progress));
    first_route(
        &format!("Dafny {}", release.version),
        &[("a folder of archives", &from_folder), ("the makers' release", &from_makers)],
        "Download the release on another machine, and run `laurel setup --archives FOLDER` on the folder that holds it.",
    )
}

/// Supplies what an unpacked archive lacks, and sees that it starts. The makers' release is
/// self-contained; an archive of the assemblies alone has neither a runtime nor Z3.
fn complete(release: Release, unpacked: &Path, progress: Progress) -> Result<Record> {
    let version = release.version;
    let (native, assembly) = (unpacked.join("dafny"), unpacked.join("Dafny.dll"));
    ensure!(
        native.is_file() || assembly.is_file(),
        "the archive holds neither dafny/dafny nor dafny/Dafny.dll"
    );
    let (program, arguments) = if native.is_file() {
        (native, Vec::new())
    } else {
        (runtime::dotnet(progress)?, vec![assembly])
    };
    let z3 = runtime::z3_for_release(version, unpacked, progress)?;

    let record = Record::of_release(version, unpacked, program, arguments, z3);
    let answer = probe::ask(|| record.installation().command()).context("Dafny does not start")?;
    ensure!(answer == version, "the archive holds Dafny {answer}");
    Ok(record)
}

/// An older Dafny that the user chose may well have a solver of its own, so a failure is no error.
fn with_z3(mut found: Installation, progress: Progress) -> Installation {
    if found.z3.is_none() {
        found.z3 = runtime::z3(found.version, progress)
            .inspect_err(|error| progress(&format!("{error:#}")))
            .ok();
    }
    found
}
