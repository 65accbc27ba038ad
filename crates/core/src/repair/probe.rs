//! A probe is a quick check of the member, with parts of the program left out and under a small
//! budget. What it finds guides the search, and is never shown as a verdict.

use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{Cut, Edit, Replacement, Span, lex};

use super::draft::{Finding, Line, locations_in};
use super::probe_settings::Omitted;
use super::session::{Session, Stop};
use crate::diagnostic::{Diagnostic, Kind};
use crate::source::SourceFile;
use crate::verify::{Budget, Report, Verifier, VerifierError};

impl<V: Verifier> Session<'_, V> {
    /// Checks the member with `lines` added. The spans in `skipped` may be left out of it.
    pub(super) async fn probe(
        &self,
        lines: &[Line],
        skipped: &[Span],
        budget: Budget,
    ) -> Result<Finding, Stop> {
        let draft = self.draft(lines);
        loop {
            let files = draft.apply(&self.cut(lines, skipped));
            let finding =
                match self.ask_condensed(&files, vec![self.job.member.to_owned()], budget).await {
                    // A batch that is too much for Dafny says nothing about the next.
                    Err(Stop::Failed(VerifierError::Crashed(_) | VerifierError::Refused(_))) => {
                        Finding::gave_up()
                    }
                    report => draft.finding(&report?, self.job.member),
                };
            // The program does not resolve, and no added line is to blame.
            let omitted_too_much = finding.verdict.is_none() && finding.faults.is_empty();
            if omitted_too_much && self.probe_settings.omit_less() {
                continue;
            }
            return Ok(finding);
        }
    }

    /// Asks about the tokens of `files`, without their comments and layout. Students' texts differ
    /// far more in those than in their tokens, so a server's cache then serves a whole class.
    pub(super) async fn ask_condensed(
        &self,
        files: &[SourceFile],
        members: Vec<String>,
        budget: Budget,
    ) -> Result<Report, Stop> {
        if self.probe_settings.omitted() == Omitted::Nothing {
            return self.ask(files.to_vec(), members, budget).await;
        }
        let edit = condensing(files);
        let condensed = edit.apply(files).expect("the gaps between tokens do not overlap");
        let mut report = self.ask(condensed, members, budget).await?;
        for location in locations_in(&mut report) {
            *location = edit.back(*location);
        }
        Ok(report)
    }

    /// The postconditions that a probe for `error` can do without. In a large program that saves
    /// much time, because Dafny checks that they are well formed in a solver query of its own.
    pub(super) fn skippable_postconditions(&self, error: &Diagnostic) -> Vec<Span> {
        let Some(callable) = self.program[self.member].callable() else { return Vec::new() };
        let (Some(body), Some(location)) = (&callable.body, error.location) else {
            return Vec::new();
        };
        let can_skip = self.probe_settings.omitted() == Omitted::DeepDefinitions
            && !matches!(error.kind(), Kind::Postcondition | Kind::OutOfResources)
            && body.span.contains(location.span.start)
            // A recursive call relies on the member's own postconditions.
            && !self.program.uses().direct(self.member).contains(&self.member);
        if !can_skip {
            return Vec::new();
        }
        let ensures = callable.clauses.iter().filter(|clause| clause.kind == ClauseKind::Ensures);
        ensures.map(|clause| clause.span).collect()
    }

    /// The files with spaces in place of what is left out, so that every offset stays as it was.
    pub(super) fn cut(&self, lines: &[Line], skipped: &[Span]) -> Vec<SourceFile> {
        let mut files = self.program.sources().to_vec();
        let omitted = self.probe_settings.omitted();
        if omitted == Omitted::Nothing {
            return files;
        }
        let cut = Cut {
            added: &lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" "),
            skipped: if omitted >= Omitted::IrrelevantStatements { skipped } else { &[] },
            shallow: omitted == Omitted::DeepDefinitions,
        };
        for (file, spans) in files.iter_mut().zip(self.program.uses().unused(self.member, cut)) {
            for span in spans {
                file.text.replace_range(span.range(), &" ".repeat(span.len()));
            }
        }
        files
    }
}

/// Leaves one space for each gap between two tokens, and nothing before the first or after the last.
fn condensing(files: &[SourceFile]) -> Edit {
    let mut replacements = Vec::new();
    for (file, SourceFile { text, .. }) in files.iter().enumerate() {
        let mut previous_end = 0;
        for token in lex(text) {
            let span = Span::new(previous_end, token.span.start);
            let space = if previous_end == 0 || span.is_empty() { "" } else { " " };
            if &text[span] != space {
                replacements.push(Replacement { file, span, text: space.to_owned() });
            }
            previous_end = token.span.end;
        }
        replacements.push(Replacement::delete(file, Span::new(previous_end, text.len())));
    }
    replacements.into_iter().collect()
}

#[test]
fn a_condensed_text_has_the_same_tokens_and_each_leads_back_to_its_place() {
    let text =
        "\u{feff}// é\r\nlemma  L(s: seq<int>) /* a */\r\n\tensures \"a  b\" != s[..1]\n{\n}\n";
    let files = [SourceFile::new("a.dfy", text)];
    let edit = condensing(&files);
    let condensed = &edit.apply(&files).unwrap()[0].text;
    assert_eq!(condensed, "lemma L(s: seq<int>) ensures \"a  b\" != s[..1] { }");
    for (short, long) in lex(condensed).into_iter().zip(lex(text)) {
        assert_eq!(
            edit.back(laurel_syntax::Location { file: 0, span: short.span }).span,
            long.span
        );
    }
}
