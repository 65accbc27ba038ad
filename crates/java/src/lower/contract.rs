//! A method's cases, as Dafny's `requires` and `ensures`.

use laurel_symbolic::make::{equal, field, implies, int, not, quantified, size, under, within};
use laurel_syntax::{BindingKind, Expr, ExprKind, Op};

use super::back::Meaning;
use super::body::{Body, Local, Mode};
use super::frames::{Permit, Target};
use super::quantifiers::mentions;
use super::routine::Signature;
use super::steps::Clause;
use super::types::{Term, Ty, any, boolean, on_entry};
use super::{Lower, Origin, Refusal, Role, names};
use crate::ast::Variable;
use crate::expr::{Expr as Java, RESULT};
use crate::jml::{Behaviour, Case, Part};

#[derive(Default)]
pub(super) struct Contract {
    pub(super) requires: Vec<Clause>,
    pub(super) ensures: Vec<Clause>,
    /// Those of the postconditions that stand for `assignable` clauses.
    pub(super) kept: Vec<Clause>,
    pub(super) measure: Option<Clause>,
    /// What the precondition has been taken to say, beyond what is written.
    pub(super) readings: Vec<Refusal>,
}

/// One case, before it is joined with the others.
#[derive(Default)]
pub(super) struct LoweredCase {
    requires: Vec<Clause>,
    ensures: Vec<Clause>,
    /// Each `assignable` clause that says less than `\everything`. Those of one case add up.
    pub(super) permits: Option<(Vec<Permit>, Origin)>,
}

impl Body<'_, '_> {
    /// The parameters are in scope as they were on entry.
    pub(super) fn case(
        &mut self,
        case: &Case,
        signature: &Signature,
        contract: &mut Contract,
    ) -> Lower<LoweredCase> {
        let (thrown, returns) = (self.thrown(), self.returns());
        let (mut own, mut may_assign_all) = (LoweredCase::default(), false);
        if let Some((_, span)) = case.parts.first() {
            self.at = span.start;
        }
        let mut promise = |claim: Expr, fault: &str| {
            own.ensures.push(Clause { claim, origin: self.origin(Role::Check(fault.to_owned())) });
        };
        match (case.behaviour, &returns) {
            (Behaviour::Normal, Some(returns)) => {
                promise(returns.clone(), "It may throw an exception in a `normal_behavior`.")
            }
            (Behaviour::Exceptional, _) => promise(
                not(&equal(&thrown, &int(0))),
                "It may return in an `exceptional_behavior`.",
            ),
            _ => {}
        }
        for (part, span) in &case.parts {
            let origin = self.visit_clause(*span);
            let claim = match part {
                Part::Requires(claim) => {
                    own.requires.push(Clause { claim: self.claim(Mode::Entry, claim)?, origin });
                    continue;
                }
                Part::Old(variable, value) => {
                    let fits = self.old_variable(variable, value, contract)?;
                    own.requires.extend(fits.map(|claim| Clause { claim, origin }));
                    continue;
                }
                Part::MeasuredBy(measure) => {
                    contract.measure =
                        Some(Clause { claim: self.measure(Mode::Entry, measure)?, origin });
                    continue;
                }
                Part::Assignable(locations) => {
                    match self.permits(locations)? {
                        Some(more) => {
                            own.permits.get_or_insert((Vec::new(), origin)).0.extend(more)
                        }
                        None => may_assign_all = true,
                    }
                    continue;
                }
                Part::Ensures(claim) => {
                    under(returns.clone(), self.postcondition(claim, signature)?)
                }
                Part::SignalsOnly(classes) => Expr::binary(
                    Op::Or,
                    &equal(&thrown, &int(0)),
                    &self.is_one_of(&thrown, classes)?,
                ),
                Part::Signals(_, Some(name), claim) if mentions(claim, name) => {
                    return self.outside("A claim about the exception itself");
                }
                Part::Signals(class, _, claim) => implies(
                    &self.is_one_of(&thrown, std::slice::from_ref(class))?,
                    &self.promise(claim)?,
                ),
            };
            own.ensures.push(Clause { claim, origin });
        }
        if may_assign_all {
            own.permits = None;
        }
        Ok(own)
    }

    /// The number of what the method has thrown.
    fn thrown(&self) -> Expr {
        if self.effects.throws.is_empty() { int(0) } else { Expr::name(names::THROWN) }
    }

    /// `None` if the method always does.
    pub(super) fn returns(&self) -> Option<Expr> {
        (!self.effects.throws.is_empty()).then(|| equal(&self.thrown(), &int(0)))
    }

    fn postcondition(&mut self, claim: &Java, signature: &Signature) -> Lower<Expr> {
        let result = signature.result.term(Expr::name(names::RESULT));
        let has_result = result.ty != Ty::Void && self.project.method(self.id).result.is_some();
        let (_, claim) = self.apart(|body| {
            let result = Local { name: RESULT.to_owned(), term: result, on_entry: None };
            body.scope.locals.extend(has_result.then_some(result));
            body.promise(claim)
        })?;
        Ok(claim)
    }

