//! The claims that are often true of parameters and results of these types, whatever the body.

use laurel_eval::result_name;
use laurel_symbolic::make::{
    equal, implies, index, int, multiset, not, old, quantified, size, slice,
};
use laurel_symbolic::simplify::length;
use laurel_symbolic::sum::shifted;
use laurel_symbolic::tidy::{denied, unused};
use laurel_syntax::ast::{Callable, CallableKind};
use laurel_syntax::{BindingKind, Context, Expr, ExprKind, Op, Substitution, Symbol};

use super::member::is_array;
use super::state::{Range, variable};

/// A member's parameters and results, sorted by what can be said of them.
pub(super) struct Vocabulary<'a, 'p> {
    context: &'a Context<'p>,
    parameters: Vec<Expr>,
    results: Vec<Expr>,
    /// The arrays that are changed in place.
    arrays: &'a [Expr],
}

impl<'a, 'p> Vocabulary<'a, 'p> {
    pub(super) fn new(context: &'a Context<'p>, callable: &Callable, arrays: &'a [Expr]) -> Self {
        let parameters =
            callable.parameters.iter().map(|parameter| Expr::name(&parameter.name)).collect();
        let results =
            callable.results.iter().map(|result| Expr::name(result_name(result))).collect();
        Self { context, parameters, results, arrays }
    }

