//! Invariants and measures that a real Dafny proves.

use super::Dafny;

#[tokio::test]
async fn a_sort_gets_its_invariants_with_its_bounds_in_one_chain() {
    let text = "method Target(a: array<int>)
  modifies a
  ensures forall x, y :: 0 <= x < y < a.Length ==> a[x] <= a[y]
  ensures multiset(a[..]) == old(multiset(a[..]))
{
  for i := 0 to a.Length
  {
    var least, j := i, i + 1;
    while j < a.Length
    {
      if a[j] < a[least] { least := j; }
      j := j + 1;
    }
    a[i], a[least] := a[least], a[i];
  }
}";
    let run = Dafny::best().synthesise(text, "Target").await;
    let hints = run.hints();
    assert!(hints.iter().any(|hint| hint.contains("least < j <= a.Length")), "{hints:#?}");
}

#[tokio::test]
async fn a_loop_keeps_its_object_valid_and_is_indented_with_the_files_tabs() {
    let text = "class Till {
\tghost var Repr: set<object>
\tghost predicate Valid() reads this, Repr { this in Repr }
\tconstructor () ensures Valid() && fresh(Repr) { Repr := {this}; }
\tmethod Ring() requires Valid() modifies Repr ensures Valid() && fresh(Repr - old(Repr)) {}
}
method Target(customers: nat) {
\tvar till := new Till();
\tfor served := 0 to customers {
\t\ttill.Ring();
\t}
}";
    let run = Dafny::best().synthesise(text, "Target").await;
    let wanted = "customers\n\t\tinvariant till.Valid()\n\t\tinvariant fresh(till.Repr) {\n";
    assert!(run.patch().1.contains(wanted), "{}", run.patch().1);
}

#[tokio::test]
async fn functions_that_call_each_other_get_their_clauses_in_one_repair() {
    let text = "function Target(page: int, last: int): int
{
  if page >= last then 0 else Back(page, last)
}
function Back(page: int, last: int): int
  requires page < last
{
  1 + Target(page + 1, last)
}";
    let run = Dafny::best().synthesise(text, "Target").await;
    assert_eq!(run.hints(), ["decreases last - page, 1", "decreases last - page, 0"]);
}
