//! A run as remarks on places, which the formats for CI then spell out.

use laurel_project::Hunk;
use laurel_workspace::fix::{MemberOutcome, Status};
use laurel_workspace::{Place, Remark};

use super::report::{File, Run};
use super::terminal::describe_brittleness;

pub(super) struct Annotation<'a> {
    pub(super) rule: Rule,
    pub(super) remark: Remark,
    /// All the hints of the file, which Dafny checked together. Only its first repair has them.
    pub(super) fix: &'a [Hunk],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Rule {
    pub(super) id: &'static str,
    pub(super) level: Level,
    pub(super) title: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Error,
    Warning,
    Note,
}

const fn rule(id: &'static str, level: Level, title: &'static str) -> Rule {
    Rule { id, level, title }
}

const REPAIRABLE: Rule = rule("missing-hint", Level::Warning, "A proof needs a hint");
const EXPLAINED: Rule = rule("no-hint-can-help", Level::Error, "No hint can help");
const UNPROVED: Rule = rule("not-proved", Level::Error, "Not proved");
const BRITTLE: Rule = rule("brittle", Level::Warning, "A proof is brittle");
const VACUOUS: Rule = rule("vacuous", Level::Warning, "A proof rests on a contradiction");
const CONDITIONAL: Rule = rule("conditional", Level::Note, "A proof is conditional");
const UNCHECKED: Rule = rule("not-checked", Level::Error, "Not checked");

pub(super) const RULES: [Rule; 7] =
    [REPAIRABLE, EXPLAINED, UNPROVED, BRITTLE, VACUOUS, CONDITIONAL, UNCHECKED];

fn of_file(file: &File) -> Vec<Annotation<'_>> {
    let (outcome, mut fix) = (&file.outcome, file.change.hunks.as_slice());
    let top = Place { path: outcome.path.clone(), line: 1, column: 1 };
    let placed = |rule, remark: &Remark| {
        let place = remark.place.clone().or(Some(top.clone()));
        Annotation { rule, remark: Remark { place, ..remark.clone() }, fix: &[] }
    };
    let mut found: Vec<Annotation<'_>> = Vec::new();
    found.extend(outcome.problems.iter().map(|problem| placed(UNCHECKED, problem)));
    found.extend(outcome.errors.iter().map(|error| placed(UNPROVED, error)));
    if let Some(why) = &file.change.withheld {
        let message = format!("The hints cannot be kept: {why}.");
        found.push(placed(UNPROVED, &Remark::new(None, message)));
    } else if !outcome.checked && outcome.problems.is_empty() {
        let message = "The run stopped before Dafny had checked this file.";
        found.push(placed(UNCHECKED, &Remark::new(None, message)));
    }
    for member in &outcome.members {
        let Some((rule, remark)) = of_member(member) else { continue };
        let is_repair = member.status == Status::Repaired;
        found.push(Annotation {
            rule,
            remark,
            fix: if is_repair { std::mem::take(&mut fix) } else { &[] },
        });
    }
    found
}

pub(super) fn of_run(run: &Run) -> impl Iterator<Item = Annotation<'_>> {
    run.files.iter().flat_map(of_file)
}

/// `None` for a member that is plainly verified.
fn of_member(member: &MemberOutcome) -> Option<(Rule, Remark)> {
    let name = &member.name;
    let standing = match (member.vacuous, member.leans_on.is_empty()) {
        (true, _) => "vacuous",
        (false, false) => "conditional",
        (false, true) => "verified",
    };
    let (rule, headline) = match (member.status, &member.cause) {
        (Status::Repaired, _) => (
            if member.brittle.is_some() { BRITTLE } else { REPAIRABLE },
            format!("With these hints, the proof of {name} is {standing}:"),
        ),
        (Status::Verified, _) => {
            let rule = match member.brittle {
                _ if member.vacuous => VACUOUS,
                Some(_) => BRITTLE,
                None if member.leans_on.is_empty() => return None,
                None => CONDITIONAL,
            };
            (rule, format!("The proof of {name} is {standing}."))
        }
        (_, Some(cause)) => {
            (EXPLAINED, format!("{name}: {} {}", cause.kind.headline(), cause.message))
        }
        (Status::Skipped, _) => (UNCHECKED, format!("Dafny did not check {name}.")),
        (Status::NoHint, _) => (UNPROVED, format!("No hint was found for {name}.")),
        (Status::OutOfTime, _) => {
            (UNPROVED, format!("No hint was found for {name} in the time allowed."))
        }
        _ => (UNPROVED, format!("{name} is not proved.")),
    };
    let mut lines = vec![headline];
    lines
        .extend(member.hints.iter().map(|hint| format!("line {}: {}", hint.place.line, hint.text)));
    lines.extend(member.brittle.iter().flat_map(describe_brittleness));
    lines.extend(member.suggestions.iter().map(|it| format!("Suggestion: {}", it.title)));
    lines.extend(member.reason.iter().chain(&member.learnt).cloned());

    let reliances = member.leans_on.iter();
    let mut related: Vec<Remark> = reliances
        .map(|it| Remark::new(it.place.clone(), format!("It leans on {}", it.message)))
        .collect();
    if !member.holds() {
        related.extend(member.errors.iter().cloned());
    }
    let of_cause = member.cause.as_ref().map(|cause| &cause.place);
    let place = of_cause.or(member.hints.first().map(|hint| &hint.place)).unwrap_or(&member.place);
    Some((rule, Remark { place: Some(place.clone()), message: lines.join("\n"), related }))
}
