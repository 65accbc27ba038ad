//! The page's files, each read and compressed once.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use axum::body::Bytes;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use libdeflater::{CompressionLvl, Compressor};
use ring::digest::{SHA256, digest};

use crate::sync::lock;

/// The best compression takes about a second for each megabyte, while a file's first visitor waits.
/// That pays for the first load, and not for the large modules that are fetched later.
const MOST_BYTES_FOR_BEST_COMPRESSION: usize = 2 << 20;

/// Where the built page comes from.
#[derive(Clone, Debug)]
pub enum Page {
    /// Relative paths, with `/` between their parts, and their contents.
    Embedded(&'static [(&'static str, &'static [u8])]),
    /// Read from disk, and again when a file changes.
    Folder(PathBuf),
}

pub(super) struct Assets {
    page: Page,
    ready: Mutex<HashMap<String, Arc<Asset>>>,
}

pub(super) struct Asset {
    modified: Option<SystemTime>,
    pub(super) plain: Bytes,
    /// `None` where compressing saves next to nothing.
    pub(super) gzipped: Option<Bytes>,
    pub(super) etag: String,
}

impl Assets {
    pub(super) fn new(page: Page) -> Self {
        Self { page, ready: Mutex::default() }
    }

    pub(super) fn get(&self, name: &str) -> io::Result<Arc<Asset>> {
        let modified = match &self.page {
            Page::Embedded(_) => None,
            Page::Folder(folder) => Some(folder.join(name).metadata()?.modified()?),
        };
        // The lock is held throughout, so a class that arrives at once compresses each file once.
        let mut ready = lock(&self.ready);
        if let Some(asset) = ready.get(name).filter(|asset| asset.modified == modified) {
            return Ok(Arc::clone(asset));
        }
        let asset = Arc::new(Asset::new(self.read(name)?, modified));
        ready.insert(name.to_owned(), Arc::clone(&asset));
        Ok(asset)
    }

    fn read(&self, name: &str) -> io::Result<Bytes> {
        match &self.page {
            Page::Embedded(files) => {
                let file = files.iter().find(|(path, _)| *path == name);
                Ok(Bytes::from_static(file.ok_or(io::ErrorKind::NotFound)?.1))
            }
            Page::Folder(folder) => Ok(std::fs::read(folder.join(name))?.into()),
        }
    }
}

impl Asset {
    fn new(plain: Bytes, modified: Option<SystemTime>) -> Self {
        let mut room = vec![0; plain.len() / 10 * 9];
        let is_large = plain.len() > MOST_BYTES_FOR_BEST_COMPRESSION;
        let level = if is_large { CompressionLvl::default() } else { CompressionLvl::best() };
        let length = Compressor::new(level).gzip_compress(&plain, &mut room);
        let gzipped = length.ok().map(|length| Bytes::copy_from_slice(&room[..length]));
        let hash = BASE64_URL_SAFE_NO_PAD.encode(&digest(&SHA256, &plain).as_ref()[..16]);
        // The tag is weak because both encodings share it.
        Self { modified, plain, gzipped, etag: format!("W/\"{hash}\"") }
    }
}
