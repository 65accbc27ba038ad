//! The code actions for a member.

use laurel_workspace::fix::{MemberOutcome, SuggestionOutcome};
use lsp_types::{CodeAction, CodeActionKind, Command, Range, TextEdit, WorkspaceEdit};
use serde_json::json;

use crate::client::{Client, FileEdits};
use crate::document::{Document, Documents, Finding, start_of, text_edits};
use crate::rewrite::Rewrite;

/// A title quotes a hint of up to this many characters.
const LONGEST_QUOTE: usize = 90;

/// The kinds of action that a request asks for. `None` is any.
pub(crate) struct Kinds(pub(crate) Option<Vec<CodeActionKind>>);

impl Kinds {
    pub(crate) fn include(&self, kind: &CodeActionKind) -> bool {
        let covers = |wanted: &CodeActionKind| {
            let rest = kind.as_str().strip_prefix(wanted.as_str());
            wanted.as_str().is_empty()
                || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.0.as_ref().is_none_or(|wanted| wanted.iter().any(covers))
    }
}

pub(crate) struct Offering<'a> {
    pub(crate) client: &'a Client,
    pub(crate) documents: &'a Documents,
    pub(crate) document: &'a Document,
}

impl Offering<'_> {
    pub(crate) fn actions(&self, member: &str, kinds: &Kinds) -> Vec<CodeAction> {
        let mut actions = Vec::new();
        if kinds.include(&CodeActionKind::QUICKFIX)
            && let Some(finding @ Finding { outcome: Some(outcome), .. }) =
                self.document.findings.members.get(member)
        {
            actions.extend(self.repair(finding, outcome));
            actions.extend(outcome.suggestions.iter().filter_map(|it| self.suggestion(it)));
        }
        if kinds.include(&CodeActionKind::REFACTOR_REWRITE) {
            let rewrites = Rewrite::ALL.into_iter().filter(|it| it.suits(self.document, member));
            actions.extend(rewrites.map(|rewrite| self.rewrite(rewrite, member)));
        }
        actions
    }

    fn repair(&self, finding: &Finding, outcome: &MemberOutcome) -> Option<CodeAction> {
        if finding.repair.is_empty() {
            return None;
        }
        let edits = vec![(self.document.identifier(), text_edits(&finding.repair))];
        let fix = quick_fix(repair_title(outcome), self.client.workspace_edit(edits));
        // An editor may apply a preferred fix without showing it.
        Some(CodeAction { is_preferred: Some(outcome.leans_on.is_empty()), ..fix })
    }

    fn suggestion(&self, suggestion: &SuggestionOutcome) -> Option<CodeAction> {
        let mut files: Vec<FileEdits> = Vec::new();
        for edit in &suggestion.edits {
            let file = self.document.file_of(&edit.start, self.documents)?;
            let range = Range::new(start_of(&edit.start), start_of(&edit.end));
            let edit = TextEdit::new(range, edit.text.clone());
            match files.iter_mut().find(|(known, _)| *known == file) {
                Some((_, edits)) => edits.push(edit),
                None => files.push((file, vec![edit])),
            }
        }
        let mut title = format!("Suggestion: {}", suggestion.title);
        if !suggestion.breaks.is_empty() {
            title += &format!(" It breaks {}.", suggestion.breaks.join(", "));
        }
        Some(quick_fix(title, self.client.workspace_edit(files)))
    }

    fn rewrite(&self, rewrite: Rewrite, member: &str) -> CodeAction {
        let title = rewrite.title(member);
        let arguments = vec![json!(self.document.uri), json!(member)];
        CodeAction {
            kind: Some(CodeActionKind::REFACTOR_REWRITE),
            command: Some(Command::new(
                title.clone(),
                rewrite.command().to_owned(),
                Some(arguments),
            )),
            title,
            ..CodeAction::default()
        }
    }
}

fn quick_fix(title: String, edit: WorkspaceEdit) -> CodeAction {
    CodeAction {
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        edit: Some(edit),
        ..CodeAction::default()
    }
}

pub(crate) fn repair_title(outcome: &MemberOutcome) -> String {
    let standing = match (outcome.vacuous, outcome.leans_on.as_slice()) {
        (true, _) => "vacuous: it rests on a contradiction".to_owned(),
        (false, []) => "verified".to_owned(),
        (false, [only]) => format!("conditional on {}", only.message),
        (false, [first, rest @ ..]) => {
            format!("conditional on {}, and {} more", first.message, rest.len())
        }
    };
    let lines: Vec<&str> = outcome.hints.iter().flat_map(|hint| hint.text.lines()).collect();
    match lines[..] {
        [line] if line.chars().count() <= LONGEST_QUOTE => format!("Add `{line}` ({standing})"),
        [_] => format!("Add a hint to {} ({standing})", outcome.name),
        _ => format!("Prove {} with {} more lines ({standing})", outcome.name, lines.len()),
    }
}
