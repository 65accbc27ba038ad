//! Files from the user's disk, and back to it.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Promise, Uint8Array};
use laurel_core::source::SourceFile;
use laurel_core::verify::Options;
use laurel_share::Language;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, File, HtmlAnchorElement, Url};

use super::browser::{document, window};
use crate::state::encoding::{DiskFile, Encoding};
use crate::state::workspace::Program;

/// How long the browser has to start on a download before its bytes are let go.
const DOWNLOAD_GRACE_MS: u32 = 60_000;

// From static/script/projects.ts and text.ts.
#[wasm_bindgen(js_namespace = laurel)]
extern "C" {
    #[wasm_bindgen(js_name = gather)]
    fn start_gathering(source: &JsValue, extension: &str) -> Promise;
    #[wasm_bindgen(js_name = readText)]
    fn start_reading(file: &File) -> Promise;
    #[wasm_bindgen(js_name = pack)]
    fn start_packing(files: Array) -> Promise;

    type Gathered;
    #[wasm_bindgen(method, getter)]
    fn files(this: &Gathered) -> Vec<Found>;
    #[wasm_bindgen(method, getter, js_name = isProject)]
    fn is_project(this: &Gathered) -> bool;
    #[wasm_bindgen(method, getter)]
    fn options(this: &Gathered) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn remark(this: &Gathered) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn news(this: &Gathered) -> Option<String>;

    type Found;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Found) -> String;
    #[wasm_bindgen(method, getter)]
    fn text(this: &Found) -> String;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &Found) -> Vec<u8>;
}

#[derive(Default)]
pub(crate) struct Picked {
    pub(crate) files: Vec<DiskFile>,
    /// Whether they came in a folder or an archive.
    pub(crate) is_project: bool,
    /// Those of the project's `dfyconfig.toml`, if it has one.
    pub(crate) options: Option<Options>,
    /// Why each of the others could not be opened, and what of a project file does not apply.
    pub(crate) failures: Vec<String>,
    /// Which files the project file leaves out.
    pub(crate) news: Option<String>,
}

impl Picked {
    pub(crate) fn failure(&self) -> Option<String> {
        (!self.failures.is_empty()).then(|| self.failures.join(" "))
    }
}

/// The language's files of a `FileList` or a `DataTransfer`, those in folders and zip archives too.
/// Call this while the event that gave it is handled.
pub(crate) fn gather(source: &JsValue, language: Language) -> impl Future<Output = Picked> + use<> {
    let gathered = JsFuture::from(start_gathering(source, language.extension()));
    async move {
        let gathered: Gathered = match gathered.await {
            Ok(gathered) => gathered.unchecked_into(),
            Err(why) => {
                let why = why.as_string().unwrap_or("The files could not be read.".into());
                return Picked { failures: vec![why], ..Picked::default() };
            }
        };
        let mut picked = Picked {
            files: Vec::new(),
            is_project: gathered.is_project(),
            options: gathered.options().and_then(|json| serde_json::from_str(&json).ok()),
            failures: gathered.remark().into_iter().collect(),
            news: gathered.news(),
        };
        for found in gathered.files() {
            let (name, text) = (found.name(), found.text());
            if let Some(why) = Program::new(Vec::new()).objection_to(&name, language) {
                picked.failures.push(format!("{name} was left out. {why}"));
            } else {
                let encoding = Encoding::restoring(&text, &found.bytes());
                picked.files.push(DiskFile { file: SourceFile { name, text }, encoding });
            }
        }
        picked
    }
}

/// Reads a file as [`gather`] reads each of its own.
pub(crate) async fn read(file: &File) -> Result<SourceFile, String> {
    let name = file.name();
    match JsFuture::from(start_reading(file)).await.map(|text| text.as_string()) {
        Ok(Some(text)) => Ok(SourceFile { name, text }),
        _ => Err(format!("{name} could not be read.")),
    }
}

/// Downloads a text as UTF-8.
pub(crate) fn download(name: &str, text: &str) {
    download_file(&SourceFile::new(name, text).into());
}

pub(crate) fn download_file(file: &DiskFile) {
    if let Some(bytes) = bytes_of(file) {
        save(&file.file.name, &bytes);
    }
}

pub(crate) async fn download_archive<F: Clone + Into<DiskFile>>(
    name: &str,
    files: &[F],
) -> Result<(), String> {
    let pairs = Array::new();
    for file in files {
        let file = file.clone().into();
        let Some(bytes) = bytes_of(&file) else { return Ok(()) };
        pairs.push(&Array::of2(&file.file.name.into(), &bytes));
    }
    let packed = JsFuture::from(start_packing(pairs)).await;
    save(
        name,
        &packed.map_err(|_| "The archive could not be made. Download the files one by one.")?,
    );
    Ok(())
}

/// `None` if bytes that were opened cannot be put back, and the user would rather not go on.
fn bytes_of(DiskFile { file, encoding }: &DiskFile) -> Option<Uint8Array> {
    let bytes = encoding.encode(&file.text);
    let mark = "\u{fffd}".as_bytes();
    if bytes.windows(mark.len()).any(|window| window == mark) {
        let question = format!(
            "{} has \u{fffd} where it had bytes that are not UTF-8. The download would have \u{fffd} in \
             their place. Go on?",
            file.name
        );
        if !window().confirm_with_message(&question).unwrap_or(false) {
            return None;
        }
    }
    Some(bytes.as_slice().into())
}

fn save(name: &str, bytes: &JsValue) {
    let offer = || -> Result<(), JsValue> {
        let options = BlobPropertyBag::new();
        // Browsers add `.txt` to the name of anything that they take for text.
        options.set_type("application/octet-stream");
        let blob = Blob::new_with_u8_array_sequence_and_options(&Array::of1(bytes), &options)?;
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
