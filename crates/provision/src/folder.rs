//! Folders that are either completely installed or not installed at all.

use std::env;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

/// Written last. Package managers record absolute paths, so a folder has to be filled where it
/// will stay, and cannot be renamed into place.
const MARKER: &str = ".installed";

/// Where Laurel keeps what it installs: `LAUREL_HOME`, or `laurel` in the user's data folder.
pub fn data_folder() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(folder) = variable("LAUREL_HOME") {
        return Ok(path::absolute(folder)?);
    }
    let usual =
        if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    let data = variable("XDG_DATA_HOME").filter(|folder| folder.is_absolute());
    let data = data.or_else(|| Some(env::home_dir()?.join(usual)));
    Ok(data
        .context("there is no home folder; set LAUREL_HOME to a folder that Laurel may write to")?
        .join("laurel"))
}

/// Whether [`install_once`] ran to its end in this folder.
pub fn is_installed(folder: &Path) -> bool {
    folder.join(MARKER).exists()
}

/// Has `fill` create `folder`, unless it is installed already and still `works`.
///
/// Processes that want the same folder take turns, and what an interrupted one left is removed.
pub fn install_once(
    folder: &Path,
    works: impl Fn() -> bool,
    fill: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let is_ready = || is_installed(folder) && works();
    if is_ready() {
        return Ok(());
    }
    let _lock = lock(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    if is_ready() {
        return Ok(());
    }
    remove(folder)?;
    if let Err(error) = fill() {
        remove(folder)?;
        return Err(error);
    }
    fs::write(folder.join(MARKER), "")
        .with_context(|| format!("cannot write to {}", folder.display()))
}

fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder.parent().context("it has no parent folder")?)?;
    let mut path = folder.as_os_str().to_owned();
    path.push(".lock");
    let file = File::create(path)?;
    file.lock()?;
    Ok(file)
}

fn remove(folder: &Path) -> Result<()> {
    if is_installed(folder) {
        fs::remove_file(folder.join(MARKER))?;
    }
    if folder.exists() {
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;

    use super::*;

    #[test]
    fn many_at_once_fill_the_folder_once() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("tool");
        let fills = AtomicUsize::new(0);
        let fill = || {
            fills.fetch_add(1, Ordering::SeqCst);
            Ok(fs::create_dir(&folder)?)
        };
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| install_once(&folder, || true, fill).unwrap());
            }
        });
        assert_eq!(fills.into_inner(), 1);
    }

    #[test]
    fn what_an_interrupted_run_left_is_replaced() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("tool");
        fs::create_dir_all(folder.join("half")).unwrap();
        assert!(!is_installed(&folder));

        install_once(&folder, || true, || Ok(fs::create_dir(&folder)?)).unwrap();
        assert!(is_installed(&folder) && !folder.join("half").exists());
    }

    #[test]
    fn a_failure_leaves_nothing() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("tool");
        let fill = || {
            fs::create_dir(&folder)?;
            anyhow::bail!("the disk is full")
        };
        assert_eq!(
            install_once(&folder, || true, fill).unwrap_err().to_string(),
            "the disk is full"
        );
        assert!(!folder.exists());
    }
}
