//! The hints that a student is given one at a time, each telling a little more.

use laurel_core::event::{Cause, Placeholder, Repair, SelectedExample};
use laurel_core::similarity::align;
use laurel_core::source::Location;
use laurel_syntax::{Program, Span};

use crate::exercise::{Exercise, Rung, Task};

const WORKED: &str = include_str!("worked.dfy");

/// What the search made of the student's text.
pub enum Finding<'a> {
    Repair {
        repair: &'a Repair,
        places: Vec<&'a Placeholder>,
        examples: Vec<&'a SelectedExample>,
        text: &'a str,
    },
    Cause(&'a Cause),
    Nothing,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Something that the student wrote is wrong, and no hint can make up for it.
    Mistake(Cause),
    /// Each place, with the reason for it.
    Where(Vec<(Location, String)>),
    /// Each kind of hint, with what it tells Dafny.
    Why(Vec<(Kind, String)>),
    /// A finished proof, with its hint at `marker`.
    Example {
        text: String,
        marker: Span,
    },
    Answer(Repair),
    Written(String),
    Solution(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Assertion,
    Invariant,
    Measure,
    Reveal,
    LemmaCall,
}

impl Kind {
    fn of(hint: &str) -> Self {
        match hint.split_whitespace().next() {
            Some("assert") => Self::Assertion,
            Some("invariant") => Self::Invariant,
            Some("decreases") => Self::Measure,
            Some("reveal") => Self::Reveal,
            _ => Self::LemmaCall,
        }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Assertion => "An assertion",
            Self::Invariant => "A loop invariant",
            Self::Measure => "A `decreases` clause",
            Self::Reveal => "A `reveal`",
            Self::LemmaCall => "A call of a lemma",
        }
    }
}

/// The steps for a task, as far as the teacher lets the ladder go.
pub fn steps(exercise: &Exercise, task: &Task, finding: Finding<'_>) -> Vec<Step> {
    let teachers = || {
        let written = task.hints.iter().cloned().map(Step::Written);
        written.chain(exercise.solution_of(&task.name).map(Step::Solution))
    };
    let mut steps: Vec<Step> = match finding {
        Finding::Repair { repair, places, examples, text } => {
            let reason = |index: usize| {
                places.get(index).map(|place| place.reason.clone()).unwrap_or_default()
            };
            let mut spots: Vec<_> = repair
                .hints
                .iter()
                .map(|hint| (hint.location, reason(hint.proposal.placeholder)))
                .collect();
            spots.dedup();
            let mut kinds: Vec<_> = repair
                .hints
                .iter()
                .map(|hint| (Kind::of(&hint.proposal.text), hint.proposal.explanation.clone()))
                .collect();
            kinds.dedup();
            let example =
                kinds.first().and_then(|(kind, _)| example(*kind, &examples, &repair.member, text));
            [Step::Where(spots), Step::Why(kinds)]
                .into_iter()
                .chain(example)
                .chain([Step::Answer(repair.clone())])
                .collect()
        }
        Finding::Cause(cause) => {
            [Step::Mistake(cause.clone())].into_iter().chain(teachers()).collect()
        }
        Finding::Nothing => teachers().collect(),
    };
    steps.retain(|step| step.rung() <= exercise.settings.ladder);
    steps
}

impl Step {
    fn rung(&self) -> Rung {
        match self {
            Self::Mistake(_) | Self::Where(_) | Self::Written(_) => Rung::Where,
            Self::Why(_) => Rung::Why,
            Self::Example { .. } => Rung::Example,
            Self::Answer(_) | Self::Solution(_) => Rung::Answer,
        }
    }
}

/// The nearest proof with this kind of hint: among the search's own, or else among the worked ones.
fn example(kind: Kind, selected: &[&SelectedExample], member: &str, text: &str) -> Option<Step> {
    if let Some(found) =
        selected.iter().find(|example| example.name != member && Kind::of(&example.hint) == kind)
    {
        let mut text = found.context.clone();
        text.replace_range(found.marker.range(), &found.hint);
        let marker = Span::new(found.marker.start, found.marker.start + found.hint.len());
        return Some(Step::Example { text, marker });
    }
    let (own, worked) = (Program::new([text]), Program::new([WORKED]));
    let target = &text[own[own.find(member)?].item.span];
    let candidates = worked.decls().filter_map(|(id, decl)| {
        let is_of_kind = |span: &Span| Kind::of(&WORKED[*span]) == kind;
        let hint = crate::carve::hints(&worked, id).into_iter().rfind(is_of_kind)?;
        let (text, start) = (&WORKED[decl.item.span], decl.item.span.start);
        Some((align(target, text).score, text, Span::new(hint.start - start, hint.end - start)))
    });
    let (_, text, marker) = candidates.max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Step::Example { text: text.to_owned(), marker })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_hint_has_a_worked_example() {
        for kind in [Kind::Assertion, Kind::Invariant, Kind::Measure, Kind::Reveal, Kind::LemmaCall]
        {
            let Some(Step::Example { text, marker }) = example(kind, &[], "L", "lemma L() {}")
            else {
                panic!("none for {kind:?}")
            };
            assert_eq!(Kind::of(&text[marker]), kind);
        }
    }
}
