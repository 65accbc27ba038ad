//! The rules that lead from each kind of error to its places.

use laurel_syntax::ast::{Block, Callable, ClauseKind, Stmt, StmtKind};
use laurel_syntax::{DeclId, Expr, ExprKind, LineIndex, Program, Span};

use super::branches::{
    Branch, blocks, branch_ends, branches, end_of, open_parts, other_branches, rest_of_block,
    results,
};
use super::placeholder::Place;
use super::slot::Slot;
use crate::diagnostic::{Diagnostic, Kind};

pub(super) const MAX_PLACES: usize = 6;

/// The places for one error, best first, and the code that has no bearing on it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Located {
    pub(crate) places: Vec<Place>,
    /// The starts of the code that has no bearing on the error: other branches, and what follows it.
    pub(crate) elsewhere: Vec<Slot>,
    /// The statements that start there, where they can go with no effect on the rest.
    pub(crate) skipped: Vec<Span>,
}

pub(crate) fn locate(program: &Program, member: DeclId, error: &Diagnostic) -> Located {
    let decl = &program[member];
    let Some(callable) = decl.callable() else { return Located::default() };
    let text = program.text(member);
    let inside =
        error.location.filter(|at| at.file == decl.file && decl.item.span.contains(at.span.start));
    let offset = inside.map_or(decl.item.name_span.start, |at| at.span.start);
    let mut finder =
        Finder { text, lines: LineIndex::new(text), callable, offset, places: Vec::new() };
    let kind = error.kind();
    match kind {
        Kind::Postcondition => finder.postcondition(),
        Kind::InvariantOnEntry | Kind::InvariantMaintained | Kind::Termination => {
            finder.in_loop(kind)
        }
        Kind::CalcStep => finder.calc_step(),
        Kind::ForallPostcondition => finder.forall_postcondition(),
        _ => {}
    }
    if finder.places.is_empty() {
        finder.obligation(kind);
    }
    if finder.places.is_empty() {
        finder.anywhere(kind);
    }
    finder.places.truncate(MAX_PLACES);
    // Only a postcondition's error uses an `if` to mean its missing `else`.
    let through = finder.offset + usize::from(kind != Kind::Postcondition);
    let mut elsewhere = other_branches(text, callable, through);
    if kind != Kind::Postcondition {
        elsewhere.extend(finder.afterwards(kind));
    }
    let skipped = elsewhere.iter().filter_map(|slot| rest_of_block(callable, slot)).collect();
    Located { elsewhere, skipped, places: finder.places }
}

struct Finder<'p> {
    text: &'p str,
    lines: LineIndex<'p>,
    callable: &'p Callable,
    /// Where Dafny points.
    offset: usize,
    places: Vec<Place>,
}

impl<'p> Finder<'p> {
    fn add(&mut self, slots: impl IntoIterator<Item = Slot>, reason: &str) {
        for slot in slots {
            if self.places.iter().all(|place| place.slot != slot) {
                self.places.push(Place { slot, reason: reason.to_owned() });
            }
        }
    }

    fn line(&self, offset: usize) -> usize {
        self.lines.line(offset) + 1
    }

