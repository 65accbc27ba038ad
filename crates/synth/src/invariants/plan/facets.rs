//! What may be true of one position of a sequence, or of two. `regions` finds out where.

use std::collections::HashSet;

use laurel_symbolic::assignments::{assignments, targets};
use laurel_symbolic::make::{as_int, equal, implies, index, old, quantified, size};
use laurel_symbolic::tidy::{denied, is_ordered};
use laurel_symbolic::well_formed::is_well_typed;
use laurel_syntax::ast::{LoopHead, Stmt, StmtKind};
use laurel_syntax::{
    Binding, BindingKind, Collection, Context, Expr, ExprKind, Op, Substitution, Type, Variable,
};

use super::vocabulary::{Vocabulary, atoms, distinct, indices, reads};
use crate::invariants::effects::Loop;
use crate::invariants::ideas::{EACH_PASS, Idea, SO_FAR, UNTOUCHED};

const EXAMINED: &str = "This is what the loop has found out about the part that it has looked at.";
const COMPARED: &str = "The loop keeps every element of this part on the same side of this value.";
const ORDERED: &str = "This says which pairs of positions the loop has dealt with so far.";

const MAX_SINGLE: usize = 400;
const MAX_PAIRS: usize = 12;
const MAX_ELEMENTS: usize = 10;
const MAX_PIVOTS: usize = 9;

/// Claims in which `first`, and for a pair `second` too, stand for positions.
pub(super) struct Facets {
    pub(super) first: Variable,
    pub(super) second: Variable,
    pub(super) single: Vec<Idea>,
    pub(super) pairs: Vec<Idea>,
}

pub(super) fn all(found: &Loop<'_, '_>, vocabulary: &Vocabulary, goals: &[(Expr, u32)]) -> Facets {
    let [first, second] = unused_names(&found.terms.context)
        .map(|name| Variable { name: name.to_owned(), ty: Type::Unknown });
    let mut context = found.terms.context.clone();
    context.declare(&first, Type::simple("int"));
    context.declare(&second, Type::simple("int"));
    let (k, l) = (Expr::name(&first.name), Expr::name(&second.name));
    let facets = Facets { first, second, single: Vec::new(), pairs: Vec::new() };
    let mut maker = Maker { found, vocabulary, context, k, l, facets, seen: HashSet::new() };
    for (goal, cost) in goals {
        for part in unsliced(goal).descendants() {
            if let ExprKind::Binding(binding) = part.kind() {
                maker.of_quantifier(binding, cost / 2);
            }
        }
    }
    maker.of_body();
    maker.of_pairs();
    maker.comparisons();
    let mut facets = maker.facets;
    for (list, limit) in [(&mut facets.single, MAX_SINGLE), (&mut facets.pairs, MAX_PAIRS)] {
        list.sort_by_cached_key(|idea| idea.cost);
        list.truncate(limit);
    }
    facets
}

/// Two names that no variable of the member has, so that they serve in each of its loops.
fn unused_names(context: &Context<'_>) -> [&'static str; 2] {
    let callable = context.program[context.owner].callable();
    let statements = callable.into_iter().flat_map(|callable| callable.statements());
    let declared: HashSet<Expr> = statements.flat_map(variables_of).collect();
    let is_free = |name: &&str| {
        !declared.contains(&Expr::name(*name))
            && context.variable(name).is_none()
            && context.program.lookup(context.owner, name).is_none()
    };
    let pairs = [["k", "l"], ["p", "q"], ["u", "v"], ["m", "n"], ["x", "y"]];
    pairs.into_iter().find(|pair| pair.iter().all(is_free)).unwrap_or(["k'", "l'"])
}

fn variables_of(statement: &Stmt) -> Vec<Expr> {
    match &statement.kind {
        StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } => {
            vec![Expr::name(&variable.name)]
        }
        _ => targets(statement),
    }
}

struct Maker<'a, 'p> {
    found: &'a Loop<'a, 'p>,
    vocabulary: &'a Vocabulary,
    /// With the two positions in scope.
    context: Context<'p>,
    k: Expr,
    l: Expr,
    facets: Facets,
    seen: HashSet<Expr>,
}

impl Maker<'_, '_> {
    fn offer(&mut self, cost: u32, claim: Expr, explanation: &'static str) {
        let Facets { first, second, .. } = &self.facets;
        let ascending = match claim.kind() {
            ExprKind::Binary(Op::Gt, high, low) => Expr::binary(Op::Lt, low, high),
            ExprKind::Binary(Op::Ge, high, low) => Expr::binary(Op::Le, low, high),
            _ => claim.clone(),
        };
        if !claim.mentions(&first.name) || !reads(&claim) || !self.seen.insert(ascending) {
            return;
        }
        let is_pair = claim.mentions(&second.name);
        let closed =
            quantified(BindingKind::Forall, vec![first.clone(), second.clone()], claim.clone());
        if !self.found.terms.is_closed(&closed) || !is_well_typed(&self.context, &claim) {
            return;
        }
        if is_pair {
            self.facets.pairs.push(Idea { cost, claim, explanation: ORDERED });
        } else {
            self.facets.single.push(Idea { cost, claim, explanation });
        }
    }

