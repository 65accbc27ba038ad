//! The entries of a zip or tar archive.

use std::cell::RefCell;
use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::rc::Rc;

use flate2::read::GzDecoder;
use zip::{DateTime, ZipArchive};

use crate::entry::{Allowance, Content, Entry, NOT_PLAIN, Seekable};
use crate::names::{self, Kind};

/// How many archives may lie one inside another.
pub(crate) const MOST_DEPTH: usize = 4;

/// The archive's entries, without litter, or why it cannot be opened.
pub(crate) fn entries(archive: &Entry, allowance: &mut Allowance) -> Result<Vec<Entry>, String> {
    let source: Box<dyn Seekable> = match &archive.content {
        Content::OnDisk(path) => Box::new(BufReader::new(File::open(path).map_err(damaged)?)),
        _ => Box::new(Cursor::new(archive.read(u64::MAX, allowance)?)),
    };
    let mut entries = match names::kind(&archive.path) {
        Kind::Tar => of_tar(source, allowance)?,
        Kind::GzippedTar => of_tar(GzDecoder::new(source), allowance)?,
        _ => of_zip(source, allowance)?,
    };
    entries.retain(|entry| !entry.path.is_empty() && !entry.path.split('/').any(names::is_litter));
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

fn damaged(error: impl Display) -> String {
    format!("The archive cannot be opened: {error}.")
}

fn of_zip(source: Box<dyn Seekable>, allowance: &mut Allowance) -> Result<Vec<Entry>, String> {
    let archive = Rc::new(RefCell::new(ZipArchive::new(source).map_err(damaged)?));
    let mut listing = archive.borrow_mut();
    allowance.spend_entries(listing.len())?;
    let mut entries = Vec::new();
    for index in 0..listing.len() {
        let file = listing.by_index_raw(index).map_err(damaged)?;
        let content = if file.is_dir() {
            Content::Folder
        } else if file.is_symlink() {
            Content::Refused(NOT_PLAIN.to_owned())
        } else if file.encrypted() {
            Content::Refused("It is locked with a password.".to_owned())
        } else {
            Content::Zipped(archive.clone(), index)
        };
        // macOS writes names in UTF-8 without the flag that says so.
        let name = str::from_utf8(file.name_raw()).unwrap_or(file.name());
        entries.push(entry(name, file.last_modified().map_or(0, seconds), content));
    }
    Ok(entries)
}

/// Keeps the order of times, and the distance between close ones.
fn seconds(time: DateTime) -> u64 {
    let days = u64::from(time.datepart());
    let minutes = (days * 24 + u64::from(time.hour())) * 60 + u64::from(time.minute());
    minutes * 60 + u64::from(time.second())
}

/// A tar can only be read from end to end, so all of it counts against the allowance.
fn of_tar(source: impl Read, allowance: &mut Allowance) -> Result<Vec<Entry>, String> {
    // This also bounds what the library reads for itself, such as long names.
    let mut archive = tar::Archive::new(source.take(allowance.bytes_left()));
    let mut entries = Vec::new();
    for file in archive.entries().map_err(damaged)? {
        let mut file = file.map_err(damaged)?;
        allowance.spend_entries(1)?;
        allowance.spend_bytes(file.size().saturating_add(file.path_bytes().len() as u64))?;
        let kind = file.header().entry_type();
        let content = if kind.is_pax_global_extensions() {
            continue;
        } else if kind.is_dir() {
            Content::Folder
        } else if kind.is_file() {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map_err(damaged)?;
            Content::InMemory(bytes.into())
        } else {
            Content::Refused(NOT_PLAIN.to_owned())
        };
        let modified = file.header().mtime().unwrap_or(0);
        entries.push(entry(&String::from_utf8_lossy(&file.path_bytes()), modified, content));
    }
    Ok(entries)
}

fn entry(name: &str, modified: u64, content: Content) -> Entry {
    // Some Windows tools write `\` between the parts.
    let name = name.replace('\\', "/");
    let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let has_drive = parts.first().is_some_and(|first| first.len() == 2 && first.ends_with(':'));
    if !parts.is_empty() && (name.starts_with('/') || has_drive || parts.contains(&"..")) {
        let content = Content::Refused(format!("Its path, {name}, leaves the archive."));
        return Entry { path: names::base(&name).to_owned(), modified, content };
    }
    Entry { path: parts.join("/"), modified, content }
}
