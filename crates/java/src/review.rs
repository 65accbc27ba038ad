//! The verdict on each clause that a project has, and the fixes for those that are flawed.

use laurel_syntax::Span;
use serde::{Deserialize, Serialize};

use crate::check::{Checker, FlawClass, Problem, Verdict, verdict};
use crate::edits::Edits;
use crate::mend::mend;
use crate::project::{MethodId, Project};

/// One `requires` or `ensures` clause. Its sentences have code in backticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub file: String,
    /// From 1.
    pub line: usize,
    /// In bytes.
    pub span: Span,
    /// `None` if it stands ahead of no method.
    pub method: Option<String>,
    pub clause: String,
    pub verdict: Verdict,
    pub class: Option<FlawClass>,
    pub reason: String,
    pub warnings: Vec<String>,
    /// What the quick fixes would do.
    pub fixes: Vec<String>,
}

impl Finding {
    /// What became of a model's clause that was flawed.
    pub fn describe_offer(&self) -> String {
        let fate = if self.fixes.is_empty() { "dropped" } else { "mended" };
        format!("The model had `{}` {} It was {fate}.", self.clause, self.reason)
    }

    pub(crate) fn new(clause: &str, problems: &[Problem]) -> Self {
        let verdict = verdict(problems);
        let cause =
            problems.iter().find(|problem| problem.verdict == verdict && verdict != Verdict::Ok);
        let mut warnings: Vec<String> = problems
            .iter()
            .filter(|problem| problem.verdict == Verdict::Ok)
            .map(|problem| problem.message.clone())
            .collect();
        warnings.dedup();
        Self {
            file: String::new(),
            line: 0,
            span: Span::default(),
            method: None,
            clause: clause.to_owned(),
            verdict,
            class: cause.and_then(|problem| problem.class),
            reason: cause.map_or("It is well formed.", |problem| &problem.message).to_owned(),
            warnings,
            fixes: Vec::new(),
        }
    }
}

impl Project {
    /// Every clause, in the order of the files, and the edits that mend those which can be mended.
    pub fn review(&self) -> (Vec<Finding>, Edits) {
        let (mut all, mut edits) = (Vec::new(), Edits::default());
        for (index, file) in self.files.iter().enumerate() {
            let mut findings: Vec<Finding> = (self.methods_in(index).into_iter())
                .flat_map(|id| self.review_method(id, &mut edits))
                .collect();
            for stray in &self.units[index].strays {
                let reason =
                    "It could not be checked, since it stands ahead of no method.".to_owned();
                let finding = Finding::new(&file.text[stray.span], &[]);
                findings.push(Finding {
                    span: stray.span,
                    verdict: Verdict::Unknown,
                    reason,
                    ..finding
                });
            }
            findings.sort_by_key(|finding| finding.span.start);
            let placed = |finding: Finding| Finding {
                file: file.name.clone(),
                line: self.line(index, finding.span.start),
                ..finding
            };
            all.extend(findings.into_iter().map(placed));
        }
        (all, edits)
    }

    fn review_method(&self, id: MethodId, edits: &mut Edits) -> Vec<Finding> {
        let (file, specification) = (id.class.file, &self.method(id).specification);
        let (mut findings, checker) = (Vec::new(), Checker::new(self, id));
        for clause in &specification.clauses {
            let text = &self.files[file].text[clause.span];
            let mut problems = checker.clone().check(text, clause.visibility);
            // OpenJML supplies a `;` only at the very end.
            if specification.parts.last() != Some(&clause.span) {
                let unended = problems
                    .iter_mut()
                    .filter(|problem| problem.class == Some(FlawClass::OmittedSymbol));
                for problem in unended {
                    problem.verdict = Verdict::Error;
                }
            }
            let mut finding = Finding {
                span: clause.span,
                method: Some(self.title(id)),
                ..Finding::new(text, &problems)
            };
            if problems.iter().any(|problem| problem.fix.is_some())
                && let Some(mended) = mend(&checker, text, clause.visibility)
            {
                edits.expose(&mended.exposed);
                finding.fixes = mended.describe(text);
                edits.replace(file, clause.span, mended.text);
            }
            findings.push(finding);
        }
        let (Some(first), Some(&opening)) = (findings.first_mut(), specification.parts.first())
        else {
            return findings;
        };
        match (self.overrides(id), &self.files[file].text[opening] == "also") {
            (Some(true), false) => {
                first.warnings.push(
                    "The method overrides another, so its contract should begin with `also`."
                        .to_owned(),
                );
                first.fixes.push("Begin with `also`.".to_owned());
                edits.replace(file, Span::empty(opening.start), "also ".to_owned());
            }
            (Some(false), true) => {
                first.warnings.push(
                    "The method overrides none, so its contract should not begin with `also`."
                        .to_owned(),
                );
                first.fixes.push("Drop the `also`.".to_owned());
                edits.replace(file, opening, String::new());
            }
            _ => {}
        }
        findings
    }
}
