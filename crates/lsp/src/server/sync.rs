//! Following the editor's documents, and dropping what their changes make untrue.

use lsp_server::{ErrorCode, Notification, RequestId};
use lsp_types::notification::{
    self, Cancel, DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument,
    DidSaveTextDocument,
};
use lsp_types::{DidChangeTextDocumentParams, NumberOrString, TextDocumentItem, Url};
use serde::Deserialize;

use super::Server;
use crate::document::Document;

impl Server<'_> {
    pub(super) fn take_notification(&mut self, notification: Notification) {
        if let Some(opened) = read::<DidOpenTextDocument>(&notification) {
            self.open(opened.text_document);
        } else if let Some(changed) = read::<DidChangeTextDocument>(&notification) {
            self.change(changed);
        } else if let Some(saved) = read::<DidSaveTextDocument>(&notification) {
            self.save(saved.text_document.uri);
        } else if let Some(closed) = read::<DidCloseTextDocument>(&notification) {
            self.close(&closed.text_document.uri);
        } else if let Some(cancelled) = read::<Cancel>(&notification) {
            let id = match cancelled.id {
                NumberOrString::Number(id) => RequestId::from(id),
                NumberOrString::String(id) => RequestId::from(id),
            };
            self.cancel_request(&id);
        }
    }

    fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let document = Document::open(uri.clone(), version, &text);
        let is_news = differs_from_disk(&document) || self.documents.contains_key(&uri);
        self.documents.insert(uri.clone(), document);
        if is_news {
            self.note_new_text(&uri);
        }
        self.active = Some(uri);
    }

    fn change(&mut self, mut changed: DidChangeTextDocumentParams) {
        let (uri, version) = (changed.text_document.uri, changed.text_document.version);
        let Some(document) = self.documents.get_mut(&uri) else { return };
        // The server asks for whole texts, so the last change holds all of it.
        let Some(last) = changed.content_changes.pop() else { return };
        document.change(version, &last.text);
        self.note_new_text(&uri);
        self.note_activity(uri);
    }

    fn save(&mut self, uri: Url) {
        let Some(document) = self.documents.get_mut(&uri) else { return };
        // What was wrong may have lain elsewhere, as in the project file.
        (document.wants_all, document.findings.problem) = (true, None);
        self.forget_if_outdated(&uri);
        self.active = Some(uri);
    }

    fn close(&mut self, uri: &Url) {
        // From now on the file on disk counts, and nothing has watched that.
        self.note_new_text(uri);
        self.documents.remove(uri);
    }

    /// Drops all that rests on the text that a document had.
    fn note_new_text(&mut self, uri: &Url) {
        self.must_cancel = true;
        for waiting in self.waiting.extract_if(.., |waiting| waiting.uri == *uri) {
            self.client.refuse(waiting.id, ErrorCode::ContentModified, "The text has changed.");
        }
        let path = self.documents.get(uri).and_then(|document| document.path.clone());
        let mut affected = vec![uri.clone()];
        for other in self.documents.values_mut().filter(|other| other.uri != *uri) {
            if path.as_ref().is_some_and(|path| other.findings.sources.paths.contains(path)) {
                // Or else each pause in a file that others use would set off a search in all of them.
                other.wants_all = false;
                affected.push(other.uri.clone());
            }
        }
        affected.iter().for_each(|uri| self.forget(uri));
    }
}

/// The parameters of a notification of one kind. One that is malformed cannot be answered.
fn read<N: notification::Notification>(notification: &Notification) -> Option<N::Params> {
    if notification.method != N::METHOD {
        return None;
    }
    N::Params::deserialize(&notification.params).ok()
}

fn differs_from_disk(document: &Document) -> bool {
    let on_disk = document.path.as_deref().map(laurel_project::read);
    on_disk.is_some_and(|text| text.ok().as_deref() != Some(document.text()))
}
