//! Turns a suspicion into a program that verifies only if the suspicion is right.
//!
//! It is a copy of the member for those inputs alone, with its loops unrolled. For a postcondition,
//! the copy promises the opposite. For any other claim, it assumes that the breach does not happen
//! and promises `false`. A second method calls the copy, which shows that the inputs are allowed.

use laurel_syntax::ast::{Block, Callable, CallableKind, ClauseKind, LoopHead, Stmt, StmtKind};
use laurel_syntax::{Collection, Context, DeclId, Expr, ExprKind, Program, Span, Symbol, lex};

use crate::suspicion::{Claim, Detour, Suspicion};

pub(super) const COPY: &str = "laurel'Run";
pub(super) const CALLER: &str = "laurel'Inputs";
/// How often Dafny may unfold a recursive function. The inputs are small.
const FUEL: usize = 8;
const MAX_LENGTH: usize = 60_000;

/// The two declarations, to stand beside the member. `None` for a member that has a `this`.
pub(super) fn declarations(
    program: &Program,
    member: DeclId,
    suspicion: &Suspicion,
) -> Option<String> {
    let (item, text) = (&program[member].item, program.text(member));
    let callable = item.callable()?;
    if program.receiver_of(member).is_some() {
        return None;
    }
    let context = Context::new(program, member);
    let mut copy = CopyWriter { context, text, suspicion, loops: Vec::new(), labels: 0 };
    let is_function = callable.kind == CallableKind::Function;
    let is_about_inputs = callable.kind == CallableKind::Lemma
        && callable.results.is_empty()
        && suspicion.breach.statement.is_none();
    let body = match &callable.body {
        Some(body) if !is_function && !is_about_inputs => copy.block(body)?,
        _ => String::new(),
    };
    let pins =
        suspicion.inputs.iter().map(|(name, value)| format!("requires {}\n", pinned(name, value)));
    let kept = callable
        .clauses
        .iter()
        .filter(|clause| matches!(clause.kind, ClauseKind::Requires | ClauseKind::Modifies));
    let clauses: String =
        pins.chain(kept.map(|clause| format!("{}\n", &text[clause.span]))).collect();
    let names = joined(callable.parameters.iter().map(|parameter| parameter.name.clone()));
    let promise = match (&suspicion.breach, callable.results.first()) {
        (breach, _) if breach.statement.is_some() => "false".to_owned(),
        (breach, Some(result))
            if is_function && breach.kind == Claim::Postcondition && !result.name.is_empty() =>
        {
            format!("var {} := {}({names}); {}", result.name, item.name, copy.breach())
        }
        _ => copy.breach(),
    };
    let (scope, fuel) =
        (if item.has_modifier("static") { "static " } else { "" }, fuel(program, member));
    let keyword = if callable.kind == CallableKind::Method && !item.has_modifier("ghost") {
        "method"
    } else {
        "lemma"
    };
    let results = if is_function || callable.results.is_empty() {
        String::new()
    } else {
        let names = joined((0..callable.results.len()).map(|index| format!("laurel'{index}")));
        format!("var {names} := ")
    };
    let both = format!(
        "\n{scope}{keyword} {fuel} {COPY}{}\n{clauses}ensures {promise}\n{{\n{body}\n}}\n\
         {scope}method {fuel} {CALLER}() {{ {} {}{COPY}({names}); }}\n",
        signature(program, member, callable)?,
        inputs(callable, suspicion),
        results,
    );
    Some(with_integers_for(&item.type_parameters, &both))
}

/// The parameters and the results.
fn signature(program: &Program, member: DeclId, callable: &Callable) -> Option<String> {
    if callable.kind == CallableKind::Function {
        return Some(format!("({})", joined(callable.parameters.iter().map(ToString::to_string))));
    }
    let (decl, text) = (&program[member], program.text(member));
    let end = callable.clauses.first().map(|clause| clause.span).or(program.body(member))?.start;
    let mut tokens = program.tokens(decl.file, Span::new(decl.item.name_span.end, end)).iter();
    if !decl.item.type_parameters.is_empty() {
        tokens.find(|token| &text[token.span] == ">")?;
    }
    Some(text[tokens.next()?.span.start..end].to_owned())
}

