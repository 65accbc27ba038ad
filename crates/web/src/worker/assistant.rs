//! Answers the editor's questions about names, in order. The editor asks this worker itself
//! (static/script/editor/assistance.ts), so the page's own module holds none of it.

use gloo_events::EventListener;
use laurel_core::source::SourceFile;
use laurel_syntax::{LineIndex, Position, Snapshot};
use serde::Deserialize;
use wasm_bindgen::JsCast;
use web_sys::MessageEvent;

use super::scope;
use crate::state::names::{completions, meaning};

#[derive(Deserialize)]
struct Question {
    wants: Wants,
    files: Vec<SourceFile>,
    /// The file's name.
    file: String,
    line: usize,
    column: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Wants {
    Meaning,
    Completions,
}

pub(crate) fn serve() {
    let listener = EventListener::new(&scope(), "message", |event| {
        let json = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default();
        let reply = serde_json::from_str(&json).ok().and_then(answer);
        scope()
            .post_message(&reply.as_deref().unwrap_or("null").into())
            .expect("text can be posted");
    });
    listener.forget();
}

fn answer(Question { wants, files, file, line, column }: Question) -> Option<String> {
    let file = files.iter().position(|each| each.name == file)?;
    let offset = LineIndex::new(&files[file].text).offset(Position { line, column });
    let program = Snapshot::new(files);
    match wants {
        Wants::Meaning => serde_json::to_string(&meaning(&program, file, offset)).ok(),
        Wants::Completions => serde_json::to_string(&completions(&program, file, offset)).ok(),
    }
}
