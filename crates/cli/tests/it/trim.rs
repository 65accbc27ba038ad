use serde_json::json;

use crate::folder::Folder;

const TEXT: &str = "\u{feff}function F(s: seq<int>): int // café\r
lemma Padded(s: seq<int>)\r
\tensures F(s + []) == F(s)\r
{\r
\tassert |s| >= 0;\r
\tassert s + [] == s;\r
\tassert |s + []| == |s| by { assert [1] != []; }\r
}\r
method Check() { assert 1 + 1 == 2; }\r
";

#[test]
fn needless_assertions_go_and_no_other_byte() {
    let folder = Folder::with(&[("a.dfy", TEXT)]);
    let shown = folder.run("trim a.dfy", 0);
    assert!(shown.says("Padded: 3 assertions not needed").stdout.contains("\n-\tassert |s| >= 0;"));
    assert_eq!(folder.read("a.dfy"), TEXT);

    folder.run("trim a.dfy --write", 0).says("Wrote a.dfy.");
    let kept: String =
        TEXT.split_inclusive('\n').filter(|line| !line.contains("assert |s")).collect();
    assert_eq!(folder.read("a.dfy"), kept);
    assert_eq!(folder.run("trim a.dfy", 0).stdout, "");
}

#[test]
fn needs_dafny_4_the_effort_is_told_and_what_fails_is_left() {
    let failing = "lemma Wrong(n: int) ensures n > 0 { assert n == n; }";
    let folder =
        Folder::with(&[("a.dfy", &format!("{TEXT}{failing}")), ("b.dfy", "lemma B() {\n x(); }")]);
    let run = folder.run("trim a.dfy --json --write", 1).says("Wrong: not proved").json();
    let (file, member) = (&run["files"][0], &run["files"][0]["members"][0]);
    assert_eq!((&file["unproved"], &member["removed"]), (&json!(["Wrong"]), &json!([5, 7, 7])));
    assert!(
        member["resources_before"].as_u64().unwrap() > member["resources_after"].as_u64().unwrap()
    );
    assert!(folder.read("a.dfy").ends_with(failing));
    folder.run("trim b.dfy", 2).says("b.dfy:2: unresolved identifier: x");
}

#[test]
fn needs_dafny_4_what_says_more_than_the_contract_or_serves_a_refinement_stays() {
    let account = "\
method Pay(funds: nat, price: nat) returns (left: int)
  requires price <= funds
  ensures left <= funds
{
  left := funds - price;
  assert left >= 0; // never overdrawn
  assert left <= funds + 1; // the contract says as much
}
class Till {
  var cash: int
  method Empty() modifies this ensures cash <= 0 { cash := 0; assert cash == 0; }
}
";
    let base = "module Base { method Id(n: int) returns (r: int) ensures r == n { r := n; assert r == n; } }\n";
    let refined =
        "include \"base.dfy\"\nmodule Refined refines Base { method Id... { ...; assert ...; } }\n";
    let folder =
        Folder::with(&[("account.dfy", account), ("base.dfy", base), ("refined.dfy", refined)]);
    folder.run("trim . --write", 0).says("1 assertion can go");
    assert_eq!(
        folder.read("account.dfy"),
        account.replace("  assert left <= funds + 1; // the contract says as much\n", "")
    );
    assert_eq!(folder.read("base.dfy"), base);
}

#[test]
fn needs_dafny_4_with_all_needless_calls_and_invariants_go_and_check_says_so() {
    let text = "\
lemma Idle(n: int)
method Log(n: int)
method Count(n: nat) returns (i: nat)
  ensures i == n
{
  i := 0;
  var twice := 0;
  Log(i);
  Idle(i); // needless
  while i < n
    invariant twice == 2 * i // needless once the next has gone
    invariant i <= n
    invariant twice <= 2 * n + 2 // needless
  {
    i, twice := i + 1, twice + 2;
  }
}
";
    let folder = Folder::with(&[("a.dfy", text)]);
    assert_eq!(folder.run("trim a.dfy --check", 0).stdout, "");
    let ran = folder.run("trim a.dfy --all --check", 1);
    let removed =
        ran.says("Count: 3 hints not needed").stdout.lines().filter(|it| it.starts_with("-  "));
    let needless = text.lines().filter(|line| line.contains("// needless"));
    assert!(removed.map(|line| &line[1..]).eq(needless), "{}", ran.stdout);
    assert_eq!(folder.read("a.dfy"), text);
}
