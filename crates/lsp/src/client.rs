//! The editor at the other end: what it can do, and the way to it.

use std::cell::Cell;

use anyhow::Result;
use lsp_server::{Connection, ErrorCode, Message, RequestId, Response};
use lsp_types::notification::{Notification, ShowMessage};
use lsp_types::request::Request;
use lsp_types::{
    CodeActionKind, CodeActionOptions, DocumentChanges, ExecuteCommandOptions, InitializeResult,
    MessageType, OneOf, OptionalVersionedTextDocumentIdentifier, ServerCapabilities, ServerInfo,
    ShowMessageParams, TextDocumentEdit, TextDocumentSyncKind, TextDocumentSyncOptions, TextEdit,
    WorkspaceEdit,
};
use serde::Serialize;

pub(crate) struct Client {
    send: Box<dyn Fn(Message)>,
    requests: Cell<i32>,
    pub(crate) shows_progress: bool,
    /// Whether it takes edits that name the version of their document.
    checks_versions: bool,
}

/// Edits to one file. One that is not open has no version.
pub(crate) type FileEdits = (OptionalVersionedTextDocumentIdentifier, Vec<TextEdit>);

impl Client {
    /// Answers `initialize`.
    pub(crate) fn greet(connection: &Connection, commands: &[&str]) -> Result<Self> {
        let (id, greeting) = connection.initialize_start()?;
        // Read field by field, since editors differ in much that is of no concern here.
        let (window, edits) = (
            &greeting["capabilities"]["window"],
            &greeting["capabilities"]["workspace"]["workspaceEdit"],
        );
        let sender = connection.sender.clone();
        let client = Self {
            // An editor that has gone is noticed where its messages are read.
            send: Box::new(move |message| drop(sender.send(message))),
            requests: Cell::new(0),
            shows_progress: window["workDoneProgress"] == true,
            checks_versions: edits["documentChanges"] == true
                || edits["resourceOperations"].is_array(),
        };
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        let server_info = Some(ServerInfo { name: "Laurel".to_owned(), version });
        client.respond(id, InitializeResult { capabilities: capabilities(commands), server_info });
        Ok(client)
    }

    pub(crate) fn respond(&self, id: RequestId, result: impl Serialize) {
        (self.send)(Response::new_ok(id, result).into());
    }

    pub(crate) fn refuse(&self, id: RequestId, code: ErrorCode, why: &str) {
        (self.send)(Response::new_err(id, code as i32, why.to_owned()).into());
    }

    pub(crate) fn notify<N: Notification>(&self, parameters: N::Params) {
        (self.send)(lsp_server::Notification::new(N::METHOD.to_owned(), parameters).into());
    }

    /// No answer is waited for: none would change what the server does.
    pub(crate) fn request<R: Request>(&self, parameters: R::Params) {
        let id = self.fresh_number().into();
        (self.send)(lsp_server::Request::new(id, R::METHOD.to_owned(), parameters).into());
    }

    pub(crate) fn fresh_number(&self) -> i32 {
        self.requests.replace(self.requests.get().wrapping_add(1))
    }

    pub(crate) fn show(&self, typ: MessageType, message: &str) {
        // VS Code would make a link of `[text](address)`, and the message may quote the user's text.
        let message = message.replace("](", "] (");
        self.notify::<ShowMessage>(ShowMessageParams { typ, message });
    }

    /// Where the editor can, it refuses this edit once a document has moved on.
    pub(crate) fn workspace_edit(&self, files: Vec<FileEdits>) -> WorkspaceEdit {
        if !self.checks_versions {
            return WorkspaceEdit::new(
                files.into_iter().map(|(file, edits)| (file.uri, edits)).collect(),
            );
        }
        let versioned = |(text_document, edits): FileEdits| TextDocumentEdit {
            text_document,
            edits: edits.into_iter().map(OneOf::Left).collect(),
        };
        let changes = DocumentChanges::Edits(files.into_iter().map(versioned).collect());
        WorkspaceEdit { document_changes: Some(changes), ..WorkspaceEdit::default() }
    }
}

fn capabilities(commands: &[&str]) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..TextDocumentSyncOptions::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE]),
        ..CodeActionOptions::default()
    };
    let commands = commands.iter().map(|&command| command.to_owned()).collect();
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        code_action_provider: Some(actions.into()),
        execute_command_provider: Some(ExecuteCommandOptions { commands, ..Default::default() }),
        ..ServerCapabilities::default()
    }
}
