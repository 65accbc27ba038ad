//! Which statements and clauses may be hints, and which state something of their own.

use laurel_syntax::ast::{CallableKind, Clause, ClauseKind, Stmt, StmtKind, clauses_of};
use laurel_syntax::{
    DeclId, Edit, Expr, ExprKind, Literal, Program, Replacement, Scope, Span, Variable,
};

/// The statements of a member's body, unless none of them may go.
fn open_to_trimming(program: &Program, member: DeclId) -> Vec<&Stmt> {
    let item = &program[member].item;
    let Some((callable, body)) = item.callable().zip(program.body(member)) else {
        return Vec::new();
    };
    // Where nothing is promised, the assertions are what there is to prove.
    let promises = callable.kind == CallableKind::Function
        || clauses_of(&callable.clauses, ClauseKind::Ensures).next().is_some();
    let is_test = item.attribute("test").is_some()
        || item.name == "Main"
        || item.name.contains("Test")
        || item.name.split('_').any(|word| word.starts_with("test"));
    // A refinement may name them with `assert ...;`, also in a file that is not among these.
    let is_for_refining = program[program.module_of(member)].item.has_modifier("abstract")
        || !program.refined(member).is_empty();
    if !promises || is_test || is_for_refining {
        return Vec::new();
    }
    callable.statements().filter(|statement| body.covers(statement.span)).collect()
}

/// The assertions that look as if they were there only to help the solver, in source order.
pub(super) fn hints(program: &Program, member: DeclId) -> Vec<&Stmt> {
    let text = program.text(member);
    let mut found = open_to_trimming(program, member);
    found.retain(|statement| match &statement.kind {
        // With a label or an attribute, or as a mark of what cannot be reached, it has another job.
        StmtKind::Assert(claim) => {
            text[statement.span.start..claim.span.start].trim_end() == "assert"
                && *claim.kind() != ExprKind::Literal(Literal::Bool(false))
        }
        _ => false,
    });
    found.sort_by_cached_key(|statement| statement.span.start);
    found
}

/// The calls of lemmas. Removing a method's call would change what the program does, so a name
/// counts only if every declaration that has it is a lemma.
pub(super) fn lemma_calls(program: &Program, member: DeclId) -> Vec<Span> {
    let statements = open_to_trimming(program, member);
    let is_lemma = |&id: &DeclId| {
        program[id].callable().is_some_and(|callable| callable.kind == CallableKind::Lemma)
    };
    let calls_a_lemma = |call: &Expr| {
        let ExprKind::Call(callee, _) = call.kind() else { return false };
        let (ExprKind::Name(name) | ExprKind::Field(_, name)) = callee.kind() else { return false };
        // A library's methods are not among the declarations, so the name must also resolve to one.
        let scope = Scope::at(program, member, call.span.start);
        let meaning = scope.context.reference(callee).and_then(|found| found.symbol.decl());
        meaning.as_ref().is_some_and(is_lemma) && program.named(name).iter().all(is_lemma)
    };
    // A `forall` statement without a postcondition takes its meaning from the call in it.
    let takes_meaning_from = |outer: &Stmt, inner: &Stmt| match &outer.kind {
        StmtKind::Forall { clauses, .. } => clauses.is_empty() && outer.span.covers(inner.span),
        _ => false,
    };
    let is_hint = |statement: &&&Stmt| match &statement.kind {
        StmtKind::Call(call) => {
            call.span.start == statement.span.start
                && calls_a_lemma(call)
                && !statements.iter().any(|outer| takes_meaning_from(outer, statement))
        }
        _ => false,
    };
    statements.iter().filter(is_hint).map(|statement| statement.span).collect()
}

/// The invariants of the loops that have a body. Those of any other are all that is known of it.
pub(super) fn invariants(program: &Program, member: DeclId) -> Vec<Span> {
    let text = program.text(member);
    let is_plain = |clause: &&Clause| {
        let keyword = clause.exprs.first().map(|claim| &text[clause.span.start..claim.span.start]);
        keyword.map(str::trim_end) == Some("invariant")
    };
    let mut found = Vec::new();
    for statement in open_to_trimming(program, member) {
        if let StmtKind::Loop { clauses, body: Some(_), .. } = &statement.kind {
            found.extend(clauses.iter().filter(is_plain).map(|clause| clause.span));
        }
    }
    found
}

