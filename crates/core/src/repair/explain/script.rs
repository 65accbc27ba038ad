//! A member's body along one run, as straight-line code. Each branch that the run takes becomes an
//! assertion of its condition, and the last assertion is that the claim is broken.

use std::slice::Iter;

use laurel_syntax::ast::{
    Block, Callable, CallableKind, ClauseKind, Guard, LoopHead, Stmt, StmtKind, clauses_of,
};
use laurel_syntax::{Assign, DeclId, Expr, ExprKind, Literal, Pattern, Program, Type};

use super::violation::{not, violation};
use crate::suspicion::{Claim, Move, Suspicion, Values, assigns};

pub(super) enum Line {
    Code(String),
    /// A statement that may help the solver, and can be left out if it is at fault itself.
    Help(String),
    /// What shows the breach.
    Finale(String),
}

/// What is known of the methods that the run calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Callees {
    ByContract,
    /// They are also assumed to leave what the suspicion says.
    AsSuspected,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Break,
    Continue,
    Return,
    /// The run has come to its breach.
    Done,
}

/// `None` if the suspicion does not fit the member.
pub(super) fn script(
    program: &Program,
    member: DeclId,
    suspicion: &Suspicion,
    callees: Callees,
) -> Option<Vec<Line>> {
    let callable = program[member].callable()?;
    let moves = suspicion.path.iter();
    let text = program.text(member);
    let mut script =
        Script { program, text, callable, suspicion, callees, moves, lines: Vec::new() };
    script.help(&suspicion.facts);
    script.member(member)?;
    Some(script.lines)
}

struct Script<'a> {
    program: &'a Program,
    text: &'a str,
    callable: &'a Callable,
    suspicion: &'a Suspicion,
    callees: Callees,
    moves: Iter<'a, Move>,
    lines: Vec<Line>,
}

impl<'a> Script<'a> {
    fn member(&mut self, member: DeclId) -> Option<()> {
        let (callable, kind) = (self.callable, &self.suspicion.breach.kind);
        let required: Vec<&Expr> = clauses_of(&callable.clauses, ClauseKind::Requires).collect();
        let start = self.moves.next()?;
        self.assign(&start.given);
        self.help(&start.facts);
        let met = if let Claim::Precondition(index) = kind { *index } else { required.len() };
        required.get(..met)?.iter().for_each(|condition| self.assert_text(condition));
        if met < required.len() {
            return self.finale(&[required[met]]);
        }
        let promises: Vec<&Expr> = clauses_of(&callable.clauses, ClauseKind::Ensures).collect();
        if let Claim::Contract(index) = kind {
            self.suspicion.breach.needs.as_ref()?;
            self.assign(&self.moves.as_slice().first()?.given);
            self.arrive()?;
            promises.get(..*index)?.iter().for_each(|promise| self.assert_text(promise));
            return self.finale(&[promises.get(*index)?]);
        }
        let is_about_inputs = callable.kind == CallableKind::Lemma && callable.results.is_empty();
        if let Some(value) = &callable.value {
            if self.arrive()?.1 {
                return self.finale(&[value]);
            }
            let names: Vec<&str> = callable.parameters.iter().map(|it| it.name.as_str()).collect();
            let (result, function) = (&callable.results[0].name, &self.program[member].item.name);
            if !result.is_empty() {
                self.code(format!("var {result} := {function}({});", names.join(", ")));
            }
        } else if !(is_about_inputs && *kind == Claim::Postcondition)
            && self.body(member, callable.body.as_ref()?)? == Flow::Done
        {
            return Some(());
        }
        let (_, is_last) = self.arrive()?;
        if let Claim::Assigned(_) = kind {
            // To have come this way is all that there is to show.
            return is_last.then(|| self.lines.push(Line::Finale("assert true;".to_owned())));
        }
        self.finale(&promises).filter(|()| is_last)
    }

    fn body(&mut self, member: DeclId, body: &Block) -> Option<Flow> {
        if !self.program.is_declared_with(member, &["constructor"]) {
            return self.block(body);
        }
        // `new;` cannot stand inside a block.
        let flow = self.statements(body)?;
        let is_new =
            |line: &Line| matches!(line, Line::Code(code) if code.replace(' ', "") == "new;");
        if flow != Flow::Done && !self.lines.iter().any(is_new) {
            self.code("new;");
        }
        Some(flow)
    }

