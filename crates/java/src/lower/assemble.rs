//! The program's text: the methods that were asked for, and each declaration that those name.

use std::collections::{BTreeSet, HashMap};

use laurel_symbolic::make::{implies, int, slice, sub};
use laurel_syntax::{Expr, ExprKind, LineIndex, Op, SourceFile, Substitution};

use super::back::Glossary;
use super::print::{Printer, listed};
use super::program::Program;
use super::quantifiers::POSITION;
use super::routine::Routine;
use super::steps::{Action, Clause, Source, Step, every_step};
use super::types::{Slot, Ty, in_one_state};
use super::{Lowered, LoweredMember, Origin, Refusal, Role, names};
use crate::project::{ClassId, MethodId};

/// One method that the solver cannot settle would otherwise hold up all the others for long.
const SECONDS_FOR_A_METHOD: usize = 15;

struct Declaration {
    name: String,
    /// The name of the class that it is a member of.
    class: Option<String>,
    lines: Vec<(String, Option<Origin>)>,
    member: Option<LoweredMember>,
}

impl Program<'_> {
    pub(super) fn assemble(mut self, methods: &[MethodId]) -> Lowered {
        let (mut roots, mut refused) = (Vec::new(), Vec::new());
        for &id in methods {
            match self
                .routine(id)
                .and_then(|routine| routine.steps.as_ref().map(drop).map_err(Clone::clone))
            {
                Ok(()) => roots.push(self.name_of(id, false)),
                Err(refusal) => refused.push((id, refusal)),
            }
        }
        let mut all = prelude();
        for index in 0..self.folds.len() {
            all.push(self.fold(index));
        }
        for (id, routine) in self.routines.clone() {
            let Ok(routine) = routine else { continue };
            all.extend(
                routine.signature.gives_a_value().then(|| self.declaration(id, &routine, true)),
            );
            all.push(self.declaration(id, &routine, false));
        }
        // Printing a class's fields may bring up more classes.
        let mut next = 0;
        while let Some(&class) = self.classes.get(next) {
            all.push(self.class(class));
            next += 1;
        }
        let glossary = Glossary::new(&mut self);
        written(needed(all, roots), refused, glossary)
    }

    fn declaration(&mut self, id: MethodId, routine: &Routine, is_function: bool) -> Declaration {
        let Routine { signature, contract, effects, origin, .. } = routine;
        let (name, at) = (self.name_of(id, is_function), Some(origin));
        let mut printer = Printer::default();
        printer.has_thrown = !effects.throws.is_empty();
        let parameters = listed(
            signature
                .parameters
                .iter()
                .map(|(name, slot)| self.variable(name, slot))
                .collect::<Vec<_>>(),
        );
        let is_nullable = signature.result.is_nullable
            || (printer.has_thrown && signature.result.ty.is_reference());
        let result = self
            .variable(signature.result_name(), &Slot { is_nullable, ..signature.result.clone() });
        let mut results =
            Vec::from_iter((signature.result.ty != Ty::Void).then(|| result.to_string()));
        results.extend(printer.has_thrown.then(|| format!("{}: int", names::THROWN)));
        let (keyword, results) = match is_function {
            true => ("function", format!(": ({result})")),
            false if results.is_empty() => ("method", String::new()),
            false => ("method", format!(" returns ({})", listed(results))),
        };
        printer.line(
            at,
            format_args!(
                "{keyword} {{:timeLimit {SECONDS_FOR_A_METHOD}}} {name}({parameters}){results}"
            ),
        );
        printer.clauses("requires", &contract.requires);
        let body =
            if is_function { routine.as_expression() } else { routine.steps.as_deref().ok() };
        let frame = match is_function {
            true if body.is_some() && !routine.is_recursive && !self.is_shallow(id, signature) => {
                "reads *".to_owned()
            }
            true => {
                let this = signature
                    .has_receiver
                    .then(|| ("this".to_owned(), Slot::plain(Ty::Object(id.class))));
                self.reads(this.iter().chain(&signature.parameters))
            }
            false if effects.frame.is_empty() => String::new(),
            false => format!("modifies {}", listed(&effects.frame)),
        };
        if !frame.is_empty() {
            printer.line(at, format_args!("  {frame}"));
        }
        let ensures = contract.ensures.iter().map(|clause| match is_function {
            true => Clause { claim: in_one_state(&clause.claim), origin: clause.origin.clone() },
            false => clause.clone(),
        });
        printer.clauses("ensures", &ensures.collect::<Vec<_>>());
        printer.clauses("decreases", &contract.measure);
        match body {
            // With no promise at all, a declaration that has no body would not count as an assumption.
            None => printer.line(at, "  ensures true"),
            Some(steps) if is_function => {
                printer.line(at, "{");
                printer.indented(|printer| printer.expression(steps.iter().collect()));
                printer.line(at, "}");
            }
            Some(steps) => {
                printer.line(at, "{");
                printer.rest_of_block(origin, steps);
            }
        }
        let class = signature.has_receiver.then(|| self.class_name(id.class));
        let start =
            |step: &Step| if let Action::Loop(own) = &step.action { Some(own.start) } else { None };
        let member = LoweredMember {
            id,
            name: class.as_ref().map_or(name.clone(), |class| format!("{class}.{name}")),
            is_function,
            is_straightforward: every_step(body.unwrap_or_default())
                .into_iter()
                .all(is_straightforward),
            trusted: routine.steps.as_ref().err().cloned(),
            readings: contract.readings.clone(),
            loops: every_step(body.unwrap_or_default()).into_iter().filter_map(start).collect(),
            parameters: signature.parameters.iter().map(|(name, _)| name.clone()).collect(),
            variables: routine.variables.clone(),
        };
        Declaration { name, class, lines: printer.lines, member: Some(member) }
    }

    /// The clause for a function of these values: they, their fields and their elements.
    fn reads<'s>(&self, values: impl Iterator<Item = &'s (String, Slot)>) -> String {
        let mut read = Vec::new();
        for (name, slot) in values.filter(|(_, slot)| slot.ty.is_reference()) {
            let own = Expr::name(name);
            match &slot.ty {
                _ if slot.is_nullable => {}
                Ty::Array(element) if element.is_reference() => read.push(slice(&own, None, None)),
                Ty::Object(class) => {
                    let fields = self.fields_of(&own, *class).into_iter();
                    read.extend(
                        fields.filter(|(_, slot)| slot.ty.is_reference()).map(|(field, _)| field),
                    );
                }
                _ => {}
            }
            read.push(own);
        }
        if read.is_empty() { String::new() } else { format!("reads {}", listed(read.iter().rev())) }
    }

    fn fold(&mut self, index: usize) -> Declaration {
        let captured = self.folds[index].captured.clone();
        let parameters: Vec<String> = captured
            .iter()
            .map(|(name, slot)| format!("{}, ", self.variable(name, slot)))
            .collect();
        let (reads, fold) = (self.reads(captured.iter()), &self.folds[index]);
        let (first, end) = (Expr::name("first"), Expr::name("end"));
        let last = sub(&end, &int(1));
        let at = |expr: &Expr, position: &Expr| {
            expr.substitute(&Substitution::from([(POSITION.to_owned(), position.clone())]))
        };
        let (unit, sign) = if fold.word == "\\product" { (int(1), "*") } else { (int(0), "+") };
        let term = match &fold.filter {
            Some(filter) => ExprKind::If(filter.clone(), fold.term.clone(), unit.clone()).into(),
            None => fold.term.clone(),
        };
        let (name, origin, mut printer) =
            (fold.name.clone(), Some(&fold.origin), Printer::default());
        printer.line(
            origin,
            format_args!(
                "ghost function {name}({}first: int, end: int): (total: int)",
                parameters.concat()
            ),
        );
        // An index that moves evenly is in range throughout if it is at both ends. Dafny checks that.
        if let Some(needs) =
            Expr::all(fold.needs.iter().flat_map(|need| [at(need, &first), at(need, &last)]))
        {
            printer.line(
                origin,
                format_args!("  requires {}", implies(&Expr::binary(Op::Lt, &first, &end), &needs)),
            );
        }
        printer.line(origin, format_args!("  {reads}"));
        if fold.word == "\\num_of" {
            printer.line(origin, "  ensures 0 <= total && (first <= end ==> total <= end - first)");
        }
        printer.line(origin, "  decreases end - first");
        let arguments: String = captured.iter().map(|(name, _)| format!("{name}, ")).collect();
        let rest = format!("{name}({arguments}first, {last})");
        printer.line(
            origin,
            format_args!(
                "{{ if end <= first then {unit} else {rest} {sign} ({}) }}",
                at(&term, &last)
            ),
        );
        Declaration { name, class: None, lines: printer.lines, member: None }
    }

    /// Its fields, and a constructor that takes the value of each. Its methods and its `}` come later.
    fn class(&mut self, id: ClassId) -> Declaration {
        let (name, mut printer) = (self.class_name(id), Printer::default());
        printer.line(None, format_args!("class {name} {{"));
        let (mut parameters, mut promises, mut assignments) =
            (Vec::new(), String::new(), String::new());
        for (position, (field, slot)) in self.fields(id).iter().enumerate() {
            let (own, value) = (names::field(&field.variable.name), format!("value{position}"));
            printer.line(None, format_args!("  var {}", self.variable(&own, slot)));
            parameters.push(self.variable(&value, slot));
            promises += &format!(" ensures {own} == {value}");
            assignments += &format!(" {own} := {value};");
        }
        printer.line(
            None,
            format_args!("  constructor ({}){promises} {{{assignments} }}", listed(parameters)),
        );
        Declaration { name: name.clone(), class: Some(name), lines: printer.lines, member: None }
    }
}

