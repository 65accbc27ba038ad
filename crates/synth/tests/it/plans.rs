//! Which invariants and measures are planned for whole members, with no Dafny.

use laurel_core::propose::{Proposer, Site};
use laurel_syntax::ast::StmtKind;
use laurel_syntax::{Context, Program, Scope, parse_expression};
use laurel_synth::Synthesiser;

fn site(program: &Program, offset: usize) -> Site<'_> {
    let scope = Scope::at(program, program.find("Target").unwrap(), offset);
    let (failure, added, examples) = Default::default();
    Site { scope, offset, failure, goal: None, added, examples }
}

fn loop_heads(program: &Program) -> Vec<Site<'_>> {
    let statements = program[program.find("Target").unwrap()].callable().unwrap().statements();
    let bodies = statements.filter_map(|statement| match &statement.kind {
        StmtKind::Loop { body, .. } => body.as_ref(),
        _ => None,
    });
    bodies.map(|body| site(program, body.span.start)).collect()
}

/// The invariants of each loop of `Target`, one a line, with `--` between the loops.
fn plan(text: &str, refused: &[&str]) -> Vec<String> {
    let program = Program::new([text]);
    let refused: Vec<_> =
        refused.iter().map(|claim| (0, parse_expression(claim).unwrap())).collect();
    let loops = Synthesiser.plan_invariants(&loop_heads(&program), &refused);
    let claims = |own: &Vec<laurel_core::propose::Suggestion>| -> Vec<String> {
        own.iter().map(|suggestion| suggestion.hint.replacen("invariant ", "", 1)).collect()
    };
    loops.iter().map(claims).collect::<Vec<_>>().join(&"--".to_owned())
}

#[track_caller]
fn plans(text: &str, wanted: &[&str]) {
    let all = plan(text, &[]);
    for claim in wanted {
        assert!(all.iter().any(|found| found == claim), "no `{claim}` in {all:#?}");
    }
    assert!(all.len() <= wanted.len() + 8, "{all:#?}");
}

#[test]
fn a_sort_keeps_its_elements_and_knows_what_is_in_order() {
    plans(
        "method Target(queue: array<int>) modifies queue
           ensures forall x, y :: 0 <= x < y < queue.Length ==> queue[x] >= queue[y]
           ensures multiset(queue[..]) == old(multiset(queue[..]))
         {
           for placed := 0 to queue.Length {
             var at := placed;
             while at > 0 && queue[at - 1] < queue[at] {
               queue[at - 1], queue[at] := queue[at], queue[at - 1];
               at := at - 1;
             }
           }
         }",
        &[
            "multiset(queue[..]) == old(multiset(queue[..]))",
            "forall x, y :: 0 <= x < y < placed ==> queue[x] >= queue[y]",
            "at <= placed",
            "forall k, l :: 0 <= k < l <= placed && l != at ==> queue[k] >= queue[l]",
        ],
    );
}

#[test]
fn a_search_in_two_loops_knows_which_pairs_it_has_tried() {
    plans(
        "method Target(days: seq<int>) returns (clash: bool)
           ensures !clash ==> forall x, y :: 0 <= x < y < |days| ==> days[x] != days[y]
         {
           for late := 0 to |days| {
             for early := 0 to late { if days[early] == days[late] { return true; } }
           }
           return false;
         }",
        &[
            "forall x, y :: 0 <= x < y < late ==> days[x] != days[y]",
            "forall k :: 0 <= k < early ==> days[k] != days[late]",
        ],
    );
}

const TILES: &str = "
    method Target(side: nat) returns (tiles: int) ensures tiles == side * side {
      tiles := 0;
      var ring, done := 1, 0;
      while done < side { tiles, ring, done := tiles + ring, ring + 2, done + 1; }
    }";

#[test]
fn numbers_that_move_together_get_their_equations() {
    plans(TILES, &["done <= side", "tiles == done * done", "ring == 2 * done + 1"]);
}

#[test]
fn what_dafny_has_refused_is_not_planned_again() {
    let all = plan(TILES, &["done <= side"]);
    assert!(!all.is_empty() && !all.iter().any(|claim| claim == "done <= side"), "{all:#?}");
}

#[test]
fn objects_stay_valid_and_new() {
    let program = Program::new(["
        class Till {
          ghost var Repr: set<object>
          var sales: nat
          ghost predicate Valid() reads this, Repr { this in Repr }
          constructor () ensures Valid() && fresh(Repr) && sales == 0 { Repr, sales := {this}, 0; }
          method Ring() requires Valid() modifies Repr
            ensures Valid() && fresh(Repr - old(Repr)) && sales == old(sales) + 1
          { sales := sales + 1; }
        }
        method Target(customers: nat) {
          var till := new Till();
          for served := 0 to customers { till.Ring(); }
          assert till.sales == customers;
        }"]);
    let likely = Synthesiser.suggest_invariants(&loop_heads(&program)[0]).likely;
    for claim in ["till.Valid()", "fresh(till.Repr)", "till.sales == served"] {
        assert!(
            likely.iter().any(|found| found.hint == format!("invariant {claim}")),
            "{claim}: {likely:#?}"
        );
    }
}

#[test]
fn the_first_measure_is_one_that_every_run_bears_out() {
    let cases = [
        (
            "method Target(s: seq<int>) {
               var at, stop := 0, false;
               while at < |s| && !stop /*here*/ { if s[at] == 0 { stop := true; } else { at := at + 1; } }
             }",
            "decreases !stop, |s| - at",
        ),
        (
            "function Target(debt: int): int /*here*/ {
               if debt < 0 then Target(-debt) else if debt == 0 then 0 else 1 + Target(debt - 1)
             }",
            "decreases debt < 0, debt",
        ),
    ];
    for (text, measure) in cases {
        let program = Program::new([text]);
        let all = Synthesiser.suggest_measures(&site(&program, text.find("/*here*/").unwrap()));
        assert_eq!(all[0].hint, measure);
    }
}

#[test]
fn members_that_call_each_other_get_their_clauses_together() {
    let program = Program::new(["
        function Target(page: int, last: int): int { if page >= last then 0 else Back(page, last) }
        function Back(page: int, last: int): int requires page < last { 1 + Target(page + 1, last) }"]);
    let plans = Synthesiser.plan_measures(&Context::new(&program, program.find("Target").unwrap()));
    let first: Vec<&str> = plans[0].iter().map(|(_, clause)| clause.hint.as_str()).collect();
    assert_eq!(first, ["decreases last - page, 1", "decreases last - page, 0"]);
}

#[test]
fn a_refused_claim_does_not_come_back_with_its_defaults_written_out() {
    let all = plan(
        "function Takings(fares: seq<nat>, from: nat := 0): nat decreases |fares| - from {
           if from >= |fares| then 0 else fares[from] + Takings(fares, from + 1)
         }
         method Target(fares: seq<nat>) returns (sum: nat) ensures sum == Takings(fares) {
           sum := 0;
           for at := 0 to |fares| { sum := sum + fares[at]; }
         }",
        &["sum == Takings(fares[..at])"],
    );
    assert!(all.iter().any(|claim| claim.contains("Takings(fares, at)")), "{all:#?}");
}
