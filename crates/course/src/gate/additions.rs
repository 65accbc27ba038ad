//! What a student may not bring into a submission: anything that is taken on trust.
//!
//! The account of trust says what a declaration assumes. This only tells the teacher's assumptions
//! from the student's, and allows no attribute that it does not know to be harmless.

use std::collections::BTreeSet;

use laurel_core::trust::{Assumption, AssumptionKind, assumptions};
use laurel_syntax::ast::{ClauseKind, StmtKind, clauses_of};
use laurel_syntax::{DeclId, Span};

use crate::remark::{Concern, Remark};
use crate::template::Text;

#[derive(Clone, Copy)]
pub(super) struct Additions<'a> {
    pub(super) teacher: Text<'a>,
    pub(super) student: Text<'a>,
    /// Where each token starts that is the teacher's own, in its own place.
    pub(super) kept: &'a BTreeSet<usize>,
}

impl Additions<'_> {
    /// The faults in a declaration's own text.
    pub(super) fn faults(self, id: DeclId) -> Vec<Remark> {
        let (text, name) = (self.student, self.student.0[id].name.as_str());
        let fault =
            |span, message| Remark::fault(Some(name), Some(span), message).about(Concern::Proof);
        let mut faults = Vec::new();
        for assumption in assumptions(text.0, id) {
            if self.is_students(&assumption) {
                let span = text.statement_or(id, assumption.location.span);
                faults.push(fault(span, self.objection(&assumption)));
            } else if assumption.kind == AssumptionKind::NoTermination {
                let message = "`decreases *` switches off the proof that this loop ends.";
                faults.extend(self.endless_loops(id).map(|span| fault(span, message.to_owned())));
            }
        }
        let own = text.0[id].own_span;
        for attribute in text.attributes(own) {
            if attribute.is_harmless() || self.is_kept(attribute.span) {
                continue;
            }
            let quoted = text.quote(attribute.span);
            let message = format!("{quoted} is not allowed: it can change what Dafny checks.");
            // Dafny reads it as the start of whatever comes next.
            let is_astray =
                quoted.starts_with("`@") && attribute.span.start > text.0[id].item.name_span.start;
            faults.retain(|known| {
                known.diagnostic.location.is_none_or(|at| at.span != attribute.span)
            });
            faults.push(match is_astray {
                true => Remark::fault(None, Some(attribute.span), message),
                false => fault(attribute.span, message),
            });
        }
        for token in text.tokens(own) {
            if text.of(token.span) == "..." && !self.is_kept(token.span) {
                faults.push(fault(
                    token.span,
                    "`...` stands for text that is somewhere else.".to_owned(),
                ));
            }
        }
        faults
    }

    fn is_kept(self, span: Span) -> bool {
        self.kept.contains(&span.start)
    }

    fn is_students(self, assumption: &Assumption) -> bool {
        let decl = &self.student.0[assumption.owner];
        let original = self.teacher.0.find(&decl.name);
        match assumption.kind {
            // The teacher's own is a body that is still to be written.
            AssumptionKind::ForallWithoutBody | AssumptionKind::LoopWithoutBody => true,
            // Whether the teacher's member may stay without a body is judged apart.
            AssumptionKind::NoBody if original.is_some() => false,
            _ if assumption.location.span == decl.item.name_span => {
                let given = original.map(|id| assumptions(self.teacher.0, id)).unwrap_or_default();
                given.iter().all(|known| known.kind != assumption.kind)
            }
            _ => !self.is_kept(assumption.location.span),
        }
    }

    fn objection(self, assumption: &Assumption) -> String {
        let (text, name) = (self.student, &self.student.0[assumption.owner].name);
        match assumption.kind {
            AssumptionKind::Assume | AssumptionKind::Expect | AssumptionKind::FreeClause => {
                format!(
                    "{} makes Dafny take a claim on trust.",
                    text.quote(assumption.location.span)
                )
            }
            AssumptionKind::NoBody => format!("`{name}` has no body, so Dafny takes it on trust."),
            _ => format!("Dafny would take this on trust: {}.", assumption.reliance(text.0).what),
        }
    }

    /// That the teacher's method need not end is no leave for a loop of the student's not to.
    fn endless_loops(self, id: DeclId) -> impl Iterator<Item = Span> {
        let statements = self.student.0[id].callable().into_iter().flat_map(|own| own.statements());
        let clauses = statements.map(|statement| match &statement.kind {
            StmtKind::Loop { clauses, .. } => &clauses[..],
            _ => &[],
        });
        let measures = clauses.flat_map(|clauses| clauses_of(clauses, ClauseKind::Decreases));
        let stars =
            measures.map(|measure| measure.span).filter(move |span| self.student.of(*span) == "*");
        stars.filter(move |span| !self.is_kept(*span))
    }
}
