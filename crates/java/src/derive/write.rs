//! The lines of JML for a method that has been run.

use std::collections::BTreeSet;

use super::clauses::{postconditions, preconditions};
use super::loops::assigned;
use super::make::ne;
use super::mirror::Model;
use super::picks::spelt_out;
use super::print::{Place, Printer};
use super::run::Run;
use super::state::State;
use super::term::{Op, Term};
use super::{Derived, Style};
use crate::plain::Ty;
use crate::project::MethodId;

const BOUND_NAMES: [&str; 12] = ["k", "j", "i", "m", "p", "q", "r", "t", "u", "v", "w", "z"];
const LONGEST_CLAUSE: usize = 1200;
const MOST_CLAUSES: usize = 40;

pub(super) fn contract(run: &Run<'_>, id: MethodId, start: &State, end: &State) -> Option<Derived> {
    let method = run.project.method(id);
    let given = || start.arrays.keys();
    let changed: Vec<Term> =
        given().filter(|own| start.arrays[*own] != end.arrays[*own]).cloned().collect();
    // Any array of the same type may be the one that is changed.
    let shared: Vec<Term> =
        given().filter(|own| changed.iter().any(|other| other.ty() == own.ty())).cloned().collect();
    let mut requires = preconditions(&run.needs, &run.lemmas);
    if run.style == Style::Unshared {
        for (position, own) in shared.iter().enumerate() {
            let others = shared[..position].iter().filter(|other| other.ty() == own.ty());
            let at_risk = others.filter(|other| changed.contains(own) || changed.contains(other));
            requires.extend(at_risk.map(|other| ne(other, own)));
        }
    }
    let facts = [run.lemmas.clone(), requires.clone()].concat();
    let ensures = postconditions(end, &Ty::of(method.result.as_ref()?)?, &changed, &facts)?;
    if ensures.is_empty()
        || requires.len() + ensures.len() > MOST_CLAUSES
        || requires.iter().any(|own| own.is(false))
    {
        return None;
    }

    let words = run.project.body_tokens(id);
    let is_spare = |name: &&str| {
        !words.contains(name) && method.parameters.iter().all(|own| own.name != **name)
    };
    let printer = Printer {
        place: Place::Entry,
        assigned: &assigned(method.code.as_ref()?),
        changed: &shared,
        spare_names: &BOUND_NAMES.into_iter().filter(is_spare).collect::<Vec<_>>(),
        bound: Vec::new(),
    };
    let mut clauses = lines(&printer, "requires", &requires)?;
    clauses.extend(lines(&printer.at(Place::Postcondition), "ensures", &ensures)?);

    let used = models_used(run, requires.iter().chain(&ensures));
    let mut loops = Vec::new();
    for (start, own) in &run.loops {
        let is_wanted = |claim: &&Term| models_in(claim).all(|name| used.contains(name));
        let invariants: Vec<Term> = own.invariants.iter().filter(is_wanted).cloned().collect();
        let mut written = lines(&printer.at(Place::Loop), "maintaining", &invariants)?;
        written.push(format!("decreases {};", printer.at(Place::Loop).expr(&own.measure)?));
        loops.push((*start, written));
    }
    let mut models = Vec::new();
    // A callee's are declared with its own contract.
    let is_declared = |name: &str| run.project[id.class].methods.iter().any(|own| own.name == name);
    for name in used.iter().filter(|name| !is_declared(name)) {
        models.extend(declaration(&printer, name, &run.models[*name])?);
    }
    Some(Derived { clauses, models, loops })
}

fn lines(printer: &Printer<'_>, keyword: &str, claims: &[Term]) -> Option<Vec<String>> {
    let claims = claims.iter().map(spelt_out).filter(|claim| !claim.is(true));
    // What says several things at length is easier to read as several clauses.
    let parts =
        claims.flat_map(|claim| if claim.has_a_binder() { claim.conjuncts() } else { vec![claim] });
    let line = |claim: Term| Some(format!("{keyword} {};", printer.expr(&claim)?));
    parts.map(|claim| line(claim).filter(|line| line.len() <= LONGEST_CLAUSE)).collect()
}

fn models_in(term: &Term) -> impl Iterator<Item = &str> {
    term.descendants().into_iter().filter_map(|part| match part.op() {
        Op::Model(name, _) => Some(name.as_str()),
        _ => None,
    })
}

/// The model methods that these clauses call, however indirectly.
fn models_used<'a>(run: &'a Run<'_>, clauses: impl Iterator<Item = &'a Term>) -> BTreeSet<&'a str> {
    let (mut used, mut pending) = (BTreeSet::new(), Vec::from_iter(clauses.flat_map(models_in)));
    while let Some(name) = pending.pop() {
        if used.insert(name) {
            let Model { requires, body, .. } = &run.models[name];
            pending.extend(requires.iter().chain([body]).flat_map(models_in));
        }
    }
    used
}

fn declaration(printer: &Printer<'_>, name: &str, model: &Model) -> Option<Vec<String>> {
    let printer = printer.at(Place::ModelContract);
    let mut written = lines(&printer, "requires", &model.requires)?;
    written.extend(lines(&printer, "ensures", &model.ensures)?);
    written.push(format!("measured_by {};", printer.expr(&model.measure)?));
    let mut parameters = Vec::new();
    for parameter in &model.parameters {
        parameters.push(format!("{} {}", parameter.ty.name(), printer.expr(&parameter.term())?));
    }
    written.push(format!(
        "public static pure model {} {name}({}) {{",
        model.ty.name(),
        parameters.join(", ")
    ));
    written.push(format!("    return {};", printer.at(Place::ModelBody).expr(&model.body)?));
    written.push("}".to_owned());
    Some(written)
}
