//! Running a translated program, by way of static/script/run.

use js_sys::Function;
use wasm_bindgen::prelude::*;

type OnOutput = Closure<dyn Fn(String)>;
type OnEnd = Closure<dyn Fn(Option<String>)>;

#[wasm_bindgen(js_namespace = laurel)]
extern "C" {
    #[wasm_bindgen(js_name = run)]
    fn start_running(script: &str, on_output: &OnOutput, on_end: &OnEnd) -> Function;
}

/// A script that runs in isolation, until it ends or this is dropped.
pub(crate) struct Runner {
    stop: Function,
    _callbacks: (OnOutput, OnEnd),
}

impl Runner {
    /// `on_end` gets the reason, if the script did not reach its end.
    pub(crate) fn start(
        script: &str,
        on_output: impl Fn(String) + 'static,
        on_end: impl Fn(Option<String>) + 'static,
    ) -> Self {
        let (on_output, on_end) = (OnOutput::new(on_output), OnEnd::new(on_end));
        Self { stop: start_running(script, &on_output, &on_end), _callbacks: (on_output, on_end) }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.stop.call0(&JsValue::UNDEFINED).ok();
    }
}
