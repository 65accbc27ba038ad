//! The page's files: compressed once, and sent again only when they have changed.
//!
//! Their names stay the same from one build to the next, so browsers must ask each time.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use libdeflater::{CompressionLvl, Compressor};
use ring::digest::{SHA256, digest};

use super::refusal::Refusal;
use super::{App, lock};

const INDEX: &str = "index.html";
/// How the names of the search's module and its loader begin.
const SEARCH: &str = "search";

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

struct Asset {
    modified: Option<SystemTime>,
    plain: Bytes,
    /// `None` where compressing saves next to nothing.
    gzipped: Option<Bytes>,
    etag: String,
}

pub(super) async fn serve(
    State(app): State<Arc<App>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let name = file_name(uri.path()).filter(|_| matches!(method, Method::GET | Method::HEAD));
    let name = name.ok_or_else(|| not_found(uri.path()))?;
    if name.to_ascii_lowercase().starts_with(SEARCH) {
        app.allow_search()?;
    }
    let (shared, wanted) = (Arc::clone(&app), name.clone());
    let found = tokio::task::spawn_blocking(move || shared.assets.get(&wanted)).await;
    let asset = found.ok().and_then(Result::ok).ok_or_else(|| not_found(&name))?;

    let common = [
        (header::ETAG, &*asset.etag),
        (header::CACHE_CONTROL, "no-cache"),
        (header::VARY, "accept-encoding"),
    ];
    if listed(&headers, header::IF_NONE_MATCH).any(|etag| etag == asset.etag) {
        return Ok((StatusCode::NOT_MODIFIED, common).into_response());
    }
    let gzipped = asset.gzipped.clone().filter(|_| accepts_gzip(&headers));
    let encoding = gzipped.as_ref().map(|_| [(header::CONTENT_ENCODING, "gzip")]);
    let body = gzipped.unwrap_or_else(|| asset.plain.clone());
    Ok((common, [(header::CONTENT_TYPE, media_type(&name))], encoding, body).into_response())
}

impl Assets {
    pub(super) fn new(page: Page) -> Self {
        Self { page, ready: Mutex::default() }
    }

    fn get(&self, name: &str) -> io::Result<Arc<Asset>> {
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
        let length = Compressor::new(CompressionLvl::best()).gzip_compress(&plain, &mut room);
        let gzipped = length.ok().map(|length| Bytes::copy_from_slice(&room[..length]));
        let hash = BASE64_URL_SAFE_NO_PAD.encode(&digest(&SHA256, &plain).as_ref()[..16]);
        // The tag is weak because both encodings share it.
        Self { modified, plain, gzipped, etag: format!("W/\"{hash}\"") }
    }
}

/// The file that a path asks for. Only plain names pass, so none leads out of the page's folder.
fn file_name(path: &str) -> Option<String> {
    let index = if path.ends_with('/') { INDEX } else { "" };
    let name = format!("{}{index}", path.strip_prefix('/')?);
    let plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@+".contains(c))
    };
    name.split('/').all(plain).then_some(name)
}

fn media_type(name: &str) -> String {
    let guess = mime_guess::from_path(name).first_or_text_plain();
    let charset = if guess.type_() == "text" { "; charset=utf-8" } else { "" };
    format!("{guess}{charset}")
}

fn accepts_gzip(headers: &HeaderMap) -> bool {
    listed(headers, header::ACCEPT_ENCODING).any(|item| {
        let (coding, weight) = item.split_once(';').unwrap_or((item, ""));
        coding.trim() == "gzip" && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}

fn listed(headers: &HeaderMap, name: header::HeaderName) -> impl Iterator<Item = &str> {
    let values = headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
    values.flat_map(|list| list.split(',')).map(str::trim)
}

fn not_found(name: &str) -> Refusal {
    let message = match name {
        INDEX => "This server has no page, only the API. `cargo xtask build` builds one with it.",
        _ => "There is nothing at this address.",
    };
    Refusal::new(StatusCode::NOT_FOUND, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leads_out_of_the_folder() {
        assert_eq!(file_name("/").unwrap(), "index.html");
        assert_eq!(file_name("/snippets/a-1/b.js").unwrap(), "snippets/a-1/b.js");
        for path in ["/../a", "/a/../../b", "//a", "/%2e%2e/a", "/..\\a", "/C:/a", "/.git/config"] {
            assert_eq!(file_name(path), None, "{path}");
        }
    }
}
