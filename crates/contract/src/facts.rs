//! The proof text that two wordings of one contract most often need.
//!
//! People say the same of an array by index, by slice or by membership, and of its order by
//! neighbours or by pairs. Dafny proves each step from one to another, but does not take it unasked.

use laurel_syntax::{BindingKind, Collection, DeclId, Expr, ExprKind, Symbol, Type, Variable};

use crate::implication::{Implication, callees, parsed};
use crate::scratch::{Extras, Scratch};
use crate::signature::name_of;
use crate::subject::Subject;

/// That a sequence whose neighbours are in order has all its pairs in order.
const ORDER: &str = include_str!("order.dfy");
/// How far a recursive function is unfolded on a counterexample, whose values are small.
const FUEL: u32 = 8;

/// Proof text for the implication, with the lemma that it calls declared in `scratch`.
pub(crate) fn helping(scratch: &mut Scratch, implication: &Implication<'_>) -> Extras {
    let (subject, callable) = (implication.subject, implication.subject.callable());
    let order = compares_pairs(implication).then(|| declare_order(scratch, subject));
    let about = |variables: &[Variable], clauses: &[String]| {
        let lists =
            variables.iter().map(|variable| about_list(subject, variable, order.as_deref()));
        lists.collect::<String>() + &about_terms(subject, variables, &parsed(clauses))
    };
    let all: Vec<String> = implication.clauses().cloned().collect();
    let on_entry = if implication.given.is_some() { &implication.requires } else { &all };
    Extras {
        before: reveals(implication) + &about(&callable.parameters, on_entry),
        after: about(&[&callable.parameters[..], &callable.results].concat(), &all),
        ..Extras::default()
    }
}

/// A `reveal` for each opaque function that the clauses may call.
pub(crate) fn reveals(implication: &Implication<'_>) -> String {
    let program = &implication.subject.program;
    let is_opaque = |id: &DeclId| {
        let item = &program[*id].item;
        program.body(*id).is_some() && item.is_opaque()
    };
    let opaque = implication.functions().into_iter().filter(is_opaque);
    let paths = opaque.filter_map(|id| path(implication.subject, id));
    paths.map(|path| format!("  reveal {path}();\n")).collect()
}

/// Attributes that let Dafny work out the recursive functions on small values.
pub(crate) fn fuel(implication: &Implication<'_>) -> String {
    let program = &implication.subject.program;
    let recursive = implication.functions().into_iter();
    let recursive = recursive.filter(|&id| callees(program, id).contains(&id));
    let paths = recursive.filter_map(|id| path(implication.subject, id));
    paths.map(|path| format!("{{:fuel {path}, {FUEL}}} ")).collect()
}

/// How the subject names a function, where it can do so without an object.
fn path(subject: &Subject, function: DeclId) -> Option<Expr> {
    let program = &subject.program;
    let receiver = program.receiver_of(function);
    let mut variables = subject.callable().parameters.iter().chain(&subject.callable().results);
    if variables.any(|variable| variable.name == program[function].item.name)
        || (receiver.is_some() && receiver != program.receiver_of(subject.id))
    {
        return None;
    }
    program.path_to(subject.id, Symbol::Decl(function))
}

/// Whether a clause, or a function behind one, quantifies over two variables.
fn compares_pairs(implication: &Implication<'_>) -> bool {
    let program = &implication.subject.program;
    let mut all = parsed(&implication.clauses().cloned().collect::<Vec<_>>());
    let functions = implication.functions().into_iter().filter_map(|id| program[id].callable());
    all.extend(functions.filter_map(|function| function.value.clone()));
    let bound = |expr: &Expr| match expr.kind() {
        ExprKind::Binding(binding) => binding.variables.len(),
        _ => 0,
    };
    let mut quantifiers = all.iter().flat_map(Expr::descendants).filter(|expr| bound(expr) > 0);
    quantifiers.any(|quantifier| quantifier.descendants().map(bound).sum::<usize>() > 1)
}

fn declare_order(scratch: &mut Scratch, subject: &Subject) -> String {
    let name = scratch.new_name("Order");
    let modifier = if subject.program[subject.decl().parent].is_type() { "static " } else { "" };
    scratch.declare_beside(subject, &format!("{modifier}{}", ORDER.replace("Order'", &name)));
    name
}

