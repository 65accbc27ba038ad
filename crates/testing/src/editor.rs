//! A plain client of the Language Server Protocol, for `laurel lsp`.

use std::collections::HashMap;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use url::Url;

/// Far longer than anything takes. It turns a hang into a failure, and measures nothing.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Editor {
    pub server: Child,
    folder: PathBuf,
    incoming: Receiver<Value>,
    /// The messages that have come and that nobody has waited for, oldest first.
    pub unread: Vec<Value>,
    requests: i32,
    /// The version and the text of each open file, by its name in the folder.
    buffers: HashMap<String, (i64, String)>,
}

impl Editor {
    /// Starts `laurel`, which has its arguments, and greets it.
    pub fn start(laurel: &mut Command, folder: &Path) -> Self {
        let mut server = laurel.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming) = channel();
        thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                sender.send(json!(message)).ok();
            }
        });
        let (folder, buffers) = (folder.to_owned(), HashMap::new());
        let mut editor =
            Self { server, folder, incoming, unread: Vec::new(), requests: 0, buffers };
        let capabilities = json!({
            "window": { "workDoneProgress": true },
            "workspace": { "workspaceEdit": { "documentChanges": true } },
        });
        let id = editor.ask("initialize", json!({ "capabilities": capabilities }));
        editor.answer(id);
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.folder.join(name)).unwrap().into()
    }

    pub fn text(&self, name: &str) -> &str {
        &self.buffers[name].1
    }

    /// Opens a buffer with this text, or puts the text into one that is open. Nothing is saved.
    pub fn write(&mut self, name: &str, text: &str) {
        let version = self.buffers.get(name).map_or(1, |(version, _)| version + 1);
        self.buffers.insert(name.to_owned(), (version, text.to_owned()));
        let mut document = json!({ "uri": self.uri(name), "version": version });
        if version == 1 {
            (document["languageId"], document["text"]) = ("dafny".into(), text.into());
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        } else {
            let change = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
            self.notify("textDocument/didChange", change);
        }
    }

    /// Asks for the code actions on the first line that has `words`. `trigger` is 1 if the user has
    /// asked, and 2 if the cursor has only come there.
    pub fn ask_for_actions(&mut self, name: &str, words: &str, trigger: u8) -> i32 {
        let line = self.text(name).lines().position(|line| line.contains(words)).unwrap();
        let cursor = json!({ "line": line, "character": 0 });
        let parameters = json!({
            "textDocument": { "uri": self.uri(name) },
            "range": { "start": cursor, "end": cursor },
            "context": { "diagnostics": [], "triggerKind": trigger },
        });
        self.ask("textDocument/codeAction", parameters)
    }

    pub fn actions(&mut self, name: &str, words: &str) -> Vec<Value> {
        let id = self.ask_for_actions(name, words, 1);
        let answer = self.answer(id);
        answer["result"].as_array().unwrap_or_else(|| panic!("{answer}")).clone()
    }

    /// Makes a `WorkspaceEdit`, which must be for this file alone, and for its present version.
    pub fn apply(&mut self, name: &str, edit: &Value) {
        let (version, mut text) = self.buffers[name].clone();
        let [change] = &edit["documentChanges"].as_array().unwrap()[..] else { panic!("{edit}") };
        assert_eq!(change["textDocument"], json!({ "uri": self.uri(name), "version": version }));
        for edit in change["edits"].as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|side| offset(&text, &edit["range"][side]));
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        self.write(name, &text);
    }

    pub fn ask(&mut self, method: &str, parameters: Value) -> i32 {
        self.requests += 1;
        self.send(Request::new(self.requests.into(), method.to_owned(), parameters).into());
        self.requests
    }

    pub fn answer(&mut self, id: i32) -> Value {
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.to_owned(), parameters).into());
    }

    /// Takes the oldest message that passes `test`.
    pub fn wait_for(&mut self, test: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&test) {
                return self.unread.remove(index);
            }
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(message) => self.unread.push(message),
                Err(why) => panic!("{why}, after {:#?}", self.unread),
            }
        }
    }

    /// Ends the session as the protocol asks, and gives the server's exit code.
    pub fn quit(mut self) -> Option<i32> {
        let id = self.ask("shutdown", Value::Null);
        self.answer(id);
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }
}

/// Waiting closes the server's input, upon which it has to exit.
impl Drop for Editor {
    fn drop(&mut self) {
        self.server.wait().ok();
    }
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(column).collect();
    start + String::from_utf16(&units).unwrap().len()
}