    fn block(&mut self, block: &Block) -> Option<Flow> {
        self.code("{");
        let flow = self.statements(block)?;
        self.code("}");
        Some(flow)
    }

    fn statements(&mut self, block: &Block) -> Option<Flow> {
        for (index, statement) in block.statements.iter().enumerate() {
            let flow = self.statement(statement)?;
            if flow != Flow::Next {
                return Some(flow);
            }
            if leaves_type_open(statement)
                && let Some(last) = block.statements[index + 1..].last()
            {
                // Dafny infers the type from code that the run may not come to. This copy of it is
                // never run, and its loop is there for any `break`.
                let rest = &self.text[statement.span.end..last.span.end];
                self.lines.push(Line::Help(format!("if false {{ while false {{{rest}\n}} }}")));
            }
        }
        Some(Flow::Next)
    }

    fn statement(&mut self, statement: &Stmt) -> Option<Flow> {
        let (step, is_last) = self.arrive()?;
        if is_last {
            let is_claim = matches!(statement.kind, StmtKind::Assert(_));
            let is_breachable = is_claim || self.suspicion.breach.needs.is_some();
            return self
                .finale(&statement.expressions())
                .filter(|()| is_breachable)
                .map(|()| Flow::Done);
        }
        if let Claim::Assigned(name) = &self.suspicion.breach.kind
            && assigns(self.callable, statement, name)
        {
            return None;
        }
        match &statement.kind {
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { guard, then, .. } if step.choice == 0 && !guard.variables.is_empty() => {
                self.code("{");
                for (variable, (_, value)) in guard.variables.iter().zip(&step.given) {
                    self.code(format!("var {variable} := {value};"));
                }
                self.assert_text(guard.condition.as_ref()?);
                let flow = self.block(then)?;
                self.code("}");
                Some(flow)
            }
            StmtKind::If { guard, then, otherwise } => {
                self.decide(guard, step.choice == 0)?;
                match otherwise {
                    _ if step.choice == 0 => self.block(then),
                    Some(otherwise) => self.statement(otherwise),
                    None => Some(Flow::Next),
                }
            }
            StmtKind::Alternatives(arms) => {
                let (guard, body) = arms.get(step.choice)?;
                self.decide(guard, true)?;
                self.block(body)
            }
            StmtKind::Match { subject, arms } => self.cases(subject, arms, step.choice),
            StmtKind::Loop { .. } => {
                self.code("{");
                let flow = self.passes(statement)?;
                self.code("}");
                Some(flow)
            }
            StmtKind::Break { labelled } => (!labelled).then_some(Flow::Break),
            StmtKind::Continue { labelled } => (!labelled).then_some(Flow::Continue),
            StmtKind::Return(values) => self.give_results(values, step).map(|()| Flow::Return),
            _ => self.simple(statement, step).map(|()| Flow::Next),
        }
    }

    fn simple(&mut self, statement: &Stmt, step: &Move) -> Option<()> {
        match &statement.kind {
            // Proof text is no part of a run.
            StmtKind::Assert(_) | StmtKind::Calc(_) | StmtKind::Reveal(_) => {}
            StmtKind::Forall { clauses, .. } if !clauses.is_empty() => {}
            StmtKind::Call(call) if self.is_lemma(call) => {}
            StmtKind::Assume(condition) => self.assert_text(condition),
            StmtKind::Var { patterns, assign: Assign::SuchThat, values } => {
                for (pattern, (_, value)) in patterns.iter().zip(&step.given) {
                    self.code(format!("var {pattern} := {value};"));
                }
                self.assert_text(values.first()?);
            }
            StmtKind::Assign { assign: Assign::SuchThat, values, .. } => {
                self.assign(&step.given);
                self.assert_text(values.first()?);
            }
            _ => {
                self.code(&self.text[statement.span]);
                self.after(step);
            }
        }
        Some(())
    }

