//! The route to the page's files, which are sent again only when they have changed.
//!
//! Their names stay the same from one build to the next, so browsers must ask each time.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use super::app::App;
use super::refusal::Refusal;

const INDEX: &str = "index.html";
/// How the names begin of the modules that hold the search, and of their loaders.
const SEARCHING: [&str; 2] = ["search", "java"];

pub(super) async fn serve(
    State(app): State<Arc<App>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let name = match (method, file_name(uri.path())) {
        (Method::GET | Method::HEAD, Some(name)) => name,
        _ => return Err(not_found(uri.path())),
    };
    if SEARCHING.iter().any(|module| name.to_ascii_lowercase().starts_with(module)) {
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
    let (encoding, body) = match &asset.gzipped {
        Some(gzipped) if accepts_gzip(&headers) => {
            (Some([(header::CONTENT_ENCODING, "gzip")]), gzipped.clone())
        }
        _ => (None, asset.plain.clone()),
    };
    Ok((common, [(header::CONTENT_TYPE, media_type(&name))], encoding, body).into_response())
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
