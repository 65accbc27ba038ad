//! One Java method, lowered: its signature, its body and its contract.

use std::collections::{BTreeSet, HashMap};

use laurel_symbolic::make::{equal, int, not, under};
use laurel_syntax::Expr;

use super::back::Meaning;
use super::body::{Body, Local, Scope, This};
use super::contract::Contract;
use super::frames::Target;
use super::print::is_an_expression;
use super::program::Program;
use super::steps::{Clause, Source, Step, add_to_loops, end_abruptly};
use super::types::{Slot, Ty, any, fresh};
use super::{Lower, Origin, Role, names};
use crate::ast::{ClassClause, Method};
use crate::code::Statement;
use crate::expr::Expr as Java;
use crate::jml::{Behaviour, Case, Part};
use crate::parser::{is_remark, parse_contract};
use crate::project::{ClassId, MethodId, Project};

pub(super) struct Routine {
    pub(super) signature: Signature,
    /// `Err` says why the contract is taken on trust.
    pub(super) steps: Lower<Vec<Step>>,
    pub(super) contract: Contract,
    pub(super) effects: Effects,
    /// Whether callers gain by it though no JML names it, since they see what it computes.
    pub(super) is_best_as_a_function: bool,
    pub(super) is_recursive: bool,
    pub(super) variables: HashMap<String, Meaning>,
    pub(super) origin: Origin,
}

#[derive(Clone)]
pub(super) struct Signature {
    pub(super) has_receiver: bool,
    /// By their Dafny names.
    pub(super) parameters: Vec<(String, Slot)>,
    /// A constructor's is its object.
    pub(super) result: Slot,
    pub(super) is_constructor: bool,
}

/// What a caller has to allow for.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Effects {
    pub(super) frame: Vec<Target>,
    /// The numbers of the exceptions that leave the method.
    pub(super) throws: BTreeSet<usize>,
    pub(super) gives_new: bool,
    /// The classes whose static fields it comes to.
    pub(super) static_classes: Vec<ClassId>,
    /// Whether it is a constructor that does more with `this` than read and assign its fields.
    pub(super) uses_object: bool,
    /// Whether it comes to a call whose body depends on the class of an object.
    pub(super) dispatches: bool,
}

impl Signature {
    pub(super) fn gives_a_value(&self) -> bool {
        !self.is_constructor && self.result.ty != Ty::Void
    }

    pub(super) fn result_name(&self) -> &'static str {
        if self.is_constructor { names::OBJECT } else { names::RESULT }
    }
}

impl Routine {
    /// The body, if it is one that a function can have.
    pub(super) fn as_expression(&self) -> Option<&[Step]> {
        self.steps
            .as_deref()
            .ok()
            .filter(|steps| self.signature.gives_a_value() && is_an_expression(steps))
    }
}

impl Project {
    /// Whether JML says anything that a proof of this body would have to show.
    pub fn has_contract(&self, id: MethodId) -> bool {
        let (method, text) = (self.method(id), &self.files[id.file()].text);
        let has_cases =
            !parse_contract(text, &method.annotations).is_ok_and(|cases| cases.is_empty());
        let binds = |clause: &ClassClause| clause.is_static || !method.modifiers.has("static");
        let is_bound_by_class = !method.modifiers.has("helper")
            && self
                .ancestry(&self.own_type(id.class))
                .classes
                .iter()
                .any(|(class, _)| self[*class].clauses.iter().any(binds));
        let has_notes = self.comments_in_body(id).next().is_some();
        !self.is_abstract(id)
            && (has_cases
                || is_bound_by_class
                || has_notes
                || !self.inherited_contracts(id).is_empty())
    }

    /// The methods that it overrides and that have a contract, which binds this one too.
    fn inherited_contracts(&self, id: MethodId) -> Vec<MethodId> {
        let above = self.overridden(id).into_iter().filter_map(|member| member.id());
        let is_specified = |other: &MethodId| !self.method(*other).specification.parts.is_empty();
        above.filter(|other| self.method(id).result.is_some() && is_specified(other)).collect()
    }

