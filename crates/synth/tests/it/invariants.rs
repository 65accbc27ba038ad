//! Which invariants the synthesiser thinks likely, with no Dafny.

use laurel_core::propose::{Proposer, Site};
use laurel_syntax::{Program, Scope};
use laurel_synth::Synthesiser;

/// For the loop of `Target` whose body starts with `{ /*here*/`.
fn likely(text: &str) -> Vec<String> {
    let (program, offset) = (Program::new([text]), text.find("{ /*here*/").unwrap());
    let scope = Scope::at(&program, program.find("Target").unwrap(), offset);
    let (failure, added, examples) = Default::default();
    let site = Site { scope, offset, failure, goal: None, added, examples };
    let found = Synthesiser.suggest_invariants(&site).likely;
    found.iter().map(|suggestion| suggestion.hint.replacen("invariant ", "", 1)).collect()
}

#[track_caller]
fn proposes(text: &str, invariants: &[&str]) {
    let all = likely(text);
    for invariant in invariants {
        assert!(all.iter().any(|found| found == invariant), "no `{invariant}` in {all:#?}");
    }
}

const STOCK: &str = "
    function Stock(shelves: seq<nat>): nat {
      if shelves == [] then 0 else Stock(shelves[..|shelves| - 1]) + shelves[|shelves| - 1]
    }
    method Target(shelves: seq<nat>) returns (items: nat) ensures items == Stock(shelves) {
      items := 0;
      var at := 0;
      while at < |shelves| { /*here*/ items, at := items + shelves[at], at + 1; }
    }";

#[test]
fn the_postcondition_is_cut_down_to_the_part_done_so_far() {
    proposes(STOCK, &["at <= |shelves|", "items == Stock(shelves[..at])"]);
}

#[test]
fn an_argument_that_the_postcondition_leaves_at_its_default_moves_with_the_loop() {
    proposes(
        "function Toasts(guests: nat, from: nat := 0): nat decreases guests - from {
           if from >= guests then 0 else guests - from + Toasts(guests, from + 1)
         }
         method Target(guests: nat) returns (count: nat) ensures count == Toasts(guests) {
           count := 0;
           var at := 0;
           while at < guests { /*here*/ count, at := count + guests - at, at + 1; }
         }",
        &["count + Toasts(guests, at) == Toasts(guests)"],
    );
}

#[test]
fn what_a_run_refutes_is_left_out_and_so_is_what_adds_nothing() {
    let all = likely(STOCK);
    assert!(
        !all.iter().any(|claim| claim == "items == Stock(shelves)" || claim == "at < |shelves|")
    );
    assert!(!all.iter().any(|claim| claim == "at <= |shelves| + 1"), "{all:#?}");
}

#[test]
fn variables_that_move_by_fixed_steps_keep_their_ratio() {
    proposes(
        "method Target(days: nat, rent: int) returns (owed: int) ensures owed == 50 + rent * days {
           owed := 50;
           var left: int := days;
           while left > 0 { /*here*/ owed, left := owed + rent, left - 1; }
         }",
        &["0 <= left", "owed == rent * (days - left) + 50"],
    );
}

#[test]
fn the_part_of_an_array_that_is_still_to_come_is_unchanged() {
    proposes(
        "method Target(prices: array<int>) modifies prices
           ensures forall p :: 0 <= p < prices.Length ==> prices[p] == old(prices[p]) + 2 {
           for at := 0 to prices.Length { /*here*/ prices[at] := prices[at] + 2; }
         }",
        &[
            "forall p :: 0 <= p < at ==> prices[p] == old(prices[p]) + 2",
            "forall k :: at <= k < prices.Length ==> prices[k] == old(prices[k])",
        ],
    );
}

#[test]
fn a_result_that_is_set_after_the_loop_stands_for_the_variable_it_gets() {
    proposes(
        "function Steps(n: nat): nat { if n < 2 then 1 else Steps(n - 1) + Steps(n - 2) }
         method Target(n: nat) returns (ways: nat) ensures ways == Steps(n) {
           var now, next, stair := 1, 1, 0;
           while stair < n { /*here*/ now, next, stair := next, now + next, stair + 1; }
           return now;
         }",
        &["now == Steps(stair)", "next == Steps(stair + 1)"],
    );
}

#[test]
fn bounds_are_found_beside_a_goal_that_is_dear_to_evaluate() {
    proposes(
        "predicate Grouped(row: string) {
           forall p, q :: 0 <= p <= q < |row| && row[p] == 'x' && row[q] != 'x' ==> p < q &&
           forall p, q :: 0 <= p <= q < |row| && row[p] != 'z' && row[q] == 'z' ==> p < q
         }
         method Target(mixed: string) returns (row: string)
           requires forall p :: 0 <= p < |mixed| ==> mixed[p] in {'x', 'y', 'z'}
           ensures Grouped(row) && multiset(row[..]) == multiset(mixed[..])
         {
           row := mixed;
           var low: int, at: int, high: int := 0, 0, |row|;
           while at != high { /*here*/
             if row[at] == 'x' {
               row := row[at := row[low]][low := row[at]];
               low, at := low + 1, at + 1;
             } else if row[at] == 'z' {
               high := high - 1;
               row := row[at := row[high]][high := row[at]];
             } else {
               at := at + 1;
             }
           }
         }",
        &["low <= at", "high <= |row|"],
    );
}
