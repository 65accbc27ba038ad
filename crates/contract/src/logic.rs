//! Questions about clauses, put to Dafny as scratch methods beside the member.
//!
//! To ask whether postconditions imply others, one method promises the first with no body, and
//! another calls it and promises the second. So `old`, `fresh` and frames mean what they always do.

use laurel_core::repair::{Job, NoModel, Outcome, Settings, Tools, repair};
use laurel_core::source::SourceFile;
use laurel_core::suspicion::Values;
use laurel_core::verify::{
    Budget, Priority, Query, Report, Scope, Verdict, Verifier, VerifierError,
};
use laurel_eval::RESULT;
use laurel_syntax::{ExprKind, Snapshot, Span, lex};
use laurel_synth::Synthesiser;

use crate::sketch::Case;
use crate::subject::{Subject, one_line};

const GIVEN: &str = "Given'";
const GOAL: &str = "Goal'";
/// Enough for the implications between small contracts, and little enough to fail quickly.
const RESOURCES: u32 = 4_000_000;

pub(crate) struct Logic<'a, V> {
    pub(crate) verifier: &'a V,
    pub(crate) subject: &'a Subject,
}

/// That `goal` holds where `requires` does, after a call that promises `given`, if there is one.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub(crate) requires: &'a [String],
    pub(crate) given: Option<&'a [String]>,
    pub(crate) goal: &'a [String],
}

impl<V: Verifier> Logic<'_, V> {
    pub(crate) async fn check(
        &self,
        files: &[SourceFile],
        members: Vec<String>,
        resources: Option<u32>,
    ) -> Result<Report, VerifierError> {
        let query = Query {
            files: files.to_vec(),
            scope: Scope::Members(members),
            options: self.subject.options.clone(),
            budget: Budget { resources, every_error: true, ..Budget::default() },
            priority: Priority::Search,
        };
        self.verifier.check(&query, &mut |_| {}).await
    }

    pub(crate) async fn repair(
        &self,
        files: &[SourceFile],
        member: &str,
        max_checks: usize,
    ) -> Result<Outcome, VerifierError> {
        let settings = Settings {
            options: self.subject.options.clone(),
            max_checks,
            establish: false,
            ..Settings::default()
        };
        let snapshot = &Snapshot::new(files);
        let job = Job { snapshot, member, report: None, examples: Default::default(), settings };
        let tools =
            Tools { verifier: self.verifier, model: None::<&NoModel>, proposer: &Synthesiser };
        repair(job, tools, &mut |_| {}).await
    }

    /// Whether Dafny proves the claim unaided, and finds its clauses well formed.
    pub(crate) async fn proves(&self, claim: Claim<'_>) -> Result<bool, VerifierError> {
        self.proves_in(&self.scratch(claim, false)).await
    }

    /// The same, with a short search for hints.
    pub(crate) async fn proves_with_hints(&self, claim: Claim<'_>) -> Result<bool, VerifierError> {
        const CHECKS: usize = 12;
        let outcome = self.repair(&self.scratch(claim, false), &self.sibling(GOAL), CHECKS).await?;
        Ok(matches!(outcome, Outcome::Repaired(_) | Outcome::AlreadyProved(_)))
    }

    /// Why Dafny cannot read these clauses on the member, if it cannot.
    pub(crate) async fn objection(
        &self,
        requires: &[String],
        ensures: &[String],
    ) -> Result<Option<String>, VerifierError> {
        let files = self.scratch(Claim { requires, given: Some(ensures), goal: &[] }, false);
        let report = self.check(&files, Vec::new(), None).await?;
        Ok(report
            .diagnostics
            .into_iter()
            .find(|it| it.is_error() && !report.resolved)
            .map(|it| it.message))
    }

    /// Whether Dafny proves that the case meets `given` and all that `holds`, and not all that
    /// `fails`. Those are postconditions if the case `has_outcome`.
    pub(crate) async fn confirms(
        &self,
        case: &Case,
        has_outcome: bool,
        given: &[String],
        holds: &[String],
        fails: &[String],
    ) -> Result<bool, VerifierError> {
        let (before, mut after) = (equations(&case.before), equations(&case.after));
        let results = &self.subject.callable().results;
        let new_arrays = results.iter().filter(|it| it.ty.is("array"));
        after.extend(new_arrays.map(|it| format!("fresh({})", it.name)));
        let broken = fails.iter().map(|it| format!("({it})")).collect::<Vec<_>>().join(" && ");
        let goal = [holds, &[format!("!({broken})")]].concat();
        let claim = Claim { requires: &before, given: has_outcome.then_some(&after), goal: &goal };
        // A case that cannot arise would prove anything.
        Ok(self.proves_in(&self.scratch(claim, true)).await?
            && self
                .proves_in(&self.scratch(Claim { given: None, goal: given, ..claim }, true))
                .await?
            && !self
                .proves_in(&self.scratch(Claim { goal: &["false".to_owned()], ..claim }, true))
                .await?)
    }

    async fn proves_in(&self, files: &[SourceFile]) -> Result<bool, VerifierError> {
        let report = self
            .check(files, vec![self.sibling(GIVEN), self.sibling(GOAL)], Some(RESOURCES))
            .await?;
        Ok(report.member(&self.sibling(GOAL)).is_some()
            && report.members.iter().all(|it| it.verdict == Verdict::Proved))
    }

    fn sibling(&self, name: &str) -> String {
        self.subject
            .name()
            .rsplit_once('.')
            .map_or(name.to_owned(), |(owner, _)| format!("{owner}.{name}"))
    }

    /// With `is_concrete`, each type parameter is `int`, as it is in a case.
    fn scratch(
        &self,
        Claim { requires, given, goal }: Claim<'_>,
        is_concrete: bool,
    ) -> Vec<SourceFile> {
        let subject = self.subject;
        let (item, callable) = (&subject.decl().item, subject.callable());
        let (generics, parameters, results) = signature(subject);
        let clauses = |keyword: &str, all: &[String]| -> String {
            let inward = |it: &String| {
                subject
                    .inward(it)
                    .filter(|_| subject.is_function())
                    .map_or(it.clone(), |it| it.to_string())
            };
            all.iter().map(|it| format!("\n  {keyword} {}", inward(it))).collect()
        };
        let head = |name: &str, has_outcome: bool| {
            let modifier = if item.has_modifier("static") { "static " } else { "" };
            let frame = if has_outcome && !subject.is_function() {
                clauses("modifies", &subject.contract().frame)
            } else {
                String::new()
            };
            let (generics, results) =
                (if is_concrete { "" } else { &generics }, if has_outcome { &results } else { "" });
            format!(
                "\n{modifier}ghost method {name}{generics}{parameters} {results}{}{frame}",
                clauses("requires", requires)
            )
        };
        let names = |all: &[laurel_syntax::Variable]| {
            all.iter()
                .map(|it| if it.name.is_empty() { RESULT } else { &it.name })
                .collect::<Vec<_>>()
                .join(", ")
        };
        let mut text = match given {
            Some(given) => {
                let assignment = if callable.results.is_empty() {
                    String::new()
                } else {
                    names(&callable.results) + " := "
                };
                let types = if is_concrete || generics.is_empty() {
                    String::new()
                } else {
                    format!("<{}>", item.type_parameters.join(", "))
                };
                let call = format!("{assignment}{GIVEN}{types}({});", names(&callable.parameters));
                format!(
                    "{}{}{}{}\n{{\n  {call}\n}}\n",
                    head(GIVEN, true),
                    clauses("ensures", given),
                    head(GOAL, true),
                    clauses("ensures", goal)
                )
            }
            None => format!("{}{}\n{{\n}}\n", head(GOAL, false), clauses("ensures", goal)),
        };
        for token in lex(&text).into_iter().rev().filter(|_| is_concrete) {
            if item.type_parameters.iter().any(|it| *it == text[token.span]) {
                text.replace_range(token.span.range(), "int");
            }
        }
        let mut files = subject.files.clone();
        files[subject.decl().file].text.insert_str(item.span.end, &text);
        files
    }
}