    /// Where each annotation comment in the body starts.
    fn comments_in_body(&self, id: MethodId) -> impl Iterator<Item = usize> {
        let (method, text) = (self.method(id), &self.files[id.file()].text);
        let comments = &self.unit(id.file()).comments;
        let first = comments.partition_point(|comment| comment.start < method.header_end);
        let inside = comments[first..].iter().take_while(|comment| comment.start < method.span.end);
        inside.filter(|comment| !is_remark(&text[**comment])).map(|comment| comment.start)
    }
}

impl Program<'_> {
    pub(super) fn signature(&mut self, id: MethodId) -> Lower<Signature> {
        let (project, method) = (self.project, self.project.method(id));
        let fault = self.fault_of(id.file()).or_else(|| self.fault_of_method(id));
        let outside = |what: String| {
            self.refusal(id.file(), header(method), format!("{what} is not translated."))
        };
        if let Some(fault) = fault {
            return Err(outside(fault.to_owned()));
        }
        let mut parameters = Vec::new();
        for (parameter, prefix) in method.parameters.iter().zip(&method.parameter_prefixes) {
            let slot = self.slot(id.class, &parameter.ty, &prefix.modifiers).map_err(outside)?;
            parameters.push((names::variable(&parameter.name), slot));
        }
        if self.with_statics.contains(&id) {
            parameters.push((names::STATICS.to_owned(), Slot::plain(Ty::Statics)));
        }
        let result = match &method.result {
            Some(ty) => self.slot(id.class, ty, &method.modifiers).map_err(outside)?,
            None => Slot::plain(Ty::Object(id.class)),
        };
        let is_constructor = project.method(id).result.is_none();
        let has_receiver =
            !is_constructor && !method.modifiers.has("static") && self.has_state(id.class);
        Ok(Signature { has_receiver, parameters, result, is_constructor })
    }

    fn fault_of_method(&self, id: MethodId) -> Option<&'static str> {
        let (project, method) = (self.project, self.project.method(id));
        if project.enclosing(id.class).any(|class| project[class].is_local) {
            Some("A method of a local or anonymous class")
        } else if !method.type_parameters.is_empty() {
            Some("A generic method")
        } else if method.parameters.len() != method.parameter_prefixes.len()
            || method.header_end == 0
        {
            Some("A method that Java supplies")
        } else if method.result.is_none() && !self.is_plain(id.class) {
            Some("A constructor of a class whose objects are outside the subset")
        } else if !method.modifiers.has("static")
            && !self.is_plain(id.class)
            && self.has_instance_clauses(id.class)
        {
            Some("An invariant of a class whose objects are outside the subset")
        } else {
            None
        }
    }

    /// Its own and those that it inherits, each with the method that it stands ahead of.
    fn cases(&self, id: MethodId) -> Lower<Vec<(MethodId, Case)>> {
        let mut all = Vec::new();
        for home in self.project.inherited_contracts(id).into_iter().chain([id]) {
            let (text, method) = (&self.project.files[home.file()].text, self.project.method(home));
            let cases = parse_contract(text, &method.annotations)
                .map_err(|error| self.refusal(home.file(), error.span.start, error.message))?;
            all.extend(cases.into_iter().map(|case| (home, case)));
        }
        Ok(all)
    }

    /// If need be with no body. An object that a method gives may be a new one each time.
    pub(super) fn can_be_a_function(&self, id: MethodId, routine: &Routine) -> bool {
        let Routine { signature, effects, .. } = routine;
        let needs_a_body = signature.result.ty.can_be_null()
            || (signature.has_receiver && self.is_trait(id.class));
        effects.frame.is_empty()
            && effects.throws.is_empty()
            && (routine.as_expression().is_some() || !needs_a_body)
    }

    pub(super) fn lower_routine(&mut self, id: MethodId) -> Lower<Routine> {
        if let Some((_, refusal)) = self.options.refused.iter().find(|(refused, _)| *refused == id)
        {
            return Err(refusal.clone());
        }
        let (signature, method) = (self.signature(id)?, self.project.method(id));
        let cases = self.cases(id)?;
        // Dafny would leave a trait's member that has no body to the classes beneath it.
        let needs_a_body = signature.has_receiver && self.is_trait(id.class);
        let mut body = Body::new(self, id);
        body.may_throw = cases.iter().any(|(_, case)| case.behaviour != Behaviour::Normal);
        let mut steps = match &method.code {
            Some(code) => body.whole_body(&signature, code),
            None => body.outside("A method with no body"),
        };
        if let Err(refusal) = &steps {
            if needs_a_body || !can_be_trusted(body.project.is_pure(id), &cases) {
                return Err(refusal.clone());
            }
            body = Body::new(self, id);
        }
        let (contract, effects) = body.whole_contract(&signature, &cases, steps.is_ok())?;
        body.at = header(method);
        let (origin, variables) = (body.origin(Role::Code), body.variables);
        let is_recursive = self.open.last().is_some_and(|open| open.is_recursive);
        if let Ok(steps) = &mut steps {
            // An `assignable` clause binds every moment of a call, so no loop has to repeat it.
            add_to_loops(steps, &contract.kept);
        }
        let mut routine = Routine {
            signature,
            steps,
            contract,
            effects,
            is_best_as_a_function: false,
            is_recursive,
            variables,
            origin,
        };
        routine.is_best_as_a_function = (cases.is_empty() || self.project.is_pure(id))
            && !is_recursive
            && routine.as_expression().is_some()
            && self.can_be_a_function(id, &routine)
            && self.is_shallow(id, &routine.signature);
        Ok(routine)
    }

    /// Whether all that the method can reach is its parameters, `this`, static fields, and the arrays in those.
    pub(super) fn is_shallow(&self, id: MethodId, signature: &Signature) -> bool {
        let fields = if signature.has_receiver { self.fields(id.class) } else { Vec::new() };
        let mut slots = signature
            .parameters
            .iter()
            .map(|(_, slot)| slot)
            .chain(fields.iter().map(|(_, slot)| slot));
        slots.all(|slot| match &slot.ty {
            Ty::Array(element) => !element.is_reference(),
            other => !matches!(other, Ty::Object(_)),
        })
    }
}

