//! The last resort for a loop: recursive model methods that do what it does.
//!
//! The contract is then exact, and tells a reader little that the code does not.

use super::bounds::{Bounds, Step};
use super::decide::proves;
use super::loops::{Loop, Pass, current};
use super::make::{and, choice, eq, int, le, not, or, truth};
use super::run::{Fault, Jump, LoopClauses, Need, Run};
use super::state::{State, zero};
use super::term::{Op, Role, Symbol, Term};
use crate::plain::Ty;

pub(super) struct Model {
    pub(super) parameters: Vec<Symbol>,
    pub(super) ty: Ty,
    pub(super) requires: Vec<Term>,
    pub(super) ensures: Vec<Term>,
    pub(super) measure: Term,
    pub(super) body: Term,
}

/// What the model methods of one loop share.
struct Mirror {
    /// What their names begin with.
    prefix: String,
    parameters: Vec<Symbol>,
    /// The parameters' values before the loop, in its clauses, and after a pass.
    first: Vec<(Term, Term)>,
    now: Vec<(Term, Term)>,
    next: Vec<(Term, Term)>,
    /// That a pass is followed by another.
    goes_on: Term,
    requires: Vec<Term>,
    measure: Term,
    invariants: Vec<Term>,
}

impl Mirror {
    /// A model method, called on its own parameters.
    fn call(&self, name: &str, ty: &Ty) -> Term {
        let arguments: Vec<Term> = self.parameters.iter().map(Symbol::term).collect();
        Term::new(Op::Model(format!("{}{name}", self.prefix), ty.clone()), arguments)
    }
}

