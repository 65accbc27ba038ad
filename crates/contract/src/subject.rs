//! The member that a contract is for, and its text with other clauses.

use laurel_core::source::{SourceFile, remove};
use laurel_core::verify::Options;
use laurel_eval::RESULT;
use laurel_syntax::ast::{Callable, CallableKind, ClauseKind, StmtKind};
use laurel_syntax::{
    Context, Decl, DeclId, Expr, ExprKind, Program, Span, Token, parse_expression,
};

use crate::contract::Contract;

/// A method or a function with a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub is_function: bool,
    pub has_postcondition: bool,
    /// Whether it has a parameter, a result or an object: something for a contract to speak of.
    pub has_interface: bool,
}

pub fn members(text: &str) -> Vec<Member> {
    let program = Program::new([text]);
    let member = |(id, decl): (DeclId, &Decl)| {
        let callable = decl.callable().filter(|_| can_have_contract(&program, id))?;
        Some(Member {
            name: decl.name.clone(),
            is_function: callable.kind == CallableKind::Function,
            has_postcondition: callable
                .clauses
                .iter()
                .any(|clause| clause.kind == ClauseKind::Ensures),
            has_interface: callable.parameters.len() + callable.results.len() > 0
                || program.receiver_of(id).is_some(),
        })
    };
    program.decls().filter_map(member).collect()
}

fn can_have_contract(program: &Program, id: DeclId) -> bool {
    const SPECIAL: [&str; 5] = ["constructor", "iterator", "twostate", "least", "greatest"];
    program.body(id).is_some()
        && program[id].callable().is_some_and(|callable| callable.kind != CallableKind::Lemma)
        && !program.is_declared_with(id, &SPECIAL)
}

/// The text without the pre- and postconditions of these members and, if asked, their invariants.
pub fn without_contracts(text: &str, members: &[String], invariants_too: bool) -> String {
    let program = Program::new([text]);
    let mut spans = Vec::new();
    for callable in members.iter().filter_map(|name| program[program.find(name)?].callable()) {
        let own = callable
            .clauses
            .iter()
            .filter(|clause| matches!(clause.kind, ClauseKind::Requires | ClauseKind::Ensures));
        let of_loops = callable.statements().flat_map(|statement| match &statement.kind {
            StmtKind::Loop { clauses, .. } if invariants_too => &clauses[..],
            _ => &[],
        });
        spans.extend(
            own.chain(of_loops.filter(|clause| clause.kind == ClauseKind::Invariant))
                .map(|clause| clause.span),
        );
    }
    spans.sort_by_cached_key(|span| span.start);
    remove(text, &spans)
}

/// One method or function of one program.
pub struct Subject {
    pub(crate) files: Vec<SourceFile>,
    pub(crate) options: Options,
    pub(crate) program: Program,
    pub(crate) id: DeclId,
}

/// The program with clauses added to the member.
pub(crate) struct Written {
    pub(crate) files: Vec<SourceFile>,
    /// Each precondition and then each postcondition.
    pub(crate) clauses: Vec<Span>,
}

impl Subject {
    /// `Err` says why `member` can have no contract here.
    pub fn new(files: &[SourceFile], member: &str, options: &Options) -> Result<Self, String> {
        let program = Program::new(files.iter().map(|file| &*file.text));
        let id = program.find(member).ok_or_else(|| format!("There is no `{member}`."))?;
        if !can_have_contract(&program, id) {
            return Err(format!("`{member}` is not a method or a function with a body."));
        }
        Ok(Self { files: files.to_vec(), options: options.clone(), program, id })
    }

    /// The same member, in a file with another text.
    pub(crate) fn in_text(&self, text: String) -> Self {
        let mut files = self.files.clone();
        files[self.decl().file].text = text;
        Self::new(&files, self.name(), &self.options).expect("only clauses and hints have changed")
    }

    pub(crate) fn decl(&self) -> &Decl {
        &self.program[self.id]
    }

    pub fn name(&self) -> &str {
        &self.decl().name
    }

    pub(crate) fn text(&self) -> &str {
        self.program.text(self.id)
    }

    pub(crate) fn callable(&self) -> &Callable {
        self.decl().callable().expect("it has a body")
    }

    pub(crate) fn body(&self) -> Span {
        self.program.body(self.id).expect("it has a body")
    }