fn inputs(callable: &Callable, suspicion: &Suspicion) -> String {
    let declared = callable.parameters.iter().zip(&suspicion.inputs).map(
        |(parameter, (name, value))| match (name.kind(), value.children().len()) {
            (ExprKind::Slice(..), 0) => {
                format!("var {parameter} := new {}[0];", parameter.ty.argument(0))
            }
            (ExprKind::Slice(..), length) => {
                format!("var {parameter} := new {}[{length}]{value};", parameter.ty.argument(0))
            }
            _ => format!("var {parameter} := {value};"),
        },
    );
    declared.collect()
}

fn fuel(program: &Program, member: DeclId) -> String {
    let is_function =
        |id: DeclId| program[id].callable().is_some_and(|callable| callable.value.is_some());
    let recursive = program.uses().all(member).into_iter().filter(|&id| {
        is_function(id) && program.receiver_of(id).is_none() && program.uses().all(id).contains(&id)
    });
    let attribute = |id: DeclId| {
        // Dafny wants type arguments here, though the fuel is the same for all.
        let arguments = joined(program[id].item.type_parameters.iter().map(|_| "int".to_owned()));
        let arguments = if arguments.is_empty() { arguments } else { format!("<{arguments}>") };
        Some(format!("{{:fuel {}{arguments}, {FUEL}}}", program.path_to(member, Symbol::Decl(id))?))
    };
    recursive.filter_map(attribute).collect()
}

/// Says that `name` has `value`, and names each element so that a quantifier can find it.
fn pinned(name: &Expr, value: &Expr) -> String {
    let elements = value.children().into_iter();
    let at_positions = |base: &Expr| {
        elements
            .clone()
            .enumerate()
            .map(|(at, element)| format!(" && {base}[{at}] == {element}"))
            .collect()
    };
    let parts: String = match (name.kind(), value.kind()) {
        (ExprKind::Slice(base, ..), _) => at_positions(base),
        (_, ExprKind::Display(Collection::Seq, _)) => at_positions(name),
        (_, ExprKind::Display(collection, _)) => {
            let keys = elements.clone().step_by(if *collection == Collection::Map { 2 } else { 1 });
            keys.map(|key| format!(" && {key} in {name}")).collect()
        }
        _ => String::new(),
    };
    format!("{name} == {value}{parts}")
}

/// The values of a type parameter are integers in a run.
fn with_integers_for(parameters: &[String], text: &str) -> String {
    let mut changed = text.to_owned();
    for token in lex(text).iter().rev() {
        if parameters.iter().any(|name| *name == text[token.span]) {
            changed.replace_range(token.span.range(), "int");
        }
    }
    changed
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

/// Writes the body of the copy.
struct CopyWriter<'a> {
    context: Context<'a>,
    text: &'a str,
    suspicion: &'a Suspicion,
    /// For each loop around the statement, the numbers of the labels of the loop and of its pass.
    loops: Vec<(usize, usize)>,
    labels: usize,
}

