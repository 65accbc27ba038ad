//! One run of a member with its claims checked. Only the member's own text is audited, not its
//! callees'.

use std::collections::BTreeSet;
use std::rc::Rc;

use laurel_core::suspicion::{Claim, Inquiry, assigns};
use laurel_syntax::ast::{Callable, CallableKind, ClauseKind, clauses_of};
use laurel_syntax::{Binding, Expr, Span, Type};

use crate::machine::Machine;
use crate::objects::implicit_precondition;
use crate::record::Record;
use crate::state::State;
use crate::types::constraints;
use crate::value::{Outcome, Stuck};

/// On how many arguments a lambda is tried where it is written.
const LAMBDA_TRIALS: usize = 4;

#[derive(Clone, Default)]
pub(crate) struct Audit {
    pub(crate) inquiry: Rc<Inquiry>,
    /// Where the statement starts at which a detour is still to be taken.
    pub(crate) plan: Option<usize>,
    /// Where the statement starts that was begun last.
    pub(crate) statement: usize,
    /// How many statements and loop heads the run has come to.
    pub(crate) visits: usize,
    /// Where those start, and the branches of `if` expressions that were taken.
    pub(crate) reached: BTreeSet<usize>,
    /// Why the expression in hand is ill formed.
    fault: Option<Fault>,
    pub(crate) ending: Option<Ending>,
    /// The first text that could not be run or judged.
    pub(crate) unknown: Option<Span>,
    /// Whether the member called itself, and that call was not seen to end.
    pub(crate) has_unfinished_call: bool,
    pub(crate) record: Option<Record>,
}

#[derive(Clone)]
enum Fault {
    /// It is not the member's, or cannot be put into words.
    Elsewhere,
    Own(Box<Found>),
}

/// Why a run stopped short.
#[derive(Clone)]
pub(crate) enum Ending {
    /// The inputs break the precondition or the `assume` here.
    Excluded(Span),
    /// In a callee, or at a fault that cannot be put into words.
    Excused,
    Breach(Box<Found>),
}

/// A breach, with its values not yet written down.
#[derive(Clone)]
pub(crate) struct Found {
    pub(crate) kind: Claim,
    pub(crate) span: Span,
    pub(crate) part: Span,
    /// The part itself or, if that is ill formed, what it needs.
    pub(crate) condition: Expr,
    pub(crate) is_ill_formed: bool,
    /// With the variables that are bound around the part.
    pub(crate) state: State,
}

impl Audit {
    pub(crate) fn new(inquiry: Rc<Inquiry>, plan: Option<usize>, record: Option<Record>) -> Self {
        Self { inquiry, plan, record, ..Self::default() }
    }
}

