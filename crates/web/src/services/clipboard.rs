//! The clipboard, by way of static/script/clipboard.ts.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(js_namespace = laurel)]
extern "C" {
    #[wasm_bindgen(js_name = copy)]
    fn start_copying(text: &str) -> Promise;
}

/// Answers whether the browser allowed it. Call this during a click or a key press.
pub(crate) fn copy(text: &str) -> impl Future<Output = bool> + use<> {
    let copied = JsFuture::from(start_copying(text));
    async { copied.await.is_ok_and(|answer| answer.is_truthy()) }
}
