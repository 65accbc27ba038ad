//! What a search has found out besides hints, read off its events, since it may never reach its end.

use laurel_core::cause::{Cause, SuggestedChange, TextEdit};
use laurel_core::event::{Ending, Event};
use laurel_syntax::{Location, Span};

use super::outcome::{CauseOutcome, EditOutcome, MemberOutcome, Status, SuggestionOutcome};
use crate::files::View;

#[derive(Default)]
pub(super) struct Explanation {
    cause: Option<Cause>,
    suggestions: Vec<SuggestedChange>,
    learnt: Vec<String>,
}

impl Explanation {
    pub(super) fn note(&mut self, event: &Event) {
        match event {
            Event::Explained(cause) | Event::Finished(Ending::Explained(cause)) => {
                self.cause = Some(cause.clone());
            }
            Event::Suggested(change) => self.suggestions.push(change.clone()),
            Event::Learnt(notes) => self.learnt.clone_from(notes),
            _ => {}
        }
    }

    /// Adds it to the outcome of a member that still fails.
    pub(super) fn tell(self, view: &View<'_, '_>, member: &mut MemberOutcome) {
        if member.holds() {
            return;
        }
        member.suggestions =
            self.suggestions.into_iter().map(|change| suggestion(view, change)).collect();
        let Some(Cause { kind, location, message, run }) = self.cause else {
            member.learnt = self.learnt;
            return;
        };
        let calls = run.map(|run| run.calls).unwrap_or_default();
        member.status = Status::Explained;
        member.cause = Some(CauseOutcome { kind, place: view.place(location), message, calls });
    }
}

fn suggestion(view: &View<'_, '_>, change: SuggestedChange) -> SuggestionOutcome {
    let edit = |TextEdit { location: Location { file, span }, text }: TextEdit| EditOutcome {
        start: view.place(Location { file, span }),
        end: view.place(Location { file, span: Span::empty(span.end) }),
        text,
    };
    let SuggestedChange { kind, title, edits, breaks } = change;
    SuggestionOutcome { kind, title, edits: edits.into_iter().map(edit).collect(), breaks }
}