impl Machine<'_> {
    /// The audit, while it is the member's own text that runs.
    pub(crate) fn auditing(&mut self) -> Option<&mut Audit> {
        if self.nesting == 0 { self.audit.as_deref_mut() } else { None }
    }

    /// Runs the member from `state`, in which its inputs are set.
    pub(crate) fn run_audited(&mut self, state: &mut State) -> Outcome<()> {
        let (program, member) = (self.program, state.owner);
        let callable = program[member].callable().ok_or(Stuck::Unknown)?;
        let span = program[member].item.span;
        self.visit(state, program[member].item.name_span.start, None);
        if let Some(valid) = implicit_precondition(program, member)
            && matches!(self.holds(state, &valid), Ok(false) | Err(Stuck::IllFormed))
        {
            self.end(Ending::Excluded(valid.span));
            return Err(Stuck::Unknown);
        }
        for (index, required) in clauses_of(&callable.clauses, ClauseKind::Requires).enumerate() {
            match self.holds(state, required) {
                Ok(true) => continue,
                Ok(false) => self.end(Ending::Excluded(required.span)),
                Err(Stuck::IllFormed) => self.blame(Claim::Precondition(index), &[required]),
                Err(Stuck::Unknown) => self.give_up(required.span),
            }
            return Err(Stuck::Unknown);
        }
        if self.auditing().is_some_and(|audit| audit.plan == Some(span.start)) {
            return self.skip_to_results(state, callable);
        }
        self.begin(state);
        // What a lemma with no results claims does not depend on its proof.
        let is_about_inputs = callable.kind == CallableKind::Lemma && callable.results.is_empty();
        if is_about_inputs {
            let before = self.audit.clone();
            self.check_postconditions(state, callable, span)?;
            let unknown = self.audit.as_ref().and_then(|audit| audit.unknown);
            self.audit = before;
            let ended = callable.body.as_ref().map_or(Ok(()), |body| self.run_body(state, body));
            let audit = self.auditing().ok_or(Stuck::Unknown)?;
            if audit.has_unfinished_call {
                return ended;
            }
            audit.unknown = unknown;
            return if matches!(audit.ending, Some(Ending::Breach(_))) { ended } else { Ok(()) };
        }
        match (&callable.value, &callable.body) {
            (Some(value), _) => self.run_function(state, callable, value)?,
            (None, Some(body)) => self.run_body(state, body)?,
            (None, None) => return Err(Stuck::Unknown),
        }
        self.check_postconditions(state, callable, span)
    }

    fn run_function(&mut self, state: &mut State, callable: &Callable, body: &Expr) -> Outcome<()> {
        let (result, owner) = (&callable.results[0], state.owner);
        self.visit(state, body.span.start, None);
        let value = self.evaluate(state, body).and_then(|value| {
            self.conform(state, value, &result.ty, owner).or_else(|_| {
                self.fault(state, body.span, constraints(self.program, owner, &result.ty, body))
            })
        });
        match value {
            Ok(ref value) => state.set(crate::result_name(result), value.clone()),
            Err(Stuck::IllFormed) => self.blame(Claim::Code, &[body]),
            Err(Stuck::Unknown) => self.give_up(body.span),
        }
        value.map(drop)
    }

    fn check_postconditions(
        &mut self,
        state: &mut State,
        callable: &Callable,
        member: Span,
    ) -> Outcome<()> {
        self.visit(state, member.end.saturating_sub(1), None);
        self.check_results(state, callable)?;
        let promises: Vec<&Expr> = clauses_of(&callable.clauses, ClauseKind::Ensures).collect();
        self.check_all(state, &Claim::Postcondition, &promises)
    }

    /// Stops a run that has come to no statement which assigns a result that Dafny doubts.
    fn check_results(&mut self, state: &State, callable: &Callable) -> Outcome<()> {
        let span = self.program[state.owner].item.name_span;
        let Some(audit) = self.auditing() else { return Ok(()) };
        let is_unassigned = |name: &&String| {
            let mut run = callable.statements().filter(|it| audit.reached.contains(&it.span.start));
            !run.any(|statement| assigns(callable, statement, name))
        };
        let Some(name) = audit.inquiry.unassigned.iter().find(is_unassigned).cloned() else {
            return Ok(());
        };
        self.end(Ending::Breach(Box::new(Found {
            condition: Expr::name(&name),
            kind: Claim::Assigned(name),
            span,
            part: span,
            is_ill_formed: false,
            state: state.clone(),
        })));
        Err(Stuck::IllFormed)
    }

    pub(crate) fn check(&mut self, state: &mut State, kind: Claim, claim: &Expr) -> Outcome<()> {
        self.check_all(state, &kind, &[claim])
    }

    /// Stops an audited run at the first of `claims` that is false or ill formed.
    pub(crate) fn check_all(
        &mut self,
        state: &mut State,
        kind: &Claim,
        claims: &[&Expr],
    ) -> Outcome<()> {
        if self.auditing().is_none() {
            return Ok(());
        }
        self.note_claims(claims);
        for claim in claims {
            match self.holds(state, claim) {
                Ok(true) => continue,
                Err(Stuck::Unknown) => {
                    self.give_up(claim.span);
                    continue;
                }
                Err(Stuck::IllFormed) => self.blame(kind.clone(), &[claim]),
                Ok(false) => {
                    let mut state = state.clone();
                    let condition = self.aside(|machine| machine.false_part(&mut state, claim));
                    self.end(Ending::Breach(Box::new(Found {
                        kind: kind.clone(),
                        span: claim.span,
                        part: condition.span,
                        condition,
                        is_ill_formed: false,
                        state,
                    })));
                }
            }
            return Err(Stuck::IllFormed);
        }
        Ok(())
    }

    pub(crate) fn end(&mut self, ending: Ending) {
        if let Some(audit) = self.auditing() {
            audit.ending.get_or_insert(ending);
        }
    }

    pub(crate) fn give_up(&mut self, span: Span) {
        if let Some(audit) = self.auditing() {
            audit.unknown.get_or_insert(span);
        }
    }

    /// Is told how each expression came out, innermost first.
    pub(crate) fn observe(&mut self, state: &mut State, expr: &Expr, stuck: Option<Stuck>) {
        let Some(audit) = self.auditing() else { return };
        if stuck != Some(Stuck::IllFormed) {
            audit.fault = None;
        } else if audit.fault.is_none() {
            let needs = self.aside(|machine| machine.needs(state, expr));
            let _: Outcome<()> = self.fault(state, expr.span, needs);
        }
    }

    /// The text at `part` is ill formed, because one of the conditions that it `needs` is false.
    pub(crate) fn fault<T>(
        &mut self,
        state: &mut State,
        part: Span,
        needs: Vec<Expr>,
    ) -> Outcome<T> {
        self.fault_of_kind(state, Claim::Code, part, needs)
    }

    pub(crate) fn fault_of_kind<T>(
        &mut self,
        state: &mut State,
        kind: Claim,
        part: Span,
        needs: Vec<Expr>,
    ) -> Outcome<T> {
        if self.auditing().is_none() {
            return Err(Stuck::IllFormed);
        }
        self.charge(state.copy_work());
        // This evaluation is recorded, so that Dafny is shown how it comes out.
        let unmet = self
            .nested(|machine| needs.into_iter().find(|it| machine.holds(state, it) == Ok(false)));
        let fault = unmet.map_or(Fault::Elsewhere, |condition| {
            let state = state.clone();
            Fault::Own(Box::new(Found {
                kind,
                span: part,
                part,
                condition,
                is_ill_formed: true,
                state,
            }))
        });
        if let Some(audit) = self.auditing() {
            audit.fault = Some(fault);
        }
        Err(Stuck::IllFormed)
    }

    /// Ends the run because one of `exprs` is ill formed, unless it has ended inside them.
    pub(crate) fn blame(&mut self, kind: Claim, exprs: &[&Expr]) {
        let Some(audit) = self.auditing() else { return };
        let mut ending = Ending::Excused;
        if let Some(Fault::Own(mut found)) = audit.fault.take()
            && let Some(whole) = exprs.iter().find(|whole| whole.span.covers(found.part))
        {
            found.span = whole.span;
            if found.kind == Claim::Code {
                found.kind = kind;
            }
            ending = Ending::Breach(found);
        }
        audit.ending.get_or_insert(ending);
    }

    /// Dafny wants a lambda's body to be well formed for all arguments that it allows.
    pub(crate) fn try_lambda(
        &mut self,
        state: &mut State,
        span: Span,
        lambda: &Binding,
    ) -> Outcome<()> {
        let Some(audit) = self.auditing() else { return Ok(()) };
        let is_doubted = audit.inquiry.errors.iter().any(|error| span.contains(*error));
        let is_typed = lambda.variables.iter().all(|variable| variable.ty != Type::Unknown);
        if !is_doubted && !is_typed {
            return Ok(());
        }
        let integer = Type::simple("int");
        for _ in 0..LAMBDA_TRIALS {
            let mut inner = state.clone();
            for variable in &lambda.variables {
                let ty = if variable.ty == Type::Unknown { &integer } else { &variable.ty };
                let value = self.aside(|machine| machine.arbitrary(&mut inner, ty));
                inner.declare(&variable.name, value.ok().filter(|value| !value.has_reference()));
            }
            let allowed =
                lambda.range.as_ref().map_or(Ok(true), |range| self.holds(&mut inner, range));
            let tried = match allowed {
                Ok(true) => self.all(&mut inner, &lambda.terms).map(drop),
                other => other.map(drop),
            };
            if tried == Err(Stuck::IllFormed) {
                return tried;
            }
        }
        Ok(())
    }
}
