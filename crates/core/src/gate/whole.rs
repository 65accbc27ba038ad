//! The gate for whole proofs: statements with others inside them, and new lemmas.
//!
//! It reads the text where it stands in the patched program, so that every name means what it will
//! mean to Dafny. Each statement, at any depth, has to be of a kind that is listed here.

use laurel_syntax::ast::{CallableKind, ClauseKind, Stmt, StmtKind};
use laurel_syntax::{
    Assign, DeclId, Expr, ExprKind, Pattern, Program, Scope, Span, Token, lex, parse,
    parse_statement,
};

use super::{Candidate, Form, Refusal, check_tokens, proved_lemma};
use crate::trust::assumptions;

/// A program before and after proof text was added to one of its members, and beside it.
#[derive(Clone, Copy, Debug)]
pub struct Addition<'p> {
    pub before: &'p Program,
    pub after: &'p Program,
    /// The member's qualified name.
    pub member: &'p str,
}

impl Addition<'_> {
    /// Judges `text` as a statement that starts at `offset` in the patched member.
    pub fn admit_statement(&self, text: &str, offset: usize) -> Result<Candidate, Refusal> {
        check_tokens(&text.replace('\n', " "))?;
        refuse_line_breaks_in_tokens(text)?;
        parse_statement(text).map_err(|error| Refusal::Syntax(error.message))?;
        let owner = self.after.find(self.member).ok_or(Refusal::NotProof)?;
        let mut statements = self.after[owner].callable().ok_or(Refusal::NotProof)?.statements();
        let statement =
            statements.find(|statement| statement.span.start == offset).ok_or(Refusal::NotProof)?;
        if let StmtKind::Var { patterns, .. } = &statement.kind {
            // It stays in scope for the user's own statements after it.
            for variable in patterns.iter().flat_map(Pattern::variables) {
                self.refuse_if_in_member(&variable.name)?;
            }
        }
        let calls = self.lemmas_called(owner, statement)?;
        Ok(Candidate { text: text.to_owned(), form: Form::Proof { calls } })
    }

    /// Judges `text` as a lemma that starts at `offset`, beside the patched member.
    pub fn admit_lemma(&self, text: &str, offset: usize) -> Result<Candidate, Refusal> {
        check_tokens(&without_header_words(text)?)?;
        refuse_line_breaks_in_tokens(text)?;
        let file = parse(text);
        if let Some(error) = file.errors.first() {
            return Err(Refusal::Syntax(error.message.clone()));
        }
        let member = self.after.find(self.member).ok_or(Refusal::NotProof)?;
        let is_here = |id: &&DeclId| {
            let decl = &self.after[**id];
            decl.parent == self.after[member].parent && decl.item.span.start == offset
        };
        let [item] = file.items.as_slice() else { return Err(Refusal::NotProof) };
        let &id = self.after.named(&item.name).iter().find(is_here).ok_or(Refusal::NotProof)?;
        let callable = self.after[id].callable().ok_or(Refusal::NotProof)?;
        let body = callable.body.as_ref().ok_or(Refusal::NotProof)?;
        let is_plain_clause = |kind| {
            matches!(kind, ClauseKind::Requires | ClauseKind::Ensures | ClauseKind::Decreases)
        };
        if !callable.clauses.iter().all(|clause| is_plain_clause(clause.kind))
            || callable.expressions().any(has_statement_inside)
            || !assumptions(self.after, id).is_empty()
        {
            return Err(Refusal::NotProof);
        }
        // A name that the program already spells could come to mean the new lemma.
        if self.before.files().iter().any(|file| spells(&file.text, &file.tokens, &item.name)) {
            return Err(Refusal::NameTaken(item.name.clone()));
        }
        let mut calls = Vec::new();
        for statement in &body.statements {
            calls.extend(self.lemmas_called(id, statement)?);
        }
        let form = Form::Lemma { name: self.after[id].name.clone(), calls };
        Ok(Candidate { text: text.to_owned(), form })
    }

    fn refuse_if_in_member(&self, name: &str) -> Result<(), Refusal> {
        let member = self.before.find(self.member).ok_or(Refusal::NotProof)?;
        let (decl, text) = (&self.before[member], self.before.text(member));
        // A clause's bound variables are out of the new variable's reach.
        let body = self.before.body(member).unwrap_or(decl.item.span);
        if spells(text, self.before.tokens(decl.file, body), name) {
            return Err(Refusal::NameTaken(name.to_owned()));
        }
        Ok(())
    }

    /// The qualified names of the user's lemmas that `statement` calls, if all of it is proof text.
    fn lemmas_called(&self, owner: DeclId, statement: &Stmt) -> Result<Vec<String>, Refusal> {
        let mut called = Vec::new();
        for inner in statement.descendants() {
            if inner.expressions().into_iter().any(has_statement_inside)
                || !self.is_proof_text(owner, inner)
            {
                return Err(Refusal::NotProof);
            }
            if let StmtKind::Call(call) = &inner.kind {
                let context = Scope::at(self.after, owner, inner.span.start).context;
                let name = &self.after[proved_lemma(&context, call)?].name;
                // New lemmas are admitted, and checked, in their own right.
                if self.before.find(name).is_some() {
                    called.push(name.clone());
                }
            }
        }
        Ok(called)
    }

    /// Says nothing of the statements inside it.
    fn is_proof_text(&self, owner: DeclId, statement: &Stmt) -> bool {
        let Some(callable) = self.after[owner].callable() else { return false };
        let in_lemma = callable.kind == CallableKind::Lemma;
        let are_values =
            |values: &[Expr]| !values.is_empty() && values.iter().all(|value| self.is_value(value));
        match &statement.kind {
            StmtKind::Assert(_)
            | StmtKind::Reveal(_)
            | StmtKind::Call(_)
            | StmtKind::Calc(_)
            | StmtKind::If { .. }
            | StmtKind::Match { .. }
            | StmtKind::Alternatives(_) => true,
            // An `opaque` block has clauses that the tree does not show.
            StmtKind::Block(block) => block.span.start == statement.span.start,
            StmtKind::Forall { body, clauses, .. } => {
                let text = self.after.text(owner);
                body.is_some()
                    && clauses.iter().all(|clause| text[clause.span].starts_with("ensures"))
            }
            StmtKind::Var { assign, values, .. } => {
                let is_ghost = self.after.text(owner)[statement.span].starts_with("ghost ");
                (in_lemma || is_ghost) && *assign != Assign::OrReturn && are_values(values)
            }
            // What a lemma returns is a witness, which its callers know only by the postconditions.
            StmtKind::Assign { targets, assign, values } => {
                let is_result = |target: &Expr| {
                    callable.results.iter().any(|result| target.as_name() == Some(&result.name))
                };
                in_lemma
                    && targets.iter().all(is_result)
                    && *assign != Assign::OrReturn
                    && are_values(values)
            }
            _ => false,
        }
    }

    /// Whether the right side of an assignment is sure to be no call of a method or lemma, and no
    /// allocation. It goes by the name alone, so that what cannot be resolved is refused.
    fn is_value(&self, expr: &Expr) -> bool {
        let allocates = |part: &Expr| matches!(part.kind(), ExprKind::Builtin(name, _) if name.starts_with("new"));
        let is_statement = |id: &DeclId| {
            self.after[*id].callable().is_some_and(|callee| callee.kind != CallableKind::Function)
        };
        let calls_statement = match expr.kind() {
            ExprKind::Call(callee, _) => match callee.kind() {
                ExprKind::Name(name) | ExprKind::Field(_, name) => {
                    self.after.named(name).iter().any(is_statement)
                }
                _ => false,
            },
            _ => false,
        };
        !calls_statement && !expr.descendants().any(allocates)
    }
}

