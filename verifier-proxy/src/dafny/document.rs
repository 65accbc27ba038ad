//! One query's conversation with a language server, from opening its program to closing it.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io;
use std::time::Duration;

use super::output::{Places, Range, is_solver_lost, published};
use laurel_core::diagnostic::Diagnostic;
use lsp_types::notification::{
    DidCloseTextDocument, DidOpenTextDocument, Notification, PublishDiagnostics,
};
use lsp_types::request::Request;
use lsp_types::{
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, TextDocumentIdentifier,
    TextDocumentItem, TextDocumentPositionParams,
};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use super::job::Job;
use super::ledger::{Ledger, MemberId};
use super::lsp::{Connection, Message};
use super::scratch::Scratch;
use super::symbol::{CORRECT, FAILED, RUNNING, STALE, Symbol};
use super::version::since;

/// How long a server may be silent about a symbol that it has agreed to verify. That of 4.3 never
/// starts on an iterator, or on a least or greatest predicate or lemma.
const STARTING_PATIENCE: Duration = Duration::from_secs(5);

/// How long to wait for a server to confirm that it has closed a document.
const CLOSING_PATIENCE: Duration = Duration::from_secs(5);

/// Dafny's own request to verify the symbol at a position. It answers whether it will.
enum VerifySymbol {}

impl Request for VerifySymbol {
    type Params = TextDocumentPositionParams;
    type Result = bool;
    const METHOD: &'static str = "dafny/textDocument/verifySymbol";
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SymbolStatus {
    uri: String,
    named_verifiables: Vec<Verifiable>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Verifiable {
    name_range: Range,
    status: u8,
}

pub(super) struct Document<'a> {
    pub(super) ledger: Ledger<'a>,
    places: Places<'a>,
    folder: &'a str,
    uri: Url,
    /// Whether diagnostics arrive before the status that they explain. In 4.3 they follow it.
    diagnostics_lead: bool,
    /// The latest diagnostics of each file, by URI.
    diagnostics: BTreeMap<String, Vec<Diagnostic>>,
    /// Those that are in scope.
    symbols: HashMap<(String, Range), Symbol>,
    /// The requests for verification that are still to be sent. They go one at a time, because
    /// several at once can stall the server.
    unasked: VecDeque<TextDocumentPositionParams>,
    awaited: Option<u64>,
    rejected: bool,
}

impl<'a> Document<'a> {
    pub(super) fn open(
        connection: &Connection,
        job: &Job<'a>,
        scratch: &'a Scratch,
    ) -> io::Result<Self> {
        let Job { query, settings, .. } = *job;
        let mut options = settings.project.clone();
        options.extend(settings.options.clone());
        options.retain(|name, _| !settings.fixed_options().contains(&name));
        scratch.write_project(&query.files, options)?;
        // Opening one file loads the project.
        let first = query.files.first().ok_or(io::ErrorKind::InvalidInput)?;
        let uri = Url::from_file_path(scratch.path(first));
        let uri = uri.map_err(|()| io::ErrorKind::InvalidFilename)?;
        let text = scratch.text(first, &query.files);
        let text_document = TextDocumentItem::new(uri.clone(), "dafny".to_owned(), 1, text.into());
        connection.notify::<DidOpenTextDocument>(DidOpenTextDocumentParams { text_document });
        Ok(Self {
            ledger: Ledger::new(query, job.audience),
            places: Places::new(&scratch.name, &query.files, settings.version),
            folder: &scratch.name,
            uri,
            diagnostics_lead: since(settings.version, 4, 11),
            diagnostics: BTreeMap::new(),
            symbols: HashMap::new(),
            unasked: VecDeque::new(),
            awaited: None,
            rejected: false,
        })
    }

    pub(super) fn is_done(&self) -> bool {
        let is_final = |symbol: &Symbol| symbol.status >= FAILED;
        self.rejected || (self.ledger.resolved && self.symbols.values().all(is_final))
    }

    pub(super) fn is_solving(&self) -> bool {
        self.symbols.values().any(|symbol| symbol.status == RUNNING)
    }

    /// Whether all has been asked, and the server is at work on none of what is left.
    fn is_stalled(&self) -> bool {
        let is_idle = |symbol: &Symbol| symbol.status == STALE || symbol.status >= FAILED;
        self.ledger.resolved && self.awaited.is_none() && self.symbols.values().all(is_idle)
    }