    fn typed<'e>(&self, all: &'e [Expr], names: &[&str]) -> Vec<&'e Expr> {
        all.iter()
            .filter(|term| names.iter().any(|name| self.context.type_of(term).is(name)))
            .collect()
    }

    /// The integers among `all`, and the lengths of the lists.
    fn numbers(&self, all: &[Expr]) -> Vec<Expr> {
        let lengths =
            self.typed(all, &["seq", "array"]).into_iter().map(|list| length(self.context, list));
        self.typed(all, &["int"]).into_iter().cloned().chain(lengths).collect()
    }

    fn whole(&self, list: &Expr, taken: &str) -> Range {
        let name = unused(self.context, |name| name == taken).unwrap_or("k''");
        Range { name, low: int(0), high: length(self.context, list) }
    }

    /// Preconditions that code often has, the weaker first.
    pub(super) fn usual_needs(&self, tests: &[(Vec<Range>, Expr)]) -> Vec<Expr> {
        let numbers = self.numbers(&self.parameters);
        let mut found = Vec::new();
        for op in [Op::Ne, Op::Ge, Op::Gt] {
            found.extend(numbers.iter().map(|number| Expr::binary(op, number, &int(0))));
        }
        for op in [Op::Le, Op::Lt] {
            for a in &numbers {
                found.extend(numbers.iter().filter(|b| a != *b).map(|b| Expr::binary(op, a, b)));
            }
        }
        for (ranges, test) in tests {
            let [range] = &ranges[..] else { continue };
            found.extend(self.ranges_of(range, test).iter().map(|stretch| stretch.some(test)));
        }
        found
    }

    /// A loop's own range, and that of each list which it looks into.
    fn ranges_of(&self, range: &Range, test: &Expr) -> Vec<Range> {
        let lists = test.descendants().filter_map(|part| match part.kind() {
            ExprKind::Index(list, at) if *at == [range.counter()] => Some(list),
            _ => None,
        });
        let whole = lists.take(1).map(|list| Range {
            low: int(0),
            high: length(self.context, list),
            ..range.clone()
        });
        whole.chain([range.clone()]).collect()
    }

    /// What a search leaves known: that its test held somewhere, everywhere, or up to a result.
    pub(super) fn of_tests(&self, tests: &[(Vec<Range>, Expr)]) -> Vec<Expr> {
        let mut found = Vec::new();
        for (ranges, test) in tests
            .iter()
            .filter(|(ranges, test)| ranges.iter().any(|range| test.mentions(range.name)))
        {
            for test in [test.clone(), denied(self.context, test)] {
                let [range] = &ranges[..] else {
                    found.push(
                        ranges.iter().rev().fold(test.clone(), |claim, range| range.all(&claim)),
                    );
                    found.push(
                        ranges.iter().rev().fold(test.clone(), |claim, range| range.some(&claim)),
                    );
                    continue;
                };
                found.extend(
                    self.ranges_of(range, &test)
                        .iter()
                        .flat_map(|stretch| [stretch.all(&test), stretch.some(&test)]),
                );
                for place in self.numbers(&self.results) {
                    found.push(
                        test.substitute(&Substitution::from([(
                            range.name.to_owned(),
                            place.clone(),
                        )])),
                    );
                    found.push(Range { high: place.clone(), ..range.clone() }.all(&test));
                    found.push(Range { low: shifted(&place, 1), ..range.clone() }.all(&test));
                }
            }
        }
        found
    }

    /// Bounds, extremes, order, and the declared functions and predicates.
    pub(super) fn usual_claims(&self) -> Vec<Expr> {
        let mut found = self.cases();
        let known: Vec<Expr> =
            self.numbers(&self.parameters).into_iter().chain(self.numbers(&self.results)).collect();
        for result in self.numbers(&self.results) {
            let others = known.iter().filter(|other| **other != result);
            found.extend(others.flat_map(|other| {
                [Op::Eq, Op::Lt, Op::Le, Op::Ge].map(|op| Expr::binary(op, &result, other))
            }));
        }
        let contents = |list: &Expr| {
            if is_array(self.context, list) { slice(list, None, None) } else { list.clone() }
        };
        for list in self.typed(&self.parameters, &["seq", "array"]) {
            let range = self.whole(list, "");
            let (element, ty) =
                (index(list, &range.counter()), self.context.type_of(list).argument(0));
            for result in &self.results {
                let own = self.context.type_of(result);
                let mut extremes = Vec::new();
                if ty.is("int") || ty.is("real") || ty.is("char") {
                    if own.fits(&ty) {
                        extremes.push(result.clone());
                    }
                    if own.is("int") {
                        extremes.push(index(list, result));
                    }
                }
                for extreme in &extremes {
                    found.extend(
                        [Op::Le, Op::Ge].map(|op| range.all(&Expr::binary(op, &element, extreme))),
                    );
                }
                if own.fits(&ty) {
                    found.push(range.some(&equal(&element, result)));
                }
                if (own.is("seq") || own.is("array")) && own.argument(0).fits(&ty) {
                    found.push(equal(
                        &contents(result),
                        &slice(list, None, Some(&length(self.context, result))),
                    ));
                    found.push(equal(&multiset(&contents(result)), &multiset(&contents(list))));
                    let range = self.whole(result, "");
                    found.push(range.all(&Expr::binary(
                        Op::In,
                        &index(result, &range.counter()),
                        &contents(list),
                    )));
                }
                for key in self
                    .parameters
                    .iter()
                    .filter(|key| own.is("int") && self.context.type_of(key).fits(&ty))
                {
                    found.push(equal(result, &index(&multiset(&contents(list)), key)));
                }
            }
        }
        for set in self.typed(&self.parameters, &["set", "multiset"]) {
            found.extend(
                self.typed(&self.results, &["seq"])
                    .into_iter()
                    .map(|list| equal(&multiset(list), &multiset(set))),
            );
            found
                .extend(self.numbers(&self.results).iter().map(|number| equal(number, &size(set))));
        }
        for list in self
            .typed(self.arrays, &["array"])
            .into_iter()
            .chain(self.typed(&self.results, &["seq", "array"]))
        {
            if self.arrays.contains(list) {
                found.push(equal(&multiset(&contents(list)), &multiset(&old(&contents(list)))));
            }
            if self.context.type_of(list).argument(0).is("int") {
                let first = self.whole(list, "");
                let (i, j) = (first.counter(), self.whole(list, first.name).counter());
                let bounds = ExprKind::Chain(
                    int(0),
                    vec![(Op::Le, i.clone()), (Op::Lt, j.clone()), (Op::Lt, first.high)],
                )
                .into();
                let variables = || [&i, &j].map(|counter| variable(&counter.to_string())).to_vec();
                let sorted = |op| {
                    quantified(
                        BindingKind::Forall,
                        variables(),
                        implies(&bounds, &Expr::binary(op, &index(list, &i), &index(list, &j))),
                    )
                };
                found.extend([Op::Le, Op::Ge].map(sorted));
            }
        }
        self.applications().into_iter().chain(found).collect()
    }

    /// Bounds that may keep the indices of a quantified claim in range.
    pub(super) fn bounds(&self, claim: &Expr) -> Vec<Expr> {
        let is_named = |term: &Expr| term.free_names().iter().all(|name| claim.mentions(name));
        let all = [&self.parameters[..], &self.results].concat();
        let mut found = Vec::new();
        for result in self.numbers(&self.results).into_iter().filter(is_named) {
            if result.as_name().is_some() {
                found.push(Expr::binary(Op::Le, &int(0), &result));
            }
            let lengths = self
                .typed(&all, &["seq", "array"])
                .into_iter()
                .map(|list| length(self.context, list));
            let lengths = lengths.filter(|bound| is_named(bound) && *bound != result);
            found
                .extend(lengths.flat_map(|bound| {
                    [Op::Le, Op::Lt].map(|op| Expr::binary(op, &result, &bound))
                }));
        }
        found
    }

    /// The kinds of result that code tells apart.
    pub(super) fn cases(&self) -> Vec<Expr> {
        let mut found: Vec<Expr> = self
            .typed(&self.results, &["bool"])
            .into_iter()
            .flat_map(|flag| [flag.clone(), not(flag)])
            .collect();
        for result in self.numbers(&self.results) {
            found.extend([Op::Ge, Op::Lt].map(|op| Expr::binary(op, &result, &int(0))));
            let lengths: Vec<Expr> = self
                .typed(&self.parameters, &["seq", "array"])
                .into_iter()
                .map(|list| Expr::binary(Op::Lt, &result, &length(self.context, list)))
                .collect();
            found.extend(lengths.iter().cloned().chain(Expr::all(lengths.clone())));
        }
        found
    }

    /// Each function in scope, on the variables that fit it, as a claim or as the value of a result.
    fn applications(&self) -> Vec<Expr> {
        const MOST: usize = 12;
        let (context, program) = (self.context, self.context.program);
        let all = || self.parameters.iter().chain(&self.results);
        let terms: Vec<Expr> = all()
            .cloned()
            .chain(
                all()
                    .filter(|term| context.type_of(term).is("array"))
                    .map(|array| slice(array, None, None)),
            )
            .collect();
        let mut found = Vec::new();
        for (id, decl) in program.decls().filter(|(id, _)| {
            *id != context.owner && program.module_of(*id) == program.module_of(context.owner)
        }) {
            let Some(function) = decl.callable().filter(|callable| {
                callable.kind == CallableKind::Function && callable.parameters.len() <= 4
            }) else {
                continue;
            };
            let Some(callee) = program.path_to(context.owner, Symbol::Decl(id)) else { continue };
            let mut lists: Vec<Vec<Expr>> = vec![Vec::new()];
            for parameter in &function.parameters {
                let wanted = Context::new(program, id).resolve(&parameter.ty);
                let fitting = || terms.iter().filter(|term| context.type_of(term).fits(&wanted));
                let longer = lists.iter().flat_map(|list| {
                    fitting()
                        .filter(|term| !list.contains(term))
                        .map(move |term| [&list[..], std::slice::from_ref(term)].concat())
                });
                lists = longer.take(MOST).collect();
            }
            for call in lists
                .into_iter()
                .map(|arguments| Expr::from(ExprKind::Call(callee.clone(), arguments)))
            {
                let ty = context.type_of(&call);
                let alike = self.results.iter().filter(|result| {
                    context.type_of(result).fits(&ty) && !call.mentions(&result.to_string())
                });
                found.extend(alike.map(|result| equal(result, &call)));
                if ty.is("bool") {
                    found.push(call);
                }
            }
        }
        found
    }
}