fn about_list(subject: &Subject, variable: &Variable, order: Option<&str>) -> String {
    let (name, ty) = (name_of(variable), subject.context().resolve(&variable.ty));
    let (whole, mut text) = if ty.is("array") {
        (format!("{name}[..]"), about_slice(name, &format!("{name}.Length"), None, None))
    } else if ty.is("seq") {
        (name.to_owned(), String::new())
    } else {
        return String::new();
    };
    let element = ty.argument(0);
    if let Some(order) = order
        && (element.is("int") || element.is("nat"))
    {
        for (direction, gap) in [(1, 0), (1, 1), (-1, 0), (-1, 1)] {
            text += &format!("  {order}({whole}, {direction}, {gap});\n");
        }
    }
    text
}

/// Facts on the slices and sets that the clauses build from these variables alone.
fn about_terms(subject: &Subject, variables: &[Variable], clauses: &[Expr]) -> String {
    let is_closed = |term: &&Expr| {
        let is_known = |name: &&str| {
            variables.iter().any(|variable| name_of(variable) == *name)
                || subject.program.lookup(subject.id, name).is_some()
        };
        term.free_names().iter().all(is_known)
    };
    let mut terms: Vec<&Expr> = Vec::new();
    for term in clauses.iter().flat_map(Expr::descendants).filter(is_closed) {
        if !terms.contains(&term) {
            terms.push(term);
        }
    }
    let mut text = String::new();
    for term in &terms {
        let ExprKind::Slice(base, from, to) = term.kind() else { continue };
        let Some(name) = base.as_name() else { continue };
        let variable = variables.iter().find(|variable| name_of(variable) == name);
        let ty = variable.map_or_else(|| subject.context().type_of(base), |known| known.ty.clone());
        if ty != Type::Unknown && from.iter().chain(to).all(is_always_defined) {
            let size = if ty.is("array") { format!("{name}.Length") } else { format!("|{name}|") };
            text += &about_slice(name, &size, from.as_ref(), to.as_ref());
        }
    }
    // To ask whether two sets are equal is what makes Dafny compare their elements.
    let is_set = |term: &&&Expr| matches!(term.kind(), ExprKind::Binding(set) if set.kind == BindingKind::Comprehension(Collection::Set));
    let sets: Vec<_> = terms.iter().filter(is_set).collect();
    for (index, one) in sets.iter().enumerate() {
        for other in &sets[..index] {
            text += &format!("  if ({one}) == ({other}) {{ }}\n");
        }
    }
    text
}

/// That a slice has the elements of what it is cut from, where it is well formed.
fn about_slice(name: &str, size: &str, from: Option<&Expr>, to: Option<&Expr>) -> String {
    let written = |end: Option<&Expr>| end.map(Expr::to_string).unwrap_or_default();
    let slice = format!("{name}[{}..{}]", written(from), written(to));
    let index = from.map_or("k'".to_owned(), |from| format!("k' - ({from})"));
    let from = from.map_or("0".to_owned(), |from| format!("({from})"));
    let to = to.map_or(size.to_owned(), |to| format!("({to})"));
    format!(
        "  if 0 <= {from} <= {to} <= {size} {{
    assert forall k' {{:trigger {name}[k']}} :: {from} <= k' < {to} ==>
      {name}[k'] == {slice}[{index}] && {name}[k'] in {slice};
    assert {from} == 0 && {to} == {size} ==> {slice} == {name}[..];
  }}\n"
    )
}

/// Whether a bound can be written anywhere, with no precondition.
fn is_always_defined(bound: &Expr) -> bool {
    bound.descendants().all(|part| !matches!(part.kind(), ExprKind::Call(..) | ExprKind::Index(..)))
}

/// For a lemma about functions on sequences: its own claim for what is left when either end is
/// cut off, which relates a recursion from the front to one from the back.
pub(crate) fn from_both_ends(subject: &Subject, lemma: &str) -> String {
    let callable = subject.callable();
    let is_sequence = |variable: &&Variable| variable.ty.is("seq") || variable.ty.is("string");
    let sequences: Vec<&Variable> = callable.parameters.iter().filter(is_sequence).collect();
    let [Variable { name, .. }] = sequences[..] else { return String::new() };
    let call = |part: &str| {
        let arguments = callable
            .parameters
            .iter()
            .map(|parameter| if parameter.name == *name { part } else { parameter.name.as_str() });
        format!("{lemma}({});", arguments.collect::<Vec<_>>().join(", "))
    };
    let (tail, front) = (format!("{name}[1..]"), format!("{name}[..|{name}| - 1]"));
    let middle = format!("{tail}[..|{name}| - 2]");
    // Under a precondition the calls might fail, and automatic induction has to do.
    let calls = match subject.contract().requires.is_empty() {
        true => [&tail, &front, &middle].map(|part| call(part)).join(" "),
        false => String::new(),
    };
    format!("  if |{name}| >= 2 {{\n    assert {middle} == {front}[1..];\n    {calls}\n  }}\n")
}