    /// The statements around the error, innermost first.
    fn enclosing(&self) -> Vec<&'p Stmt> {
        let mut around: Vec<&Stmt> = self
            .callable
            .statements()
            .filter(|statement| statement.span.contains(self.offset))
            .collect();
        around.reverse();
        around
    }

    /// The gaps that control reaches only once the failing obligation has been checked.
    fn afterwards(&self, kind: Kind) -> Vec<Slot> {
        let around = self.enclosing();
        let mut slots = Vec::new();
        let bare_forall = around.iter().rfind(|statement| is_bare_forall(statement));
        for block in blocks(self.callable) {
            if bare_forall.is_some_and(|forall| forall.span.covers(block.span)) {
                continue;
            }
            let holds_error = |statement: &Stmt| statement.span.contains(self.offset);
            let Some(index) = block.statements.iter().position(holds_error) else { continue };
            let following = match block.statements.get(index + 1) {
                Some(next) => Some(Slot::before(self.text, next.span.start)),
                None => end_of(self.text, block),
            };
            if let Some(slot) = following
                && slot.scope >= block.statements[index].span.end
            {
                slots.push(slot);
            }
        }
        if kind == Kind::InvariantOnEntry
            && let Some(Stmt { kind: StmtKind::Loop { body: Some(body), .. }, .. }) = around.first()
            && body.braced
        {
            slots.push(Slot::start_of(self.text, body));
        }
        slots
    }

    fn add_branches(&mut self, statements: &[Stmt]) {
        for slot in branch_ends(self.text, statements) {
            let line = self.line(slot.offset);
            self.add([slot], &format!("Dafny does not say which way it came; it may be by the branch that ends at line {line}."));
        }
    }

    /// A call or an assignment may overwrite what the hint has to speak of.
    fn add_before_change(&mut self, statements: &[Stmt]) {
        let changes = |statement: &&Stmt| match &statement.kind {
            StmtKind::Var { values, .. } => {
                values.iter().any(|value| matches!(value.kind(), ExprKind::Call(..)))
            }
            kind => {
                matches!(kind, StmtKind::Assign { .. } | StmtKind::Call(_) | StmtKind::Loop { .. })
            }
        };
        if let Some(statement) = statements.iter().rfind(changes) {
            let reason = format!(
                "The hint may be about the state before line {} runs.",
                self.line(statement.span.start)
            );
            self.add([Slot::before(self.text, statement.span.start)], &reason);
        }
    }

    fn add_ends(&mut self, block: &Block, reason: &str) {
        self.add(end_of(self.text, block), reason);
        self.add_branches(&block.statements);
    }

    fn postcondition(&mut self) {
        let reason = "Dafny could not prove the postcondition on the path that ends here.";
        let innermost = self.enclosing().first().copied();
        if let Some(value) = &self.callable.value
            && innermost.is_none()
            && !self.callable.body.as_ref().is_some_and(|body| body.span.contains(self.offset))
        {
            let all = results(value);
            return match all.iter().find(|result| result.span.contains(self.offset)) {
                Some(result) => self.add([Slot::before_expression(self.text, result)], reason),
                None => self.add(
                    all.iter().map(|result| Slot::before_expression(self.text, result)),
                    "Dafny does not say for which result the postcondition fails; it may be this one.",
                ),
            };
        }
        let ways = innermost.map(branches).unwrap_or_default();
        let arm = ways.iter().find_map(|way| match *way {
            Branch::Block(block) if !block.braced && block.span.start >= self.offset => Some(block),
            _ => None,
        });
        let is_keyword = innermost.is_some_and(|statement| statement.span.start == self.offset);
        let holding = blocks(self.callable).filter(|block| block.span.contains(self.offset));
        let holding = holding
            .last()
            .filter(|block| innermost.is_none_or(|statement| statement.span.covers(block.span)));
        let block = if is_keyword { holding } else { holding.or(arm) };
        if let Some(block) = block {
            self.offset = block.span.start;
            self.add_ends(block, reason);
            self.add_before_change(&block.statements);
        } else if let Some(missing @ Branch::Missing(_)) = ways.last() {
            let reason = "Dafny could not prove the postcondition when this `if` is skipped, so the hint needs an `else`.";
            self.add([missing.start(self.text)], reason);
        } else if let Some(body) = &self.callable.body
            && innermost.is_none()
        {
            self.add_ends(body, reason);
        }
    }

    fn in_loop(&mut self, kind: Kind) {
        let Some(statement) = self.enclosing().first().copied() else { return };
        let StmtKind::Loop { body, .. } = &statement.kind else { return };
        let body = match body {
            Some(body) if kind != Kind::InvariantOnEntry => body,
            _ => {
                let reason = "The invariant must hold here, before the loop starts.";
                return self.add_before(statement, reason);
            }
        };
        let reason = match kind {
            Kind::Termination => "The loop's measure must have gone down by the end of each pass.",
            _ => "The invariant must hold again here, at the end of each pass.",
        };
        self.add(end_of(self.text, body), reason);
        let inner = body.statements.iter().flat_map(Stmt::descendants);
        let continues =
            inner.filter(|statement| matches!(statement.kind, StmtKind::Continue { .. }));
        self.add(
            continues.map(|statement| Slot::before(self.text, statement.span.start)),
            "A pass also ends at this `continue`.",
        );
        let clause =
            statement.expressions().into_iter().find(|expr| expr.span.contains(self.offset));
        let change = body
            .statements
            .iter()
            .find(|inner| clause.is_some_and(|clause| may_change(inner, clause)))
            .or(body.statements.first());
        if let Some(change) = change
            && body.braced
        {
            self.add(
                [Slot::before(self.text, change.span.start)],
                "The hint may be about the state in which a pass starts.",
            );
        }
        self.add_branches(&body.statements);
    }

    fn calc_step(&mut self) {
        let Some(calc) = self
            .enclosing()
            .into_iter()
            .find(|statement| matches!(statement.kind, StmtKind::Calc(_)))
        else {
            return;
        };
        let StmtKind::Calc(lines) = &calc.kind else { return };
        let Some(line) = lines.iter().skip(1).find(|line| self.offset < line.expr.span.end) else {
            return;
        };
        let reason = "This step of the calculation needs a justification.";
        match line.hints.last() {
            Some(Stmt { kind: StmtKind::Block(block), .. }) => self.add_ends(block, reason),
            _ => self.add([Slot::new_calc_hint(self.text, calc, &line.expr)], reason),
        }
    }

    fn forall_postcondition(&mut self) {
        if let Some(Stmt { kind: StmtKind::Forall { body: Some(body), .. }, .. }) =
            self.enclosing().first()
        {
            self.add_ends(
                body,
                "The `forall` statement's conclusion must be proved by the end of its body.",
            );
        }
    }

    /// An obligation that arises at one point: an assertion, a call, an index.
    fn obligation(&mut self, kind: Kind) {
        let line = self.line(self.offset);
        let reason = match kind {
            Kind::Assertion => format!("The assertion on line {line} is checked right after this."),
            Kind::Precondition => {
                format!("The precondition of the call on line {line} must be known here.")
            }
            Kind::SuchThat => {
                format!("Dafny must see a witness before it can choose a value on line {line}.")
            }
            Kind::Termination => format!("The call on line {line} must be seen to make progress."),
            Kind::WellFormedness => {
                format!("Dafny must know here that line {line} is well formed.")
            }
            Kind::Postcondition => format!("The postcondition must hold when line {line} returns."),
            Kind::OutOfResources => format!("The solver gave up on line {line}."),
            _ => format!("Dafny's error points at line {line}."),
        };
        let around = self.enclosing();
        let innermost = around.first().copied();
        if let Some(proof) = innermost.and_then(|statement| statement.proof.as_ref())
            && kind != Kind::WellFormedness
        {
            self.add_ends(proof, &format!("The `by` block must end by establishing line {line}."));
        }
        let root = match innermost {
            Some(statement) => {
                statement.expressions().into_iter().find(|expr| expr.span.contains(self.offset))
            }
            None => self.callable.expressions().find(|expr| expr.span.contains(self.offset)),
        };
        let in_frame = self.callable.clauses.iter().any(|clause| {
            clause.span.contains(self.offset)
                && !matches!(clause.kind, ClauseKind::Requires | ClauseKind::Ensures)
        });
        let mut part = root.and_then(|root| self.innermost_part(root));
        if part.is_none() && innermost.is_none() && !in_frame {
            part = root;
        }
        // Dafny points into an assertion at the part that is not true, not at a part that is ill formed.
        if kind != Kind::Assertion || innermost.is_none() {
            self.add(part.map(|part| Slot::before_expression(self.text, part)), &reason);
        }
        // An `else if` and the hint of a `calc` can have nothing directly before them.
        let is_part = |statement: &Stmt, parent: &Stmt| match &parent.kind {
            StmtKind::If { otherwise, .. } => {
                otherwise.as_ref().is_some_and(|otherwise| otherwise.span == statement.span)
            }
            kind => matches!(kind, StmtKind::Calc(_)),
        };
        let outside = around.iter().rposition(|statement| is_bare_forall(statement)).unwrap_or(0);
        let free = (outside..around.len())
            .find(|&i| around.get(i + 1).is_none_or(|parent| !is_part(around[i], parent)));
        if let Some(statement) = free.map(|i| around[i]) {
            self.add_before(statement, &reason);
            if let StmtKind::Loop { body: Some(body), .. } = &statement.kind {
                self.add_ends(body, "The loop's header is checked again after each pass.");
            }
        }
    }

    fn innermost_part(&self, root: &'p Expr) -> Option<&'p Expr> {
        let parts =
            root.descendants().flat_map(open_parts).filter(|part| part.span.contains(self.offset));
        parts.min_by_key(|part| part.span.len())
    }

    fn add_before(&mut self, statement: &Stmt, reason: &str) {
        let siblings = blocks(self.callable).find_map(|block| {
            let index =
                block.statements.iter().position(|sibling| sibling.span == statement.span)?;
            Some(&block.statements[..index])
        });
        let mut slot = Slot::before(self.text, statement.span.start);
        slot.in_expression = siblings.is_none();
        self.add([slot], reason);
        self.add_before_change(siblings.unwrap_or_default());
        self.add_branches(siblings.unwrap_or_default());
    }

    /// Dafny names no part of the body, as after a time-out.
    fn anywhere(&mut self, kind: Kind) {
        let opening = if kind == Kind::OutOfResources {
            "The solver gave up without saying where"
        } else {
            "Dafny names no line"
        };
        let results = self.callable.value.iter().flat_map(results);
        self.add(
            results.map(|result| Slot::before_expression(self.text, result)),
            &format!("{opening}; it may be at this result."),
        );
        let Some(body) = &self.callable.body else { return };
        self.add(
            end_of(self.text, body),
            &format!("{opening}; the postconditions are checked here."),
        );
        self.add(
            [Slot::start_of(self.text, body)],
            &format!("{opening}; a hint here helps everything after it."),
        );
        self.add_branches(&body.statements);
        for statement in self.callable.statements() {
            if let StmtKind::Loop { body: Some(body), .. } = &statement.kind {
                self.add(
                    end_of(self.text, body),
                    &format!("{opening}; this loop's invariants are checked here."),
                );
            }
        }
    }
}

/// A `forall` statement with no `ensures` has one assignment or call as its body, and no room for more.
pub(super) fn is_bare_forall(statement: &Stmt) -> bool {
    matches!(&statement.kind, StmtKind::Forall { clauses, .. } if clauses.is_empty())
}

/// Whether running `statement` can alter the value of `clause`.
fn may_change(statement: &Stmt, clause: &Expr) -> bool {
    statement.descendants().any(|inner| match &inner.kind {
        StmtKind::Assign { targets, .. } => {
            targets.iter().any(|target| target.as_name().is_none_or(|name| clause.mentions(name)))
        }
        kind => matches!(kind, StmtKind::Call(_)),
    })
}
