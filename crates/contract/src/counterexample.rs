//! Values that break an implication. The evaluator suggests them, and Dafny confirms them.

use std::collections::BTreeSet;

use laurel_core::suspicion::Values;
use laurel_syntax::ast::{CallableKind, ItemKind};
use laurel_syntax::{
    Collection, Context, Expr, ExprKind, Program, Span, Substitution, Type, parse_expression,
};

use crate::facts::{fuel, reveals};
use crate::implication::{Implication, parsed, words};
use crate::scratch::{Claim, Extras, Scratch, clauses};
use crate::signature::{Signature, name_of};
use crate::sketch::{Case, inputs_between, outcomes_between};
use crate::subject::{Subject, one_line};

const MOST_CASES: usize = 3;
/// The evaluator reaches smaller numbers and sizes by itself.
const SMALL: i64 = 3;
/// How many of the clauses' larger numbers are tried as inputs.
const MOST_BOUNDS: usize = 4;
const TRIAL: &str = "Trial'";
/// An input that is not the member's. It varies what the trial does.
const CHOICE: &str = "choice'";

/// Cases that seem to meet the premises and break the goal, the simplest first.
pub(crate) fn suspects(implication: &Implication<'_>) -> Vec<Case> {
    let mut cases = run_trial(implication, None);
    let callable = implication.subject.callable();
    let results = if implication.given.is_some() { &callable.results[..] } else { &[] };
    for bound in bounds(implication) {
        for variable in callable.parameters.iter().chain(results) {
            if cases.is_empty() {
                cases = cases_near(implication, name_of(variable), &variable.ty, bound);
            }
        }
    }
    cases.truncate(MOST_CASES);
    cases
}

/// The scratch methods whose verdicts tell whether a case is a counterexample.
pub(crate) struct Confirmation {
    breaks_the_goal: String,
    meets_the_precondition: String,
    cannot_arise: String,
}

impl Confirmation {
    pub(crate) fn pose(scratch: &mut Scratch, implication: &Implication<'_>, case: &Case) -> Self {
        let Implication { subject, requires, given, goal } = implication;
        let mut before = equations(&case.before);
        before.extend(distinct_arrays(subject));
        let mut after = equations(&case.after);
        let new_arrays = subject.callable().results.iter().filter(|result| result.ty.is("array"));
        after.extend(new_arrays.map(|result| format!("fresh({})", result.name)));
        let all_of_goal: Vec<String> = goal.iter().map(|clause| format!("({clause})")).collect();
        let mut verdict = given.clone().unwrap_or_default();
        verdict.push(format!("!({})", all_of_goal.join(" && ")));

        let extras = Extras {
            is_concrete: true,
            attributes: fuel(implication),
            before: reveals(implication),
            ..Extras::default()
        };
        // The clauses may be well formed only under the precondition.
        let allowed = [&before[..], requires].concat();
        let outcome = given.as_ref().map(|_| &after[..]);
        let mut pose = |requires: &[String], given, goal: &[String]| {
            scratch.pose(subject, Claim { requires, given, goal }, &extras).goal
        };
        Self {
            breaks_the_goal: pose(&allowed, outcome, &verdict),
            meets_the_precondition: pose(&before, None, requires),
            cannot_arise: pose(&allowed, outcome, &["false".to_owned()]),
        }
    }

    pub(crate) fn members(&self) -> [String; 3] {
        [&self.breaks_the_goal, &self.meets_the_precondition, &self.cannot_arise].map(String::clone)
    }

    pub(crate) fn holds(&self, proved: &BTreeSet<String>) -> bool {
        proved.contains(&self.breaks_the_goal)
            && proved.contains(&self.meets_the_precondition)
            && !proved.contains(&self.cannot_arise)
    }
}

pub(crate) fn describe(subject: &Subject, Case { before, after }: &Case) -> String {
    let listed = |values: &Values| {
        let each =
            values.iter().map(|(name, value)| format!("`{} == {value}`", subject.outward(name)));
        each.collect::<Vec<_>>().join(" and ")
    };
    match (listed(before), listed(after)) {
        (before, after) if after.is_empty() => before,
        (before, after) if before.is_empty() => format!("the outcome {after}"),
        (before, after) => format!("the outcome {after} for {before}"),
    }
}

