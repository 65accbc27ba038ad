//! Finds the teacher's statements, in order and at their own depth, among the student's.

use laurel_syntax::ast::{Block, CallableKind, LoopHead, Stmt, StmtKind};
use laurel_syntax::{Assign, Expr, ExprKind, Pattern, Span, Token, Variable};

use super::compare::{Comparison, How, Member, Pair, Part};
use super::text::Text;

/// The two bodies of one lemma or method.
pub(super) struct Bodies<'a> {
    member: &'a Member<'a>,
    is_lemma: bool,
    /// Where the last of the teacher's assertions starts.
    last_assertion: Option<usize>,
    /// The parameters, results and local variables of the teacher's text.
    taken: Vec<&'a str>,
}

impl<'a> Bodies<'a> {
    pub(super) fn new(member: &'a Member<'a>, is_lemma: bool) -> Self {
        let callable = member.pair.teacher.0[member.old].callable().expect("it has a body");
        let fixed =
            || callable.statements().filter(|statement| !member.pair.is_loose(statement.span));
        let assertions = fixed().filter(|statement| is_check(member.pair.teacher, statement));
        let own =
            callable.parameters.iter().chain(&callable.results).chain(fixed().flat_map(declared));
        Self {
            member,
            is_lemma,
            last_assertion: assertions.map(|statement| statement.span.start).max(),
            taken: own.map(|variable| variable.name.as_str()).collect(),
        }
    }

    pub(super) fn compare(&self, old: &Block, new: &Block, found: &mut Comparison) {
        let is_open =
            old.statements.iter().all(|statement| self.member.pair.is_loose(statement.span));
        self.align(&old.statements, &new.statements, old.span.end, is_open, found);
    }

    /// `end` is where `old` ends in the teacher's text.
    fn align(
        &self,
        old: &[Stmt],
        mut new: &[Stmt],
        end: usize,
        is_open: bool,
        found: &mut Comparison,
    ) {
        for statement in old.iter().filter(|statement| !self.is_placeholder(statement)) {
            let mut attempts = new.iter().enumerate().filter_map(|(index, candidate)| {
                let mut inside = Comparison::default();
                self.matches(statement, candidate, &mut inside).then_some((index, inside))
            });
            let is_whole = |(_, inside): &(usize, Comparison)| {
                !inside.differences.iter().any(|difference| matches!(difference.how, How::Lost(_)))
            };
            // The student may have put an `if` of their own, with the same guard, ahead of this one.
            let first = attempts.next();
            let best =
                if first.as_ref().is_none_or(is_whole) { None } else { attempts.find(is_whole) };
            let Some((index, mut inside)) = best.or(first) else {
                self.member.note(found, self.part_of(statement), How::Lost(statement.span), None);
                continue;
            };
            self.added(&new[..index], statement.span.start, is_open, found);
            found.differences.append(&mut inside.differences);
            found.kept.append(&mut inside.kept);
            new = &new[index + 1..];
        }
        self.added(new, end, is_open, found);
    }

    fn is_placeholder(&self, statement: &Stmt) -> bool {
        let pair = self.member.pair;
        pair.is_loose(statement.span)
            || (pair.code_is_loose && self.part_of(statement) == Part::Code)
    }

    /// What one of the teacher's statements is there for.
    fn part_of(&self, statement: &Stmt) -> Part {
        let is_assertion = |inner: &Stmt| {
            is_check(self.member.pair.teacher, inner) && !self.member.pair.is_loose(inner.span)
        };
        if statement.descendants().any(is_assertion) {
            Part::Assertion
        } else if self.is_free() || self.is_proof(self.member.pair.teacher, statement, &[]) {
            Part::Proof
        } else {
            Part::Code
        }
    }

    /// In a lemma with none of the teacher's assertions, anything is proof text.
    fn is_free(&self) -> bool {
        self.is_lemma && self.last_assertion.is_none()
    }

