//! `laurel fix --brittle`. Each check with a seed starts Dafny afresh, so there is one run.

use serde_json::json;

use crate::folder::Folder;

/// Z3 takes about 150,000 units for the claim, and a small part of that once it is told of the lemma.
const TEXT: &str = "\
function Add(a: bv8, b: bv8): bv8 { (a & b) + (a | b) }

lemma AddIsSum(a: bv8, b: bv8)
  ensures Add(a, b) == a + b
{
}

lemma {:resource_limit 200000} Checksum(head: bv8, tail: bv8)
  ensures Add(head, tail) == head + tail
{
}
";

#[test]
fn needs_dafny_4_a_proof_near_its_limit_gets_the_hint_that_makes_it_cheap() {
    let folder = Folder::with(&[("a.dfy", TEXT)]);
    let ran = folder.fix("a.dfy --brittle --seeds 2 --write --json", 0);
    ran.says("Brittle before: Proved under 2 of 2").says("Stable after: Proved under 2 of 2");
    assert_eq!(ran.members(), ["Add verified", "AddIsSum verified", "Checksum repaired"]);
    let members = ran.json()["files"][0]["members"].take();
    let (steady, brittle) = (&members[1], &members[2]["brittle"]);
    assert_eq!((steady.get("brittle"), &brittle["resource_limit"]), (None, &json!(200_000)));
    let cost = |when: &str| brittle[when]["resources"].as_u64().unwrap();
    assert!(cost("before") > 100_000 && cost("after") <= 100_000, "{brittle}");
    let hinted = TEXT.strip_suffix("}\n").unwrap().to_owned() + "  AddIsSum(head, tail);\n}\n";
    assert_eq!(folder.read("a.dfy"), hinted);
}
