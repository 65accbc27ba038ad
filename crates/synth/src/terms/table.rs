//! The terms that have been found, and what can be asked of them.

use std::collections::{BTreeMap, HashMap, HashSet};

use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::CallableKind;
use laurel_syntax::{Context, DeclId, Expr, ExprKind, Op, Type};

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
    pub(super) all: Vec<Term>,
    pub(super) known: HashMap<Expr, usize>,
    /// The value of each variable that is set once, and the constructor of each matched subject.
    pub(super) definitions: Vec<(Expr, Expr)>,
    /// The variables that have no value yet.
    pub(super) unassigned: HashSet<String>,
    /// Expressions that wait to be taken apart, by cost.
    pub(super) pending: BTreeMap<u32, Vec<Term>>,
}

impl Term {
    pub(super) fn new(expr: &Expr, cost: u32) -> Self {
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

    /// Each variable that is set once with its value, and each matched subject with its constructor.
    pub(crate) fn definitions(&self) -> &[(Expr, Expr)] {
        &self.definitions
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
        // `name := value` means something only in a list of arguments.
        let is_named = |part: &Expr| matches!(part.kind(), ExprKind::Named(..));
        let is_written = |part: &Expr| match part.kind() {
            ExprKind::Other(_) => false,
            ExprKind::Builtin(name, _) => !name.starts_with("new"),
            ExprKind::Call(..) => !self.is_method_call(part),
            ExprKind::With(..) | ExprKind::Tuple(_) => true,
            _ => !part.children().into_iter().any(is_named),
        };
        let resolves = |name: &str| {
            self.context.variable(name).is_some()
                || program.lookup(self.context.owner, name).is_some()
                || self.context.type_of(&Expr::name(name)) != Type::Unknown
        };
        let has_value = |name: &str| !self.unassigned.contains(name);
        !is_named(expr)
            && expr.descendants().all(is_written)
            && expr.free_names().into_iter().all(|name| resolves(name) && has_value(name))
    }

    pub(super) fn seed(&mut self, expr: &Expr, cost: u32, in_goal: bool) {
        self.queue(&Term { in_goal, ..Term::new(expr, cost) }, expr, 0);
    }

    /// Queues `expr`, which was found in `parent`.
    pub(super) fn queue(&mut self, parent: &Term, expr: &Expr, extra: u32) {
        let term = Term { expr: expr.clone(), cost: parent.cost + extra, ..parent.clone() };
        self.pending.entry(term.cost).or_default().push(term);
    }

    pub(super) fn is_method_call(&self, expr: &Expr) -> bool {
        Call::of(&self.context, expr)
            .is_some_and(|call| call.callable.kind != CallableKind::Function)
    }
}
