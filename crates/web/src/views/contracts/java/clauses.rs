//! What the checker says of the clauses that the file has.

use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_core::source::Location;
use laurel_java::{Finding, Verdict};
use yew::prelude::*;

use super::source::{JavaFile, replacer};
use crate::components::members::note;
use crate::components::widgets::{Icon, Tone, button, count, notice};
use crate::state::marks::Mark;
use crate::worker::protocol::{Review, Update};

pub(super) fn card(file: &JavaFile, update: Option<&Update>, is_current: bool) -> Html {
    let (body, fix) = match update {
        Some(Update::Reviewed(review)) => {
            let notes = review.findings.iter().flat_map(problems);
            let notes = notes.map(|problem| {
                let location = if is_current { problem.location } else { None };
                note(file, location, &problem.message)
            });
            let fixed =
                Some(review.fixed.clone()).filter(|fixed| is_current && *fixed != file.file().text);
            (html! { <>{ summary(review) }<ul class="notes">{ for notes }</ul></> }, fixed)
        }
        Some(Update::Ended(Err(why))) => {
            (notice(Tone::Bad, "Not checked.", &why.to_string()), None)
        }
        _ => (notice(Tone::Busy, "Loading the checker…", ""), None),
    };
    let fix = fix.map(|text| {
        button("", Icon::Pencil, "Apply quick fixes", replacer(file).reform(move |()| text.clone()))
    });
    html! {
        <section class="card" aria-label="Clauses">
            <div class="card-head"><h2>{"Clauses"}</h2>{fix}</div>
            <div class="card-body" role="status">{body}</div>
        </section>
    }
}

/// Never green, which is for what has been proved.
fn summary(Review { problem, findings, .. }: &Review) -> Html {
    let with = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
    let share =
        format!("{} of {} well formed.", with(Verdict::Ok), count(findings.len(), "clause"));
    match (problem, with(Verdict::Unknown)) {
        (Some(why), _) => notice(Tone::Caution, "This is not Java that can be read.", why),
        _ if findings.is_empty() => notice(Tone::Plain, "There is no JML clause yet.", ""),
        (_, 0) if with(Verdict::Error) == 0 => notice(Tone::Plain, &share, ""),
        (_, 0) => notice(Tone::Caution, &share, ""),
        (_, unknown) => notice(Tone::Caution, &share, &format!("{unknown} could not be checked.")),
    }
}

fn problems(finding: &Finding) -> impl Iterator<Item = Diagnostic> {
    let severity =
        if finding.verdict == Verdict::Error { Severity::Error } else { Severity::Warning };
    let own = (finding.verdict != Verdict::Ok).then_some((severity, &finding.reason));
    own.into_iter().chain(finding.warnings.iter().map(|warning| (Severity::Warning, warning))).map(
        |(severity, message)| Diagnostic {
            severity,
            location: Some(Location { file: 0, span: finding.span }),
            message: message.clone(),
            related: Vec::new(),
        },
    )
}

pub(super) fn marks(text: &str, review: &Review) -> Vec<Mark> {
    let all: Vec<Diagnostic> = review.findings.iter().flat_map(problems).collect();
    crate::state::marks::marks(0, text, all.iter(), &[])
}
