//! A file, archive or folder that stands for a student or for a class.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use walkdir::WalkDir;

use crate::entry::{Allowance, Content, Entry, NOT_PLAIN};
use crate::platforms::Sender;
use crate::{archive, names};

const MOST_FOLDER_DEPTH: usize = 16;

#[derive(Clone)]
pub(crate) struct Upload {
    /// Its path as the teacher would type it, which goes on into archives.
    pub(crate) shown: String,
    pub(crate) name: String,
    pub(crate) is_folder: bool,
    /// All that a folder holds, at any depth, or else the file itself.
    pub(crate) entries: Vec<Entry>,
    pub(crate) sender: Option<Sender>,
}

impl Upload {
    /// The teacher named this path, so it alone may be a symbolic link.
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        let absolute = std::path::absolute(path)?;
        let name = absolute.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let entries = if metadata.is_dir() {
            fs::read_dir(path)?;
            entries_under(path)
        } else {
            if metadata.is_file() {
                File::open(path)?;
            }
            vec![on_disk(name.clone(), path, Ok(metadata.clone()))]
        };
        let shown = path.display().to_string();
        Ok(Self { shown, name, is_folder: metadata.is_dir(), entries, sender: None })
    }

    pub(crate) fn is_archive(&self) -> bool {
        !self.is_folder && names::kind(&self.name).is_unpacked()
    }

    /// What lies at the top of a folder or an archive. Anything else has nothing.
    pub(crate) fn children(&self, allowance: &mut Allowance) -> Vec<Self> {
        let entries = if self.is_folder {
            self.entries.clone()
        } else if self.is_archive() {
            // One that cannot be opened is then taken for a student's, whose row gives the reason.
            archive::entries(&self.entries[0], allowance).unwrap_or_default()
        } else {
            Vec::new()
        };
        let mut children = BTreeMap::<(String, bool), Vec<Entry>>::new();
        for entry in entries {
            if let Some((folder, rest)) = entry.path.split_once('/') {
                let inner = Entry { path: rest.to_owned(), ..entry.clone() };
                children.entry((folder.to_owned(), true)).or_default().push(inner);
            } else if entry.is_folder() {
                children.entry((entry.path, true)).or_default();
            } else {
                children.entry((entry.path.clone(), false)).or_default().push(entry);
            }
        }
        let child = |((name, is_folder), entries)| {
            let shown = Path::new(&self.shown).join(&name).display().to_string();
            Self { shown, name, is_folder, entries, sender: None }
        };
        children.into_iter().map(child).collect()
    }
}

fn entries_under(folder: &Path) -> Vec<Entry> {
    let inside = |path: &Path| {
        path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace('\\', "/")
    };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(MOST_FOLDER_DEPTH).sort_by_file_name();
    let is_wanted =
        |found: &walkdir::DirEntry| !names::is_litter(&found.file_name().to_string_lossy());
    let mut entries = Vec::new();
    for found in walk.into_iter().filter_entry(is_wanted) {
        entries.push(match found {
            Ok(found) => {
                on_disk(inside(found.path()), found.path(), found.path().symlink_metadata())
            }
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                on_disk(format!("{}/…", inside(&path)), &path, Err(error.into()))
            }
        });
    }
    entries
}

fn on_disk(name: String, path: &Path, metadata: io::Result<Metadata>) -> Entry {
    let content = match &metadata {
        Ok(metadata) if metadata.is_dir() => Content::Folder,
        Ok(metadata) if metadata.is_file() => Content::OnDisk(path.to_owned()),
        // A link could point at the teacher's solution.
        Ok(_) => Content::Refused(NOT_PLAIN.to_owned()),
        Err(error) => Content::Refused(format!("It cannot be read: {error}.")),
    };
    let modified = metadata.and_then(|metadata| metadata.modified()).unwrap_or(UNIX_EPOCH);
    let modified = modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    Entry { path: name, modified, content }
}
