//! Changing a user's file: all at once or not at all, and never over someone else's edit.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Replaces the text of a file that still holds `expected`. A symbolic link stays one, and the
/// file keeps its permissions.
pub(crate) fn replace(path: &Path, expected: &str, text: &str) -> Result<()> {
    let file = path.canonicalize()?;
    let before = file.metadata()?;
    ensure!(!before.permissions().readonly(), "it is read-only");
    let folder = file.parent().context("it is in no folder")?;
    let mut draft = tempfile::Builder::new().prefix(".laurel-").tempfile_in(folder)?;
    draft.write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only some users may give a file away. For the others it becomes theirs, as in an editor.
        let _ = fchown(draft.as_file(), None, Some(before.gid()));
        let _ = fchown(draft.as_file(), Some(before.uid()), None);
    }
    draft.as_file().set_permissions(before.permissions())?;
    draft.as_file().sync_all()?;
    ensure!(fs::read(&file)? == expected.as_bytes(), "it changed after it was read");
    draft.persist(&file).map_err(|failure| failure.error)?;
    Ok(())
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
}
