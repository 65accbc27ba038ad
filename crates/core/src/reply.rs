//! Finds the statements in a model's reply, however it is dressed. Judging them is the gate's job.

use laurel_syntax::ast::{ClauseKind, clauses_of};
use laurel_syntax::{DeclId, Program, leading_expression, parse_expression, parse_statement};

use crate::proof::{Body, Lemma, read_lemmas, read_steps};
use crate::source::on_one_line;

/// Of a rambling reply, only so many statements are taken.
const MAX_STATEMENTS: usize = 8;
/// And each must end within so many bytes.
const MAX_LENGTH: usize = 4000;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Reply {
    /// Each on one line. Empty only if the reply is.
    pub(crate) statements: Vec<String>,
    /// The line that the reply says they should follow.
    pub(crate) line: Option<usize>,
}

pub(crate) fn read(reply: &str) -> Reply {
    let answer = reply.rsplit("</think>").next().unwrap_or(reply);
    let fenced: Vec<&str> = answer.split("```").skip(1).step_by(2).map(without_language).collect();
    let mut statements: Vec<String> = fenced.iter().flat_map(|code| assertions(code)).collect();
    if statements.is_empty() {
        statements = assertions(answer);
    }
    if statements.is_empty() {
        statements.extend(other_statement(fenced.first().unwrap_or(&answer)));
    }
    statements.truncate(MAX_STATEMENTS);
    Reply { statements, line: line_number(answer) }
}

/// The proof and the new lemmas in a reply, if it has more to it than assertions or one call. A reply
/// that repeats the whole member counts only if the member `is_empty`.
pub(crate) fn whole_proof(
    reply: &str,
    program: &Program,
    member: DeclId,
    is_empty: bool,
) -> Option<(Body, Vec<Lemma>)> {
    let answer = reply.rsplit("</think>").next().unwrap_or(reply);
    let mut blocks: Vec<&str> =
        answer.split("```").skip(1).step_by(2).map(without_language).collect();
    if blocks.is_empty() {
        blocks.push(answer);
    }
    let (mut body, mut lemmas) = (None, Vec::new());
    for code in blocks.into_iter().filter(|code| code.len() <= MAX_STATEMENTS * MAX_LENGTH) {
        let Some(declared) = read_lemmas(code) else {
            body = read_steps(code).map(|steps| Body { measure: None, steps }).or(body);
            continue;
        };
        for lemma in declared {
            if lemma.name == program[member].item.name && is_empty {
                body = Some(lemma.body);
            } else if program.lookup(member, &lemma.name).is_none() {
                lemmas.push(lemma);
            }
        }
    }
    let mut body: Body = body?;
    if clauses_of(&program[member].callable()?.clauses, ClauseKind::Decreases).next().is_some() {
        body.measure = None;
    }
    let is_assertion = |text: &str| text.starts_with("assert ");
    let are_single_hints = match body.steps.as_slice() {
        [only] => {
            only.branches.is_empty()
                && only.as_statement().is_some_and(|text| !text.starts_with("calc"))
        }
        steps => steps.iter().all(|step| step.as_statement().is_some_and(is_assertion)),
    };
    (!are_single_hints || !lemmas.is_empty()).then_some((body, lemmas))
}

fn without_language(code: &str) -> &str {
    let tagged =
        code.split_once('\n').filter(|(tag, _)| tag.trim().chars().all(char::is_alphanumeric));
    tagged.map_or(code, |(_, code)| code)
}

fn assertions(text: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    let mut read_to = 0;
    for (start, word) in text.match_indices("assert") {
        let (before, rest) = (&text[..start], &text[start + word.len()..]);
        let commented_out = before.trim_end_matches([' ', '\t']).ends_with("//");
        if start < read_to
            || commented_out
            || before.ends_with(char::is_alphanumeric)
            || rest.starts_with(char::is_alphanumeric)
        {
            continue;
        }
        let end = (0..=rest.len().min(MAX_LENGTH))
            .rev()
            .find(|&end| rest.is_char_boundary(end))
            .unwrap_or(0);
        if let Some(claim) = claim(&rest[..end]) {
            read_to = start + word.len() + claim.len();
            let statement = format!("assert {};", on_one_line(claim));
            if !found.contains(&statement) {
                found.push(statement);
            }
        }
    }
    found
}

