//! The open documents, the requests that wait, and which task is most wanted.

mod requests;
mod sync;

use std::process::ExitCode;
use std::time::Duration;

use lsp_server::{ErrorCode, Message};
use lsp_types::notification::PublishDiagnostics;
use lsp_types::request::{CodeActionRequest, Request, Shutdown};
use lsp_types::{PublishDiagnosticsParams, Url};
use tokio::sync::mpsc;
use tokio::time::Instant;

use self::requests::Waiting;
use crate::client::Client;
use crate::diagnostics;
use crate::document::{Document, Documents, Findings};
use crate::task::{Aim, Buffers, Done, Found, Task};

/// Work that nobody has asked for begins once the keys and the cursor have rested this long.
const PAUSE: Duration = Duration::from_millis(400);

pub(crate) struct Server<'a> {
    client: &'a Client,
    has_model: bool,
    documents: Documents,
    /// The document that the user was last in.
    active: Option<Url>,
    /// Oldest first.
    waiting: Vec<Waiting>,
    /// When the pause ends, while there is one.
    quiet_at: Option<Instant>,
    /// Whether the running task, if there is one, is of no more use.
    must_cancel: bool,
    is_shut_down: bool,
}

impl<'a> Server<'a> {
    pub(crate) fn new(client: &'a Client, has_model: bool) -> Self {
        Self {
            client,
            has_model,
            documents: Documents::new(),
            active: None,
            waiting: Vec::new(),
            quiet_at: None,
            must_cancel: false,
            is_shut_down: false,
        }
    }

    pub(crate) fn receive(&mut self, message: Message) {
        match message {
            Message::Request(request) => self.take_request(request),
            Message::Notification(notification) => self.take_notification(notification),
            Message::Response(_) => {}
        }
        self.answer_what_is_known();
    }

    /// What a request waits for, else the member at the cursor, else the rest of a saved file.
    pub(crate) fn most_wanted(&self) -> Option<Task> {
        if let Some(waiting) = self.waiting.first() {
            return self.task_for(waiting);
        }
        if self.quiet_at.is_some() {
            return None;
        }
        let active = self.active.as_ref().and_then(|uri| self.documents.get(uri));
        let wanted_in = |document: &Document| {
            Some(Task { uri: document.uri.clone(), aim: unasked_aim(document)? })
        };
        active
            .into_iter()
            .chain(self.documents.values().filter(|it| it.wants_all))
            .find_map(wanted_in)
    }

    pub(crate) fn buffers(&self, uri: &Url) -> Buffers {
        let document = &self.documents[uri];
        let Some(path) = document.path.clone() else {
            return Buffers::Untitled(document.text().to_owned());
        };
        let buffer = |open: &Document| Some((open.path.clone()?, open.text().to_owned()));
        Buffers::File(path, self.documents.values().filter_map(buffer).collect())
    }

    /// Takes in the result of a task that no edit has cancelled.
    pub(crate) fn finish(&mut self, task: Task, Done { sources, result }: Done) {
        // A file that is not open has been written meanwhile, so the task is wanted again.
        if sources.stamps.are_outdated() {
            return;
        }
        self.forget_if_outdated(&task.uri);
        let Some(Document { findings, .. }) = self.documents.get_mut(&task.uri) else { return };
        findings.sources.paths.extend(sources.paths);
        findings.sources.stamps.absorb(&sources.stamps);
        match result {
            Ok(Found::Failing(members)) => findings.failing = Some(members),
            Ok(Found::Member(name, finding)) => drop(findings.members.insert(name, *finding)),
            Ok(Found::Rewritten(rewritten)) => return self.answer_command(&task, Ok(rewritten)),
            Err(error) if matches!(task.aim, Aim::Rewrite { .. }) => {
                return self.answer_command(&task, Err(error));
            }
            Err(error) => findings.problem = Some(format!("{error:#}")),
        }
        self.publish(&task.uri);
        self.answer_what_is_known();
    }

    pub(crate) fn take_cancellation(&mut self) -> bool {
        std::mem::take(&mut self.must_cancel)
    }

    pub(crate) fn quiet_at(&self) -> Option<Instant> {
        self.quiet_at
    }

    pub(crate) fn note_quiet(&mut self) {
        self.quiet_at = None;
    }

    /// As the protocol has it.
    pub(crate) fn exit_code(&self) -> ExitCode {
        if self.is_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    fn note_activity(&mut self, uri: Url) {
        (self.active, self.quiet_at) = (Some(uri), Some(Instant::now() + PAUSE));
    }

    fn forget_if_outdated(&mut self, uri: &Url) {
        if self.documents.get(uri).is_some_and(|it| it.findings.sources.stamps.are_outdated()) {
            self.forget(uri);
        }
    }

    fn forget(&mut self, uri: &Url) {
        let Some(document) = self.documents.get_mut(uri) else { return };
        let Findings { members, .. } = std::mem::take(&mut document.findings);
        if !members.is_empty() {
            self.publish(uri);
        }
    }

    fn publish(&self, uri: &Url) {
        let document = self.documents.get(uri);
        self.client.notify::<PublishDiagnostics>(PublishDiagnosticsParams {
            uri: uri.clone(),
            diagnostics: document
                .map(|it| diagnostics::of(it, &self.documents))
                .unwrap_or_default(),
            version: document.map(|document| document.version),
        });
    }
}

/// The work to do in the background. It never asks a model, which would cost money at every pause.
fn unasked_aim(document: &Document) -> Option<Aim> {
    let findings = &document.findings;
    let failing = findings.failing.iter().flatten().filter(|_| document.wants_all);
    match document.cursor.iter().chain(failing).find(|member| !findings.are_final(member, false)) {
        Some(member) => Some(Aim::Repair { member: member.clone(), with_model: false }),
        None => {
            let is_unknown = findings.failing.is_none() && findings.problem.is_none();
            (document.wants_all && is_unknown).then_some(Aim::Survey)
        }
    }
}

/// Keeps the protocol going, with nothing to offer, until the editor ends the session.
pub(crate) async fn stand_by(client: &Client, messages: &mut mpsc::Receiver<Message>) {
    while let Some(message) = messages.recv().await {
        let Message::Request(request) = message else { continue };
        match request.method.as_str() {
            Shutdown::METHOD | CodeActionRequest::METHOD => client.respond(request.id, ()),
            _ => client.refuse(request.id, ErrorCode::RequestFailed, "Laurel could not start."),
        }
    }
}
