//! Files from the user's disk, and back to it.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use laurel_core::source::SourceFile;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, File, HtmlAnchorElement, Url};

use super::document;

/// How long the browser has to start on a download before its bytes are let go.
const DOWNLOAD_GRACE_MS: u32 = 60_000;

/// Reads every byte of a file, its byte order mark included.
pub async fn read(file: &File) -> Result<SourceFile, String> {
    let name = file.name();
    let bytes = JsFuture::from(file.array_buffer()).await;
    let bytes = bytes.map_err(|_| format!("{name} could not be read."))?;
    match String::from_utf8(Uint8Array::new(&bytes).to_vec()) {
        Ok(text) => Ok(SourceFile { name, text }),
        Err(_) => Err(format!("{name} is not UTF-8 text. Save it as UTF-8 and open it again.")),
    }
}

pub fn download(name: &str, text: &str) {
    let offer = || -> Result<(), JsValue> {
        let options = BlobPropertyBag::new();
        // Browsers add `.txt` to the name of anything that they take for text.
        options.set_type("application/octet-stream");
        let blob = Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &options)?;
        let url = Url::create_object_url_with_blob(&blob)?;
        let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
        link.set_href(&url);
        link.set_download(name.rsplit('/').next().unwrap_or(name));
        link.click();
        Timeout::new(DOWNLOAD_GRACE_MS, move || drop(Url::revoke_object_url(&url))).forget();
        Ok(())
    };
    offer().expect("a page can make a link to text");
}