    /// Whether the server passed over a member in scope, as that of 4.3 does one that refines another.
    pub(super) fn has_gaps(&self) -> bool {
        let is_due = |&member: &MemberId| self.ledger.is_due(member);
        self.ledger.resolved && self.ledger.unsettled().iter().any(is_due)
    }

    /// Takes in the server's next message. An error means that this server cannot answer.
    pub(super) async fn advance(&mut self, connection: &mut Connection) -> io::Result<()> {
        let message = if self.is_stalled() {
            timeout(STARTING_PATIENCE, connection.receive()).await??
        } else {
            connection.receive().await?
        };
        if self.awaited.is_some_and(|id| message.id == id) {
            self.awaited = None;
            if message.result != true {
                return Err(io::Error::other("the server would not verify a symbol"));
            }
        } else if let Some(uri) = self.own_uri(&message) {
            match message.method.as_str() {
                PublishDiagnostics::METHOD => self.take_diagnostics(uri, &message.params)?,
                "dafny/textDocument/symbolStatus" => self.take_symbols(&message.params)?,
                "dafny/compilation/status" => self.take_status(&message.params["status"])?,
                _ => {}
            }
        }
        if self.ledger.resolved
            && self.awaited.is_none()
            && let Some(symbol) = self.unasked.pop_front()
        {
            self.awaited = Some(connection.request::<VerifySymbol>(symbol));
        }
        Ok(())
    }

    /// Closes a document that may not be done, and waits until the server will start no more of it.
    pub(super) async fn abandon(&mut self, connection: &mut Connection) -> io::Result<()> {
        self.close(connection);
        self.last_diagnostics(connection).await
    }

    fn close(&self, connection: &Connection) {
        let text_document = TextDocumentIdentifier::new(self.uri.clone());
        connection.notify::<DidCloseTextDocument>(DidCloseTextDocumentParams { text_document });
    }

    /// Closes a document that is done, and enters what is left into the ledger.
    pub(super) async fn finish(&mut self, connection: &mut Connection) -> io::Result<()> {
        self.close(connection);
        if !self.diagnostics_lead {
            timeout(CLOSING_PATIENCE, self.last_diagnostics(connection)).await.unwrap_or(Ok(()))?;
        }
        let mut errors = self.diagnostics.values().flatten().filter(|d| d.is_error()).peekable();
        // The command line explains these better, a missing Z3 for one.
        let is_unexplained = self.rejected && errors.peek().is_none();
        if is_unexplained || errors.any(|error| error.location.is_none()) {
            return Err(io::Error::other("the server failed outside the program's files"));
        }
        self.record_everything();
        // As when its solver is killed.
        if !self.ledger.unsettled().iter().all(|&member| self.statuses(member).is_empty()) {
            return Err(io::Error::other("the server failed a member without saying why"));
        }
        Ok(())
    }

    pub(super) fn record_everything(&mut self) {
        let failed = self.members_where(|statuses| statuses.contains(&FAILED));
        let all = self.diagnostics.values().flatten();
        let all: Vec<_> =
            all.map(|diagnostic| (self.blame(diagnostic, &failed), diagnostic.clone())).collect();
        for (member, diagnostic) in all {
            self.ledger.record(member, diagnostic);
        }
        for member in self.members_where(|_| true) {
            if !failed.contains(&member) || self.ledger.has_errors(member) {
                self.ledger.settle(member);
            }
        }
    }

    /// The member that a diagnostic is about. An error can lie outside its member: in a default
    /// argument, say, or a parent trait.
    fn blame(&self, diagnostic: &Diagnostic, failed: &[MemberId]) -> Option<MemberId> {
        if let Some(member) = self.ledger.at(diagnostic.location)
            && self.ledger.wants(Some(member))
        {
            return Some(member);
        }
        let mut related =
            diagnostic.related.iter().filter_map(|related| self.ledger.at(related.location));
        if let Some(member) = related.find(|member| failed.contains(member)) {
            return Some(member);
        }
        match failed {
            [only] if !self.ledger.wants_everything() => Some(*only),
            _ => None,
        }
    }