/// The member's type parameters, parameters and results, as a ghost method would have them.
fn signature(subject: &Subject) -> (String, String, String) {
    let (text, callable) = (subject.text(), subject.callable());
    let end = callable.clauses.first().map_or(subject.body().start, |it| it.span.start);
    let mut tokens = subject.tokens(Span::new(subject.decl().item.name_span.end, end)).to_vec();
    tokens.retain(|it| !matches!(&text[it.span], "ghost" | "nameonly" | "older"));
    let mut rest = &tokens[..];
    let mut bracketed = |open: &str, close: &str| {
        let mut depth = 0;
        let length = rest.iter().position(|token| {
            depth += i32::from(&text[token.span] == open) - i32::from(&text[token.span] == close);
            depth == 0
        });
        let length = length.filter(|&it| it > 0).map_or(0, |it| it + 1);
        one_line(text, rest.split_off(..length).unwrap_or_default())
    };
    let (generics, parameters) = (bracketed("<", ">"), bracketed("(", ")"));
    let after_colon = one_line(text, rest.get(1..).unwrap_or_default());
    let results = match callable.results.first() {
        Some(result) if subject.is_function() && !result.name.is_empty() => {
            format!("returns {after_colon}")
        }
        Some(_) if subject.is_function() => {
            format!("returns ({RESULT}: {})", if rest.is_empty() { "bool" } else { &after_colon })
        }
        _ => one_line(text, rest),
    };
    (generics, parameters, results)
}

/// The elements are spelled out too, since they are what a quantifier's triggers need.
fn equations(values: &Values) -> Vec<String> {
    let mut all = Vec::new();
    for (variable, value) in values {
        all.push(format!("{variable} == {value}"));
        if let ExprKind::Display(laurel_syntax::Collection::Seq, elements) = value.kind() {
            let list =
                if let ExprKind::Slice(array, ..) = variable.kind() { array } else { variable };
            all.extend(
                elements
                    .iter()
                    .enumerate()
                    .map(|(at, element)| format!("{list}[{at}] == {element}")),
            );
        }
    }
    all
}
