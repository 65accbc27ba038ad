//! The terms that a hint can be made of: those of the goal, of the code around the place, and of
//! the definitions that they unfold to. Each has a cost, which grows with its distance from the goal.

mod seeds;

pub(crate) use self::seeds::stated;

use std::collections::{BTreeMap, HashMap};

use laurel_core::propose::Site;
use laurel_syntax::ast::{ClauseKind, Stmt, clauses_of};
use laurel_syntax::{Binding, Context, DeclId, Expr, ExprKind, Op, Type};

use crate::simplify::simplify;
use crate::unfold::{Call, construction, destructure, inline_let};

const MAX_TERMS: usize = 500;
const MAX_SIZE: usize = 60;
/// Ends the walk where unfolding gives ever more expressions that are too big to keep.
const MAX_VISITS: usize = 20_000;
const MAX_UNFOLDINGS: usize = 6;
/// What each unfolding adds to the cost.
const UNFOLDING: u32 = 2;

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) expr: Expr,
    pub(crate) ty: Type,
    pub(crate) cost: u32,
    /// How many definitions were unfolded to reach it.
    pub(crate) depth: usize,
    pub(crate) presence: Presence,
    /// Whether it is part of what is to be proved.
    pub(crate) in_goal: bool,
    /// The call whose value this is.
    pub(crate) value_of: Option<Expr>,
    /// The function in whose definition it was found.
    pub(crate) unfolded: Option<DeclId>,
}

/// Where a term is to be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Presence {
    /// In the goal or on the way to it, so the solver has it.
    Seen,
    /// In another part of the member.
    Elsewhere,
    /// Only inside a definition.
    Hidden,
}

#[derive(Clone)]
pub(crate) struct Terms<'p> {
    pub(crate) context: Context<'p>,
    /// Cheapest first.
    all: Vec<Term>,
    known: HashMap<Expr, usize>,
    /// The value of each variable that is set once, and the constructor of each matched subject.
    definitions: Vec<(Expr, Expr)>,
    /// The variables that have no value yet.
    unassigned: Vec<String>,
    /// Expressions that wait to be taken apart, by cost.
    pending: BTreeMap<u32, Vec<Term>>,
}

impl Term {
    fn new(expr: &Expr, cost: u32) -> Self {
        Self {
            expr: expr.clone(),
            ty: Type::Unknown,
            cost,
            depth: 0,
            presence: Presence::Seen,
            in_goal: false,
            value_of: None,
            unfolded: None,
        }
    }
}

impl<'p> Terms<'p> {
    pub(crate) fn at(site: &Site<'p>) -> Self {
        let context = site.scope.context.clone();
        let callable = context.program[context.owner].callable();
        let mut terms = Self {
            context,
            all: Vec::new(),
            known: HashMap::new(),
            definitions: Vec::new(),
            unassigned: callable.map(|it| seeds::unassigned(site, it)).unwrap_or_default(),
            pending: BTreeMap::new(),
        };
        if let Some(callable) = callable {
            terms.seed_goals(site, callable);
            terms.seed_path(site, callable);
            callable.expressions().for_each(|expr| terms.seed(expr, 3, false));
            for expr in callable.statements().flat_map(Stmt::expressions) {
                terms.queue(&Term { presence: Presence::Elsewhere, ..Term::new(expr, 5) }, expr, 0);
            }
        }
        for variable in terms.context.variables.clone().iter().rev() {
            terms.seed(&Expr::name(&variable.name), 3, false);
        }
        terms.close();
        terms
    }

