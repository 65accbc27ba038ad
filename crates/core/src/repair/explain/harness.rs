//! The declarations that put a script to Dafny. They stand beside the member.
//!
//! - [`RUN`] has the member's signature, requires the suspected inputs, and goes through the script.
//! - [`CALLER`] sets those inputs up and calls it, which shows that they exist.
//! - [`TWIN`] is [`RUN`] with `assert false` for its finale. Dafny must *not* prove it: if it does,
//!   something on the way is contradictory, and the run shows nothing.

use laurel_syntax::ast::{Callable, CallableKind, ClauseKind};
use laurel_syntax::{DeclId, Expr, ExprKind, Program, Span, Symbol, Variable};

use super::script::Line;
use crate::suspicion::{Claim, Suspicion};

pub(super) const RUN: &str = "laurel'Run";
pub(super) const CALLER: &str = "laurel'Inputs";
pub(super) const TWIN: &str = "laurel'Twin";
/// It follows the finale, so that nothing after that is checked.
pub(super) const END_OF_RUN: &str = "assume {:axiom} false;";
/// How often Dafny may unfold a recursive function. The inputs are small.
const FUEL: usize = 8;

pub(super) struct Harness {
    pub(super) text: String,
    /// Where each line of help stands in the text, in either copy.
    pub(super) help: Vec<(Span, String)>,
}

/// `None` for a member whose specification is more than its own text says.
pub(super) fn harness(
    program: &Program,
    member: DeclId,
    suspicion: &Suspicion,
    script: &[&Line],
) -> Option<Harness> {
    let is_unusual =
        ["twostate", "least", "greatest", "inductive", "iterator", "colemma", "copredicate"];
    if program.is_declared_with(member, &is_unusual) || !program.refined(member).is_empty() {
        return None;
    }
    let callable = program[member].callable()?;
    let header = Header::of(program, member, callable, suspicion)?;
    let has_help = script.iter().any(|line| matches!(line, Line::Help(_)));
    let has_lambda =
        suspicion.inputs.values.iter().any(|(_, it)| matches!(it.kind(), ExprKind::Binding(_)));
    let fuel = if has_help && !has_lambda { String::new() } else { fuel(program, member) };
    let mut harness = Harness { text: String::new(), help: Vec::new() };
    for name in [RUN, TWIN] {
        harness.text += &header.copy(name, &fuel);
        for line in script {
            harness.push(line, name == TWIN);
        }
        harness.text += "}\n";
    }
    harness.text += &header.caller();
    Some(harness)
}

impl Harness {
    fn push(&mut self, line: &Line, is_twin: bool) {
        let start = self.text.len();
        match line {
            Line::Code(code) => self.text += code,
            Line::Help(help) => {
                // What the first copy proves, its twin need not.
                let assumed = help.strip_prefix("assert").filter(|_| is_twin);
                self.text +=
                    &assumed.map_or_else(|| help.clone(), |it| format!("assume {{:axiom}}{it}"));
                self.help.push((Span::new(start, self.text.len()), help.clone()));
            }
            Line::Finale(finale) => {
                self.text += if is_twin { "assert false;" } else { finale };
                self.text.push('\n');
                self.text += END_OF_RUN;
            }
        }
        self.text.push('\n');
    }
}

/// What the three declarations are made from.
struct Header<'a> {
    program: &'a Program,
    member: DeclId,
    callable: &'a Callable,
    suspicion: &'a Suspicion,
    keyword: &'static str,
    /// As written, with their brackets.
    type_parameters: &'a str,
    /// The parameters and the results, from after the opening parenthesis.
    signature: String,
    /// A parameter for each object and each token.
    extras: Vec<&'a Variable>,
}

impl<'a> Header<'a> {
    fn of(
        program: &'a Program,
        member: DeclId,
        callable: &'a Callable,
        suspicion: &'a Suspicion,
    ) -> Option<Self> {
        let (decl, text) = (&program[member], program.text(member));
        let end =
            callable.clauses.first().map(|clause| clause.span).or(program.body(member))?.start;
        let mut tokens = program.tokens(decl.file, Span::new(decl.item.name_span.end, end)).iter();
        if !decl.item.type_parameters.is_empty() {
            tokens.find(|token| &text[token.span] == ">")?;
        }
        let opening = tokens.next()?.span;
        let signature = match callable.kind {
            CallableKind::Function => format!("{})", joined(&callable.parameters)),
            _ => text[opening.end..end].to_owned(),
        };
        let keyword = match callable.kind {
            CallableKind::Method if program.is_declared_with(member, &["constructor"]) => {
                "constructor"
            }
            CallableKind::Method if decl.item.has_modifier("ghost") => "ghost method",
            CallableKind::Method => "method",
            _ => "lemma",
        };
        let inputs = &suspicion.inputs;
        let extras =
            inputs.objects.iter().map(|object| &object.variable).chain(&inputs.tokens).collect();
        let type_parameters = &text[decl.item.name_span.end..opening.start];
        Some(Self {
            program,
            member,
            callable,
            suspicion,
            keyword,
            type_parameters,
            signature,
            extras,
        })
    }