/// The expression after an `assert`. Without a `;` it must end its line, or the word is prose.
fn claim(rest: &str) -> Option<&str> {
    if let Some(end) =
        leading_expression(rest).filter(|&end| rest[end..].trim_start().starts_with(';'))
    {
        return Some(&rest[..end]);
    }
    let line =
        rest.split(['\r', '\n', '`']).next()?.split("</").next()?.trim_end().trim_end_matches('.');
    let end = leading_expression(line)?;
    let after = line[end..].trim_start();
    (after.is_empty() || after.starts_with("//") || after.starts_with("by")).then(|| &line[..end])
}

/// A reply without an assertion may be a bare condition, or some other statement.
fn other_statement(text: &str) -> Option<String> {
    let text = text.trim().trim_matches('`');
    let first_line = text.lines().next()?.trim();
    if parse_statement(first_line).is_err()
        && parse_expression(text.trim_end_matches(';')).is_ok_and(|expr| expr.as_name().is_none())
    {
        return Some(format!("assert {};", on_one_line(text.trim_end_matches(';'))));
    }
    Some(first_line.chars().take(200).collect())
}

fn line_number(text: &str) -> Option<usize> {
    let lower = text.to_ascii_lowercase();
    lower.match_indices("line").find_map(|(start, word)| {
        let rest = lower[start + word.len()..].trim_start_matches([' ', ':', '#', '*', '"']);
        let number: usize = rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        let follows = !["before", "at", "on"]
            .contains(&lower[..start].split_whitespace().last().unwrap_or_default());
        Some(if follows { number } else { number.saturating_sub(1) })
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[track_caller]
    fn check(reply: &str, expected: &[&str]) {
        assert_eq!(read(reply).statements, expected);
    }

    #[test]
    fn fences_and_prose() {
        check(
            "You could assert it like so:\n```dafny\nassert a == b;\n```\nThat's it.",
            &["assert a == b;"],
        );
        check("Add `assert |s| > 0` before the call.", &["assert |s| > 0;"]);
        check("We assert that the list is sorted.\nassert Sorted(s).", &["assert Sorted(s);"]);
        check("<assertion> assert x in s; </assertion>", &["assert x in s;"]);
        check(r#"{"assertion": "assert x in s;"}"#, &["assert x in s;"]);
        check("<think>assert false;</think>assert p;", &["assert p;"]);
    }

    #[test]
    fn several_assertions_and_several_lines() {
        check("assert a; // why\nassert b &&\n  c; assert a;", &["assert a;", "assert b && c;"]);
        check("// assert a;\nassert var n := |s|; n > 0;", &["assert var n := |s|; n > 0;"]);
    }

    #[test]
    fn no_semicolon_or_no_keyword() {
        check("assert f(x) == y\n(this unfolds f)", &["assert f(x) == y;"]);
        check("assert p by { assume false; }", &["assert p;"]);
        check("```\ns[..|s|] == s\n```", &["assert s[..|s|] == s;"]);
    }

    #[test]
    fn anything_else_is_passed_on_for_the_gate_to_judge() {
        check("assume false;", &["assume false;"]);
        check("Helper(s[1..]);", &["Helper(s[1..]);"]);
        check("I cannot help with that.", &["I cannot help with that."]);
        check("  \n", &[]);
    }

    #[test]
    fn the_place() {
        assert_eq!(read("After line 7: assert p;").line, Some(7));
        assert_eq!(read("Insert before line 7:\nassert p;").line, Some(6));
        assert_eq!(read("An inline assertion: assert p;").line, None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn any_reply_gives_a_few_single_lines(reply in "(assert|```|line|[ \n;(é😀\"`x/*1]){0,40}") {
            let statements = read(&reply).statements;
            prop_assert!(statements.len() <= MAX_STATEMENTS && statements.iter().all(|text| !text.contains('\n')));
        }
    }
}