    fn matches(&self, old: &Stmt, new: &Stmt, found: &mut Comparison) -> bool {
        let Pair { teacher, student, .. } = self.member.pair;
        let (before, after) = (branches(teacher, old), branches(student, new));
        let part =
            if matches!(old.kind, StmtKind::Assert(_)) { Part::Assertion } else { Part::Code };
        if std::mem::discriminant(&old.kind) != std::mem::discriminant(&new.kind)
            || after.len() < before.len()
        {
            return false;
        }
        for ((own, _), (other, _)) in before.iter().zip(&after) {
            let mut other = &other[..];
            let is_label = |text: Text<'_>, tokens: &[Token]| {
                tokens.len() >= 3 && text.of(tokens[0].span) == "label"
            };
            while is_label(student, other) && !is_label(teacher, own) {
                other = &other[3..];
            }
            if !self.member.keeps(own, other, part, found) {
                return false;
            }
        }
        let is_loop = matches!(old.kind, StmtKind::Loop { .. });
        for (index, (_, statements)) in after.iter().enumerate() {
            let own = before.get(index).map_or(&[][..], |(_, own)| own);
            let is_open =
                is_loop && own.iter().all(|statement| self.member.pair.is_loose(statement.span));
            // In a loop, what comes last also comes before the next round's assertions.
            let end = if is_loop { old.span.start } else { old.span.end };
            self.align(own, statements, end, is_open, found);
        }
        self.loop_clauses(old, new, found);
        true
    }

    /// A loop's clauses are proof text, unless they specify a body that is still to be written.
    fn loop_clauses(&self, old: &Stmt, new: &Stmt, found: &mut Comparison) {
        let (StmtKind::Loop { clauses: before, body, .. }, StmtKind::Loop { clauses: after, .. }) =
            (&old.kind, &new.kind)
        else {
            return;
        };
        let start = found.differences.len();
        self.member.clauses(before, after, found);
        for difference in &mut found.differences[start..] {
            if body.is_some() || !matches!(difference.how, How::Lost(_)) {
                difference.part = Part::Proof;
            }
        }
    }

    /// `before` is the place in the teacher's text where the statements went.
    fn added(&self, statements: &[Stmt], before: usize, is_open: bool, found: &mut Comparison) {
        let callable = self.member.pair.student.0[self.member.new].callable();
        let locals =
            callable.into_iter().flat_map(|callable| callable.statements()).flat_map(declared);
        let mut own: Vec<&str> =
            locals.map(|local| &*local.name).filter(|name| !self.is_taken(name)).collect();
        if self.is_lemma {
            own.extend(
                callable.into_iter().flat_map(|own| &own.results).map(|result| &*result.name),
            );
        }
        let guards_an_assertion = self.last_assertion.is_some_and(|last| before <= last);
        for statement in statements {
            let part = if guards_an_assertion && self.is_detour(statement) {
                Part::Detour
            } else if (self.is_lemma && !guards_an_assertion)
                || self.is_proof(self.member.pair.student, statement, &own)
            {
                Part::Proof
            } else if is_open {
                Part::Body
            } else {
                Part::Code
            };
            self.member.note(found, part, How::Added, Some(statement.span));
        }
    }

    fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(&name)
            || self.member.programs().0.lookup(self.member.old, name).is_some()
    }

    fn is_detour(&self, statement: &Stmt) -> bool {
        let is_loop = matches!(statement.kind, StmtKind::Loop { .. });
        let jumps = |inner: &Stmt| match inner.kind {
            StmtKind::Break { labelled } | StmtKind::Continue { labelled } => labelled || !is_loop,
            StmtKind::Var { assign, .. } | StmtKind::Assign { assign, .. } => {
                assign == Assign::OrReturn
            }
            StmtKind::Return(_) => true,
            _ => false,
        };
        let hides = matches!(statement.kind, StmtKind::Var { .. })
            && declared(statement).iter().any(|variable| self.is_taken(&variable.name));
        hides || statement.descendants().any(jumps)
    }

    /// Whether a statement leaves the program as it was, but for the variables that are its `own`.
    fn is_proof(&self, text: Text<'_>, statement: &Stmt, own: &[&str]) -> bool {
        let is_own = |name: Option<&str>| name.is_some_and(|name| own.contains(&name));
        let is_pure = |assign: &Assign, values: &[Expr]| {
            *assign != Assign::OrReturn && !values.iter().any(|value| self.has_effects(value))
        };
        match &statement.kind {
            StmtKind::Assert(_) | StmtKind::Assume(_) | StmtKind::Calc(_) | StmtKind::Reveal(_) => {
                true
            }
            StmtKind::Call(call) => !self.has_effects(call),
            StmtKind::Var { assign, values, .. } => {
                is_pure(assign, values)
                    && declared(statement).iter().all(|variable| is_own(Some(&variable.name)))
            }
            StmtKind::Assign { targets, assign, values } => {
                is_pure(assign, values) && targets.iter().all(|target| is_own(target.as_name()))
            }
            StmtKind::Other(_) => text.words(statement.span).next() == Some("hide"),
            StmtKind::Return(_) | StmtKind::Break { .. } | StmtKind::Continue { .. } => false,
            _ => statement.children().into_iter().all(|child| self.is_proof(text, child, own)),
        }
    }

    /// Whether a value is an allocation, or may be the result of a method.
    fn has_effects(&self, value: &Expr) -> bool {
        let name = match value.kind() {
            ExprKind::As(inner, _) => {
                return matches!(inner.kind(), ExprKind::Builtin(word, _) if word.starts_with("new"));
            }
            ExprKind::Call(callee, _) => match callee.kind() {
                ExprKind::Name(name) | ExprKind::Field(_, name) => name,
                _ => return true,
            },
            _ => return false,
        };
        self.member.programs().1.decls().any(|(_, decl)| {
            decl.item.name == *name
                && decl.callable().is_some_and(|callable| callable.kind == CallableKind::Method)
        })
    }
}

