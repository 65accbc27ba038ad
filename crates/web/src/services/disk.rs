//! Files from the user's disk, and back to it.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Promise, Uint8Array};
use laurel_core::source::SourceFile;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, File, HtmlAnchorElement, Url};

use super::document;
use crate::state::workspace::Program;

/// How long the browser has to start on a download before its bytes are let go.
const DOWNLOAD_GRACE_MS: u32 = 60_000;

// From static/script/projects.ts.
#[wasm_bindgen(js_namespace = laurel)]
extern "C" {
    #[wasm_bindgen(js_name = gather)]
    fn start_gathering(source: &JsValue) -> Promise;
    #[wasm_bindgen(js_name = pack)]
    fn start_packing(files: Array) -> Promise;
}

/// The files that could be read, and why the last of the others could not.
pub(crate) type Picked = (Vec<SourceFile>, Option<String>);

/// The Dafny files of a `FileList` or a `DataTransfer`, those in folders and zip archives too.
/// Call this while the event that gave it is handled.
pub(crate) fn gather(source: &JsValue) -> impl Future<Output = Picked> + use<> {
    let gathered = JsFuture::from(start_gathering(source));
    async {
        let all = match gathered.await {
            Ok(all) => Array::from(&all),
            Err(why) => {
                return (
                    Vec::new(),
                    why.as_string().or(Some("The files could not be read.".into())),
                );
            }
        };
        let (mut files, mut failure) = Picked::default();
        for pair in all.iter().map(|pair| Array::from(&pair)) {
            let name = pair.get(0).as_string().unwrap_or_default();
            let objection = Program::new(Vec::new()).objection_to(&name);
            match objection.map_or_else(
                || decode(name.clone(), &pair.get(1)),
                |why| Err(format!("{name} was left out. {why}")),
            ) {
                Ok(file) => files.push(file),
                Err(reason) => failure = Some(reason),
            }
        }
        (files, failure)
    }
}

/// Reads every byte of a file, its byte order mark included.
pub(crate) async fn read(file: &File) -> Result<SourceFile, String> {
    let name = file.name();
    let bytes = JsFuture::from(file.array_buffer()).await;
    let bytes = bytes.map_err(|_| format!("{name} could not be read."))?;
    decode(name, &bytes)
}

fn decode(name: String, bytes: &JsValue) -> Result<SourceFile, String> {
    match String::from_utf8(Uint8Array::new(bytes).to_vec()) {
        Ok(text) => Ok(SourceFile { name, text }),
        Err(_) => Err(format!("{name} is not UTF-8 text. Save it as UTF-8 and open it again.")),
    }
}

pub(crate) fn download(name: &str, text: &str) {
    save(name, &text.into());
}

pub(crate) async fn download_archive(name: &str, files: &[SourceFile]) -> Result<(), String> {
    let pairs =
        files.iter().map(|file| Array::of2(&file.name.as_str().into(), &file.text.as_str().into()));
    let packed = JsFuture::from(start_packing(pairs.collect())).await;
    save(
        name,
        &packed.map_err(|_| "The archive could not be made. Download the files one by one.")?,
    );
    Ok(())
}

/// `content` is a string or an array of bytes.
fn save(name: &str, content: &JsValue) {
    let offer = || -> Result<(), JsValue> {
        let options = BlobPropertyBag::new();
        // Browsers add `.txt` to the name of anything that they take for text.
        options.set_type("application/octet-stream");
        let blob = Blob::new_with_str_sequence_and_options(&Array::of1(content), &options)?;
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
