//! From a source file to its text.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::paths::shown;

/// The most source that a command takes, in one file or in one project.
const MAX_SOURCE_BYTES: u64 = 32 << 20;

/// The text of a source file, as [`decode`] gives it. An oversized file is refused unread.
pub fn read(path: &Path) -> Result<String> {
    Ok(decode(&read_bytes(path)?))
}

/// The text that Dafny sees in these bytes. They are UTF-8 unless a byte order mark says UTF-16.
/// The mark is not part of the text, and each malformed sequence becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = || format!("cannot read {}", shown(path));
    let file = File::open(path).with_context(unreadable)?;
    check_size(path, file.metadata().with_context(unreadable)?.len())?;
    // A pipe has no size until it has been read.
    let mut bytes = Vec::new();
    file.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes).with_context(unreadable)?;
    check_size(path, bytes.len() as u64)?;
    Ok(bytes)
}

pub(crate) fn check_size(path: &Path, bytes: u64) -> Result<()> {
    ensure!(
        bytes <= MAX_SOURCE_BYTES,
        "{} is too large: it has {bytes} bytes, and the limit is {MAX_SOURCE_BYTES}",
        shown(path)
    );
    Ok(())
}

/// Refuses files that are too large together, without reading any.
pub(crate) fn check_total_size<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    TotalSize::default().add(paths)
}

/// The size on disk of the files that are going to be read.
#[derive(Default)]
pub(crate) struct TotalSize {
    counted: HashSet<PathBuf>,
    bytes: u64,
}

impl TotalSize {
    pub(crate) fn add<'a>(&mut self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        for path in paths {
            let bytes = path.metadata().map_or(0, |file| file.len());
            // A file that is too large by itself is never read, and need not stop the others.
            if bytes <= MAX_SOURCE_BYTES && self.counted.insert(path.clone()) {
                self.bytes += bytes;
            }
        }
        ensure!(
            self.bytes <= MAX_SOURCE_BYTES,
            "the project is too large: {} of its files have {} bytes together, and the limit is \
             {MAX_SOURCE_BYTES}",
            self.counted.len(),
            self.bytes
        );
        Ok(())
    }
}
