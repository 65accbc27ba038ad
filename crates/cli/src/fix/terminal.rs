//! What `fix` tells a person, all of it on standard error.

use console::{Style, StyledObject};
use laurel_core::verify::DafnyVersion;
use laurel_terminal::plain;
use laurel_workspace::fix::{Brittleness, FileOutcome, MemberOutcome, Status, SuggestionOutcome};
use laurel_workspace::{Place, Remark};

use super::report::{Conclusion, Run};

/// A member of a large codebase may rest on hundreds that there was no time to check.
const MOST_RELIANCES: usize = 12;

const GOOD: Style = Style::new().for_stderr().bold().green();
const DOUBTFUL: Style = Style::new().for_stderr().bold().yellow();
const BAD: Style = Style::new().for_stderr().bold().red();

pub(super) fn print_file(file: &FileOutcome, dafny: DafnyVersion) {
    for remark in &file.problems {
        print_remark(0, BAD.apply_to("error"), remark);
    }
    for remark in &file.errors {
        print_remark(0, BAD.apply_to("error"), remark);
    }
    for remark in &file.warnings {
        print_remark(0, DOUBTFUL.apply_to("warning"), remark);
    }
    for member in &file.members {
        let is_plain = member.leans_on.is_empty() && member.brittle.is_none();
        if member.status != Status::Verified || !is_plain {
            print_member(member, dafny);
        }
    }
}

fn print_member(member: &MemberOutcome, dafny: DafnyVersion) {
    let verdict = match (member.status, member.leans_on.is_empty()) {
        (Status::Verified | Status::Repaired, true) if member.stays_brittle() => {
            DOUBTFUL.apply_to("verified, but brittle")
        }
        (Status::Verified, true) => GOOD.apply_to("verified"),
        (Status::Repaired, true) => GOOD.apply_to("repaired and verified"),
        (Status::Verified, false) if member.vacuous => DOUBTFUL.apply_to("vacuous"),
        (Status::Repaired, false) if member.vacuous => DOUBTFUL.apply_to("repaired, but vacuous"),
        (Status::Verified, false) => DOUBTFUL.apply_to("conditional"),
        (Status::Repaired, false) => DOUBTFUL.apply_to("repaired, but conditional"),
        (Status::Skipped, _) => BAD.apply_to("not checked"),
        _ => BAD.apply_to("not proved"),
    };
    eprintln!("{}{}: {verdict} (Dafny {dafny})", at(Some(&member.place)), plain(&member.name));
    for hint in &member.hints {
        let (line, origin) = (hint.place.line, hint.origin);
        if hint.text.contains('\n') {
            eprintln!("  line {line}, from the {origin}:");
            for row in hint.text.lines() {
                eprintln!("      {}", plain(row));
            }
        } else {
            eprintln!("  line {line}, from the {origin}: {}", plain(&hint.text));
        }
        if !hint.explanation.is_empty() {
            eprintln!("    {}", plain(&hint.explanation));
        }
    }
    if let Some(stability) = member.stability {
        eprintln!("  {stability}");
    }
    for line in member.brittle.iter().flat_map(describe_brittleness) {
        eprintln!("  {line}");
    }
    for reliance in member.leans_on.iter().take(MOST_RELIANCES) {
        print_remark(2, DOUBTFUL.apply_to("leans on"), reliance);
    }
    if member.leans_on.len() > MOST_RELIANCES {
        eprintln!(
            "  It leans on {} more, which --json lists.",
            member.leans_on.len() - MOST_RELIANCES
        );
    }
    if !member.holds() {
        for error in &member.errors {
            print_remark(2, BAD.apply_to("error"), error);
        }
    }
    for hint in &member.progress {
        let partial = DOUBTFUL.apply_to("partial");
        eprintln!(
            "  {partial}: at line {}, this removes one error: {}",
            hint.place.line,
            plain(&hint.text)
        );
    }
    if let Some(cause) = &member.cause {
        eprintln!("  {}{}", at(Some(&cause.place)), BAD.apply_to(cause.kind.headline()));
        eprintln!("    {} Dafny confirmed this.", plain(&cause.message));
        if !cause.calls.is_empty() {
            eprintln!("    A run gets there by: {}", plain(&cause.calls.join(" ")));
        }
    }
    member.suggestions.iter().for_each(print_suggestion);
    let ending = match member.status {
        Status::NoHint => Some("No hint found."),
        Status::OutOfTime => Some("No hint found in the time allowed; --time-limit gives more."),
        Status::Unstable => Some("It fails once all the hints are in."),
        _ => None,
    };
    for line in
        [member.model_failure.as_deref(), member.reason.as_deref(), ending].into_iter().flatten()
    {
        eprintln!("  {}", plain(line));
    }
    for note in &member.learnt {
        eprintln!("    {}", plain(note));
    }
}