impl Run<'_> {
    /// The ways out of the loop that lead to the next statement.
    pub(super) fn mirrored(&mut self, shape: &Loop<'_>, state: &State) -> Option<Vec<State>> {
        // A length or a constant means the same inside a model method. Other values are passed in.
        let is_passed = |&position: &usize| {
            let variable = &state.variables[position];
            let is_known = |value: &Term| {
                value.constant().is_some() || (*value.op() == Op::Length && value.is_total())
            };
            shape.changed.contains(&position)
                || (variable.ty.is_primitive()
                    && variable.value.as_ref().is_some_and(|own| !is_known(own)))
        };
        let passed: Vec<usize> = (0..state.variables.len()).filter(is_passed).collect();
        let mut head = State { path: Vec::new(), ..state.clone() };
        for &position in &passed {
            head.variables[position].value = Some(shape.head(state, position).term());
        }
        let outer = (std::mem::take(&mut self.needs), std::mem::take(&mut self.lemmas));
        let pass = self.pass(shape, head, &[]);
        self.needs = outer.0;
        let lemmas = std::mem::replace(&mut self.lemmas, outer.1);
        let pass = pass.filter(|pass| pass.writes.is_empty())?;

        let mut mirror = self.mirror(shape, state, &passed, &pass)?;
        let Bounds { invariants, measure, open } =
            self.bounds(shape, state, &mirror, &pass, lemmas)?;
        mirror.invariants = invariants.iter().map(|claim| claim.replaced(&mirror.now)).collect();
        (mirror.requires, mirror.measure) = (invariants, measure);
        if !open.is_empty() {
            self.require_safety(&mut mirror, state, &open);
        }
        let ways = self.results(&mut mirror, shape, state, &pass)?;
        let measure = mirror.measure.replaced(&mirror.now);
        self.annotate(shape, state, LoopClauses { invariants: mirror.invariants, measure });
        Some(ways)
    }

    fn mirror(
        &self,
        shape: &Loop<'_>,
        state: &State,
        passed: &[usize],
        pass: &Pass,
    ) -> Option<Mirror> {
        let mut used: Vec<&Term> = pass.needs.iter().map(|need| &need.claim).collect();
        for way in pass.exits.iter().map(|(_, exit)| exit).chain([&pass.next]) {
            used.extend(way.path.iter().chain(&way.result));
            used.extend(shape.changed.iter().filter_map(|&own| way.variables[own].value.as_ref()));
        }
        let symbols = used.iter().flat_map(|term| term.descendants()).filter_map(Term::as_symbol);
        let mut parameters: Vec<Symbol> =
            symbols.filter(|own| own.role == Role::Entry).cloned().collect();
        parameters.sort();
        parameters.dedup();
        let (mut first, mut now, mut next) = (Vec::new(), Vec::new(), Vec::new());
        for &position in passed {
            let own = shape.head(state, position);
            if shape.changed.contains(&position) || used.iter().any(|term| term.mentions(&own)) {
                first.push((own.term(), state.variables[position].value.clone()?));
                now.push((own.term(), current(state, position)));
                next.push((own.term(), pass.next.variables[position].value.clone()?));
                parameters.push(own);
            }
        }
        let (prefix, goes_on) = (self.model_prefix(shape.start), pass.next.condition_since(0));
        let (requires, invariants) = Default::default();
        Some(Mirror {
            prefix,
            parameters,
            first,
            now,
            next,
            goes_on,
            requires,
            measure: int(0),
            invariants,
        })
    }

    /// Such as `gcdLoop`, with numbers where the method has namesakes or several loops.
    fn model_prefix(&self, start: usize) -> String {
        let (id, method) = (self.id(), self.project.method(self.id()));
        let earlier = &self.project[id.class].methods[..id.index];
        let namesakes = earlier.iter().filter(|other| other.name == method.name).count();
        let code = &self.project.files[id.file()].text[method.header_end..start];
        let tokens = crate::lexer::java(code).0;
        let loops = tokens
            .iter()
            .filter(|token| matches!(&code[token.span], "for" | "while" | "do"))
            .count();
        let ordinal =
            |before: usize| if before == 0 { String::new() } else { (before + 1).to_string() };
        format!("{}{}Loop{}", method.name, ordinal(namesakes), ordinal(loops))
    }

    /// If need be, it asks that a variable does not begin below 0 or 1.
    fn bounds(
        &mut self,
        shape: &Loop<'_>,
        state: &State,
        mirror: &Mirror,
        pass: &Pass,
        lemmas: Vec<Term>,
    ) -> Option<Bounds> {
        let integers = mirror.parameters.iter().filter(|own| own.ty.range().is_some());
        let variables: Vec<Term> = integers.map(Symbol::term).collect();
        let heads = shape.changed.iter().map(|&position| shape.head(state, position).term());
        let changed: Vec<Term> = heads.filter(|own| variables.contains(own)).collect();
        let floors = [0, 1]
            .into_iter()
            .flat_map(|least| variables.iter().map(move |own| le(&int(least), own)));
        let (step, facts) = (
            Step { pass, variables: variables.clone(), changed, next: &mirror.next, lemmas },
            self.facts(state),
        );
        for asked in
            [truth(true)].into_iter().chain(floors.map(|floor| floor.replaced(&mirror.first)))
        {
            if !asked.is(true) && (asked.is(false) || proves(&facts, &asked)) {
                continue;
            }
            let facts = [facts.clone(), vec![asked.clone()]].concat();
            if let Some(bounds) =
                step.bounds(&|claim| proves(&facts, &claim.replaced(&mirror.first)))
            {
                self.need(state, &asked, Fault::Undefined);
                return Some(bounds);
            }
        }
        None
    }

    fn define(&mut self, mirror: &Mirror, call: &Term, body: Term, ensures: Vec<Term>) {
        let Op::Model(name, ty) = call.op() else { return };
        let Mirror { parameters, requires, measure, .. } = mirror;
        let (parameters, requires, measure) =
            (parameters.clone(), requires.clone(), measure.clone());
        self.models.insert(
            name.clone(),
            Model { parameters, ty: ty.clone(), requires, ensures, measure, body },
        );
    }

    /// A model method says whether every pass from here on has what it needs.
    fn require_safety(&mut self, mirror: &mut Mirror, state: &State, open: &[Need]) {
        let call = mirror.call("IsSafe", &Ty::Boolean);
        let rest = or([not(&mirror.goes_on), call.replaced(&mirror.next)]);
        self.define(mirror, &call, and(open.iter().map(Need::formula).chain([rest])), Vec::new());
        self.need(state, &call.replaced(&mirror.first), Fault::Undefined);
        mirror.invariants.push(call.replaced(&mirror.now));
        mirror.requires.push(call);
    }

    /// What the loop leaves of something that is `last` in its last pass.
    fn outcome(
        &mut self,
        mirror: &mut Mirror,
        name: &str,
        ty: &Ty,
        last: &Term,
        ensures: Vec<Term>,
    ) -> Term {
        if last.constant().is_some() || matches!(last.op(), Op::Bool(_)) {
            return last.clone();
        }
        let call = mirror.call(name, ty);
        self.define(
            mirror,
            &call,
            choice(&mirror.goes_on, &call.replaced(&mirror.next), last),
            ensures,
        );
        mirror.invariants.push(eq(&call.replaced(&mirror.now), &call.replaced(&mirror.first)));
        call.replaced(&mirror.first)
    }

    fn results(
        &mut self,
        mirror: &mut Mirror,
        shape: &Loop<'_>,
        state: &State,
        pass: &Pass,
    ) -> Option<Vec<State>> {
        let exit =
            |wanted: Jump| pass.exits.iter().find(|(jump, _)| *jump == wanted).map(|(_, way)| way);
        let (broken, returned) = (exit(Jump::Break(None)), exit(Jump::Return));
        (broken.iter().chain(&returned).count() == pass.exits.len()).then_some(())?;
        let mut after = state.clone();
        if let Some(returned) = returned {
            let is_taken = if broken.is_some() { returned.condition_since(0) } else { truth(true) };
            let returns = self.outcome(mirror, "Returns", &Ty::Boolean, &is_taken, Vec::new());
            let mut way = state.supposing(&returns);
            if let Some(result) = &returned.result {
                let ty = Ty::of(self.project.method(self.id()).result.as_ref()?)?;
                let last = if result.size() == 1 {
                    result.clone()
                } else {
                    choice(&is_taken, result, &zero(&ty)?)
                };
                way.result = Some(self.outcome(mirror, "Result", &ty, &last, Vec::new()));
            }
            self.jumps.push((Jump::Return, way));
            after.path.push(not(&returns));
        }
        let Some(broken) = broken else { return Some(Vec::new()) };
        for &position in &shape.changed {
            let (own, last) =
                (shape.head(state, position), broken.variables[position].value.as_ref()?);
            let is_own = |claim: &&Term| {
                *last == own.term()
                    && !claim.contains(&|part| part.as_symbol().is_some_and(|other| *other != own))
                    && claim.is_total()
            };
            let kept: Vec<Term> = mirror.requires.iter().filter(is_own).cloned().collect();
            let result = Symbol::new(Role::Current, crate::expr::RESULT, &own.ty).term();
            let ensures = kept.iter().map(|claim| claim.at(&own, &result)).collect();
            let value = self.outcome(mirror, &capitalised(&own.name), &own.ty, last, ensures);
            self.lemmas.extend(kept.iter().map(|claim| claim.at(&own, &value)));
            after.variables[position].value = Some(value);
        }
        Some(vec![after])
    }
}

fn capitalised(name: &str) -> String {
    let mut letters = name.trim_start_matches('\\').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