    /// Up to the brace that opens the body. Nothing may leave the script early, hence `ensures false`.
    fn copy(&self, name: &str, fuel: &str) -> String {
        let Self { keyword, type_parameters, signature, .. } = self;
        let inputs = &self.suspicion.inputs;
        let scope =
            if self.program[self.member].item.has_modifier("static") { "static " } else { "" };
        let comma =
            if self.extras.is_empty() || self.callable.parameters.is_empty() { "" } else { ", " };
        let contents = inputs.objects.iter().flat_map(|object| &object.contents);
        let pins: String = contents.chain(&inputs.values).map(pin).collect();
        format!(
            "\n{scope}{keyword} {fuel} {name}{type_parameters}({}{comma}{signature}\n{}{pins}{}ensures false\n{{\n",
            joined(&self.extras),
            self.constants(),
            self.effects(self.keyword != "lemma"),
        )
    }

    fn caller(&self) -> String {
        let (program, inputs) = (self.program, &self.suspicion.inputs);
        let owner = &program[program[self.member].parent];
        let scope = if owner.is_type() { "static " } else { "" };
        let class = format!("{}{}", owner.item.name, angled(&owner.item.type_parameters));
        let contents = inputs.objects.iter().flat_map(|object| &object.contents);
        let mut body: String =
            contents.map(|(target, value)| format!("{target} := {value};\n")).collect();
        let (this, values): (Vec<_>, Vec<_>) =
            inputs.values.iter().partition(|(name, _)| name.as_name() == Some("this"));
        let receiver = match this.first() {
            Some((_, value)) => {
                let ghost = if self.keyword == "lemma" { "ghost " } else { "" };
                body += &format!("{ghost}var laurel'this: {class} := {value};\n");
                "laurel'this.".to_owned()
            }
            None if self.keyword == "constructor" => format!("var laurel'this := new {class}."),
            None => String::new(),
        };
        if self.callable.kind != CallableKind::Function && !self.callable.results.is_empty() {
            let names =
                (0..self.callable.results.len()).map(|index| format!("laurel'result{index}"));
            body += &format!("var {} := ", joined(names));
        }
        let extras = self.extras.iter().map(|extra| extra.name.clone());
        let arguments = joined(extras.chain(values.iter().map(|(_, value)| value.to_string())));
        // Dafny infers from a signature that a type has equality, and the inputs may need that.
        let type_parameters = program[self.member].item.type_parameters.iter();
        let sets = type_parameters.map(|name| format!("laurel'{name}'s: set<{name}>"));
        let parameters = joined(self.extras.iter().map(ToString::to_string).chain(sets));
        format!(
            "{scope}method {CALLER}{}({parameters})\n{}{}{{\n{body}{receiver}{RUN}{}({arguments});\n}}\n",
            self.type_parameters,
            self.constants(),
            self.effects(true),
            angled(&program[self.member].item.type_parameters),
        )
    }

    /// That the objects and the tokens differ, and what no assignment can set.
    fn constants(&self) -> String {
        let mut clauses = String::new();
        let objects = self.suspicion.inputs.objects.len();
        for (index, one) in self.extras.iter().enumerate() {
            for other in &self.extras[..index] {
                let is_any_object =
                    index < objects && (one.ty.is("object") || other.ty.is("object"));
                if one.ty == other.ty || is_any_object {
                    clauses += &format!("requires {} != {}\n", one.name, other.name);
                }
            }
        }
        let constants = self.suspicion.inputs.objects.iter().flat_map(|object| &object.constants);
        clauses + &constants.map(pin).collect::<String>()
    }

    fn effects(&self, is_method: bool) -> String {
        let mut clauses = String::new();
        for object in self.suspicion.inputs.objects.iter().filter(|_| is_method) {
            clauses += &format!("modifies {}\n", object.variable.name);
        }
        let is_star = |measure: &Expr| matches!(measure.kind(), ExprKind::Other(_));
        let measures =
            self.callable.clauses.iter().filter(|clause| clause.kind == ClauseKind::Decreases);
        if matches!(self.suspicion.breach.kind, Claim::Ending(_))
            || measures.flat_map(|it| &it.exprs).any(is_star)
        {
            clauses += "decreases *\n";
        }
        clauses
    }
}

/// A lambda cannot stand in a clause without parentheses.
fn pin((name, value): &(Expr, Expr)) -> String {
    format!("requires {name} == ({value})\n")
}

/// The functions whose bodies Dafny can be made to see.
fn functions(program: &Program, member: DeclId) -> impl Iterator<Item = DeclId> {
    let used = program.uses().all(member).into_iter();
    used.filter(|id| program[*id].callable().is_some_and(|callable| callable.value.is_some()))
}

pub(super) fn reveals(program: &Program, member: DeclId) -> Vec<Line> {
    let is_opaque = |id: &DeclId| program[*id].item.is_opaque();
    let paths = functions(program, member)
        .filter(is_opaque)
        .filter_map(|id| program.path_to(member, Symbol::Decl(id)));
    paths.map(|path| Line::Help(format!("reveal {path}();"))).collect()
}

fn fuel(program: &Program, member: DeclId) -> String {
    let is_recursive =
        |id: &DeclId| program.receiver_of(*id).is_none() && program.uses().all(*id).contains(id);
    let attribute = |id: DeclId| {
        // Dafny wants type arguments here, though the fuel is the same for all.
        let arguments = vec!["int".to_owned(); program[id].item.type_parameters.len()];
        let path = program.path_to(member, Symbol::Decl(id))?;
        Some(format!("{{:fuel {path}{}, {FUEL}}}", angled(&arguments)))
    };
    functions(program, member).filter(is_recursive).filter_map(attribute).collect()
}

fn angled(names: &[String]) -> String {
    if names.is_empty() { String::new() } else { format!("<{}>", names.join(", ")) }
}

fn joined<T: ToString>(parts: impl IntoIterator<Item = T>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}