impl CopyWriter<'_> {
    /// The condition that holds at the breach.
    fn breach(&self) -> String {
        let breach = &self.suspicion.breach;
        let state: String =
            breach.state.iter().map(|(name, value)| pinned(name, value) + " && ").collect();
        match breach.kind {
            Claim::WellFormed => format!("{state}!({})", breach.condition),
            _ => format!("{state}!({})", &self.text[breach.span]),
        }
    }

    /// Assumes that the breach does not happen, so that `false` follows if it does.
    fn trap(&self) -> String {
        format!("assume {{:axiom}} !({});\n", self.breach())
    }

    fn block(&mut self, block: &Block) -> Option<String> {
        block.statements.iter().map(|statement| Some(self.statement(statement)? + "\n")).collect()
    }

    fn statement(&mut self, statement: &Stmt) -> Option<String> {
        let start = statement.span.start;
        let detour = self.suspicion.detour.as_ref().filter(|detour| detour.statement == start);
        let is_lemma = |call: &Expr| {
            let callee = self.context.reference(call.children().first()?)?.symbol.decl()?;
            Some(self.context.program[callee].callable()?.kind == CallableKind::Lemma)
        };
        let copied = match (&statement.kind, detour) {
            (StmtKind::Loop { .. }, _) => return self.unrolled(statement, detour),
            (_, Some(detour)) => {
                let targets = &self.text[start..statement.expressions().last()?.span.start];
                format!(
                    "{targets}{}; {}",
                    joined(detour.values.iter().map(|(_, value)| value.to_string())),
                    asserted(&detour.known)
                )
            }
            // Proof text is no part of a run.
            (StmtKind::Assert(_) | StmtKind::Calc(_), _) => String::new(),
            (StmtKind::Forall { clauses, .. }, _) if !clauses.is_empty() => String::new(),
            (StmtKind::Call(call), _) if is_lemma(call) == Some(true) => String::new(),
            (StmtKind::Assume(condition), _) => format!("assert {};", &self.text[condition.span]),
            (StmtKind::Break { labelled: false }, _) => {
                format!("break laurel'{};", self.loops.last()?.0)
            }
            (StmtKind::Continue { labelled: false }, _) => {
                format!("break laurel'{};", self.loops.last()?.1)
            }
            _ => self.with_inner_statements(statement)?,
        };
        if self.suspicion.breach.statement == Some(start) {
            return Some(self.trap() + &copied);
        }
        Some(copied)
    }

    fn with_inner_statements(&mut self, statement: &Stmt) -> Option<String> {
        let otherwise = match &statement.kind {
            StmtKind::If { otherwise, .. } => otherwise.as_deref(),
            _ => None,
        };
        let (mut copied, mut done) = (String::new(), statement.span.start);
        for inner in
            statement.blocks().into_iter().flat_map(|block| &block.statements).chain(otherwise)
        {
            copied += self.text.get(done..inner.span.start)?;
            let written = self.statement(inner)?;
            let is_else = otherwise.is_some_and(|otherwise| otherwise.span == inner.span);
            copied += &if is_else { format!("{{ {written} }}") } else { written };
            done = inner.span.end;
        }
        Some(copied + self.text.get(done..statement.span.end)?)
    }

    fn unrolled(&mut self, statement: &Stmt, detour: Option<&Detour>) -> Option<String> {
        let StmtKind::Loop { head, body: Some(body), .. } = &statement.kind else { return None };
        let (text, whole) = (self.text, self.label());
        let [start, guard, before, after] = match head {
            LoopHead::While(guard) => {
                [String::new(), text[guard.as_ref()?.span].to_owned(), String::new(), String::new()]
            }
            LoopHead::For { variable, from, to, upwards } => {
                let (name, end) = (&variable.name, format!("laurel'end{whole}"));
                let start =
                    format!("var {name}, {end} := {}, {};", &text[from.span], &text[to.span]);
                if *upwards {
                    [
                        start,
                        format!("{name} < {end}"),
                        String::new(),
                        format!("{name} := {name} + 1;"),
                    ]
                } else {
                    [
                        start,
                        format!("{name} > {end}"),
                        format!("{name} := {name} - 1;"),
                        String::new(),
                    ]
                }
            }
        };
        let mut copied = format!("{{ {start} label laurel'{whole}: {{\n");
        if let Some(Detour { values, known, .. }) = detour {
            copied.extend(values.iter().map(|(name, value)| format!("{name} := {value};")));
            copied += &asserted(known);
        }
        let breach = &self.suspicion.breach;
        let is_breached_here = breach.statement == Some(statement.span.start);
        for done in 0..=self.suspicion.passes {
            if is_breached_here {
                match breach.kind {
                    Claim::InvariantAfterPass if done == 0 => {
                        copied += &format!("assert {};", &text[breach.span]);
                    }
                    Claim::InvariantOnEntry if done > 0 => {}
                    _ => copied += &self.trap(),
                }
            }
            if done < self.suspicion.passes {
                let pass = self.label();
                self.loops.push((whole, pass));
                let body = self.block(body)?;
                if copied.len() >= MAX_LENGTH {
                    return None;
                }
                self.loops.pop();
                copied += &format!(
                    "if !({guard}) {{ break laurel'{whole}; }} {before} label laurel'{pass}: {{\n{body}}} {after}\n"
                );
            }
        }
        Some(format!("{copied}assert !({guard}); }} }}"))
    }

    fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }
}

fn asserted(claims: &[Expr]) -> String {
    claims.iter().map(|claim| format!("assert {claim};\n")).collect()
}
