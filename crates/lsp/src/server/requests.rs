//! Requests for code actions and commands. Most wait for a task before they are answered.

use anyhow::{Context, Result};
use lsp_server::{ErrorCode, Request, RequestId};
use lsp_types::request::{
    ApplyWorkspaceEdit, CodeActionRequest, ExecuteCommand, Request as _, Shutdown,
};
use lsp_types::{
    ApplyWorkspaceEditParams, CodeActionKind, CodeActionParams, CodeActionTriggerKind,
    ExecuteCommandParams, MessageType, Url,
};
use serde_json::{Value, from_value};

use super::Server;
use crate::actions::{Kinds, Offering};
use crate::document::text_edits;
use crate::rewrite::{Rewrite, Rewritten};
use crate::task::{Aim, Task};

pub(super) struct Waiting {
    pub(super) id: RequestId,
    pub(super) uri: Url,
    wish: Wish,
}

enum Wish {
    Actions { members: Vec<String>, kinds: Kinds },
    Command { member: String, rewrite: Rewrite },
}

impl Server<'_> {
    pub(super) fn take_request(&mut self, Request { id, method, params }: Request) {
        let taken = match method.as_str() {
            _ if self.is_shut_down => {
                return self.client.refuse(id, ErrorCode::InvalidRequest, "Laurel has shut down.");
            }
            Shutdown::METHOD => return self.shut_down(id),
            CodeActionRequest::METHOD => self.ask_for_actions(id.clone(), params),
            ExecuteCommand::METHOD => self.ask_for_command(id.clone(), params),
            _ => {
                let why = format!("Laurel does not answer {method}.");
                return self.client.refuse(id, ErrorCode::MethodNotFound, &why);
            }
        };
        if let Err(error) = taken {
            self.client.refuse(id, ErrorCode::InvalidParams, &format!("{error:#}"));
        }
    }

    fn ask_for_actions(&mut self, id: RequestId, parameters: Value) -> Result<()> {
        let CodeActionParams { text_document, range, context, .. } = from_value(parameters)?;
        let (uri, kinds) = (text_document.uri, Kinds(context.only));
        let is_automatic = context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
        self.forget_if_outdated(&uri);
        let document = self.documents.get_mut(&uri).context("the document is not open")?;
        let members = document.members_at(range);
        if !kinds.include(&CodeActionKind::QUICKFIX)
            && !kinds.include(&CodeActionKind::REFACTOR_REWRITE)
        {
            // An editor asks for other kinds on saving, and the save waits for the answer.
            self.client.respond(id, [(); 0]);
            return Ok(());
        }
        document.cursor = members.first().cloned();
        if is_automatic {
            // VS Code asks whenever the cursor moves, and shows no server's actions until all have
            // answered. It asks again when the search ends, because the diagnostics then change.
            self.offer(id, &uri, &members, &kinds);
            self.note_activity(uri);
        } else {
            // The user may have mended what was wrong, elsewhere than in this file.
            document.findings.problem = None;
            self.active = Some(uri.clone());
            self.waiting.push(Waiting { id, uri, wish: Wish::Actions { members, kinds } });
        }
        Ok(())
    }

    fn ask_for_command(&mut self, id: RequestId, parameters: Value) -> Result<()> {
        let ExecuteCommandParams { command, arguments, .. } = from_value(parameters)?;
        let rewrite = Rewrite::ALL.into_iter().find(|rewrite| rewrite.command() == command);
        let rewrite = rewrite.with_context(|| format!("there is no command {command}"))?;
        let (uri, member): (Url, String) = from_value(Value::Array(arguments))?;
        let document = self.documents.get(&uri).context("the document is not open")?;
        document.program.find(&member).with_context(|| format!("there is no member {member}"))?;
        self.waiting.push(Waiting { id, uri, wish: Wish::Command { member, rewrite } });
        Ok(())
    }

    pub(super) fn cancel_request(&mut self, id: &RequestId) {
        for Waiting { id, wish, .. } in self.waiting.extract_if(.., |waiting| waiting.id == *id) {
            // A search goes on, since the user may well ask again.
            self.must_cancel |= matches!(wish, Wish::Command { .. });
            self.client.refuse(id, ErrorCode::RequestCanceled, "Cancelled.");
        }
    }

    fn shut_down(&mut self, id: RequestId) {
        for waiting in self.waiting.drain(..) {
            self.client.refuse(waiting.id, ErrorCode::RequestCanceled, "Laurel is shutting down.");
        }
        self.documents.clear();
        (self.must_cancel, self.is_shut_down) = (true, true);
        self.client.respond(id, ());
    }

    /// `None` if the request can be answered now.
    pub(super) fn task_for(&self, Waiting { uri, wish, .. }: &Waiting) -> Option<Task> {
        let aim = match wish {
            Wish::Command { member, rewrite } => {
                Aim::Rewrite { member: member.clone(), rewrite: *rewrite }
            }
            Wish::Actions { members, kinds } => {
                let findings = &self.documents.get(uri)?.findings;
                let with_model = self.has_model && kinds.include(&CodeActionKind::QUICKFIX);
                let member =
                    members.iter().find(|member| !findings.are_final(member, with_model))?;
                Aim::Repair { member: member.clone(), with_model }
            }
        };
        Some(Task { uri: uri.clone(), aim })
    }

    pub(super) fn answer_what_is_known(&mut self) {
        while let Some(index) = self.waiting.iter().position(|it| self.task_for(it).is_none()) {
            let Waiting { id, uri, wish } = self.waiting.remove(index);
            if let Some(problem) =
                self.documents.get(&uri).and_then(|it| it.findings.problem.as_ref())
            {
                self.client.show(MessageType::WARNING, &format!("Laurel: {problem}"));
            }
            if let Wish::Actions { members, kinds } = wish {
                self.offer(id, &uri, &members, &kinds);
            }
        }
    }

    fn offer(&self, id: RequestId, uri: &Url, members: &[String], kinds: &Kinds) {
        let mut actions = Vec::new();
        if let Some(document) = self.documents.get(uri) {
            let offering = Offering { client: self.client, documents: &self.documents, document };
            actions.extend(members.iter().flat_map(|member| offering.actions(member, kinds)));
        }
        self.client.respond(id, actions);
    }

    pub(super) fn answer_command(&mut self, task: &Task, result: Result<Rewritten>) {
        let index = self.waiting.iter().position(|it| self.task_for(it).as_ref() == Some(task));
        let Some(Waiting { id, uri, .. }) = index.map(|index| self.waiting.remove(index)) else {
            return;
        };
        match result {
            Ok(Rewritten { hunks, message }) => {
                if !hunks.is_empty() {
                    let edits = vec![(self.documents[&uri].identifier(), text_edits(&hunks))];
                    let (label, edit) =
                        (Some("Laurel".to_owned()), self.client.workspace_edit(edits));
                    self.client
                        .request::<ApplyWorkspaceEdit>(ApplyWorkspaceEditParams { label, edit });
                }
                self.client.show(MessageType::INFO, &message);
                self.client.respond(id, ());
            }
            Err(error) => self.client.refuse(id, ErrorCode::RequestFailed, &format!("{error:#}")),
        }
    }
}
