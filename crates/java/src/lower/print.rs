//! Dafny text, a statement or a clause a line, each with its origin.

use std::fmt::{self, Display};

use laurel_symbolic::make::int;

use super::Origin;
use super::steps::{Action, Clause, Loop, Source, Step, every_step};

/// A function's body has a copy of the rest of the method in each branch.
const MOST_LINES_OF_A_FUNCTION: usize = 300;

#[derive(Default)]
pub(super) struct Printer {
    pub(super) lines: Vec<(String, Option<Origin>)>,
    depth: usize,
    /// Whether the method has a second result, for an exception.
    pub(super) has_thrown: bool,
    /// The label of the innermost loop, which a jump need not name.
    innermost: Option<String>,
}

impl Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(expr) | Self::Method(expr) => expr.fmt(out),
            Self::Filled(ty, length, value) => write!(out, "new {ty}[{length}](_ => {value})"),
            Self::Listed(ty, values) if values.is_empty() => write!(out, "new {ty}[0]"),
            Self::Listed(ty, values) => {
                write!(out, "new {ty}[{}][{}]", values.len(), listed(values))
            }
            Self::Object(class, values) => write!(out, "new {class}({})", listed(values)),
        }
    }
}

pub(super) fn listed<T: Display>(all: impl IntoIterator<Item = T>) -> String {
    all.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Whether the steps only compute a value, so that a function can have them as its body.
pub(super) fn is_an_expression(steps: &[Step]) -> bool {
    Printer::default().expression(steps.iter().collect()).is_some()
}

impl Printer {
    pub(super) fn line(&mut self, origin: Option<&Origin>, text: impl Display) {
        self.lines.push((format!("{}{text}", "  ".repeat(self.depth)), origin.cloned()));
    }

    pub(super) fn indented<T>(&mut self, print: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let outcome = print(self);
        self.depth -= 1;
        outcome
    }

    pub(super) fn clauses<'c>(
        &mut self,
        keyword: &str,
        clauses: impl IntoIterator<Item = &'c Clause>,
    ) {
        for Clause { claim, origin } in clauses {
            self.line(Some(origin), format_args!("  {keyword} {claim}"));
        }
    }

    /// The steps and the brace that closes them.
    pub(super) fn rest_of_block(&mut self, origin: &Origin, steps: &[Step]) {
        self.indented(|printer| steps.iter().for_each(|step| printer.step(step)));
        self.line(Some(origin), "}");
    }

    fn step(&mut self, Step { action, origin }: &Step) {
        let text = match action {
            Action::Declare(variable, None) => format!("var {variable};"),
            Action::Declare(variable, Some(source)) => format!("var {variable} := {source};"),
            Action::Assign(targets, source) if targets.is_empty() => format!("{source};"),
            Action::Assign(targets, source) => format!("{} := {source};", listed(targets)),
            Action::Assert(claim) => format!("assert {claim};"),
            Action::Assume(claim) => format!("assume {{:axiom}} {claim};"),
            Action::Break(label) => self.jump("break", label),
            Action::Continue(label) => self.jump("continue", label),
            Action::Return(value, thrown) => {
                let thrown = self.has_thrown.then(|| thrown.clone().unwrap_or(int(0)));
                format!("return {}", listed(value.iter().chain(&thrown))).trim_end().to_owned()
                    + ";"
            }
            Action::If(test, then, otherwise) => {
                self.line(Some(origin), format_args!("if {test} {{"));
                self.indented(|printer| then.iter().for_each(|step| printer.step(step)));
                if !otherwise.is_empty() {
                    self.line(Some(origin), "} else {");
                }
                return self.rest_of_block(origin, otherwise);
            }
            Action::Block(label, steps) => {
                let label =
                    label.as_ref().map_or(String::new(), |label| format!("label {label}: "));
                self.line(Some(origin), format_args!("{label}{{"));
                return self.rest_of_block(origin, steps);
            }
            Action::Loop(own) => return self.any_loop(origin, own),
        };
        self.line(Some(origin), text);
    }

    fn jump(&self, keyword: &str, label: &str) -> String {
        if self.innermost.as_deref() == Some(label) {
            format!("{keyword};")
        } else {
            format!("{keyword} {label};")
        }
    }

    fn any_loop(
        &mut self,
        origin: &Origin,
        Loop { label, guard, invariants, measures, frame, body, .. }: &Loop,
    ) {
        let is_left_from_inside = every_step(body).iter().any(|step| match &step.action {
            Action::Loop(inner) => every_step(&inner.body).iter().any(|step| step.jumps_to(label)),
            _ => false,
        });
        if is_left_from_inside {
            self.line(Some(origin), format_args!("label {label}:"));
        }
        self.line(Some(origin), format_args!("while {guard}"));
        self.clauses("invariant", invariants);
        self.clauses("decreases", measures);
        match frame.as_deref() {
            Some([]) => self.line(Some(origin), "  modifies {}"),
            Some(targets) => {
                self.line(Some(origin), format_args!("  modifies {}", listed(targets)))
            }
            None => {}
        }
        self.line(Some(origin), "{");
        let outer = self.innermost.replace(label.clone());
        self.rest_of_block(origin, body);
        self.innermost = outer;
    }

    /// Prints steps as the body of a function. `None` if they cannot be one.
    pub(super) fn expression(&mut self, steps: Vec<&Step>) -> Option<()> {
        for (position, Step { action, origin }) in steps.iter().enumerate() {
            if self.lines.len() > MOST_LINES_OF_A_FUNCTION {
                return None;
            }
            let rest = &steps[position + 1..];
            let text = match action {
                Action::Declare(_, None) => continue,
                Action::Declare(variable, Some(Source::Value(value))) => {
                    format!("var {variable} := {value};")
                }
                Action::Assign(targets, Source::Value(value)) => {
                    format!("var {} := {value};", targets[0].as_name()?)
                }
                Action::Assert(claim) => format!("assert {claim};"),
                Action::Return(Some(value), None) => {
                    self.line(Some(origin), value);
                    return Some(());
                }
                Action::Block(None, inner) => {
                    self.line(Some(origin), "");
                    return self.expression(inner.iter().chain(rest.iter().copied()).collect());
                }
                Action::If(test, then, otherwise) => {
                    for (opening, own) in
                        [(format!("if {test} then ("), then), (") else (".to_owned(), otherwise)]
                    {
                        self.line(Some(origin), opening);
                        self.indented(|printer| {
                            printer.expression(own.iter().chain(rest.iter().copied()).collect())
                        })?;
                    }
                    self.line(Some(origin), ")");
                    return Some(());
                }
                _ => return None,
            };
            self.line(Some(origin), text);
        }
        None
    }
}