    pub(crate) fn context(&self) -> Context<'_> {
        Context::new(&self.program, self.id)
    }

    pub(crate) fn is_function(&self) -> bool {
        self.callable().kind == CallableKind::Function
    }

    pub(crate) fn tokens(&self, span: Span) -> &[Token] {
        self.program.tokens(self.decl().file, span)
    }

    /// The clauses that the member has.
    pub fn contract(&self) -> Contract {
        let of = |kinds: &[ClauseKind]| {
            let clauses =
                self.callable().clauses.iter().filter(|clause| kinds.contains(&clause.kind));
            clauses
                .flat_map(|clause| &clause.exprs)
                .map(|expr| one_line(self.text(), self.tokens(expr.span)))
                .collect()
        };
        Contract {
            requires: of(&[ClauseKind::Requires]),
            frame: of(&[ClauseKind::Modifies, ClauseKind::Reads]),
            ensures: of(&[ClauseKind::Ensures]),
        }
    }

    /// Whether the other has the same parameters and results, by name and type.
    pub fn has_signature_of(&self, other: &Self) -> bool {
        let (own, other) = (self.callable(), other.callable());
        own.parameters == other.parameters && own.results == other.results
    }

    /// The same member with no pre- or postcondition.
    pub(crate) fn bare(&self) -> Self {
        self.in_text(without_contracts(self.text(), &[self.name().to_owned()], false))
    }

    /// The clauses go on lines of their own, just ahead of the body.
    pub(crate) fn with(&self, added: &Contract) -> Written {
        let (text, brace) = (self.text(), self.body().start);
        let line_start = |at: usize| text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let indent_at = |at: usize| {
            let line = text[line_start(at)..].trim_start_matches('\u{feff}');
            &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
        };
        let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let outer = indent_at(self.decl().item.span.start);
        let inside = self
            .callable()
            .clauses
            .iter()
            .map(|clause| clause.span.start)
            .chain(self.tokens(self.body()).get(1).map(|token| token.span.start));
        let indent = inside
            .map(indent_at)
            .find(|indent| indent.len() > outer.len())
            .map_or(format!("{outer}  "), str::to_owned);

        let is_alone = text[line_start(brace)..brace].trim().is_empty();
        let start = if is_alone { line_start(brace) } else { text[..brace].trim_end().len() };
        let (mut block, mut clauses) = (String::new(), Vec::new());
        for (keyword, clause) in added.lines(self.is_function()) {
            let opening = if is_alone || !block.is_empty() { "" } else { ending };
            let at = start + block.len();
            block += &format!("{opening}{indent}{keyword} {clause}{ending}");
            clauses.extend(
                matches!(keyword, "requires" | "ensures")
                    .then_some(Span::new(at, start + block.len())),
            );
        }
        let end = if is_alone || block.is_empty() { start } else { brace };
        block += if end == start { "" } else { outer };
        let mut files = self.files.clone();
        files[self.decl().file].text.replace_range(start..end, &block);
        Written { files, clauses }
    }

    /// A function's call of itself on its own parameters, which is its result.
    fn own_call(&self) -> Option<(Expr, Expr)> {
        let callable = self.callable();
        let arguments =
            callable.parameters.iter().map(|parameter| Expr::name(&parameter.name)).collect();
        let name = &callable.results.first().filter(|_| self.is_function())?.name;
        let result = Expr::name(if name.is_empty() { RESULT } else { name });
        Some((ExprKind::Call(Expr::name(&self.decl().item.name), arguments).into(), result))
    }

    /// A clause with a variable for a function's result.
    pub(crate) fn inward(&self, clause: &str) -> Option<Expr> {
        let expr = parse_expression(clause).ok()?;
        Some(self.own_call().map_or(expr.clone(), |(call, result)| expr.replace(&call, &result)))
    }

    pub(crate) fn all_inward(&self, clauses: &[String]) -> Vec<Expr> {
        clauses.iter().filter_map(|clause| self.inward(clause)).collect()
    }

    /// A clause as it can be written on the member.
    pub(crate) fn outward(&self, clause: &Expr) -> String {
        self.own_call()
            .map_or(clause.clone(), |(call, _)| clause.replace(&Expr::name(RESULT), &call))
            .to_string()
    }
}

/// Tokens as they are written, but with one space for each comment or line break.
pub(crate) fn one_line(text: &str, tokens: &[Token]) -> String {
    laurel_core::source::one_line(text, tokens.iter().map(|token| token.span))
}