/// An assertion, or the `expect` of a test.
fn is_check(text: Text<'_>, statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Assert(_))
        || text.words(statement.span).next() == Some("expect")
}

fn declared(statement: &Stmt) -> Vec<&Variable> {
    match &statement.kind {
        StmtKind::Var { patterns, .. } => patterns.iter().flat_map(Pattern::variables).collect(),
        StmtKind::Match { arms, .. } => {
            arms.iter().flat_map(|(pattern, _)| pattern.variables()).collect()
        }
        StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } => vec![variable],
        StmtKind::If { guard, .. } | StmtKind::Forall { guard, .. } => {
            guard.variables.iter().collect()
        }
        StmtKind::Alternatives(arms) => {
            arms.iter().flat_map(|(guard, _)| &guard.variables).collect()
        }
        _ => Vec::new(),
    }
}

/// A statement as its lists of statements, each after the tokens that lead to it. One with no
/// block has a list all the same, which is its `by` block.
fn branches<'a>(text: Text<'_>, statement: &'a Stmt) -> Vec<(Vec<Token>, &'a [Stmt])> {
    let up_to = |start: usize, end: usize| {
        let mut tokens = text.essence(Span::new(start, end));
        // The braces around a list of cases are optional.
        if let Some(case) = tokens.iter().position(|token| text.of(token.span) == "case")
            && case > 0
            && text.of(tokens[case - 1].span) == "{"
        {
            tokens.remove(case - 1);
        }
        tokens
    };
    let inside = |block: &'a Block| match &block.statements[..] {
        [Stmt { kind: StmtKind::Block(only), .. }] if !block.braced => &only.statements[..],
        all => all,
    };
    let (Span { mut start, end }, blocks) = (statement.span, statement.blocks());
    if let StmtKind::Loop { clauses, body, .. } = &statement.kind {
        let first =
            clauses.first().map(|clause| clause.span).or(body.as_ref().map(|block| block.span));
        return vec![(
            up_to(start, first.map_or(end, |span| span.start)),
            body.as_ref().map_or(&[], inside),
        )];
    } else if blocks.is_empty() {
        return vec![(up_to(start, end), &[])];
    }
    let mut found = Vec::new();
    for block in blocks {
        found.push((up_to(start, block.span.start), inside(block)));
        start = block.span.end;
    }
    if let StmtKind::If { otherwise, .. } = &statement.kind {
        found.push(match otherwise.as_deref() {
            Some(Stmt { kind: StmtKind::Block(block), .. }) => (Vec::new(), &block.statements),
            other => (Vec::new(), other.map_or(&[], std::slice::from_ref)),
        });
    }
    found
}
