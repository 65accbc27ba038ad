//! Linear arithmetic, by Fourier and Motzkin's elimination. Tests are apt to miss the one value at
//! the edge of a range, and that is where the base case of a recursion lies.

use super::{Head, Polynomial, Term, Theory};

/// Each `!=` doubles the work, so later ones are left out.
const MAX_DISEQUATIONS: usize = 4;
/// Elimination is given up when it comes to more bounds than this.
const MAX_BOUNDS: usize = 80;

impl Theory<'_> {
    /// Whether a fact compares integers.
    pub(super) fn is_comparison(&self, fact: &Term) -> bool {
        match fact.head() {
            Head::Not => self.is_comparison(&fact[0]),
            Head::AtMost => true,
            Head::Equal => {
                fact.arguments().iter().any(Term::is_arithmetic)
                    || self.is_integer(&self.type_of(&fact[0]))
            }
            _ => false,
        }
    }

    /// Whether comparisons contradict one another, with each product taken as an unknown of its own.
    pub(super) fn refutes<'t>(&self, comparisons: impl IntoIterator<Item = &'t Term>) -> bool {
        // Each bound says that a polynomial is not negative.
        let (mut bounds, mut disequations) = (Vec::new(), Vec::new());
        for fact in comparisons {
            let atom = if fact.head() == Head::Not { &fact[0] } else { fact };
            let surplus = Polynomial::difference(&atom[1], &atom[0]);
            match (fact.head(), atom.head()) {
                (Head::Not, Head::AtMost) => bounds.push(surplus.negated().shifted(-1)),
                (Head::Not, _) => disequations.push(surplus),
                (_, Head::AtMost) => bounds.push(surplus),
                _ => bounds.extend([surplus.negated(), surplus]),
            }
        }
        disequations.truncate(MAX_DISEQUATIONS);
        let mut naturals = Vec::new();
        for (factors, _) in bounds.iter().chain(&disequations).flat_map(Polynomial::monomials) {
            let unknown = Polynomial::monomial(factors.to_vec(), 1);
            if !factors.is_empty() && !naturals.contains(&unknown) && self.is_natural(&unknown) {
                naturals.push(unknown);
            }
        }
        bounds.extend(naturals);
        self.has_no_solution(bounds, &disequations)
    }

    fn has_no_solution(&self, bounds: Vec<Polynomial>, disequations: &[Polynomial]) -> bool {
        let Some((apart, others)) = disequations.split_first() else {
            return self.eliminates(bounds);
        };
        let sides = [apart.clone().shifted(-1), apart.negated().shifted(-1)];
        sides
            .into_iter()
            .all(|side| self.has_no_solution([bounds.clone(), vec![side]].concat(), others))
    }

    fn eliminates(&self, mut bounds: Vec<Polynomial>) -> bool {
        while bounds.len() <= MAX_BOUNDS {
            self.charge(4 * bounds.len());
            bounds = bounds.into_iter().map(Polynomial::tightened).collect();
            if bounds.iter().any(|bound| bound.as_constant().is_some_and(|value| value < 0)) {
                return true;
            }
            bounds.retain(|bound| bound.as_constant().is_none());
            let Some((unknown, _)) = bounds.first().and_then(|bound| bound.monomials().next())
            else {
                break;
            };
            let with_sign = |sign: i64| {
                bounds.iter().filter(move |bound| bound.coefficient(unknown).signum() == sign)
            };
            let mut rest: Vec<Polynomial> = with_sign(0).cloned().collect();
            for lower in with_sign(1) {
                for upper in with_sign(-1) {
                    let scaled = Polynomial::default()
                        .plus(lower, upper.coefficient(unknown).saturating_neg());
                    rest.push(scaled.plus(upper, lower.coefficient(unknown)));
                }
            }
            if rest.iter().any(|bound| bound.coefficient(unknown) != 0) {
                // The numbers have overflowed.
                break;
            }
            bounds = rest;
        }
        false
    }
}