    /// Offers a claim and its opposite.
    fn offer_both(&mut self, cost: u32, claim: Expr, explanation: &'static str) {
        self.offer(cost, denied(&self.context, &claim), explanation);
        self.offer(cost, claim, explanation);
    }

    /// What a quantifier says of its variables, whatever their range.
    fn of_quantifier(&mut self, binding: &Binding, cost: u32) {
        let Some(body) = without_range(binding) else { return };
        let (k, l) = (self.k.clone(), self.l.clone());
        let orders = match binding.variables.len() {
            1 => vec![vec![k.clone()]],
            2 => vec![vec![k.clone(), l.clone()], vec![l.clone(), k.clone()]],
            _ => return,
        };
        for order in orders {
            let names = binding.variables.iter().map(|variable| variable.name.clone());
            let claim = body.substitute(&names.zip(order).collect());
            if binding.kind == BindingKind::Forall {
                self.offer(cost, claim.clone(), SO_FAR);
                self.offer(cost + 1, denied(&self.context, &claim), EXAMINED);
            } else {
                self.offer_both(cost, claim.clone(), EXAMINED);
            }
            for atom in atoms(&claim) {
                self.offer_both(cost + 1, atom.clone(), EXAMINED);
                // What holds of neighbours may hold of any two.
                if let ([one, other], 1) = (&indices(&atom)[..], binding.variables.len()) {
                    self.offer(cost + 1, reindexed(&atom, &[(one, &k), (other, &l)]), ORDERED);
                }
            }
        }
    }

    /// What a pass tests or assigns, at any position.
    fn of_body(&mut self) {
        let (found, vocabulary) = (self.found, self.vocabulary);
        for test in &vocabulary.tests {
            for general in self.generalised(test) {
                self.offer_both(1, general, EXAMINED);
            }
        }
        for (target, value) in &vocabulary.writes {
            for value in [value.clone(), old(value)] {
                for general in self.generalised(&equal(target, &value)) {
                    self.offer(1, general, EACH_PASS);
                }
            }
        }
        for array in found.written.iter().filter(|array| !found.is_made_here(array)) {
            let element = index(array, &self.k);
            self.offer(1, equal(&element, &old(&element)), UNTOUCHED);
        }
        // What a pass appends to a sequence, or adds to a set, is in it afterwards.
        for (target, value) in found.statement.descendants().flat_map(assignments) {
            if let ExprKind::Binary(Op::Add, _, added) = value.kind()
                && let ExprKind::Display(Collection::Seq | Collection::Set, _) = added.kind()
            {
                for source in vocabulary.sequences.iter().filter(|source| **source != target) {
                    let claim = Expr::binary(Op::In, &index(source, &self.k), &target);
                    self.offer(2, claim, EACH_PASS);
                }
            }
        }
    }

    /// The ways to put one or both positions for a claim's counters, or for its indices.
    fn generalised(&self, claim: &Expr) -> Vec<Expr> {
        let (k, l) = (&self.k, &self.l);
        let assigned: Vec<Expr> =
            self.found.statement.descendants().flat_map(variables_of).collect();
        let names = claim.free_names().into_iter();
        let counters: Vec<&str> = names
            .filter(|name| {
                let name = Expr::name(*name);
                // The counter of an inner loop has no type here.
                self.vocabulary.counters.contains(&name)
                    || (assigned.contains(&name) && self.context.type_of(&name) == Type::Unknown)
            })
            .collect();
        let mut all = Vec::new();
        for one in &counters {
            let single = Substitution::from([((*one).to_owned(), k.clone())]);
            all.push(claim.substitute(&single));
            for other in counters.iter().filter(|other| *other != one) {
                let mut both = single.clone();
                both.insert((*other).to_owned(), l.clone());
                all.push(claim.substitute(&both));
            }
        }
        let indices = indices(claim);
        all.extend(indices.iter().map(|at| reindexed(claim, &[(at, k)])));
        if let [one, other] = &indices[..] {
            for (first, second) in [(k, k), (k, l), (l, k)] {
                all.push(reindexed(claim, &[(one, first), (other, second)]));
            }
        }
        all
    }

    /// What holds of pairs, with one of the two at a counter.
    fn of_pairs(&mut self) {
        let (first, second) = (self.facets.first.name.clone(), self.facets.second.name.clone());
        let mut pairs = self.facets.pairs.clone();
        pairs.sort_by_cached_key(|pair| pair.cost);
        for Idea { cost, claim, .. } in pairs.into_iter().take(MAX_PAIRS / 2) {
            for counter in &self.vocabulary.counters {
                let before = Substitution::from([(second.clone(), counter.clone())]);
                self.offer(cost + 1, claim.substitute(&before), EXAMINED);
                let after = Substitution::from([
                    (first.clone(), counter.clone()),
                    (second.clone(), self.k.clone()),
                ]);
                self.offer(cost + 1, claim.substitute(&after), EXAMINED);
            }
        }
    }