    /// Declares it. Gives the claim that its value fits its type, unless that is plain.
    fn old_variable(
        &mut self,
        variable: &Variable,
        value: &Java,
        contract: &mut Contract,
    ) -> Lower<Option<Expr>> {
        if let Some(class) = self.in_mode(Mode::Entry, |body| Ok(body.stand_in(value)))? {
            let (name, term) = (variable.name.clone(), Term::new(boolean(true), Ty::Void));
            self.stand_ins.insert(name.clone(), class);
            self.scope.locals.push(Local { name, term, on_entry: None });
            return Ok(None);
        }
        let (ty, term) =
            (self.ty(&variable.ty)?, self.in_mode(Mode::Entry, |body| body.value(value))?);
        let expr = self.converted(&term, &ty)?;
        let width = ty.width().filter(|_| !self.program.options.doubts_assumptions);
        let fits = width.and_then(|width| term.fitting(width));
        if fits.is_some() {
            let Variable { name, ty } = variable;
            let reading = self.refusal(format!(
                "the value of `{name}` fitting the type `{ty}`, which is taken as a precondition"
            ));
            if !contract.readings.contains(&reading) {
                contract.readings.push(reading);
            }
        }
        let term = Term { expr: on_entry(&expr), ty, ..term };
        self.scope.locals.push(Local { name: variable.name.clone(), term, on_entry: Some(expr) });
        Ok(fits)
    }

    /// A claim that is to be proved of the present state.
    pub(super) fn promise(&mut self, claim: &Java) -> Lower<Expr> {
        let claim = self.claim(Mode::Claim, claim)?;
        let claims_indices = self.program.options.claim_indices.contains(&self.id);
        Ok(if claims_indices { self.with_indices(&claim) } else { claim })
    }

    /// The claim, and that the indices are in range in each part of it that has to be true.
    fn with_indices(&self, claim: &Expr) -> Expr {
        match claim.kind() {
            ExprKind::Binary(Op::And, ..) => claim.map(|part| self.with_indices(part)),
            ExprKind::Binary(Op::Implies, premise, rest) => {
                let own = implies(premise, &self.with_indices(rest));
                Expr::all(self.indices_in(premise).into_iter().chain([own])).expect("it has a part")
            }
            ExprKind::Binding(binding) if binding.kind == BindingKind::Forall => quantified(
                binding.kind,
                binding.variables.clone(),
                self.with_indices(&binding.terms[0]),
            ),
            _ => Expr::all(self.indices_in(claim).into_iter().chain([claim.clone()]))
                .expect("it has a part"),
        }
    }

    /// That each index is in range which is sure to be evaluated, the innermost first.
    pub(super) fn indices_in(&self, expr: &Expr) -> Vec<Expr> {
        let evaluated = match expr.kind() {
            ExprKind::Binary(Op::And | Op::Or | Op::Implies, first, _)
            | ExprKind::If(first, ..) => vec![first],
            ExprKind::Binding(_) | ExprKind::Builtin(..) => Vec::new(),
            _ => expr.children(),
        };
        let mut needs: Vec<Expr> =
            evaluated.into_iter().flat_map(|part| self.indices_in(part)).collect();
        if let ExprKind::Index(base, at) = expr.kind() {
            let length =
                if self.strings.contains(base) { size(base) } else { field(base, "Length") };
            needs.push(within(&int(0), &at[0], &length));
        }
        needs
    }

    /// A call must meet one of the cases, and then gets the promises of each that it meets.
    pub(super) fn join_cases(
        &mut self,
        cases: Vec<LoweredCase>,
        frame: &[Target],
        contract: &mut Contract,
    ) -> Lower<()> {
        let is_only = cases.len() == 1;
        let mut alternatives = Vec::new();
        for LoweredCase { requires, mut ensures, permits } in cases {
            let mut kept = Vec::new();
            if let Some((permits, origin)) = permits {
                for target in frame {
                    let claim = self.spared(target, &permits)?;
                    kept.extend(claim.map(|claim| Clause { claim, origin: origin.clone() }));
                }
            }
            ensures.extend(kept.iter().cloned());
            let applies = Expr::all(requires.iter().map(|clause| clause.claim.clone()));
            let premise = applies.as_ref().filter(|_| !is_only).map(on_entry);
            let conditional =
                |Clause { claim, origin }| Clause { claim: under(premise.clone(), claim), origin };
            contract.ensures.extend(ensures.into_iter().map(conditional));
            contract.kept.extend(kept.into_iter().map(conditional));
            alternatives.push(applies.unwrap_or(boolean(true)));
            if is_only {
                contract.requires.extend(requires);
            }
        }
        if alternatives.len() > 1 {
            self.at = self.project.method(self.id).header_end;
            let fault =
                format!("No case of the contract of `{}` may apply.", self.project.title(self.id));
            contract
                .requires
                .push(Clause { claim: any(alternatives), origin: self.origin(Role::Check(fault)) });
        }
        Ok(())
    }

    pub(super) fn note_result(&mut self, signature: &Signature) {
        let meaning = Meaning {
            java: Some(Java::name(RESULT)),
            slot: signature.result.clone(),
            is_changed: false,
        };
        self.variables.insert(names::RESULT.to_owned(), meaning);
    }
}
