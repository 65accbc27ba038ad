//! The CodeMirror editor of static/script/editor.

use laurel_core::source::SourceFile;
use laurel_syntax::LineIndex;
use wasm_bindgen::prelude::*;
use web_sys::Element;

use crate::state::code::word_kind;
use crate::state::marks::Mark;

type Classify = Closure<dyn Fn(String) -> Option<String>>;
type OnEdit = Closure<dyn Fn(String, String)>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = laurel, js_name = Editor)]
    type Script;

    #[wasm_bindgen(constructor, js_namespace = laurel, js_class = Editor)]
    fn new(host: &Element, classify: &Classify, on_edit: &OnEdit) -> Script;
    #[wasm_bindgen(method)]
    fn show(this: &Script, name: &str, text: &str);
    #[wasm_bindgen(method)]
    fn mark(this: &Script, marks: JsValue);
    #[wasm_bindgen(method, js_name = goTo)]
    fn go_to(this: &Script, line: usize, column: usize);
    #[wasm_bindgen(method)]
    fn destroy(this: &Script);
}

/// An editor in the page, until it is dropped.
pub(crate) struct CodeMirror {
    script: Script,
    _callbacks: (Classify, OnEdit),
}

impl CodeMirror {
    /// `on_edit` gets the exact text after each of the user's edits, line breaks and all.
    pub(crate) fn mount(host: &Element, on_edit: impl Fn(SourceFile) + 'static) -> Self {
        let classify = Classify::new(|word: String| word_kind(&word).map(String::from));
        let on_edit = OnEdit::new(move |name, text| on_edit(SourceFile { name, text }));
        Self { script: Script::new(host, &classify, &on_edit), _callbacks: (classify, on_edit) }
    }

    pub(crate) fn show(&self, file: &SourceFile, cursor: Option<usize>) {
        self.script.show(&file.name, &file.text);
        if let Some(offset) = cursor {
            let position = LineIndex::new(&file.text).position(offset);
            self.script.go_to(position.line, position.column);
        }
    }

    pub(crate) fn mark(&self, marks: &[Mark]) {
        self.script.mark(serde_wasm_bindgen::to_value(marks).expect("marks are plain data"));
    }
}

impl Drop for CodeMirror {
    fn drop(&mut self) {
        self.script.destroy();
    }
}