    /// Each term that depends on the position, against each value of its type.
    fn comparisons(&mut self) {
        let (found, vocabulary) = (self.found, self.vocabulary);
        let mut elements: Vec<Expr> =
            vocabulary.sequences.iter().map(|sequence| index(sequence, &self.k)).collect();
        let mut pivots: Vec<Expr> =
            found.changed.iter().map(|(variable, _)| variable.clone()).collect();
        for facet in &self.facets.single {
            if let ExprKind::Binary(op, left, right) = facet.claim.kind()
                && op.is_comparison()
            {
                for side in [left, right] {
                    if !side.mentions(&self.facets.first.name) {
                        pivots.push(side.clone());
                    } else if matches!(side.kind(), ExprKind::Call(..))
                        || side.children().len() == 2 && indices(side) == [self.k.clone()]
                    {
                        elements.push(side.clone());
                    }
                }
            }
        }
        pivots.retain(|pivot| !vocabulary.counters.contains(pivot));
        for sequence in &vocabulary.sequences {
            pivots.extend(vocabulary.counters.iter().map(|counter| index(sequence, counter)));
        }
        let pivots = distinct(pivots, MAX_SINGLE);
        for element in distinct(elements, MAX_ELEMENTS) {
            let ty = self.context.type_of(&element);
            let ops: &[(Op, u32)] = if is_ordered(&ty) {
                &[(Op::Le, 1), (Op::Ge, 1), (Op::Eq, 1), (Op::Lt, 2), (Op::Gt, 2), (Op::Ne, 2)]
            } else {
                &[(Op::Eq, 1), (Op::Ne, 2)]
            };
            let alike = pivots.iter().filter(|pivot| self.context.type_of(pivot) == ty);
            for pivot in alike.take(MAX_PIVOTS).collect::<Vec<_>>() {
                for (op, cost) in ops {
                    let why = if matches!(op, Op::Eq | Op::Ne) { EXAMINED } else { COMPARED };
                    self.offer(
                        cost + u32::from(reads(pivot)),
                        Expr::binary(*op, &element, pivot),
                        why,
                    );
                }
            }
        }
    }
}

/// The body of a `forall` or an `exists`, without the conditions that only bound its variables.
fn without_range(binding: &Binding) -> Option<Expr> {
    let mut conditions: Vec<Expr> = binding.range.iter().flat_map(Expr::conjuncts).collect();
    let mut body = binding.terms.first()?;
    let is_bound = |condition: &Expr| {
        let is_comparison =
            matches!(condition.kind(), ExprKind::Binary(op, ..) if op.is_comparison());
        is_comparison && !reads(condition)
    };
    match binding.kind {
        BindingKind::Forall => {
            while let ExprKind::Binary(op @ (Op::Implies | Op::Or), premise, conclusion) =
                body.kind()
            {
                if *op == Op::Implies {
                    conditions.extend(premise.conjuncts());
                } else if !is_bound(premise) {
                    break;
                }
                body = conclusion;
            }
            conditions.retain(|condition| !is_bound(condition));
            Some(
                Expr::all(conditions)
                    .map_or_else(|| body.clone(), |premise| implies(&premise, body)),
            )
        }
        BindingKind::Exists => {
            conditions.extend(body.conjuncts());
            Expr::all(conditions.into_iter().filter(|condition| !is_bound(condition)))
        }
        _ => None,
    }
}

/// `claim` with each of some indices replaced, where it is an index and nowhere else.
fn reindexed(claim: &Expr, changes: &[(&Expr, &Expr)]) -> Expr {
    let ExprKind::Index(base, at) = claim.kind() else {
        return claim.map(|child| reindexed(child, changes));
    };
    let changed = |at: &Expr| match changes.iter().find(|(from, _)| *from == at) {
        Some((_, to)) => (*to).clone(),
        None => reindexed(at, changes),
    };
    ExprKind::Index(reindexed(base, changes), at.iter().map(changed).collect()).into()
}

/// `a[..n][k]` as `a[k]`, and the length of a slice as its end, so that ranges are seen to be ranges.
fn unsliced(claim: &Expr) -> Expr {
    let claim = claim.map(unsliced);
    let from_start = |part: &Expr| match part.kind() {
        ExprKind::Slice(base, from, to) if from.iter().all(|from| as_int(from) == Some(0)) => {
            Some((base.clone(), to.clone()))
        }
        _ => None,
    };
    let simpler = match claim.kind() {
        ExprKind::Index(part, at) => {
            from_start(part).map(|(base, _)| ExprKind::Index(base, at.clone()).into())
        }
        // An open end is a length, which is among the landmarks anyway.
        ExprKind::Size(part) => {
            from_start(part).map(|(base, to)| to.unwrap_or_else(|| size(&base)))
        }
        _ => None,
    };
    simpler.unwrap_or(claim)
}