/// The larger numbers that the clauses and their functions name. They may part ways at one.
fn bounds(implication: &Implication<'_>) -> Vec<i64> {
    let program = &implication.subject.program;
    let definitions = implication.functions().into_iter();
    let definitions = definitions.map(|id| &program.text(id)[program[id].item.span]);
    let texts = implication.clauses().map(String::as_str).chain(definitions);
    let numbers = texts.flat_map(words).filter_map(|word| word.replace('_', "").parse().ok());
    let large: BTreeSet<i64> =
        numbers.filter(|&number| SMALL < number && number < i64::MAX).collect();
    large.into_iter().rev().take(MOST_BOUNDS).collect()
}

/// Cases in which one parameter or result, or its size, is about `bound`.
fn cases_near(implication: &Implication<'_>, name: &str, ty: &Type, bound: i64) -> Vec<Case> {
    if ty.is("int") || ty.is("nat") {
        let sign =
            if ty.is("int") { format!("(1 - {CHOICE} / 3 % 2 * 2)") } else { "1".to_owned() };
        let value = format!("{name} == {sign} * ({bound} - 1 + {CHOICE} % 3)");
        return run_trial(implication, Some(value));
    }
    // The evaluator makes no large collection, but a size alone can break a precondition.
    let size: Expr = if ty.is("array") {
        ExprKind::Field(Expr::name(name), "Length".to_owned()).into()
    } else {
        ExprKind::Size(Expr::name(name)).into()
    };
    let goal = parsed(&implication.goal);
    let is_bounded = goal.iter().flat_map(Expr::descendants).any(|part| *part == size);
    if implication.given.is_some() || !is_bounded {
        return Vec::new();
    }
    let mut known = vec![(size, (bound + 1).to_string())];
    if ty.argument(0).is("int") || ty.argument(0).is("nat") {
        // Zeros meet most of what else may be asked, such as an order.
        let zeros = format!("seq({}, _ => 0)", bound + 1);
        if ty.is("array") {
            known.push((ExprKind::Slice(Expr::name(name), None, None).into(), zeros));
        } else if ty.is("seq") {
            known.push((Expr::name(name), zeros));
        }
    }
    let case = |(term, value): (Expr, String)| {
        Some(Case { before: vec![(term, parse_expression(&value).ok()?)], after: Vec::new() })
    };
    known.into_iter().filter_map(case).collect()
}