fn print_suggestion(suggestion: &SuggestionOutcome) {
    let place = at(suggestion.edits.first().map(|edit| &edit.start));
    eprintln!("  {place}{}: {}", DOUBTFUL.apply_to("suggestion"), plain(&suggestion.title));
    let but = match suggestion.breaks.as_slice() {
        [] => String::new(),
        broken => format!(", but no longer `{}`", plain(&broken.join("`, `"))),
    };
    eprintln!("    Dafny then proves it{but}. That change is yours to make.");
}

/// How a brittle proof fares as it is, and with its hints.
pub(super) fn describe_brittleness(brittle: &Brittleness) -> [String; 2] {
    let limit = brittle.resource_limit.map(|units| format!(" Its limit is {units}."));
    let after = match brittle.after {
        Some(after) => format!("Stable after: {after}"),
        None => "No hint was found that makes it stable.".to_owned(),
    };
    [format!("Brittle before: {}{}", brittle.before, limit.unwrap_or_default()), after]
}

fn print_remark(indent: usize, kind: StyledObject<&str>, remark: &Remark) {
    eprintln!("{:indent$}{}{kind}: {}", "", at(remark.place.as_ref()), plain(&remark.message));
    for related in &remark.related {
        eprintln!("{:indent$}  {}{}", "", at(related.place.as_ref()), plain(&related.message));
    }
}

/// What kept files from being read, checked or written, other than Dafny's own errors.
pub(super) fn print_problems(run: &Run) {
    for file in &run.files {
        if let Some(problem) = &file.problem {
            eprintln!("{}: {}", BAD.apply_to("error"), plain(problem));
        } else if !file.outcome.checked && file.outcome.problems.is_empty() && run.error.is_none() {
            eprintln!(
                "{}: {}",
                plain(&file.outcome.path),
                BAD.apply_to("stopped before Dafny had checked it")
            );
        }
    }
}

pub(super) fn print_summary(run: &Run, asked_to_write: bool) {
    if let Some(error) = &run.error {
        return eprintln!("{}: {}", BAD.apply_to("error"), plain(error));
    }
    eprintln!("Dafny {}: {}.", run.dafny.as_deref().unwrap_or_default(), tally(run));
    for file in &run.files {
        file.change.print(&file.outcome.path);
    }
    if run.outcome == Conclusion::Interrupted {
        eprintln!("Interrupted. No file was changed.");
    } else if !asked_to_write && run.files.iter().any(|file| file.change.could_be_written()) {
        eprintln!("No file was changed; --write puts the hints in.");
    }
}

fn tally(run: &Run) -> String {
    let files: Vec<&FileOutcome> = run.files.iter().map(|file| &file.outcome).collect();
    let members = || files.iter().flat_map(|file| &file.members);
    let plainly = |status| {
        members().filter(|member| member.status == status && member.leans_on.is_empty()).count()
    };
    let unchecked = files.iter().filter(|file| !file.checked).count();
    let loose_errors: usize = files.iter().map(|file| file.errors.len()).sum();
    let counts = [
        (plainly(Status::Verified), "already verified"),
        (plainly(Status::Repaired), "repaired"),
        (
            members().filter(|member| !member.leans_on.is_empty() && !member.vacuous).count(),
            "conditional",
        ),
        (members().filter(|member| member.vacuous).count(), "vacuous"),
        (members().filter(|member| member.stays_brittle()).count(), "of them brittle"),
        (members().filter(|member| !member.holds()).count() + loose_errors, "not proved"),
        (unchecked, if unchecked == 1 { "file not checked" } else { "files not checked" }),
    ];
    let parts: Vec<String> =
        counts.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")).collect();
    if parts.is_empty() { "nothing to prove".to_owned() } else { parts.join(", ") }
}

fn at(place: Option<&Place>) -> String {
    let written = |at: &Place| format!("{}:{}:{}: ", plain(&at.path), at.line, at.column);
    place.map(written).unwrap_or_default()
}
