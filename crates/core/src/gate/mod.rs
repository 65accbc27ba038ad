//! The repair gate: the only way from text to a [`Candidate`].
//!
//! It allows what it knows to be proof text, and nothing else. A single hint is one assertion,
//! invariant, `decreases` clause or `reveal`, or one call, perhaps under an `if`, of a lemma that
//! takes nothing on trust. An [`Addition`] judges whole proofs.

mod whole;

use laurel_syntax::ast::{CallableKind, Stmt, StmtKind};
use laurel_syntax::{
    Context, DeclId, Expr, ExprKind, Symbol, TokenKind, lex, parse_expression, parse_statement,
};

pub use self::whole::Addition;
use crate::trust::assumptions;

/// Text that can only help a proof, never stand in for one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    text: String,
    form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Holds the text of the claim.
    Assertion(String),
    /// Holds the text of the claim.
    Invariant(String),
    /// The lemma's own proof has still to be checked.
    LemmaCall(DeclId),
    Reveal,
    /// The other members of its cycle have still to be checked.
    Measure,
    /// A statement of a whole proof. The user's lemmas that it calls have still to be checked.
    Proof {
        calls: Vec<String>,
    },
    /// A new lemma, by its qualified name. It has still to be checked, as have those that it calls.
    Lemma {
        name: String,
        calls: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("It is not one Dafny statement: {0}.")]
    Syntax(String),
    #[error("A hint must be plain code on one line, without comments or control characters.")]
    Layout,
    #[error("A hint may not contain `{0}`.")]
    Forbidden(String),
    #[error(
        "A hint must be an assertion, a `reveal` or a call of a lemma, with no statement inside it."
    )]
    NotProofText,
    #[error("`{0}` is not proved, so a hint may not call it.")]
    Unproved(String),
    #[error(
        "A proof may hold only assertions, calls of lemmas, `reveal`, `if`, `match`, `forall`, \
         `calc` and ghost variables, and a new lemma only those and its specification."
    )]
    NotProof,
    #[error("The program already uses the name `{0}`.")]
    NameTaken(String),
}

impl Candidate {
    /// Judges `text` as a hint for the place that `context` describes.
    pub fn admit(context: &Context<'_>, text: &str) -> Result<Self, Refusal> {
        check_tokens(text)?;
        let statement = parse_statement(text).map_err(|error| Refusal::Syntax(error.message))?;
        let statement = guarded_call(&statement).unwrap_or(&statement);
        if !statement.children().is_empty() || statement.proof.is_some() {
            return Err(Refusal::NotProofText);
        }
        let form = match &statement.kind {
            // A label would hide the claim, and any attribute would stand before it.
            StmtKind::Assert(claim) if text[..claim.span.start].trim_end() == "assert" => {
                Form::Assertion(text[claim.span].to_owned())
            }
            StmtKind::Reveal(_) => Form::Reveal,
            StmtKind::Call(call) => Form::LemmaCall(proved_lemma(context, call)?),
            _ => return Err(Refusal::NotProofText),
        };
        Ok(Self { text: text.to_owned(), form })
    }

    /// Judges `text` as one more invariant of a loop that has a body.
    pub fn admit_invariant(text: &str) -> Result<Self, Refusal> {
        check_tokens(text)?;
        let claim = text.strip_prefix("invariant ").ok_or(Refusal::NotProofText)?;
        // What can be asserted can be an invariant.
        let assertion = parse_statement(&format!("assert {claim};"))
            .map_err(|error| Refusal::Syntax(error.message))?;
        if parse_expression(claim).is_err() || !assertion.children().is_empty() {
            return Err(Refusal::NotProofText);
        }
        Ok(Self { text: text.to_owned(), form: Form::Invariant(claim.to_owned()) })
    }