    /// The terms inside a quantifier, as well as those outside it.
    pub(crate) fn under(&self, binding: &Binding) -> Self {
        let mut inner = Self {
            context: self.context.inside(binding),
            all: Vec::new(),
            known: HashMap::new(),
            ..self.clone()
        };
        binding.range.iter().chain(&binding.terms).for_each(|expr| inner.seed(expr, 0, true));
        for term in self.all.iter().take(MAX_TERMS / 5) {
            inner.pending.entry(term.cost + 1).or_default().push(term.clone());
        }
        inner.close();
        inner
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Term> + Clone {
        self.all.iter()
    }

    /// The cheapest terms that are known to have a type that fits.
    pub(crate) fn of_type<'a>(
        &'a self,
        ty: &'a Type,
        count: usize,
    ) -> impl Iterator<Item = &'a Term> + Clone {
        self.iter().filter(move |term| term.ty != Type::Unknown && term.ty.fits(ty)).take(count)
    }

    pub(crate) fn holds(&self, expr: &Expr) -> bool {
        self.known.contains_key(expr)
    }

    /// Whether membership plays any part in this proof.
    pub(crate) fn speaks_of_members(&self) -> bool {
        let mut parts = self.iter().take(80).flat_map(|term| term.expr.descendants());
        parts.any(|part| matches!(part.kind(), ExprKind::Binary(Op::In | Op::NotIn, ..)))
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = (&Term, Call<'p>)> {
        self.iter().filter_map(|term| Some((term, Call::of(&self.context, &term.expr)?)))
    }

    /// Whether an expression can be written at this place.
    pub(crate) fn is_closed(&self, expr: &Expr) -> bool {
        let program = self.context.program;
        let is_written = |part: &Expr| match part.kind() {
            ExprKind::Other(_) => false,
            ExprKind::Builtin(name, _) => !name.starts_with("new"),
            ExprKind::Call(..) => !self.is_method_call(part),
            _ => true,
        };
        let resolves = |name: &str| {
            self.context.variable(name).is_some()
                || program.lookup(self.context.owner, name).is_some()
                || self.context.type_of(&Expr::name(name)) != Type::Unknown
        };
        let has_value = |name: &str| self.unassigned.iter().all(|it| it != name);
        expr.descendants().all(is_written)
            && expr.free_names().into_iter().all(|name| resolves(name) && has_value(name))
    }

    fn seed(&mut self, expr: &Expr, cost: u32, in_goal: bool) {
        self.queue(&Term { in_goal, ..Term::new(expr, cost) }, expr, 0);
    }

    /// Queues `expr`, which was found in `parent`.
    fn queue(&mut self, parent: &Term, expr: &Expr, extra: u32) {
        let term = Term { expr: expr.clone(), cost: parent.cost + extra, ..parent.clone() };
        self.pending.entry(term.cost).or_default().push(term);
    }

    fn is_method_call(&self, expr: &Expr) -> bool {
        Call::of(&self.context, expr)
            .is_some_and(|call| call.callable.kind != laurel_syntax::ast::CallableKind::Function)
    }

    fn close(&mut self) {
        let mut visits = 0;
        while let Some((_, batch)) = self.pending.pop_first() {
            let left = MAX_VISITS.saturating_sub(visits);
            visits += batch.len();
            batch.into_iter().take(left).for_each(|term| self.visit(term));
        }
    }

    fn visit(&mut self, mut term: Term) {
        if self.all.len() >= MAX_TERMS || term.expr.descendants().nth(40 * MAX_SIZE).is_some() {
            return;
        }
        let is_small = term.expr.descendants().nth(MAX_SIZE).is_none();
        if self.is_method_call(&term.expr) {
            self.unfold_contract(&term);
        } else if is_small && self.is_closed(&term.expr) {
            term.expr = simplify(&self.context, &term.expr);
            if let Some(&index) = self.known.get(&term.expr) {
                let known = &mut self.all[index];
                (known.depth, known.presence) =
                    (known.depth.min(term.depth), known.presence.min(term.presence));
                return;
            }
            term.ty = self.context.type_of(&term.expr);
            let is_namespace =
                term.ty == Type::Unknown && self.context.reference(&term.expr).is_some();
            if !is_namespace {
                self.known.insert(term.expr.clone(), self.all.len());
                self.all.push(term.clone());
            }
            self.unfold(&term);
        }
        self.take_apart(&term);
    }

    /// The contract of a lemma or a method is as near as the call itself.
    fn unfold_contract(&mut self, term: &Term) {
        let Some(mut call) = Call::of(&self.context, &term.expr) else { return };
        call.bindings.retain(|_, value| *value != term.expr);
        for kind in [ClauseKind::Requires, ClauseKind::Ensures] {
            for clause in clauses_of(&call.callable.clauses, kind) {
                self.queue(term, &call.instantiate(&self.context, clause), 0);
            }
        }
    }

    fn unfold(&mut self, term: &Term) {
        let expanded = self.definitions.iter().fold(term.expr.clone(), |expr, (name, value)| {
            match expr.kind() {
                ExprKind::Name(_) if expr == *name => value.clone(),
                _ if name.as_name().is_some() && value.mentions(&name.to_string()) => expr,
                _ => expr.map(|child| {
                    if child == name && !matches!(value.kind(), ExprKind::Binding(_)) {
                        value
                    } else {
                        child
                    }
                    .clone()
                }),
            }
        });
        if expanded != term.expr {
            self.queue(term, &expanded, 1);
        }
        if term.depth >= MAX_UNFOLDINGS {
            return;
        }
        let inner = Term {
            depth: term.depth + 1,
            presence: Presence::Hidden,
            value_of: None,
            ..term.clone()
        };
        let value = Term { value_of: Some(term.expr.clone()), ..inner.clone() };
        if let Some(call) = Call::of(&self.context, &term.expr) {
            if let Some(body) = &call.callable.value {
                // A second turn of a recursion seldom shows anything that the first did not.
                let again = term.unfolded == Some(call.id);
                // A constructor picks one arm of the definition, which keeps the unfolding small.
                let is_guided =
                    call.arguments.iter().any(|it| construction(&self.context, it).is_some());
                let cost = if is_guided { 1 } else { UNFOLDING * (1 + 2 * u32::from(again)) };
                let value = Term { unfolded: Some(call.id), ..value.clone() };
                self.queue(&value, &call.instantiate(&self.context, body), cost);
            }
            for kind in [ClauseKind::Requires, ClauseKind::Ensures] {
                for clause in clauses_of(&call.callable.clauses, kind) {
                    self.queue(&inner, &call.instantiate(&self.context, clause), UNFOLDING + 1);
                }
            }
        } else if let ExprKind::Call(callee, arguments) = term.expr.kind()
            && let ExprKind::Binding(lambda) = self.definition(callee).kind()
        {
            let bindings = lambda
                .variables
                .iter()
                .map(|it| it.name.clone())
                .zip(arguments.iter().cloned())
                .collect();
            lambda
                .terms
                .iter()
                .for_each(|body| self.queue(&value, &body.substitute(&bindings), UNFOLDING));
        }
    }

    fn definition(&self, expr: &Expr) -> Expr {
        self.definitions
            .iter()
            .find(|(name, _)| name == expr)
            .map_or(expr, |(_, value)| value)
            .clone()
    }

    /// For a test of a constructor, whether the member's own text makes it or compares with it.
    fn expects(&self, test: &Expr) -> bool {
        let ExprKind::Field(subject, name) = test.kind() else { return false };
        let is_named = |value: &Expr| {
            construction(&self.context, value)
                .is_some_and(|(it, _)| name.strip_suffix('?') == Some(&it.name))
        };
        self.iter().filter(|it| it.presence == Presence::Seen).any(|it| match it.expr.kind() {
            ExprKind::Binary(Op::Eq, left, right) => left == subject && is_named(right),
            _ => it.expr == *test,
        })
    }

    fn take_apart(&mut self, term: &Term) {
        let part = Term { value_of: None, ..term.clone() };
        match term.expr.kind() {
            ExprKind::Let(patterns, assign, values, body) => {
                values.iter().for_each(|value| self.queue(&part, value, 0));
                self.queue(term, &inline_let(&self.context, patterns, *assign, values, body), 0);
            }
            ExprKind::Match(subject, arms) => {
                self.queue(&part, subject, 0);
                let (subject, mut is_first) = (self.definition(subject), true);
                for (pattern, value) in arms {
                    let Some((conditions, bindings)) =
                        destructure(&self.context, &subject, pattern)
                    else {
                        continue;
                    };
                    // An arm that may not be the one taken is further away.
                    let doubt = match conditions.iter().all(|it| self.expects(it)) {
                        true => 0,
                        false => 1 + arms.len() as u32 / 3,
                    };
                    conditions.iter().for_each(|condition| self.queue(&part, condition, doubt));
                    self.queue(
                        if conditions.is_empty() && is_first { term } else { &part },
                        &value.substitute(&bindings),
                        doubt,
                    );
                    is_first = false;
                    if conditions.is_empty() {
                        break;
                    }
                }
            }
            ExprKind::If(condition, then, otherwise) => {
                self.queue(&part, condition, 0);
                [then, otherwise].into_iter().for_each(|branch| self.queue(&part, branch, 0));
            }
            ExprKind::Proof(_, value) => self.queue(term, value, 0),
            ExprKind::Call(callee, arguments) => {
                let receiver =
                    self.context.reference(callee).map_or(Some(callee.clone()), |it| it.receiver);
                receiver.iter().chain(arguments).for_each(|child| self.queue(&part, child, 0));
            }
            ExprKind::Builtin(name, arguments) if name.starts_with("old") => {
                for inner in arguments.iter().flat_map(Expr::children).filter(|it| it.height() > 1)
                {
                    self.queue(
                        &part,
                        &ExprKind::Builtin(name.clone(), vec![inner.clone()]).into(),
                        0,
                    );
                }
                arguments.iter().for_each(|child| self.queue(&part, child, 1));
            }
            _ => {
                for (index, child) in term.expr.children().into_iter().enumerate() {
                    let hidden = term
                        .expr
                        .binds(index)
                        .into_iter()
                        .map(|name| (name.to_owned(), ExprKind::Other(Vec::new()).into()));
                    self.queue(&part, &child.substitute(&hidden.collect()), 0);
                }
            }
        }
    }
}