    fn after(&mut self, step: &Move) {
        self.assign(&step.given);
        if self.callees == Callees::AsSuspected {
            for (path, value) in &step.after {
                self.code(format!("assume {{:axiom}} {path} == ({value});"));
            }
        }
    }

    fn is_lemma(&self, call: &Expr) -> bool {
        let callee = call.children().first().map(|callee| callee.kind());
        let Some(ExprKind::Name(name) | ExprKind::Field(_, name)) = callee else { return false };
        let mut namesakes =
            self.program.named(name).iter().filter_map(|id| self.program[*id].callable());
        namesakes.all(|callable| callable.kind == CallableKind::Lemma)
    }

    fn give_results(&mut self, values: &[Expr], step: &Move) -> Option<()> {
        if values.is_empty() {
            return Some(());
        }
        let names: Vec<&str> = self.callable.results.iter().map(|it| it.name.as_str()).collect();
        let hides_result = |statement: &Stmt| {
            let StmtKind::Var { patterns, .. } = &statement.kind else { return false };
            patterns.iter().flat_map(Pattern::variables).any(|it| names.contains(&it.name.as_str()))
        };
        if self.callable.statements().any(hides_result) {
            return None;
        }
        let values: Vec<&str> = values.iter().map(|value| &self.text[value.span]).collect();
        self.code(format!("{} := {};", names.join(", "), values.join(", ")));
        self.after(step);
        Some(())
    }

    fn cases(&mut self, subject: &Expr, arms: &[(Pattern, Block)], choice: usize) -> Option<Flow> {
        self.code(format!("match {} {{", &self.text[subject.span]));
        for (pattern, _) in arms.get(..choice)? {
            self.code(format!("case {pattern} => assert false;"));
        }
        let (pattern, body) = arms.get(choice)?;
        self.code(format!("case {pattern} =>"));
        let flow = self.block(body)?;
        for (pattern, _) in &arms[choice + 1..] {
            self.code(format!("case {pattern} => assert false;"));
        }
        self.code("}");
        Some(flow)
    }

    fn passes(&mut self, statement: &Stmt) -> Option<Flow> {
        let StmtKind::Loop { head, clauses, body: Some(body) } = &statement.kind else {
            return None;
        };
        if let LoopHead::For { variable, from, to, .. } = head {
            let (from, to) = (&self.text[from.span], &self.text[to.span]);
            self.code(format!("var {variable}, laurel'end := {from}, {to};"));
        }
        let invariants: Vec<&Expr> = clauses_of(clauses, ClauseKind::Invariant).collect();
        loop {
            let given = &self.moves.as_slice().first()?.given;
            self.assign(given);
            let (step, is_last) = self.arrive()?;
            if !given.is_empty() {
                invariants.iter().for_each(|invariant| self.assert_text(invariant));
            }
            if is_last {
                return self.breach_at_head(statement, &invariants, body).map(|()| Flow::Done);
            }
            let goes_on = step.choice == 0;
            self.decide_pass(head, body, goes_on)?;
            if !goes_on {
                return Some(Flow::Next);
            }
            self.count(head, false);
            match self.block(body)? {
                Flow::Next | Flow::Continue => self.count(head, true),
                Flow::Break => return Some(Flow::Next),
                leaving => return Some(leaving),
            }
        }
    }

    /// Steps the variable of a `for` loop, if it counts in this direction.
    fn count(&mut self, head: &LoopHead, is_upwards: bool) {
        if let LoopHead::For { variable, upwards, .. } = head
            && *upwards == is_upwards
        {
            let sign = if is_upwards { '+' } else { '-' };
            self.code(format!("{0} := {0} {sign} 1;", variable.name));
        }
    }

    fn decide_pass(&mut self, head: &LoopHead, body: &Block, goes_on: bool) -> Option<()> {
        match (head, body.statements.first().map(|first| &first.kind)) {
            (LoopHead::For { variable, .. }, _) => {
                let op = if goes_on { "!=" } else { "==" };
                self.code(format!("assert {} {op} laurel'end;", variable.name));
            }
            (LoopHead::While(None), Some(StmtKind::Alternatives(arms)))
                if !body.braced && !goes_on =>
            {
                arms.iter().try_for_each(|(guard, _)| self.decide(guard, false))?;
            }
            (LoopHead::While(condition), _) => {
                self.decide(
                    &Guard { variables: Vec::new(), condition: condition.clone() },
                    goes_on,
                )?;
            }
        }
        Some(())
    }

