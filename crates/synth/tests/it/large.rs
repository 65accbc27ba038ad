//! Members that are huge, or whose terms double at each step, still get their candidates.
//!
//! Nothing here is timed. Without the limits on work, the doubling inputs would never end.

use laurel_core::propose::{Proposer, Site};
use laurel_core::suspicion::{Detours, Inquiry};
use laurel_syntax::{Context, Program, Scope};
use laurel_synth::Synthesiser;

/// `count` copies of `line`, with the copy's number for `#` and the next number for `@`.
fn numbered(count: usize, line: &str) -> String {
    let copy = |number: usize| {
        line.replace('#', &number.to_string()).replace('@', &(number + 1).to_string())
    };
    (0..count).map(copy).collect()
}

/// All that is proposed for the place `/*here*/` in `Target`.
fn candidates(text: &str) -> Vec<String> {
    let (program, offset) = (Program::new([text]), text.find("/*here*/").unwrap());
    let member = program.find("Target").unwrap();
    let (failure, added, examples) = Default::default();
    let scope = Scope::at(&program, member, offset);
    let site = Site { scope, offset, failure, goal: None, added, examples };
    for detours in [Detours::None, Detours::AtCalls, Detours::AtLoops] {
        let inquiry = Inquiry { detours, doubts_termination: true, ..Inquiry::default() };
        Synthesiser.suspect(&Context::new(&program, member), &inquiry);
    }
    let mut all = Synthesiser.suggest_invariants(&site).likely;
    all.extend(Synthesiser.plan_invariants(std::slice::from_ref(&site), &[]).concat());
    all.extend(Synthesiser.suggest_measures(&site));
    all.extend(Synthesiser.suggest(site).take(20));
    all.into_iter().map(|suggestion| suggestion.hint).collect()
}

/// A loop that counts up to `limit`, with the given code before it, in it and after it.
fn counting(before: &str, inside: &str, after: &str) -> String {
    format!(
        "method Target(limit: nat) returns (total: int) ensures total >= limit {{
           total := 1; {before} var done := 0;
           while done < limit /*here*/ {{ {inside} done := done + 1; }} {after}
         }}"
    )
}

#[test]
fn a_loop_gets_its_bound_however_much_is_around_it() {
    let squarings = numbered(60, "total := total * total;");
    for text in [
        counting(&squarings, &squarings, &squarings),
        counting(&numbered(300, "var v# := limit + #;"), &numbered(300, "v# := v# + 1;"), ""),
        counting("", &(numbered(40, "for k# := 0 to limit {") + &"}".repeat(40)), ""),
    ] {
        let all = candidates(&text);
        assert!(all.iter().any(|hint| hint == "invariant done <= limit"), "{all:#?}");
    }
}

#[test]
fn terms_and_values_that_double_do_not_hide_a_plain_hint() {
    let text = format!(
        "datatype Tree = Leaf | Fork(left: Tree, right: Tree)
         function Full(depth: nat): Tree {{
           if depth == 0 then Leaf else var half := Full(depth - 1); Fork(half, half)
         }}
         function Weight(s: seq<int>): int
         lemma Target(s: seq<int>, x0: int)
           ensures Weight(s + []) == Weight(s) && Full(35) == Full(35)
         {{ /*here*/ {} }}",
        numbered(60, "var x@ := x# + x#;")
    );
    let all = candidates(&text);
    assert!(all.iter().any(|hint| hint == "assert s + [] == s;"), "{all:#?}");
}
