//! Walking and rewriting the tree.

use std::collections::{BTreeSet, HashMap};

use crate::ast::{Block, Callable, LoopHead, Stmt, StmtKind};
use crate::{Binding, Expr, ExprKind, Op, Pattern};

/// What each name is replaced with.
pub type Substitution = HashMap<String, Expr>;

impl ExprKind {
    pub(crate) fn children(&self) -> Vec<&Expr> {
        match self {
            Self::Literal(_) | Self::Name(_) => Vec::new(),
            Self::Field(a, _) | Self::Named(_, a) | Self::As(a, _) | Self::Is(a, _) => vec![a],
            Self::Not(a) | Self::Negate(a) | Self::Size(a) | Self::Proof(_, a) => vec![a],
            Self::Binary(_, a, b) => vec![a, b],
            Self::Update(a, b, c) | Self::If(a, b, c) => vec![a, b, c],
            Self::Call(a, rest) | Self::Index(a, rest) | Self::With(a, rest) => {
                [a].into_iter().chain(rest).collect()
            }
            Self::Slice(a, from, to) => [a].into_iter().chain(from).chain(to).collect(),
            Self::Chain(a, links) => [a].into_iter().chain(links.iter().map(|(_, b)| b)).collect(),
            Self::Match(a, arms) => [a].into_iter().chain(arms.iter().map(|(_, b)| b)).collect(),
            Self::Display(_, all) | Self::Tuple(all) | Self::Builtin(_, all) | Self::Other(all) => {
                all.iter().collect()
            }
            Self::Let(_, _, values, body) => values.iter().chain([body]).collect(),
            Self::Binding(binding) => binding
                .triggers
                .iter()
                .flatten()
                .chain(&binding.range)
                .chain(&binding.terms)
                .collect(),
        }
    }
}

impl Expr {
    /// The expressions directly inside this one, in source order.
    pub fn children(&self) -> Vec<&Self> {
        self.kind().children()
    }

    /// This expression and all those inside it, outermost first.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }

    /// Rebuilds the expression with `change` applied to each of [`Self::children`] in turn.
    #[must_use]
    pub fn map(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        let mut kind = self.kind().clone();
        let children: Vec<&mut Self> = match &mut kind {
            ExprKind::Literal(_) | ExprKind::Name(_) => return self.clone(),
            ExprKind::Field(a, _)
            | ExprKind::Named(_, a)
            | ExprKind::As(a, _)
            | ExprKind::Is(a, _) => vec![a],
            ExprKind::Not(a) | ExprKind::Negate(a) | ExprKind::Size(a) | ExprKind::Proof(_, a) => {
                vec![a]
            }
            ExprKind::Binary(_, a, b) => vec![a, b],
            ExprKind::Update(a, b, c) | ExprKind::If(a, b, c) => vec![a, b, c],
            ExprKind::Call(a, rest) | ExprKind::Index(a, rest) | ExprKind::With(a, rest) => {
                [a].into_iter().chain(rest).collect()
            }
            ExprKind::Slice(a, from, to) => [a].into_iter().chain(from).chain(to).collect(),
            ExprKind::Chain(a, links) => {
                [a].into_iter().chain(links.iter_mut().map(|(_, b)| b)).collect()
            }
            ExprKind::Match(a, arms) => {
                [a].into_iter().chain(arms.iter_mut().map(|(_, b)| b)).collect()
            }
            ExprKind::Display(_, all)
            | ExprKind::Tuple(all)
            | ExprKind::Builtin(_, all)
            | ExprKind::Other(all) => all.iter_mut().collect(),
            ExprKind::Let(_, _, values, body) => values.iter_mut().chain([body]).collect(),
            ExprKind::Binding(Binding { triggers, range, terms, .. }) => {
                triggers.iter_mut().flatten().chain(range).chain(terms).collect()
            }
        };
        for child in children {
            *child = change(child);
        }
        kind.into()
    }

    /// The names that this expression binds in its child at `index`.
    pub fn binds(&self, index: usize) -> Vec<&str> {
        let variables = match self.kind() {
            ExprKind::Binding(binding) => binding.variables.iter().collect(),
            ExprKind::Match(_, arms) if index > 0 => arms[index - 1].0.variables(),
            ExprKind::Let(patterns, assign, values, _)
                if index == values.len() || *assign == crate::Assign::SuchThat =>
            {
                patterns.iter().flat_map(Pattern::variables).collect()
            }
            _ => Vec::new(),
        };
        variables.into_iter().map(|variable| variable.name.as_str()).collect()
    }

    /// The names that are used and not bound here, those of functions included.
    pub fn free_names(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        names.extend(self.as_name());
        for (index, child) in self.children().into_iter().enumerate() {
            let bound = self.binds(index);
            names.extend(child.free_names().into_iter().filter(|name| !bound.contains(name)));
        }
        names
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.free_names().contains(name)
    }

    /// Replaces free names. A quantifier's variable is renamed where it would capture one.
    #[must_use]
    pub fn substitute(&self, with: &Substitution) -> Self {
        if let Some(name) = self.as_name() {
            return with.get(name).unwrap_or(self).clone();
        }
        let this = self.avoiding_capture(with);
        let mut indices = 0..;
        this.map(|child| {
            let bound = this.binds(indices.next().unwrap_or_default());
            if bound.is_empty() {
                return child.substitute(with);
            }
            let mut inner = with.clone();
            inner.retain(|name, _| !bound.contains(&name.as_str()));
            child.substitute(&inner)
        })
    }

