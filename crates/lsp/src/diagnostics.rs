//! What is said of a document. Dafny's own errors are left to Dafny's server.

use laurel_workspace::fix::{MemberOutcome, Status};
use laurel_workspace::{Place, Remark};
use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Range};

use crate::actions::repair_title;
use crate::document::{Document, Documents, Finding, start_of};

pub(crate) fn of(document: &Document, documents: &Documents) -> Vec<Diagnostic> {
    let related = |place: &Place, message: &str| {
        let range = Range::new(start_of(place), start_of(place));
        let location = Location::new(document.file_of(place, documents)?.uri, range);
        Some(DiagnosticRelatedInformation { location, message: message.to_owned() })
    };
    let reliance = |Remark { place, message, .. }: &Remark| {
        related(place.as_ref()?, &format!("The proof leans on {message}"))
    };
    let mut diagnostics = Vec::new();
    for finding in document.findings.members.values() {
        let Some(outcome) = &finding.outcome else { continue };
        let Some((severity, message)) = verdict(finding, outcome) else { continue };
        let mut range = document.name_of(&outcome.name);
        let mut others: Vec<_> = outcome.leans_on.iter().filter_map(reliance).collect();
        match &outcome.cause {
            Some(cause) if document.holds(&cause.place) => {
                range = document.rest_of_line(&cause.place)
            }
            Some(cause) => others.extend(related(&cause.place, cause.kind.headline())),
            None => {}
        }
        diagnostics.push(Diagnostic {
            range,
            severity: Some(severity),
            source: Some("Laurel".to_owned()),
            message,
            related_information: (!others.is_empty()).then_some(others),
            ..Diagnostic::default()
        });
    }
    diagnostics
}

fn verdict(finding: &Finding, outcome: &MemberOutcome) -> Option<(DiagnosticSeverity, String)> {
    if !finding.repair.is_empty() {
        let message = format!("There is a quick fix: {}", repair_title(outcome));
        return Some((DiagnosticSeverity::INFORMATION, message));
    }
    if let Some(cause) = &outcome.cause {
        let mut message = format!("{} {}", cause.kind.headline(), cause.message);
        if !cause.calls.is_empty() {
            message += &format!(" A run gets there by: {}", cause.calls.join(" "));
        }
        return Some((DiagnosticSeverity::WARNING, message));
    }
    let mut sentences = vec![match (&finding.withheld, outcome.status) {
        (Some(why), _) => format!("A repair was found, and is not offered because {why}."),
        (None, Status::Verified | Status::Skipped) => return None,
        (None, Status::OutOfTime) => "No hint found in the time allowed.".to_owned(),
        (None, _) => "No hint found.".to_owned(),
    }];
    sentences.extend([&outcome.reason, &outcome.model_failure].into_iter().flatten().cloned());
    sentences.extend(outcome.learnt.iter().cloned());
    Some((DiagnosticSeverity::HINT, sentences.join("\n")))
}
