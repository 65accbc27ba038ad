//! What a proof takes on trust. A proof that leans on anything is conditional.

use std::collections::{BTreeSet, HashMap};

use laurel_syntax::ast::{CallableKind, ClauseKind, ItemKind, StmtKind, clauses_of};
use laurel_syntax::{DeclId, ExprKind, Literal, Program, Span, Uses};

use crate::event::Reliance;
use crate::source::{Location, SourceFile, parse};
use crate::verify::{MemberVerdict, Report, Verdict};

/// For each proved member of `report`, what it leans on. A member that the report leaves out is
/// taken as proved, so the report should cover [`dependencies`].
pub fn leans_on(files: &[SourceFile], report: &Report) -> HashMap<String, Vec<Reliance>> {
    let program = parse(files);
    let uses = Uses::new(&program);
    let proved = report.members.iter().filter(|member| member.verdict == Verdict::Proved);
    let standing = |member: &MemberVerdict| {
        let found =
            program.find(&member.name).map(|id| reliances(&program, &uses, id, &report.members));
        (member.name.clone(), found.unwrap_or_default())
    };
    proved.map(standing).collect()
}

/// The other members whose verdicts bear on those of `members`.
pub fn dependencies(files: &[SourceFile], members: &[String]) -> Vec<String> {
    let program = parse(files);
    let uses = Uses::new(&program);
    let mut used = BTreeSet::new();
    used.extend(members.iter().filter_map(|name| program.find(name)).flat_map(|id| uses.all(id)));
    let names = used
        .into_iter()
        .filter(|&id| has_obligations(&program, id))
        .map(|id| program[id].name.clone());
    names.filter(|name| !members.contains(name)).collect()
}

pub(crate) fn has_obligations(program: &Program, id: DeclId) -> bool {
    match &program[id].item.kind {
        ItemKind::Callable(callable) => callable.body.is_some() || callable.value.is_some(),
        ItemKind::Type { constraint, .. } => constraint.is_some(),
        ItemKind::Field { value, .. } => value.is_some(),
        _ => false,
    }
}

pub(crate) fn reliances(
    program: &Program,
    uses: &Uses<'_>,
    member: DeclId,
    verdicts: &[MemberVerdict],
) -> Vec<Reliance> {
    let mut found = Vec::new();
    // Dafny calls a lemma without a body correct, so the member itself is looked at too.
    for id in [member].into_iter().chain(uses.all(member).into_iter().filter(|&id| id != member)) {
        let decl = &program[id];
        let failing =
            verdicts.iter().any(|it| it.name == decl.name && it.verdict != Verdict::Proved);
        let what = unproved_by_design(program, id)
            .or((failing && id != member).then_some("which is not proved"));
        let location = Location { file: decl.file, span: decl.item.name_span };
        found.extend(
            what.map(|why| Reliance { location, what: format!("`{}`, {why}", decl.item.name) }),
        );
        found.extend(assumptions(program, uses, id));
    }
    found
}

/// Why Dafny takes a declaration's promises without proof, if it does.
fn unproved_by_design(program: &Program, id: DeclId) -> Option<&'static str> {
    let item = &program[id].item;
    let is_false = |argument: &laurel_syntax::Expr| {
        *argument.kind() == ExprKind::Literal(Literal::Bool(false))
    };
    if item.attribute("verify").is_some_and(|it| it.arguments.iter().any(is_false))
        || item.attribute("ignore").is_some()
    {
        return Some("whose verification is switched off");
    }
    let callable = item.callable()?;
    let promises = callable.kind == CallableKind::Lemma
        || clauses_of(&callable.clauses, ClauseKind::Ensures).next().is_some();
    // A trait's member is proved by each class that implements it.
    let is_abstract =
        matches!(program[program[id].parent].item.kind, ItemKind::Class { is_trait: true, .. })
            && !item.has_modifier("static");
    (promises && !is_abstract && !has_obligations(program, id)).then_some("which has no body")
}

/// What a declaration's own text assumes.
fn assumptions(program: &Program, uses: &Uses<'_>, id: DeclId) -> Vec<Reliance> {
    let (decl, text) = (&program[id], program.text(id));
    let mut found: Vec<(Span, String)> = Vec::new();
    let tokens = program.tokens(decl.file, uses.own_span(id));
    for (previous, token) in tokens.iter().zip(tokens.iter().skip(1)) {
        match (&text[previous.span], &text[token.span]) {
            (
                "{:",
                name @ ("assumption"
                | "start_checking_here"
                | "verified_under"
                | "assume_concurrent"
                | "only"),
            ) => {
                found.push((token.span, format!("`{{:{name}}}`")));
            }
            ("@", "VerifyOnly") => found.push((token.span, "`@VerifyOnly`".to_owned())),
            (_, word @ ("assume" | "expect")) => found.push((token.span, format!("an `{word}`"))),
            _ => {}
        }
    }
    for statement in decl.callable().into_iter().flat_map(|callable| callable.statements()) {
        match statement.kind {
            StmtKind::Forall { body: None, .. } => {
                found.push((statement.span, "a `forall` without a body".to_owned()))
            }
            StmtKind::Loop { body: None, .. } => {
                found.push((statement.span, "a loop without a body".to_owned()))
            }
            _ => {}
        }
    }
    let reliance = |(span, what)| Reliance {
        location: Location { file: decl.file, span },
        what: format!("{what} in `{}`", decl.item.name),
    };
    found.into_iter().map(reliance).collect()
}
