//! The program's text: the methods that were asked for, and each declaration that those name.

use std::collections::{BTreeSet, HashMap};

use laurel_symbolic::make::{field, slice};
use laurel_syntax::{Expr, LineIndex, SourceFile};

use super::back::Glossary;
use super::print::{Printer, listed};
use super::program::Program;
use super::routine::Routine;
use super::steps::{Action, Clause, Source, Step, every_step};
use super::tables::table;
use super::types::{Slot, Ty, in_one_state};
use super::{Lowered, LoweredMember, Origin, Refusal, Role, names};
use crate::project::MethodId;

/// One method that the solver cannot settle would otherwise hold up all the others for long.
const SECONDS_FOR_A_METHOD: usize = 15;

pub(super) struct Declaration {
    pub(super) name: String,
    /// The name of the class that it is a member of.
    pub(super) class: Option<String>,
    pub(super) lines: Vec<(String, Option<Origin>)>,
    pub(super) member: Option<LoweredMember>,
    /// A declaration that has to be there too, though this one does not name it.
    pub(super) companion: Option<String>,
}

impl Declaration {
    pub(super) fn outermost(name: String, printer: Printer) -> Self {
        Self { name, class: None, lines: printer.lines, member: None, companion: None }
    }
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
            if routine.signature.gives_a_value() && self.can_be_a_function(id, &routine) {
                all.push(self.declaration(id, &routine, true));
            }
            all.push(self.declaration(id, &routine, false));
        }
        all.push(self.class_of_statics());
        // Printing a class's fields may bring up more classes.
        let mut next = 0;
        while let Some(&class) = self.classes.get(next) {
            if self.is_plain(class) {
                all.extend(self.class(class));
            } else {
                all.push(self.enumeration(class));
            }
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
            || (printer.has_thrown && signature.result.ty.can_be_null());
        let result = self
            .variable(signature.result_name(), &Slot { is_nullable, ..signature.result.clone() });
        let mut results =
            Vec::from_iter((signature.result.ty != Ty::Void).then(|| result.to_string()));
        results.extend(printer.has_thrown.then(|| format!("{}: int", names::THROWN)));
        let table = table(&name, routine).filter(|_| is_function);
        // The table says all, and the definition would only lead the solver astray.
        let is_tabled = table.as_ref().is_some_and(|table| table.is_whole);
        let (keyword, results) = match is_function {
            true if is_tabled => ("opaque function", format!(": ({result})")),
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
        let this = ("this".to_owned(), Slot::plain(Ty::Object(id.class)));
        let inputs =
            [Vec::from_iter(signature.has_receiver.then_some(this)), signature.parameters.clone()]
                .concat();
        let frame = match is_function {
            true if body.is_some() && !routine.is_recursive && !self.is_shallow(id, signature) => {
                "reads *".to_owned()
            }
            true => self.reads(inputs.iter()),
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
        let rows = table.map(|table| Clause { claim: table.claim, origin: origin.clone() });
        printer.clauses("ensures", &ensures.filter(|_| !is_tabled).chain(rows).collect::<Vec<_>>());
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
        let stands_for_method = is_function && body.is_none() && routine.steps.is_ok();
        let steps = every_step(body.unwrap_or_default());
        let member = LoweredMember {
            id,
            name: class.as_ref().map_or(name.clone(), |class| format!("{class}.{name}")),
            is_function,
            stands_for_method,
            is_determined: inputs.iter().all(|(name, slot)| self.is_all_read(name, slot)),
            assumes: steps.iter().any(|step| matches!(step.action, Action::Assume(_))),
            is_straightforward: steps.iter().copied().all(is_straightforward),
            trusted: routine.steps.as_ref().err().cloned(),
            readings: contract.readings.clone(),
            loops: steps.into_iter().filter_map(start).collect(),
            parameters: signature.parameters.iter().map(|(name, _)| name.clone()).collect(),
            variables: routine.variables.clone(),
        };
        let companion = stands_for_method.then(|| self.name_of(id, false));
        Declaration { name, class, lines: printer.lines, member: Some(member), companion }
    }

    /// The clause for a function of these values: they, their fields and their elements.
    pub(super) fn reads<'s>(&self, values: impl Iterator<Item = &'s (String, Slot)>) -> String {
        let mut read = Vec::new();
        for (name, slot) in values {
            for (own, slot) in self.with_fields_of(name, slot) {
                let has_rows = matches!(&slot.ty, Ty::Array(element) if element.is_reference());
                let rows = (has_rows && !slot.is_nullable).then(|| slice(&own, None, None));
                read.extend(slot.ty.is_reference().then_some(own).into_iter().chain(rows));
            }
        }
        if read.is_empty() { String::new() } else { format!("reads {}", listed(read)) }
    }

    /// A variable, and then the fields of what it holds.
    fn with_fields_of(&self, name: &str, slot: &Slot) -> Vec<(Expr, Slot)> {
        let own = Expr::name(name);
        let fields = match slot.ty {
            _ if slot.is_nullable => Vec::new(),
            Ty::Object(class) => self.fields_of(&own, class),
            Ty::Statics => self
                .statics
                .iter()
                .map(|each| (field(&own, &each.name), each.slot.clone()))
                .collect(),
            _ => Vec::new(),
        };
        [vec![(own, slot.clone())], fields].concat()
    }

    /// Whether [`Self::reads`] covers all that can be reached from a variable.
    fn is_all_read(&self, name: &str, slot: &Slot) -> bool {
        let is_flat = |slot: &Slot| match &slot.ty {
            Ty::Array(element) => match &**element {
                Ty::Array(inner) => !inner.is_reference() && !slot.is_nullable,
                other => !other.is_reference(),
            },
            other => !other.is_reference(),
        };
        let are_fields_flat =
            self.with_fields_of(name, slot)[1..].iter().all(|(_, own)| is_flat(own));
        match slot.ty {
            Ty::Object(class) => {
                are_fields_flat && !slot.is_nullable && !class.is_library() && !self.is_trait(class)
            }
            Ty::Statics => are_fields_flat,
            _ => is_flat(slot),
        }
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
        companion: None,
    };
    include_str!("prelude.dfy").split("\n\n").skip(1).map(declaration).collect()
}

/// The declarations that the roots name, however indirectly, in the order that they had.
fn needed(all: Vec<Declaration>, roots: Vec<String>) -> Vec<Declaration> {
    let mut positions: HashMap<&str, usize> =
        all.iter().enumerate().map(|(position, own)| (own.name.as_str(), position)).collect();
    // A datatype may be named only by its constructors.
    let text = positions["NullableText'"];
    positions.extend([("Text'", text), ("Null'", text)]);
    let mut pending: Vec<&str> = roots.iter().map(String::as_str).collect();
    let mut kept = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if let Some(&position) = positions.get(name)
            && kept.insert(position)
        {
            let own = &all[position];
            pending.extend(
                own.lines
                    .iter()
                    .flat_map(|(line, _)| words(line))
                    .chain(own.class.as_deref())
                    .chain(own.companion.as_deref()),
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
