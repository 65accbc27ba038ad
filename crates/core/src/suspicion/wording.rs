//! A suspicion in words.

use laurel_syntax::{DeclId, Expr, Program, Span};

use super::{Breach, Claim, Suspicion, Values};
use crate::cause::{Cause, CauseKind, FailingRun};
use crate::source::{Location, on_one_line};

/// A longer claim is quoted only in the part that is false.
const LONGEST_QUOTE: usize = 90;
const MOST_VALUES: usize = 10;

impl Suspicion {
    /// What is wrong with `member`, if the suspicion is right.
    pub fn cause(&self, program: &Program, member: DeclId) -> Cause {
        let broken = self.breach.in_words(program.text(member));
        let (kind, span, rest) = match &self.detour {
            None => (self.kind(), self.breach.span, broken),
            Some(detour) => {
                let (kind, allows) = match &detour.callee {
                    Some(name) => {
                        let name = spoken_name(program, name);
                        (CauseKind::CalleeTooWeak, format!("the postconditions of {name} allow "))
                    }
                    None => (
                        CauseKind::InvariantTooWeak,
                        "no invariant of the loop rules out ".to_owned(),
                    ),
                };
                let rest = format!("{}. From there, {broken}", listed(&allows, &detour.values));
                (kind, Span::empty(detour.statement), rest)
            }
        };
        let message = if self.inputs.shown.is_empty() {
            let mut letters = rest.chars();
            letters
                .next()
                .into_iter()
                .flat_map(char::to_uppercase)
                .chain(letters)
                .chain(['.'])
                .collect()
        } else {
            format!("{}, {rest}.", listed("With ", &self.inputs.shown))
        };
        let run = FailingRun {
            message: message.clone(),
            calls: self.inputs.calls.clone(),
            steps: self.steps.clone(),
        };
        Cause {
            kind,
            location: Location { file: program[member].file, span },
            message,
            run: Some(run),
        }
    }

    fn kind(&self) -> CauseKind {
        match self.breach.kind {
            Claim::Contract(_) => CauseKind::IllFormedContract,
            _ if self.inputs.aliases.is_some() => CauseKind::Aliasing,
            Claim::InvariantOnEntry => CauseKind::InvariantFalseOnEntry,
            Claim::InvariantAfterPass => CauseKind::InvariantNotPreserved,
            Claim::Recursion | Claim::Ending(_) => CauseKind::Endless,
            Claim::Assigned(_) => CauseKind::Unassigned,
            Claim::Measure => CauseKind::WrongMeasure,
            _ => CauseKind::FalseClaim,
        }
    }
}

/// How a sentence names the member with this qualified name.
pub(crate) fn spoken_name(program: &Program, name: &str) -> String {
    match program.find(name).map(|id| &program[id]) {
        Some(decl) if decl.item.name == "_ctor" => {
            format!("the constructor of `{}`", program[decl.parent].item.name)
        }
        Some(decl) => format!("`{}`", decl.item.name),
        None => format!("`{name}`"),
    }
}

impl Breach {
    fn in_words(&self, text: &str) -> String {
        let (whole, part) = (on_one_line(&text[self.span]), on_one_line(&text[self.part]));
        let there = listed(", where ", &self.state);
        let (noun, when) = match self.kind {
            Claim::Postcondition => ("postcondition", ""),
            Claim::Assertion => ("assertion", ""),
            Claim::InvariantOnEntry => ("invariant", " before the first pass"),
            Claim::InvariantAfterPass => ("invariant", " after a pass"),
            Claim::Precondition(_) => ("precondition", ""),
            Claim::Contract(_) => ("postcondition", " for results that those before it allow"),
            Claim::Code => ("code", ""),
            Claim::Assigned(ref name) => return format!("it ends without assigning `{name}`"),
            Claim::Recursion => {
                return format!("the call `{part}` has the same arguments again{there}");
            }
            Claim::Ending(_) => {
                return format!(
                    "the guard `{whole}` stays true for ever{}",
                    listed(" from ", &self.state)
                );
            }
            Claim::Measure => {
                let descent = self.needs.as_ref().map(Expr::to_string).unwrap_or_default();
                return format!("`{part}` makes no progress: that would take `{descent}`{there}");
            }
        };
        if let Some(needs) = &self.needs {
            return format!("the {noun} needs `{needs}`, which is false{when}{there}");
        }
        let is_short = whole.len() <= LONGEST_QUOTE;
        let reason = match &self.detail {
            Some(detail) => format!(", since `{detail}` fails"),
            None if is_short && whole != part && self.witnesses.is_empty() => {
                format!(", since `{part}` fails")
            }
            None => String::new(),
        };
        if is_short || whole == part {
            format!("the {noun} `{whole}` is false{when}{reason}{there}")
        } else {
            format!("`{part}` in the {noun} is false{when}{reason}{there}")
        }
    }
}

/// The values after `opening`, or nothing if there are none.
fn listed(opening: &str, values: &Values) -> String {
    let mut all: Vec<String> = values
        .iter()
        .take(MOST_VALUES)
        .map(|(name, value)| format!("`{name} == {value}`"))
        .collect();
    if values.len() > MOST_VALUES {
        all.push(format!("{} more", values.len() - MOST_VALUES));
    }
    match all.split_last() {
        None => String::new(),
        Some((only, [])) => format!("{opening}{only}"),
        Some((last, rest)) => format!("{opening}{} and {last}", rest.join(", ")),
    }
}