/// Has the evaluator run a method that calls the member, and vary what comes out.
///
/// The evaluator reports parameters and results only. So the trial has a parameter for the old
/// value of each field, and a result for its new one.
fn run_trial(implication: &Implication<'_>, fixed: Option<String>) -> Vec<Case> {
    let Implication { subject, requires, given, goal } = implication;
    let mut signature = Signature::of(subject, false);
    signature.parameters.push(format!("{CHOICE}: nat"));
    let mut defined: Vec<String> = fixed.into_iter().collect();
    let mut holds = given.clone().unwrap_or_default();
    let mut field_names = Substitution::new();
    let mut body = String::new();
    if !subject.is_constructor() && subject.callable().kind != CallableKind::Lemma {
        body += &signature.call_statement(&subject.decl().item.name);
    }
    let frame = subject.frame();
    for (index, (name, ty)) in fields(subject).into_iter().enumerate() {
        let (old, new) = (format!("{name}'old"), format!("{name}'new"));
        if !subject.is_constructor() {
            signature.parameters.push(format!("{old}: {ty}"));
            defined.push(format!("{old} == {name}"));
        }
        if given.is_some() && !subject.is_function() && !frame.is_empty() {
            signature.results.push(format!("{new}: {ty}"));
            if frame.iter().any(|part| part == "this" || part.ends_with(&format!("`{name}"))) {
                body +=
                    &format!("\nif {CHOICE} == {index} {{ var o' := this; o'.{name} := {new}; }}");
            }
            body += &format!("\n{new} := {name};");
            holds.push(format!("{new} == {name}"));
        }
        field_names.extend([(old, Expr::name(&name)), (new, Expr::name(&name))]);
    }
    let is_parameter =
        |part: &&String| subject.callable().parameters.iter().any(|known| known.name == **part);
    let arrays: Vec<String> = match subject.is_function() {
        true => Vec::new(),
        false => frame.iter().filter(is_parameter).cloned().collect(),
    };
    // The numbers and characters that a member's clauses name turn up in its inputs.
    let trial = format!(
        "{}{}{}{}{}\n{{\n{body}\n}}",
        signature.head("method", "", TRIAL),
        signature.returns(),
        clauses("requires", &[&defined[..], requires].concat()),
        clauses("modifies", &arrays),
        clauses("ensures", &[&holds[..], goal].concat()),
    );
    let mut scratch = Scratch::of(subject);
    scratch.declare_beside(subject, &trial);
    let files = scratch.files();
    let program = Program::new(files.iter().map(|file| &*file.text));
    let Some(id) = program.find(&subject.sibling(TRIAL)) else { return Vec::new() };

    let (context, requires) =
        (Context::new(&program, id), parsed(&[&defined[..], requires].concat()));
    let mut cases = match given {
        Some(_) => outcomes_between(&context, &requires, &parsed(&holds), &parsed(goal)),
        None => inputs_between(&context, &requires, &parsed(goal)),
    };
    for case in &mut cases {
        case.before.retain(|(name, _)| name.as_name() != Some(CHOICE));
        for (name, _) in case.before.iter_mut().chain(&mut case.after) {
            *name = name.substitute(&field_names);
        }
    }
    let mut seen = BTreeSet::new();
    cases.retain(|case| seen.insert(describe(subject, case)));
    cases
}

/// The name and type of each field of the member's object whose values can be written down.
fn fields(subject: &Subject) -> Vec<(String, String)> {
    let program = &subject.program;
    let Some(owner) = program.receiver_of(subject.id) else { return Vec::new() };
    let is_reference = |word: &str| {
        let declared = program.lookup_type(owner, word).map(|id| &program[id].item.kind);
        word.starts_with("object") || matches!(declared, Some(ItemKind::Class { .. }))
    };
    let mut found = Vec::new();
    for decl in program.members(owner) {
        let after_name = Span::new(decl.item.name_span.end, decl.item.span.end);
        if let ItemKind::Field { value: None, .. } = decl.item.kind {
            let written = one_line(subject.text(), subject.tokens(after_name));
            let ty = written.trim_matches([':', ';', ' ']);
            if !ty.contains(':') && !words(ty).into_iter().any(is_reference) {
                found.push((decl.item.name.clone(), ty.to_owned()));
            }
        }
    }
    found
}

/// The evaluator never passes one array twice.
fn distinct_arrays(subject: &Subject) -> Vec<String> {
    let parameters = &subject.callable().parameters;
    let mut found = Vec::new();
    for (index, one) in parameters.iter().enumerate().filter(|(_, one)| one.ty.is("array")) {
        let others = parameters[..index].iter().filter(|other| other.ty == one.ty);
        found.extend(others.map(|other| format!("{} != {}", one.name, other.name)));
    }
    found
}

/// The elements are spelled out too, since they are what a quantifier's triggers need.
fn equations(values: &Values) -> Vec<String> {
    let mut all = Vec::new();
    for (variable, value) in values {
        all.push(format!("{variable} == {value}"));
        let list = match variable.kind() {
            ExprKind::Slice(array, ..) => array,
            _ => variable,
        };
        match value.kind() {
            ExprKind::Display(Collection::Seq, elements) => {
                for (index, element) in elements.iter().enumerate() {
                    all.push(format!("{list}[{index}] == {element}"));
                }
            }
            ExprKind::Display(Collection::Set, elements) => {
                all.extend(elements.iter().map(|element| format!("{element} in {variable}")));
            }
            ExprKind::Display(Collection::Map, entries) => {
                let keys = entries.iter().step_by(2);
                all.extend(keys.map(|key| format!("{key} in {variable}")));
            }
            _ => {}
        }
    }
    all
}
