//! The versions that can be installed, and their archives.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use laurel_core::verify::DafnyVersion;
use ring::digest::{SHA256, digest};

use super::Progress;

const MEGABYTE: u64 = 1_000_000;

/// A version of Dafny that `laurel setup` can install.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Release {
    pub version: DafnyVersion,
    /// The systems that the makers built it on, as their archives name them.
    linux: &'static str,
    macos: &'static str,
}

impl Release {
    pub const DEFAULT: Self = Self {
        version: DafnyVersion { major: 4, minor: 11, patch: 0 },
        linux: "ubuntu-22.04",
        macos: "macos-13",
    };

    /// The version that the Laurel paper's benchmark needs.
    const PAPER: Self = Self {
        version: DafnyVersion { major: 4, minor: 3, patch: 0 },
        linux: "ubuntu-20.04",
        macos: "macos-11",
    };

    /// The archive in `folder`, checked against the folder's `SHA256SUMS` if that lists it.
    pub(super) fn archive_in(self, folder: &Path) -> Result<PathBuf> {
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let names: Vec<_> = self
            .archive_name()
            .into_iter()
            .chain([format!("dafny-{}.zip", self.version)])
            .collect();
        let found = names.iter().find(|name| folder.join(name).is_file());
        let name = found
            .with_context(|| format!("{} holds no {}", folder.display(), names.join(" or ")))?;
        check_sum(folder, name)?;
        Ok(folder.join(name))
    }

    /// Downloads the makers' archive for this machine to a temporary file.
    pub(super) fn download(self, releases: &str, progress: Progress) -> Result<File> {
        let url = format!(
            "{}/v{}/{}",
            releases.trim_end_matches('/'),
            self.version,
            self.archive_name()?
        );
        progress(&format!("Downloading {url}"));
        let client = reqwest::blocking::Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .build()?;
        let mut response = client.get(&url).send()?.error_for_status()?;
        let total = response
            .content_length()
            .map_or(String::new(), |bytes| format!(" of {}", bytes / MEGABYTE));
        let mut file = tempfile::tempfile()?;
        let step = 10 * MEGABYTE;
        while io::copy(&mut response.by_ref().take(step), &mut file)
            .context("the download broke off")?
            == step
        {
            progress(&format!("Downloaded {}{total} MB", file.stream_position()? / MEGABYTE));
        }
        Ok(file)
    }

    fn archive_name(self) -> Result<String> {
        let (architecture, system) = match (ARCH, OS) {
            ("x86_64", "linux") => ("x64", self.linux),
            ("x86_64", "macos") => ("x64", self.macos),
            ("aarch64", "macos") => ("arm64", self.macos),
            _ => bail!("Dafny's makers publish no release for {OS} on {ARCH}"),
        };
        Ok(format!("dafny-{}-{architecture}-{system}.zip", self.version))
    }
}

impl FromStr for Release {
    type Err = String;

    /// Reads `4.3.0` or `4.3`.
    fn from_str(text: &str) -> Result<Self, String> {
        let is_named = |release: &Self| {
            [text, &format!("{text}.0")].contains(&release.version.to_string().as_str())
        };
        [Self::DEFAULT, Self::PAPER].into_iter().find(is_named).ok_or_else(|| {
            let (default, paper) = (Self::DEFAULT.version, Self::PAPER.version);
            format!("only {default} and {paper} can be installed; install any other yourself and name it with --dafny")
        })
    }
}

/// Unpacks an archive so that every user may read and run its files, whatever modes it records.
pub(super) fn unpack(archive: File, folder: &Path) -> Result<()> {
    let mut archive = zip::ZipArchive::new(archive).context("the archive is damaged")?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = entry
            .enclosed_name()
            .with_context(|| format!("{} lies outside the archive", entry.name()))?;
        let path = folder.join(name);
        if entry.is_file() {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut file =
                File::options().write(true).create(true).truncate(true).mode(0o755).open(&path)?;
            io::copy(&mut entry, &mut file)
                .with_context(|| format!("cannot unpack {}", path.display()))?;
        }
    }
    Ok(())
}

fn check_sum(folder: &Path, name: &str) -> Result<()> {
    let list = folder.join("SHA256SUMS");
    let sums = if list.exists() { fs::read_to_string(&list)? } else { String::new() };
    let mut entries = sums.lines().filter_map(|line| line.split_once(' '));
    let Some((expected, _)) = entries.find(|(_, file)| file.trim().trim_start_matches('*') == name)
    else {
        return Ok(());
    };
    let archive = folder.join(name);
    let bytes = fs::read(&archive).with_context(|| format!("cannot read {}", archive.display()))?;
    let actual: String =
        digest(&SHA256, &bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    let expected = expected.trim_start_matches('\u{feff}');
    ensure!(
        actual.eq_ignore_ascii_case(expected),
        "{} does not match its checksum in SHA256SUMS",
        archive.display()
    );
    Ok(())
}