/// Where a method is said to be. A model method has no span.
fn header(method: &Method) -> usize {
    if method.span.is_empty() { method.header_end } else { method.span.start }
}

/// Whether a caller can do with the contract alone: it says what is changed, and nothing of exceptions.
fn can_be_trusted(is_pure: bool, cases: &[(MethodId, Case)]) -> bool {
    let is_enough = |(_, case): &(MethodId, Case)| {
        let parts = || case.parts.iter().map(|(part, _)| part);
        case.behaviour != Behaviour::Exceptional
            && !parts().any(|part| matches!(part, Part::Signals(..) | Part::SignalsOnly(_)))
            && (is_pure || parts().any(|part| matches!(part, Part::Assignable(_))))
    };
    !cases.is_empty() && cases.iter().all(is_enough)
}

impl Body<'_, '_> {
    /// Brings `this` and the parameters into scope, as they are on entry.
    fn enter(&mut self, signature: &Signature) {
        self.scope.this = match signature {
            Signature { is_constructor: true, .. } => This::Object(Expr::name(names::OBJECT)),
            Signature { has_receiver: true, .. } => This::Object(Expr::name("this")),
            _ => This::Absent,
        };
        self.scope.locals.clear();
        for (parameter, (name, slot)) in
            self.project.method(self.id).parameters.iter().zip(&signature.parameters)
        {
            let (java, is_changed) =
                (Some(Java::name(&parameter.name)), self.is_assigned(&parameter.name));
            self.variables.insert(name.clone(), Meaning { java, slot: slot.clone(), is_changed });
            let (term, on_entry) = (slot.term(Expr::name(name)), Some(Expr::name(name)));
            self.scope.locals.push(Local { name: parameter.name.clone(), term, on_entry });
        }
    }

    fn whole_body(&mut self, signature: &Signature, code: &[Statement]) -> Lower<Vec<Step>> {
        self.enter(signature);
        for position in 0..self.scope.locals.len() {
            let Local { name, term, .. } = self.scope.locals[position].clone();
            if self.is_assigned(&name) {
                let is_nullable =
                    term.may_be_null || (term.ty.can_be_null() && self.may_become_null(&name));
                let (slot, source) = (Slot { is_nullable, ty: term.ty }, Source::Value(term.expr));
                self.scope.locals[position].term =
                    self.declare(&names::copy(&name), &slot, Some(Java::name(&name)), Some(source));
            }
        }
        if signature.is_constructor {
            self.constructor(code)?;
        } else {
            code.iter().try_for_each(|statement| self.statement(statement))?;
        }
        if !signature.gives_a_value() && !end_abruptly(&self.steps) {
            self.at = self.project.method(self.id).span.end.saturating_sub(1).max(self.at);
            self.leave(None)?;
        }
        if let Some(unread) =
            self.project.comments_in_body(self.id).find(|start| !self.comments_read.contains(start))
        {
            self.at = unread;
            return self.outside("An annotation in the middle of a statement");
        }
        Ok(std::mem::take(&mut self.steps))
    }

