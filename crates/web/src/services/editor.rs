//! The CodeMirror editor of static/script/editor.

use laurel_core::source::{Location, SourceFile};
use laurel_syntax::{LineIndex, Span};
use wasm_bindgen::prelude::*;
use web_sys::Element;

use crate::state::code::word_kind;
use crate::state::marks::Mark;

type Classify = Closure<dyn Fn(String) -> Option<String>>;
type OnEdit = Closure<dyn Fn(String, String)>;
type Files = Closure<dyn Fn() -> String>;
type OnVisit = Closure<dyn Fn(usize, usize)>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = laurel, js_name = Editor)]
    type Script;

    #[wasm_bindgen(constructor, js_namespace = laurel, js_class = Editor)]
    fn new(
        host: &Element,
        draft: Option<u32>,
        classify: &Classify,
        on_edit: &OnEdit,
        files: &Files,
        on_visit: &OnVisit,
    ) -> Script;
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
    _callbacks: (Classify, OnEdit, Files, OnVisit),
}

impl CodeMirror {
    /// - `draft`: editors with the same number share their undo history, one after another.
    /// - `on_edit` gets the exact text after each of the user's edits, line breaks and all.
    /// - `files` gives the whole program, in which names are looked up.
    /// - `on_visit` gets the definition that the user wants to go to.
    pub(crate) fn mount(
        host: &Element,
        draft: Option<u32>,
        on_edit: impl Fn(SourceFile) + 'static,
        files: impl Fn() -> Vec<SourceFile> + 'static,
        on_visit: impl Fn(Location) + 'static,
    ) -> Self {
        let classify = Classify::new(|word: String| word_kind(&word).map(String::from));
        let on_edit = OnEdit::new(move |name, text| on_edit(SourceFile { name, text }));
        let files =
            Files::new(move || serde_json::to_string(&files()).expect("files are plain data"));
        let on_visit = OnVisit::new(move |file, offset| {
            on_visit(Location { file, span: Span::empty(offset) })
        });
        let script = Script::new(host, draft, &classify, &on_edit, &files, &on_visit);
        Self { script, _callbacks: (classify, on_edit, files, on_visit) }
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