/// Whether an assertion could be a postcondition of its method: it is about a result or about what
/// the method modifies, and about no local variable.
pub(super) fn speaks_of_the_outcome(program: &Program, member: DeclId, assertion: &Stmt) -> bool {
    let (Some(callable), StmtKind::Assert(claim)) = (program[member].callable(), &assertion.kind)
    else {
        return false;
    };
    let names = claim.free_names();
    let is_result = |name: &&str| callable.results.iter().any(|result| result.name == *name);
    let is_parameter = |name: &&str| callable.parameters.iter().any(|known| known.name == *name);
    let is_declared = |name: &&str| *name == "this" || program.lookup(member, name).is_some();
    let modifies = clauses_of(&callable.clauses, ClauseKind::Modifies).next().is_some();
    let is_in_loop = callable.statements().any(|statement| {
        matches!(statement.kind, StmtKind::Loop { .. }) && statement.span.covers(assertion.span)
    });
    callable.kind == CallableKind::Method
        && !is_in_loop
        && names.iter().all(|name| is_result(name) || is_parameter(name) || is_declared(name))
        && (names.iter().any(is_result)
            || modifies
            || program.is_declared_with(member, &["constructor"]))
}

/// Gives a method a body that Dafny proves only if its contract implies the assertion: it calls a
/// copy of the method that has no body, and then asserts. `None` for a constructor or an iterator.
pub(super) fn contract_probe(program: &Program, member: DeclId, assertion: &Stmt) -> Option<Edit> {
    const COPY: &str = "LaurelContract";
    let (decl, text) = (&program[member], program.text(member));
    let (callable, body) = (decl.callable()?, program.body(member)?);
    if program.is_declared_with(member, &["constructor", "iterator"]) {
        return None;
    }
    let list = |variables: &[Variable]| {
        variables.iter().map(|variable| variable.name.as_str()).collect::<Vec<_>>().join(", ")
    };
    let targets =
        if callable.results.is_empty() { String::new() } else { list(&callable.results) + " := " };
    let call = format!("{targets}{COPY}({});", list(&callable.parameters));
    let modifiers = decl.item.modifiers.join(" ");
    let signature = &text[Span::new(decl.item.name_span.end, body.start)];
    let text =
        format!("{{ {call} {} }}\n{modifiers} method {COPY}{signature}\n", &text[assertion.span]);
    Some(Edit::from_iter([Replacement { file: decl.file, span: body, text }]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::remove;

    fn without_hints(text: &str) -> String {
        let program = Program::new([text]);
        let (member, _) = program.decls().find(|(_, decl)| decl.callable().is_some()).unwrap();
        let spans: Vec<Span> = hints(&program, member).iter().map(|hint| hint.span).collect();
        remove(text, &spans)
    }

    #[test]
    fn a_statement_goes_with_its_line_and_its_comment_and_no_other_byte() {
        let text = "lemma L() ensures true {\r\n\tassert a; assert b;\r\n\tassert c by {\r\n assert d;\r\n\t}\r\n\
                    \tassert e; // é\r\n\tF(); assert f;\r\n\tif x { assert g; }\r\n\tG(); assert h; // of G\r\n\
                    \tassert i; /* runs\r\n on */\r\n}";
        assert_eq!(
            without_hints(text),
            "lemma L() ensures true {\r\n\tF();\r\n\tif x { }\r\n\tG(); // of G\r\n\t/* runs\r\n on */\r\n}"
        );
    }

    #[test]
    fn what_the_author_wanted_checked_stays() {
        for text in [
            "method Check() { assert 1 < 2; }",
            "method {:test} M() ensures true { assert 1 < 2; }",
            "method SumTest() ensures true { assert 1 < 2; }",
            "abstract module A { method M() ensures true { assert 1 < 2; } }",
            "lemma L() ensures assert 0 < 1; true { assert A: 1 < 2; assert {:error \"no\"} 1 < 2; assert false; }",
        ] {
            assert_eq!(without_hints(text), text);
        }
    }
}
