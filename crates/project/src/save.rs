//! Changing a user's file: all at once or not at all, and never over someone else's edit.

use std::fs::{self, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::encode;
use crate::paths::shown;
use crate::source::{decode, read_bytes};

/// Replaces the text of a source file that still holds `old_text`. The file keeps its encoding,
/// every byte outside the change, and its permissions. A symbolic link stays one.
pub fn replace(path: &Path, old_text: &str, new_text: &str) -> Result<()> {
    let change = preview(path, old_text, new_text)?;
    let mut draft = Draft::new(path)?;
    draft.fill(&change.after)?;
    ensure!(read_bytes(path)? == change.before, "it changed after it was read");
    draft.commit()
}

/// A file's bytes on either side of a change to its text.
pub struct Change {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

/// What [`replace`] would do, without doing it.
pub fn preview(path: &Path, old_text: &str, new_text: &str) -> Result<Change> {
    let before = read_bytes(path)?;
    let on_disk = decode(&before);
    // The text of a link may start with a byte order mark, which text read from disk has lost.
    let mark = old_text.strip_suffix(&on_disk).filter(|start| matches!(*start, "" | "\u{feff}"));
    let mark = mark.context("it changed after it was read")?;
    let after = encode::with_text(&before, new_text.strip_prefix(mark).unwrap_or(new_text))?;
    Ok(Change { before, after })
}

/// Writes a whole output file. If that fails, a file that was there is as it was.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_whole(path, contents.as_ref()).with_context(|| format!("cannot write {}", shown(path)))
}

/// Finds out, before long work, whether [`write()`] would be allowed. Nothing is changed.
pub fn check_writable(path: &Path) -> Result<()> {
    if !is_stream(path) {
        Draft::new(path).with_context(|| format!("cannot write {}", shown(path)))?;
    }
    Ok(())
}

fn write_whole(path: &Path, contents: &[u8]) -> Result<()> {
    if is_stream(path) {
        return Ok(fs::write(path, contents)?);
    }
    let mut draft = Draft::new(path)?;
    draft.fill(contents)?;
    draft.commit()
}

/// A pipe or a device, such as `/dev/stdout`, can be written to but not replaced.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// A hidden file that takes the place of `target` when committed, and is removed otherwise.
struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    fn new(path: &Path) -> Result<Self> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let existing = target.metadata().ok();
        if let Some(existing) = &existing {
            ensure!(!existing.is_dir(), "it is a folder");
            ensure!(!existing.permissions().readonly(), "it is read-only");
        }
        let folder = target.parent().context("it is in no folder")?;
        // Created as any other file is, so that a new one gets the user's usual permissions.
        let create = |name: &Path| fs::File::create_new(name);
        let file = tempfile::Builder::new().prefix(".laurel-").make_in(folder, create)?;
        if let Some(existing) = &existing {
            copy_access(existing, file.as_file())?;
        }
        Ok(Self { file, target })
    }

    fn fill(&mut self, contents: &[u8]) -> Result<()> {
        self.file.as_file_mut().write_all(contents)?;
        Ok(self.file.as_file().sync_all()?)
    }

    fn commit(self) -> Result<()> {
        self.file.persist(&self.target).map_err(|failure| failure.error)?;
        Ok(())
    }
}

fn copy_access(from: &Metadata, to: &fs::File) -> Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only some users may give a file away. For the others it becomes theirs, as in an editor.
        let _ = fchown(to, None, Some(from.gid()));
        let _ = fchown(to, Some(from.uid()), None);
    }
    Ok(to.set_permissions(from.permissions())?)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_and_permissions_survive() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o750)).unwrap();
        symlink(&file, &link).unwrap();
        replace(&link, "old", "new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    }

    #[test]
    fn a_refusal_leaves_the_folder_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "edited").unwrap();
        assert!(replace(&file, "old", "new").unwrap_err().to_string().contains("changed"));
        fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
        assert!(replace(&file, "edited", "new").unwrap_err().to_string().contains("read-only"));
        assert_eq!(fs::read_to_string(&file).unwrap(), "edited");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn an_output_file_is_made_or_replaced_and_nothing_else_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let (file, ordinary) = (folder.path().join("marks.csv"), folder.path().join("ordinary"));
        check_writable(&file).unwrap();
        assert!(!file.exists());
        write(&file, "first").unwrap();
        write(&file, "second").unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "second");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        fs::write(&ordinary, "").unwrap();
        let permissions = |path: &Path| path.metadata().unwrap().permissions();
        assert_eq!(permissions(&file), permissions(&ordinary));
        assert!(check_writable(&folder.path().join("missing/marks.csv")).is_err());
        assert!(check_writable(folder.path()).is_err());
    }
}