fn is_straightforward(step: &Step) -> bool {
    !matches!(step.action, Action::Assert(_) | Action::Loop(_))
        && !matches!(step.source(), Some(Source::Method(_)))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '\'')
        .filter(|word| !word.is_empty())
}

fn prelude() -> Vec<Declaration> {
    let line = |text: &str| match text.split_once(" // ") {
        Some((code, fault)) => {
            (code.to_owned(), Some(Origin { place: None, role: Role::Check(fault.to_owned()) }))
        }
        None => (text.to_owned(), None),
    };
    let declaration = |paragraph: &str| Declaration {
        name: words(paragraph).nth(1).unwrap_or_default().to_owned(),
        class: None,
        lines: paragraph.lines().map(line).collect(),
        member: None,
    };
    include_str!("prelude.dfy").split("\n\n").skip(1).map(declaration).collect()
}

/// The declarations that the roots name, however indirectly, in the order that they had.
fn needed(all: Vec<Declaration>, roots: Vec<String>) -> Vec<Declaration> {
    let positions: HashMap<&str, usize> =
        all.iter().enumerate().map(|(position, own)| (own.name.as_str(), position)).collect();
    let mut pending: Vec<&str> = roots.iter().map(String::as_str).collect();
    let mut kept = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if let Some(&position) = positions.get(name)
            && kept.insert(position)
        {
            let own = &all[position];
            pending.extend(
                own.lines.iter().flat_map(|(line, _)| words(line)).chain(own.class.as_deref()),
            );
        }
    }
    all.into_iter()
        .enumerate()
        .filter(|(position, _)| kept.contains(position))
        .map(|(_, own)| own)
        .collect()
}

fn written(
    all: Vec<Declaration>,
    refused: Vec<(MethodId, Refusal)>,
    glossary: Glossary,
) -> Lowered {
    let (mut text, mut origins) = (String::new(), Vec::new());
    let mut write = |line: &str, origin: Option<Origin>, declaration: &str| {
        text += line;
        text.push('\n');
        origins.push((origin, declaration.to_owned()));
    };
    let is_class = |own: &Declaration| own.class.as_ref() == Some(&own.name);
    for outer in all.iter().filter(|own| own.class.is_none() || is_class(own)) {
        let members =
            all.iter().filter(|own| own.class.as_ref() == Some(&outer.name) && !is_class(own));
        for own in [outer].into_iter().chain(members) {
            for (line, origin) in &own.lines {
                write(
                    line,
                    origin.clone(),
                    own.member.as_ref().map_or(&own.name, |member| &member.name),
                );
            }
        }
        write(if is_class(outer) { "}" } else { "" }, None, "");
    }
    Lowered {
        lines: LineIndex::new(text.clone()),
        file: SourceFile::new("Java.dfy", text),
        members: all.into_iter().filter_map(|own| own.member).collect(),
        refused,
        origins,
        glossary,
    }
}
