//! A file on disk or in an archive, which is read only when it is wanted and only within limits.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::rc::Rc;

use zip::ZipArchive;

pub(crate) const MIB: u64 = 1 << 20;
pub(crate) const NOT_PLAIN: &str = "It is a link or a device, and not a plain file.";

pub(crate) trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

#[derive(Clone)]
pub(crate) struct Entry {
    /// From the folder or archive that holds it, with `/` between the parts.
    pub(crate) path: String,
    /// In seconds, on a clock that only the entries of one folder or archive share.
    pub(crate) modified: u64,
    pub(crate) content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    Folder,
    OnDisk(PathBuf),
    /// The archive, and the entry's index in it.
    Zipped(Rc<RefCell<ZipArchive<Box<dyn Seekable>>>>, usize),
    InMemory(Rc<[u8]>),
    /// With the reason that it is not read.
    Refused(String),
}

/// How much more may be unpacked. Each student has their own, so that none can use up another's.
pub(crate) struct Allowance {
    most_bytes: u64,
    most_entries: usize,
    bytes: u64,
    entries: usize,
}

impl Allowance {
    pub(crate) fn for_a_student() -> Self {
        Self { most_bytes: 64 * MIB, most_entries: 10_000, bytes: 0, entries: 0 }
    }

    pub(crate) fn for_a_class() -> Self {
        Self { most_bytes: 1024 * MIB, most_entries: 200_000, bytes: 0, entries: 0 }
    }

    pub(crate) fn bytes_left(&self) -> u64 {
        self.most_bytes.saturating_sub(self.bytes)
    }

    pub(crate) fn spend_bytes(&mut self, count: u64) -> Result<(), String> {
        self.bytes = self.bytes.saturating_add(count);
        if self.bytes > self.most_bytes {
            return Err(format!("The files come to more than {} MiB.", self.most_bytes / MIB));
        }
        Ok(())
    }

    pub(crate) fn spend_entries(&mut self, count: usize) -> Result<(), String> {
        self.entries += count;
        if self.entries > self.most_entries {
            return Err(format!("There are more than {} files in archives.", self.most_entries));
        }
        Ok(())
    }
}

impl Entry {
    pub(crate) fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder)
    }

    /// Counts the bytes as they come, since an archive can lie about its sizes.
    pub(crate) fn read(&self, most: u64, allowance: &mut Allowance) -> Result<Vec<u8>, String> {
        let limit = most.min(allowance.bytes_left()) + 1;
        let mut bytes = Vec::new();
        let mut fill = |source: &mut dyn Read| source.take(limit).read_to_end(&mut bytes);
        let outcome = match &self.content {
            Content::Folder => return Err("It is a folder.".to_owned()),
            Content::Refused(reason) => return Err(reason.clone()),
            Content::OnDisk(path) => File::open(path).and_then(|mut file| fill(&mut file)),
            Content::InMemory(content) => fill(&mut &content[..]),
            Content::Zipped(archive, index) => match archive.borrow_mut().by_index(*index) {
                Ok(mut file) => fill(&mut file),
                Err(error) => Err(io::Error::other(error)),
            },
        };
        allowance.spend_bytes(bytes.len() as u64)?;
        outcome.map_err(|error| format!("The file cannot be read: {error}."))?;
        if bytes.len() as u64 > most {
            return Err(format!("The file is larger than {} MiB.", most / MIB));
        }
        Ok(bytes)
    }
}
