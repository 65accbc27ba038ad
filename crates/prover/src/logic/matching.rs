//! Finds the values of a lemma's variables at which a term of the lemma is a term of the goal.
//! A concatenation may be cut anywhere, and a sum is solved for its unknown.

use super::{Head, Polynomial, Term, joined, parts};

/// For each hole, its value if it has one.
pub(crate) type Binding = Vec<Option<Term>>;

/// No more ways than this are looked for.
const MAX_MATCHES: usize = 6;

pub(crate) fn matches(
    pattern: &Term,
    target: &Term,
    holes: &[Term],
    known: &Binding,
) -> Vec<Binding> {
    let mut matcher = Matcher { holes, found: Vec::new() };
    matcher.solve(vec![(pattern.clone(), target.clone())], known.clone());
    matcher.found
}

struct Matcher<'m> {
    holes: &'m [Term],
    found: Vec<Binding>,
}

impl Matcher<'_> {
    fn solve(&mut self, mut pairs: Vec<(Term, Term)>, mut binding: Binding) {
        while self.found.len() < MAX_MATCHES {
            if pairs.is_empty() {
                return self.found.push(binding);
            }
            // Sums come last, when the most is known of their variables.
            let next = pairs.iter().rposition(|(pattern, _)| !pattern.is_arithmetic()).unwrap_or(0);
            let (pattern, target) = pairs.remove(next);
            if let Some(hole) = self.holes.iter().position(|hole| *hole == pattern) {
                if *binding[hole].get_or_insert_with(|| target.clone()) != target {
                    return;
                }
            } else if pattern.head() == Head::Concatenate {
                return self.cut(&pattern, &target, &pairs, &binding);
            } else if matches!(pattern.head(), Head::Add | Head::Multiply) {
                return self.sum(&pattern, &target, &pairs, &binding);
            } else if pattern.head() == target.head()
                && pattern.arguments().len() == target.arguments().len()
            {
                pairs.extend(
                    pattern.arguments().iter().cloned().zip(target.arguments().iter().cloned()),
                );
            } else {
                return;
            }
        }
    }

    fn solve_with(
        &mut self,
        more: impl IntoIterator<Item = (Term, Term)>,
        pairs: &[(Term, Term)],
        binding: &Binding,
    ) {
        self.solve(pairs.iter().cloned().chain(more).collect(), binding.clone());
    }

    fn cut(&mut self, pattern: &Term, target: &Term, pairs: &[(Term, Term)], binding: &Binding) {
        let (own, row) = (parts(pattern), parts(target));
        let Some((first, rest)) = own.split_first() else { return };
        // An empty part is the last choice: it lets `f(a + b)` speak of any `f(s)`.
        for at in (1..row.len()).chain([row.len()]) {
            let halves = [(first.clone(), joined(&row[..at])), (joined(rest), joined(&row[at..]))];
            if at < row.len() || !first.is_variable() {
                self.solve_with(halves, pairs, binding);
            }
        }
    }

    fn sum(&mut self, pattern: &Term, target: &Term, pairs: &[(Term, Term)], binding: &Binding) {
        let values: Vec<Term> = self
            .holes
            .iter()
            .zip(binding)
            .map(|(hole, value)| value.as_ref().unwrap_or(hole).clone())
            .collect();
        let pattern = pattern.substitute(self.holes, &values);
        let difference = Polynomial::difference(&pattern, target);
        match Term::distinct([&pattern], |part| self.holes.contains(part)).as_slice() {
            [] if difference.as_constant() == Some(0) => self.solve_with([], pairs, binding),
            [] => {}
            [hole] if difference.solve(hole).is_some() => {
                self.solve_with(
                    difference.solve(hole).map(|value| (hole.clone(), value)),
                    pairs,
                    binding,
                );
            }
            [hole, _]
                if pattern.head() == Head::Add
                    && target.head() == Head::Add
                    && pattern.arguments().contains(hole) =>
            {
                for summand in target.arguments() {
                    let both = [(pattern.clone(), target.clone()), (hole.clone(), summand.clone())];
                    self.solve_with(both, pairs, binding);
                }
            }
            _ if pattern.head() == target.head()
                && pattern.arguments().len() == target.arguments().len() =>
            {
                let each =
                    pattern.arguments().iter().cloned().zip(target.arguments().iter().cloned());
                self.solve_with(each, pairs, binding);
            }
            _ => {}
        }
    }
}