    fn avoiding_capture(&self, with: &Substitution) -> Self {
        let ExprKind::Binding(binding) = self.kind() else { return self.clone() };
        let free = self.free_names();
        let incoming: Vec<&str> =
            free.iter().filter_map(|name| with.get(*name)).flat_map(Self::free_names).collect();
        let (mut renamed, mut renaming) = (binding.clone(), Substitution::new());
        for variable in renamed
            .variables
            .iter_mut()
            .filter(|variable| incoming.contains(&variable.name.as_str()))
        {
            let taken = |name: &str| {
                incoming.contains(&name)
                    || self.descendants().any(|part| part.as_name() == Some(name))
            };
            let old = variable.name.clone();
            while taken(&variable.name) {
                variable.name.push('\'');
            }
            renaming.insert(old, Self::name(&variable.name));
        }
        if renaming.is_empty() {
            return self.clone();
        }
        Self::from(ExprKind::Binding(renamed)).map(|child| child.substitute(&renaming))
    }

    /// Replaces every occurrence of `old`.
    #[must_use]
    pub fn replace(&self, old: &Self, new: &Self) -> Self {
        if self == old { new.clone() } else { self.map(|child| child.replace(old, new)) }
    }

    /// Splits at `&&`, and a chain of comparisons into its links.
    pub fn conjuncts(&self) -> Vec<Self> {
        match self.kind() {
            ExprKind::Binary(Op::And, left, right) => {
                [left.conjuncts(), right.conjuncts()].concat()
            }
            ExprKind::Chain(_, links) => {
                let lefts = self.children().into_iter();
                lefts.zip(links).map(|(left, (op, right))| Self::binary(*op, left, right)).collect()
            }
            _ => vec![self.clone()],
        }
    }
}

impl Stmt {
    /// The expressions of this statement, without those of the statements inside it.
    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            StmtKind::Block(_) | StmtKind::Break { .. } | StmtKind::Continue { .. } => Vec::new(),
            StmtKind::Call(expr) | StmtKind::Assert(expr) | StmtKind::Assume(expr) => vec![expr],
            StmtKind::Match { subject, .. } => vec![subject],
            StmtKind::Var { values: all, .. }
            | StmtKind::Reveal(all)
            | StmtKind::Return(all)
            | StmtKind::Other(all) => all.iter().collect(),
            StmtKind::Assign { targets, values, .. } => targets.iter().chain(values).collect(),
            StmtKind::If { guard, .. } => guard.condition.iter().collect(),
            StmtKind::Alternatives(arms) => {
                arms.iter().flat_map(|(guard, _)| &guard.condition).collect()
            }
            StmtKind::Loop { head, clauses, .. } => {
                let head = match head {
                    LoopHead::While(guard) => guard.iter().collect(),
                    LoopHead::For { from, to, .. } => vec![from, to],
                };
                head.into_iter().chain(clauses.iter().flat_map(|clause| &clause.exprs)).collect()
            }
            StmtKind::Forall { guard, clauses, .. } => guard
                .condition
                .iter()
                .chain(clauses.iter().flat_map(|clause| &clause.exprs))
                .collect(),
            StmtKind::Calc(lines) => lines.iter().map(|line| &line.expr).collect(),
        }
    }

    /// The blocks that belong to this statement. An `else` and the hints of a `calc` are
    /// statements of their own, and are among [`Self::children`].
    pub fn blocks(&self) -> Vec<&Block> {
        let own = match &self.kind {
            StmtKind::Block(block) | StmtKind::If { then: block, .. } => vec![block],
            StmtKind::Match { arms, .. } => arms.iter().map(|(_, block)| block).collect(),
            StmtKind::Alternatives(arms) => arms.iter().map(|(_, block)| block).collect(),
            StmtKind::Loop { body, .. } | StmtKind::Forall { body, .. } => body.iter().collect(),
            _ => Vec::new(),
        };
        own.into_iter().chain(&self.proof).collect()
    }

    /// The statements directly inside this one, or inside its expressions.
    pub fn children(&self) -> Vec<&Self> {
        let mut children: Vec<&Self> = self.expressions().into_iter().flat_map(asides).collect();
        children.extend(self.blocks().into_iter().flat_map(|block| &block.statements));
        match &self.kind {
            StmtKind::If { otherwise, .. } => children.extend(otherwise.as_deref()),
            StmtKind::Calc(lines) => children.extend(lines.iter().flat_map(|line| &line.hints)),
            _ => {}
        }
        children
    }

    /// This statement and all those inside it, outermost first.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }
}

impl Callable {
    /// The expressions of the specification, and a function's body.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.clauses.iter().flat_map(|clause| &clause.exprs).chain(&self.value)
    }

    /// Every statement, at any depth.
    pub fn statements(&self) -> impl Iterator<Item = &Stmt> {
        let body = self.body.iter().flat_map(|body| &body.statements);
        self.expressions().flat_map(asides).chain(body).flat_map(Stmt::descendants)
    }
}

fn asides(expr: &Expr) -> impl Iterator<Item = &Stmt> {
    expr.descendants().filter_map(|expr| match expr.kind() {
        ExprKind::Proof(aside, _) => Some(&*aside.0),
        _ => None,
    })
}
