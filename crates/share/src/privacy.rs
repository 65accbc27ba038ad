//! What of a run may go along with its program, when the search has also read other files.
//!
//! Text from those files can be anywhere that the search wrote text: in an example, a prompt, a
//! model's reply, a candidate, a candidate made from that one, or Dafny's reason for rejecting any
//! of them. So nothing is searched for and taken out. A new recording is built from the few things
//! that are known to come from the program, and any other event is left behind.

use laurel_core::event::{Ending, Event, Judgement, Origin, Repair, SelectedExample};
use laurel_core::examples::LIBRARY;
use laurel_core::source::SourceFile;
use laurel_syntax::{TokenKind, lex};

use crate::recording::{Moment, Recording};

/// Names such as `i` and numbers such as `0` are anyone's.
const LONGEST_COMMON_WORD: usize = 2;
/// Dafny's own names that are not reserved words.
const BUILT_IN_NAMES: &str = "Floor Items Keys Length Length0 Length1 Values reveal trigger";

/// Where a search could take its examples from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Examples {
    /// Only the program and the built-in library.
    Shared,
    /// Also files that are no part of the program, and are not to be passed on.
    Private,
}

/// Why a run cannot go along with its program, as sentences for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotRecorded {
    #[error("Once a repair of this text has run, it can go along.")]
    Unfinished,
    #[error("The run cannot go along, because its repair may quote your example files.")]
    PrivateRepair,
}

impl Recording {
    /// What may be passed on of a run on `files`.
    pub fn of(
        moments: Vec<Moment>,
        files: &[SourceFile],
        examples: Examples,
    ) -> Result<Self, NotRecorded> {
        let whole = Self { moments, omitted: 0, withheld: false };
        if !whole.is_finished() {
            return Err(NotRecorded::Unfinished);
        }
        match examples {
            Examples::Shared => Ok(whole),
            Examples::Private => shared_part(&whole, files),
        }
    }

    /// What may be passed on of a recording that was opened. One that an earlier release made can hold its
    /// author's example files.
    pub fn passed_on(&self, files: &[SourceFile]) -> Result<Self, NotRecorded> {
        let is_private = |example: &SelectedExample| {
            example.file.as_ref().is_some_and(|name| files.iter().all(|file| file.name != *name))
        };
        let names_other_files = self.events().any(|event| match event {
            Event::Selected { examples, .. } => examples.iter().any(is_private),
            _ => false,
        });
        if names_other_files { shared_part(self, files) } else { Ok(self.clone()) }
    }
}

fn shared_part(whole: &Recording, files: &[SourceFile]) -> Result<Recording, NotRecorded> {
    let mut moments = Vec::new();
    let (mut proposed, mut kept_hints) = (0, 0);
    let repairs: Vec<&Repair> = whole.repairs().collect();
    let is_kept: Vec<bool> =
        repairs.iter().map(|repair| has_only_shared_words(repair, files)).collect();
    let mut announced = 0;
    for Moment { at, event } in &whole.moments {
        let mut keep = |event| moments.push(Moment { at: *at, event });
        match event {
            Event::Finished(Ending::Repaired) if !is_kept.contains(&true) => {
                return Err(NotRecorded::PrivateRepair);
            }
            Event::Diagnosed { .. }
            | Event::Placed(_)
            | Event::Explained(_)
            | Event::Suggested(_)
            | Event::Learnt(_)
            | Event::Finished(_) => keep(event.clone()),
            Event::Selected { target, examples } => {
                let shared = examples.iter().filter(|example| is_shared(example, files));
                keep(Event::Selected {
                    target: target.clone(),
                    examples: shared.cloned().collect(),
                });
            }
            Event::Proposed(proposals) => proposed += proposals.len(),
            // A repair goes where it was first announced, with all that was learnt of it later.
            Event::Repaired(first)
                if repairs
                    .get(announced)
                    .is_some_and(|last| last.insertions == first.insertions) =>
            {
                let repair = repairs[announced];
                if is_kept[announced] {
                    for event in announcement(repair.clone(), kept_hints) {
                        keep(event);
                    }
                    kept_hints += repair.hints.len();
                }
                announced += 1;
            }
            Event::Rechecked(repair, stability) if is_kept.get(*repair) == Some(&true) => {
                let index = is_kept[..*repair].iter().filter(|&&kept| kept).count();
                keep(Event::Rechecked(index, *stability));
            }
            _ => {}
        }
    }
    let omitted = whole.omitted + proposed.saturating_sub(kept_hints);
    Ok(Recording { moments, omitted, withheld: true })
}

/// The events that propose a repair's hints, as candidates numbered from `first`, and accept it.
fn announcement(mut repair: Repair, first: usize) -> [Event; 3] {
    let (mut proposals, mut judgements) = (Vec::new(), Vec::new());
    for (index, hint) in (first..).zip(&mut repair.hints) {
        hint.index = index;
        if matches!(hint.proposal.origin, Origin::Model(_)) {
            // It quotes the reply.
            hint.proposal.explanation.clear();
        }
        proposals.push(hint.proposal.clone());
        judgements.push((index, Judgement::Verified));
    }
    [Event::Proposed(proposals), Event::Judged(judgements), Event::Repaired(repair)]
}

/// Whether the example is from the library or the program. Its file's name does not settle that,
/// since a private file may have the name of a shared one.
fn is_shared(example: &SelectedExample, files: &[SourceFile]) -> bool {
    let Some(name) = &example.file else { return true };
    let (context, marker) = (&example.context, example.marker);
    let (Some(before), Some(after)) = (context.get(..marker.start), context.get(marker.end..))
    else {
        return false;
    };
    let member = without_spaces(&[before, &example.hint, after].concat());
    files.iter().any(|file| file.name == *name && without_spaces(&file.text).contains(&member))
}

/// A repair that Dafny accepts can still bring a bound name, a literal or a comment with it.
fn has_only_shared_words(repair: &Repair, files: &[SourceFile]) -> bool {
    let mut shared = vec![BUILT_IN_NAMES];
    shared.extend(files.iter().map(|file| file.text.as_str()));
    shared.extend(LIBRARY.map(|(_, text)| text));
    let is_shared = |word: &str| {
        word.len() <= LONGEST_COMMON_WORD
            || lex(word).first().is_some_and(|token| token.kind == TokenKind::Keyword)
            || shared.iter().any(|text| words(text).any(|known| known == word))
    };
    let hints = repair.hints.iter().map(|hint| &hint.proposal.text);
    let insertions = repair.insertions.iter().map(|insertion| &insertion.text);
    hints.chain(insertions).all(|text| words(text).all(is_shared))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_')
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
