//! What the checker says of the clauses that a program has.

use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_core::source::Location;
use laurel_java::{Finding, Project, Verdict};

use crate::worker::protocol::Review;

pub(super) fn review(project: &Project) -> Review {
    let (findings, fixes) = project.review();
    let with = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
    let unreadable = project.files().iter().enumerate().filter_map(|(index, file)| {
        let (line, why) = project.syntax_error(index)?;
        Some(format!("{}:{line}: {why}", file.name))
    });
    let outlines = super::methods(project).into_iter().map(|id| project.outline(id));
    Review {
        unreadable: unreadable.collect(),
        methods: outlines.map(|outline| (outline.title, outline.is_specified)).collect(),
        clauses: findings.len(),
        well_formed: with(Verdict::Ok),
        unknown: with(Verdict::Unknown),
        problems: findings.iter().flat_map(|finding| problems(project, finding)).collect(),
        fixed: fixes.apply(project),
    }
}

fn problems(project: &Project, finding: &Finding) -> impl Iterator<Item = Diagnostic> {
    let file = project.files().iter().position(|file| file.name == finding.file);
    let location = file.map(|file| Location { file, span: finding.span });
    let severity =
        if finding.verdict == Verdict::Error { Severity::Error } else { Severity::Warning };
    let own = (finding.verdict != Verdict::Ok).then_some((severity, &finding.reason));
    let warnings = finding.warnings.iter().map(|warning| (Severity::Warning, warning));
    own.into_iter().chain(warnings).map(move |(severity, message)| Diagnostic {
        severity,
        location,
        message: message.clone(),
        related: Vec::new(),
    })
}
