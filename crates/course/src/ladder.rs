//! The hints that a student is given one at a time, each telling a little more.

use laurel_core::event::{Cause, Hint, Placeholder, Repair, SelectedExample};
use laurel_core::repair::Settings;
use laurel_core::similarity::align;
use laurel_core::source::Location;
use laurel_core::verify::Options;
use laurel_syntax::{Program, Span};

use crate::exercise::{Exercise, Rung, Task};

const WORKED: &str = include_str!("worked.dfy");

/// For the search behind a ladder. A whole class shares one Dafny, and a student is better served by
/// the teacher's hints now than by a long search. The ladder shows no suggested changes and no
/// verdict, so nothing is spent on those: the grader judges the text once the answer is in it.
pub fn search_settings(options: Options) -> Settings {
    Settings {
        options,
        max_checks: 60,
        max_time_outs: 4,
        establish: false,
        suggest_changes: false,
        ..Settings::default()
    }
}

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
    /// The splits of a whole proof, with nothing in their cases.
    Cases(String),
    /// What each lemma that the proof lacks has to say, without its own proof.
    Lemmas(Vec<String>),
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
    /// An `if`, a `match` or a `forall`.
    Cases,
    NewLemma,
}

impl Kind {
    fn of(hint: &str) -> Self {
        match hint.split_whitespace().next() {
            Some("assert") => Self::Assertion,
            Some("invariant") => Self::Invariant,
            Some("decreases") => Self::Measure,
            Some("reveal") => Self::Reveal,
            Some("lemma" | "static") => Self::NewLemma,
            _ if hint.contains('\n') => Self::Cases,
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
            Self::Cases => "A proof by cases",
            Self::NewLemma => "A new lemma",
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
            let (lemmas, own): (Vec<&Hint>, Vec<&Hint>) = repair
                .hints
                .iter()
                .partition(|hint| Kind::of(&hint.proposal.text) == Kind::NewLemma);
            let mut spots: Vec<_> =
                own.iter().map(|hint| (hint.location, reason(hint.proposal.placeholder))).collect();
            spots.dedup();
            let mut kinds: Vec<_> = own
                .iter()
                .map(|hint| (Kind::of(&hint.proposal.text), hint.proposal.explanation.clone()))
                .collect();
            kinds.dedup();
            let example =
                kinds.first().and_then(|(kind, _)| example(*kind, &examples, &repair.member, text));
            [Step::Where(spots), Step::Why(kinds)]
                .into_iter()
                .chain(example)
                .chain(cases(&own))
                .chain(statements(&lemmas))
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
            Self::Example { .. } | Self::Cases(_) | Self::Lemmas(_) => Rung::Example,
            Self::Answer(_) | Self::Solution(_) => Rung::Answer,
        }
    }
}

fn cases(hints: &[&Hint]) -> Option<Step> {
    let texts = hints.iter().map(|hint| hint.proposal.text.as_str());
    let rows = texts.filter(|text| Kind::of(text) == Kind::Cases).flat_map(str::lines);
    let rows: Vec<&str> = rows.filter(|row| !row.ends_with(';')).collect();
    (!rows.is_empty()).then(|| Step::Cases(rows.join("\n")))
}

fn statements(lemmas: &[&Hint]) -> Option<Step> {
    let statement = |lemma: &&Hint| {
        let rows = lemma.proposal.text.lines().take_while(|row| *row != "{");
        rows.collect::<Vec<_>>().join("\n")
    };
    (!lemmas.is_empty()).then(|| Step::Lemmas(lemmas.iter().map(statement).collect()))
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
    fn a_whole_proof_is_told_as_its_cases_and_then_its_lemmas() {
        let hint = |text: &str| Hint {
            index: 0,
            proposal: laurel_core::event::Proposal {
                text: text.to_owned(),
                placeholder: 0,
                origin: laurel_core::event::Origin::Model(1),
                explanation: String::new(),
            },
            location: Location { file: 0, span: Span::default() },
        };
        let split = hint("if s != [] {\n  Last(s[1..]);\n}");
        let lemma = hint("lemma Last(s: seq<int>)\n  ensures P(s)\n{\n  assert Q(s);\n}");
        assert_eq!(
            cases(&[&split, &hint("Last(s);")]),
            Some(Step::Cases("if s != [] {\n}".into()))
        );
        assert_eq!(
            statements(&[&lemma]),
            Some(Step::Lemmas(vec!["lemma Last(s: seq<int>)\n  ensures P(s)".into()]))
        );
    }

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