    fn breach_at_head(
        &mut self,
        statement: &Stmt,
        invariants: &[&Expr],
        body: &Block,
    ) -> Option<()> {
        let breach = &self.suspicion.breach;
        match (&breach.kind, &statement.kind) {
            (Claim::Ending(forever), StmtKind::Loop { head: LoopHead::While(Some(guard)), .. }) => {
                let own = invariants.iter().chain([&guard]).map(|it| self.text[it.span].to_owned());
                let all: Vec<String> = forever.iter().map(Expr::to_string).chain(own).collect();
                let (guard, body) = (&self.text[guard.span], &self.text[body.span]);
                let invariants = all.join("\ninvariant ");
                self.lines.push(Line::Finale(format!(
                    "while {guard}\ninvariant {invariants}\ndecreases *\n{body}\nassert false;"
                )));
                Some(())
            }
            _ if breach.needs.is_some() => self.finale(&statement.expressions()),
            _ => self.finale(invariants),
        }
    }

    /// Takes the next move, and tells whether it is the last.
    fn arrive(&mut self) -> Option<(&'a Move, bool)> {
        let step = self.moves.next()?;
        self.help(&step.facts);
        if step.after.is_empty() || self.callees == Callees::AsSuspected {
            step.claims.iter().for_each(|claim| self.code(format!("assert {claim};")));
        }
        Some((step, self.moves.len() == 0))
    }

    /// The breach must be in one of `claims`.
    fn finale(&mut self, claims: &[&Expr]) -> Option<()> {
        let breach = &self.suspicion.breach;
        let whole = claims.iter().find(|claim| claim.span == breach.span)?;
        self.help(breach.detail.as_ref().map(not).as_slice());
        self.lines.push(Line::Finale(format!("assert {};", violation(whole, breach)?)));
        Some(())
    }

    fn decide(&mut self, guard: &Guard, holds: bool) -> Option<()> {
        if let Some(condition) = &guard.condition {
            let sign = if holds { "" } else { "!" };
            let variables: Vec<String> = guard.variables.iter().map(ToString::to_string).collect();
            let binder = match &variables[..] {
                [] => String::new(),
                all => format!("exists {} :: ", all.join(", ")),
            };
            self.code(format!("assert {sign}({binder}{});", &self.text[condition.span]));
        }
        (guard.variables.is_empty() || !holds).then_some(())
    }

    fn assign(&mut self, values: &Values) {
        values.iter().for_each(|(target, value)| self.code(format!("{target} := {value};")));
    }

    fn assert_text(&mut self, claim: &Expr) {
        self.code(format!("assert {};", &self.text[claim.span]));
    }

    fn help(&mut self, facts: &[Expr]) {
        self.lines.extend(facts.iter().map(|fact| Line::Help(format!("assert {fact};"))));
    }

    fn code(&mut self, code: impl Into<String>) {
        self.lines.push(Line::Code(code.into()));
    }
}

/// Whether a statement declares a variable whose type it may not settle, as `var seen := {};` does.
fn leaves_type_open(statement: &Stmt) -> bool {
    let StmtKind::Var { patterns, assign: Assign::Value, values } = &statement.kind else {
        return false;
    };
    let is_open = |value: &Expr| match value.kind() {
        ExprKind::Display(_, parts) | ExprKind::Other(parts) => parts.is_empty(),
        ExprKind::Literal(literal) => *literal == Literal::Null,
        // A constructor such as `Nil`, or a `new` that gives no type arguments.
        ExprKind::Name(name) => name.starts_with(char::is_uppercase),
        ExprKind::As(inner, _) => {
            matches!(inner.kind(), ExprKind::Builtin(name, _) if name == "new")
        }
        _ => false,
    };
    patterns.iter().flat_map(Pattern::variables).any(|variable| variable.ty == Type::Unknown)
        && (values.is_empty() || values.iter().any(is_open))
}