    fn whole_contract(
        &mut self,
        signature: &Signature,
        cases: &[(MethodId, Case)],
        has_body: bool,
    ) -> Lower<(Contract, Effects)> {
        self.enter(signature);
        self.note_result(signature);
        self.at = header(self.project.method(self.id));
        let mut contract = Contract::default();
        let gives_new = self.implied_promises(signature, &mut contract);
        self.class_invariants(signature, &mut contract)?;
        let mut lowered = Vec::new();
        for (home, case) in cases {
            lowered.push(self.ahead_of(*home, |body| body.case(case, signature, &mut contract))?);
        }
        self.static_invariants(&mut contract)?;
        let changes_nothing = self.project.is_pure(self.id)
            || (!cases.is_empty()
                && lowered
                    .iter()
                    .all(|case| case.permits.as_ref().is_some_and(|(own, _)| own.is_empty())));
        let mut frame = self.writes.of_method();
        if changes_nothing {
            frame.clear();
        } else if !has_body {
            for case in &lowered {
                let Some((permits, _)) = &case.permits else {
                    return self.outside("`assignable \\everything` with no body");
                };
                frame.extend(permits.iter().map(|permit| permit.target.clone()));
            }
        }
        self.join_cases(lowered, &frame, &mut contract)?;
        Ok((contract, Effects { frame, gives_new, ..self.effects.clone() }))
    }

    /// Lowers JML that stands ahead of `home`, which is this method or one that it overrides.
    fn ahead_of<T>(
        &mut self,
        home: MethodId,
        lower: impl FnOnce(&mut Self) -> Lower<T>,
    ) -> Lower<T> {
        let Scope { this, object_class, mut locals, .. } = self.scope.clone();
        let method = self.project.method(home);
        for (local, parameter) in locals.iter_mut().zip(&method.parameters) {
            local.name.clone_from(&parameter.name);
        }
        self.in_class(home.class, this, |body| {
            (body.scope.object_class, body.scope.locals, body.at) =
                (object_class, locals, header(method));
            Ok(body.apart(lower)?.1)
        })
    }

    /// What callers need to know and JML leaves unsaid. Tells whether the result is a new object.
    fn implied_promises(&mut self, signature: &Signature, contract: &mut Contract) -> bool {
        let (result, returns) = (Expr::name(signature.result_name()), self.returns());
        let mut promise = |claim: Expr, fault: &str| {
            contract
                .ensures
                .push(Clause { claim, origin: self.origin(Role::Check(fault.to_owned())) });
        };
        if returns.is_some() {
            let is_thrown =
                |number: &usize| equal(&Expr::name(names::THROWN), &int(*number as i128));
            promise(
                any([0].iter().chain(&self.effects.throws).map(is_thrown)),
                "It may throw another exception.",
            );
            if signature.result.ty.can_be_null() && !signature.result.is_nullable {
                promise(
                    under(returns.clone(), not(&equal(&result, &signature.result.ty.zero()))),
                    "The result may be null.",
                );
            }
        }
        let is_new = |name: &str| self.writes.holds_new(name);
        let results = &self.writes.results;
        let gives_new = signature.is_constructor
            || (!results.is_empty()
                && results.iter().all(|result| result.as_name().is_some_and(is_new)));
        if gives_new {
            promise(under(returns.clone(), fresh(&result)), "The result may not be a new object.");
        }
        if signature.is_constructor {
            for ((declared, _), (own, _)) in self
                .program
                .fields(self.id.class)
                .iter()
                .zip(self.program.fields_of(&result, self.id.class))
            {
                if is_new(&names::field(&declared.variable.name)) {
                    promise(
                        under(returns.clone(), fresh(&own)),
                        "A field may not hold a new object.",
                    );
                }
            }
        }
        gives_new
    }
}