    /// On closing, the server goes back to its first status, after all that it had left to publish.
    async fn last_diagnostics(&mut self, connection: &mut Connection) -> io::Result<()> {
        loop {
            let message = connection.receive().await?;
            match self.own_uri(&message) {
                Some(_) if message.params["status"] == "Parsing" => return Ok(()),
                Some(uri) if message.params["diagnostics"].get(0).is_some() => {
                    self.take_diagnostics(uri, &message.params)?;
                }
                _ => {}
            }
        }
    }

    /// The file that `message` is about, unless it belongs to an earlier query.
    fn own_uri(&self, message: &Message) -> Option<String> {
        message.params["uri"].as_str().filter(|uri| uri.contains(self.folder)).map(str::to_owned)
    }

    fn take_diagnostics(&mut self, uri: String, parameters: &Value) -> io::Result<()> {
        let diagnostics = published(&self.places, parameters)?;
        if diagnostics.iter().any(is_solver_lost) {
            return Err(io::Error::other("the server's solver died"));
        }
        self.diagnostics.insert(uri, diagnostics);
        Ok(())
    }

    fn take_status(&mut self, status: &Value) -> io::Result<()> {
        match status.as_str() {
            Some("ResolutionSucceeded") => self.ledger.resolved = true,
            Some("ParsingFailed" | "ResolutionFailed") if !self.ledger.resolved => {
                self.rejected = true;
            }
            Some("ParsingFailed" | "ResolutionFailed" | "InternalException") => {
                return Err(io::Error::other("the server failed on the program"));
            }
            _ => {}
        }
        Ok(())
    }

    fn take_symbols(&mut self, parameters: &Value) -> io::Result<()> {
        let SymbolStatus { uri, named_verifiables } = SymbolStatus::deserialize(parameters)?;
        let mut finished = Vec::new();
        for Verifiable { name_range, status } in named_verifiables {
            let key = (uri.clone(), name_range);
            if let Some(symbol) = self.symbols.get_mut(&key) {
                if symbol.update(status)? {
                    finished.extend(symbol.member);
                }
                continue;
            }
            let member = self.ledger.at(name_range.locate(&self.places, &uri));
            if self.ledger.wants(member) {
                self.symbols.insert(key, Symbol::new(member, status)?);
                let file = TextDocumentIdentifier::new(uri.parse().map_err(io::Error::other)?);
                self.unasked.push_back(TextDocumentPositionParams::new(file, name_range.start()));
            }
        }
        for member in finished {
            if self.is_correct_by_default(member) {
                return Err(io::Error::other("the server passed a claim without solving it"));
            }
            self.settle_early(member);
        }
        Ok(())
    }

    /// Whether the server calls a claim correct only because it found no task for the solver.
    fn is_correct_by_default(&self, member: MemberId) -> bool {
        let mut own = self.symbols.values().filter(|symbol| symbol.member == Some(member));
        self.ledger.needs_solver(member)
            && own.all(|symbol| symbol.status == CORRECT && !symbol.has_run)
    }

    /// Passes a verdict on while other members are still running, if its errors are at hand.
    fn settle_early(&mut self, member: MemberId) {
        let statuses = self.statuses(member);
        if statuses.iter().any(|&status| status < FAILED) {
            return;
        }
        let all = self.diagnostics.values().flatten();
        let own = all.filter(|d| d.is_error() && self.ledger.at(d.location) == Some(member));
        let errors: Vec<Diagnostic> = own.cloned().collect();
        let is_correct = statuses.iter().all(|&status| status == CORRECT);
        if is_correct || (self.diagnostics_lead && !errors.is_empty()) {
            errors.into_iter().for_each(|error| self.ledger.record(Some(member), error));
            self.ledger.settle(member);
        }
    }

    fn statuses(&self, member: MemberId) -> Vec<u8> {
        let own = self.symbols.values().filter(|symbol| symbol.member == Some(member));
        own.map(|symbol| symbol.status).collect()
    }

    /// The members that the server has finished, and whose statuses pass `test`.
    fn members_where(&self, test: impl Fn(&[u8]) -> bool) -> Vec<MemberId> {
        let mut members = self.ledger.wanted();
        members.retain(|&member| {
            let statuses = self.statuses(member);
            statuses.iter().min().is_some_and(|&least| least >= FAILED) && test(&statuses)
        });
        members
    }
}