fn has_statement_inside(expr: &Expr) -> bool {
    expr.descendants().any(|part| matches!(part.kind(), ExprKind::Proof(..)))
}

fn spells(text: &str, tokens: &[Token], name: &str) -> bool {
    tokens.iter().any(|token| &text[token.span] == name)
}

/// A string with a line break in it could hold a line that the preprocessor reads.
fn refuse_line_breaks_in_tokens(text: &str) -> Result<(), Refusal> {
    let is_broken = lex(text).iter().any(|token| text[token.span].contains('\n'));
    if is_broken { Err(Refusal::Layout) } else { Ok(()) }
}

/// A lemma's text on one line, without what only a lemma may have: its keyword, the one attribute
/// that it may carry, and its `decreases`. Whether that is `*` is for [`assumptions`] to see.
fn without_header_words(text: &str) -> Result<String, Refusal> {
    let rest = text.strip_prefix("static ").unwrap_or(text);
    let rest = rest.strip_prefix("lemma ").ok_or(Refusal::NotProof)?;
    let mut rest = rest.strip_prefix("{:induction false} ").unwrap_or(rest).replace('\n', " ");
    let keyword: Option<Span> =
        lex(&rest).iter().map(|token| token.span).find(|span| &rest[*span] == "decreases");
    if let Some(span) = keyword {
        rest.replace_range(span.range(), "");
    }
    Ok(rest)
}