    /// Judges `text` as the `decreases` clause of a loop or a member that has none.
    pub fn admit_measure(text: &str) -> Result<Self, Refusal> {
        let measures = text.strip_prefix("decreases ").ok_or(Refusal::NotProofText)?;
        check_tokens(measures)?;
        // Brackets of our own could pair with stray ones, so the list is read as that of a `return`.
        let list = parse_statement(&format!("return {measures};"))
            .map_err(|error| Refusal::Syntax(error.message))?;
        let exprs = list.expressions();
        let is_wild = |expr: &&Expr| matches!(expr.kind(), ExprKind::Other(_));
        if exprs.iter().any(is_wild) {
            return Err(Refusal::Forbidden("decreases *".to_owned()));
        } else if exprs.is_empty() || !list.children().is_empty() {
            return Err(Refusal::NotProofText);
        }
        Ok(Self { text: text.to_owned(), form: Form::Measure })
    }

    pub(crate) fn is_measure(&self) -> bool {
        self.form == Form::Measure
    }

    /// Whether it came as a part of a whole proof, from which it cannot be taken alone.
    pub(crate) fn is_of_whole_proof(&self) -> bool {
        matches!(self.form, Form::Proof { .. } | Form::Lemma { .. })
    }

    pub(crate) fn claim(&self) -> Option<Expr> {
        match &self.form {
            Form::Assertion(claim) | Form::Invariant(claim) => parse_expression(claim).ok(),
            _ => None,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn form(&self) -> &Form {
        &self.form
    }
}

/// The call in `if condition { Call(); }`.
fn guarded_call(statement: &Stmt) -> Option<&Stmt> {
    let StmtKind::If { guard, then, otherwise: None } = &statement.kind else { return None };
    let [call @ Stmt { kind: StmtKind::Call(_), .. }] = then.statements.as_slice() else {
        return None;
    };
    (guard.variables.is_empty() && statement.children().len() == 1).then_some(call)
}

/// With only spaces between known tokens, the text cannot comment out, quote or preprocess away
/// anything that follows it.
fn check_tokens(text: &str) -> Result<(), Refusal> {
    let tokens = lex(text);
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.span]);
    let mut end = 0;
    for (index, token) in tokens.iter().enumerate() {
        if text[end..token.span.start].bytes().any(|byte| byte != b' ') {
            return Err(Refusal::Layout);
        }
        end = token.span.end;
        let is_state_label = index > 0 && ["old", "fresh", "unchanged"].contains(&word(index - 1));
        match word(index) {
            "{:" if word(index + 1) != "trigger" => {
                return Err(Refusal::Forbidden(format!("{{:{}}}", word(index + 1))));
            }
            "@" if is_state_label => {}
            found @ ("assume" | "expect" | "decreases" | "label" | ":-" | "..." | "#" | "@") => {
                return Err(Refusal::Forbidden(found.to_owned()));
            }
            _ if token.kind == TokenKind::Invalid => {
                return Err(Refusal::Syntax(format!("`{}` is not Dafny", word(index))));
            }
            _ => {}
        }
    }
    let has_control =
        text.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'));
    if end < text.len() || has_control { Err(Refusal::Layout) } else { Ok(()) }
}

fn proved_lemma(context: &Context<'_>, call: &Expr) -> Result<DeclId, Refusal> {
    let program = context.program;
    let ExprKind::Call(callee, _) = call.kind() else { return Err(Refusal::NotProofText) };
    let is_lemma = |id: &DeclId| {
        program[*id].callable().is_some_and(|callable| callable.kind == CallableKind::Lemma)
    };
    let lemma = context
        .reference(callee)
        .map(|reference| reference.symbol)
        .and_then(Symbol::decl)
        .filter(is_lemma);
    let lemma = lemma.ok_or(Refusal::NotProofText)?;
    // A call of the member itself is induction, whose termination Dafny checks.
    let assumes_something = |id: DeclId| !assumptions(program, id).is_empty();
    if lemma != context.owner
        && program.uses().all(lemma).into_iter().chain([lemma]).any(assumes_something)
    {
        return Err(Refusal::Unproved(program[lemma].item.name.clone()));
    }
    Ok(lemma)
}
