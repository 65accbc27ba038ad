//! Conditions under which a brittle proof fails outright, so that the usual search can repair it.

use laurel_core::verify::{MemberVerdict, Query, Report, Scope, Verifier, VerifierError};
use laurel_syntax::{Edit, Replacement, Snapshot, Span, written_attributes};

/// A Dafny with another seed and fewer resources. Its answers only guide a search.
pub(super) struct Strained<'a, V> {
    pub(super) verifier: &'a V,
    pub(super) seed: Option<u32>,
    pub(super) resources: Option<u64>,
}

impl<V: Verifier> Verifier for Strained<'_, V> {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let mut query = query.clone();
        let most = self.resources.map(|units| u32::try_from(units).unwrap_or(u32::MAX));
        query.budget.resources = query.budget.resources.into_iter().chain(most).min();
        query.budget.seed = self.seed;
        self.verifier.check(&query, on_verdict).await
    }
}

/// Puts only one member under strain, with any lemmas that are added for it. A lemma that a hint
/// calls may itself be dear, and need only verify as usual.
pub(super) struct Focused<'a, V> {
    pub(super) strained: &'a Strained<'a, V>,
    /// The text before any hint.
    pub(super) snapshot: &'a Snapshot,
    pub(super) member: &'a str,
}

impl<V: Verifier> Verifier for Focused<'_, V> {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let Scope::Members(names) = &query.scope else {
            return self.strained.check(query, on_verdict).await;
        };
        let is_own = |name: &String| name == self.member || self.snapshot.find(name).is_none();
        let (own, others): (Vec<String>, Vec<String>) = names.iter().cloned().partition(is_own);
        if own.is_empty() {
            return self.strained.verifier.check(query, on_verdict).await;
        }
        let about = |names| Query { scope: Scope::Members(names), ..query.clone() };
        let mut report = self.strained.check(&about(own), on_verdict).await?;
        if report.resolved && !others.is_empty() {
            report
                .members
                .extend(self.strained.verifier.check(&about(others), on_verdict).await?.members);
            report
                .members
                .sort_by_cached_key(|member| (member.location.file, member.location.span.start));
        }
        Ok(report)
    }
}

/// The resource limit of one member.
pub(super) struct Limit {
    pub(super) units: Option<u64>,
    /// The attribute that sets it, in the member's file.
    attribute: Option<(usize, Span)>,
}

impl Limit {
    /// A member's attribute wins over the limit `of_run`. As in Dafny, 0 stands for none.
    pub(super) fn of(snapshot: &Snapshot, member: &str, of_run: Option<u64>) -> Self {
        let own = snapshot.find(member).and_then(|id| {
            let decl = &snapshot[id];
            let head = Span::new(decl.item.span.start, decl.item.name_span.start);
            let attributes =
                written_attributes(snapshot.text(id), snapshot.tokens(decl.file, head));
            attributes.into_iter().find_map(|attribute| {
                let scale = match attribute.name {
                    "resource_limit" | "ResourceLimit" => 1.0,
                    "rlimit" => 1000.0,
                    _ => return None,
                };
                let figure: f64 =
                    attribute.arguments.concat().replace(['"', '_'], "").parse().ok()?;
                Some(((figure * scale) as u64, (decl.file, attribute.span)))
            })
        });
        let (units, attribute) = own.unzip();
        Self { units: units.or(of_run).filter(|&units| units > 0), attribute }
    }

    /// A proof that takes more than this is near the limit.
    pub(super) fn comfortable(&self) -> Option<u64> {
        self.units.map(|units| units.div_ceil(2))
    }

    /// The text with spaces in place of the attribute, which would overrule [`Strained`]. Every
    /// offset stays as it was, so an edit of the one fits the other.
    pub(super) fn lifted_from(&self, snapshot: &Snapshot) -> Snapshot {
        let blank =
            |(file, span): (usize, Span)| Replacement { file, span, text: " ".repeat(span.len()) };
        let edit: Edit = self.attribute.into_iter().map(blank).collect();
        snapshot.edited(&edit).expect("the attribute is in this text")
    }
}

#[test]
fn a_members_own_limit_wins_over_that_of_the_run() {
    let text = "lemma {:rlimit 50} A() {}\nlemma {:resource_limit \"2e6\"} B() {}\n\
                @ResourceLimit(\"300\")\nlemma C() {}\nlemma {:rlimit 0} D() {}\nlemma E() {}";
    let snapshot = Snapshot::new([laurel_syntax::SourceFile::new("a.dfy", text)]);
    let limits = ["A", "B", "C", "D", "E"].map(|name| Limit::of(&snapshot, name, Some(7)));
    let units = limits.each_ref().map(|limit| limit.units);
    assert_eq!(units, [Some(50_000), Some(2_000_000), Some(300), None, Some(7)]);
    let lifted = limits[0].lifted_from(&snapshot);
    assert_eq!(lifted.sources()[0].text, text.replace("{:rlimit 50}", &" ".repeat(12)));
}
