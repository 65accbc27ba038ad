//! Reading and scoring clauses, which takes no Dafny.

use laurel_contract::{Contract, FlawKind, Subject, strength, without_contracts};
use laurel_core::source::SourceFile;

const FIND: &str = "predicate IsSorted(s: seq<int>) { true }
method Find(prices: array<int>, tags: seq<int>) returns (place: int) { place := 0; }";

fn subject(text: &str, member: &str) -> Subject {
    Subject::new(&[SourceFile::new("a.dfy", text)], member, &Default::default()).unwrap()
}

#[test]
fn each_class_of_flaw_is_named_and_mended_where_it_can_be() {
    use FlawKind::*;
    let cases = [
        ("ensures (place >= 0", OmittedSymbol, Some("(place >= 0)")),
        ("ensures place <= |tags", OmittedSymbol, Some("place <= |tags|")),
        ("requires isSorted(tags)", InventedName, Some("IsSorted(tags)")),
        ("requires Unheard(tags)", InventedName, None),
        ("ensures place < |prices|", MismatchedTypes, Some("place < prices.Length")),
        ("ensures place < tags.length", MismatchedTypes, Some("place < |tags|")),
        ("ensures \\result >= 0", MisusedResult, Some("place >= 0")),
        ("requires place >= 0", MisusedResult, None),
        ("ensures assume false; true", NotAClause, None),
        ("ensures true { } lemma Free() ensures false", NotAClause, None),
    ];
    for (text, kind, mended) in cases {
        let (contract, flaws) = Contract::read(&subject(FIND, "Find"), text);
        let last = flaws.last().unwrap_or_else(|| panic!("no flaw in {text}"));
        assert_eq!((last.kind, last.mended.as_deref()), (kind, mended), "{text}");
        assert_eq!([contract.requires, contract.ensures].concat(), Vec::from_iter(mended));
    }
}

#[test]
fn clauses_are_read_out_of_prose_and_over_several_lines() {
    let reply = "Here it is:\r\n```dafny\r\n  requires |tags| > 0 // why\r\n  ensures place >= 0 &&\r\n  place < 9;\r\n{\r\n```";
    let (contract, flaws) = Contract::read(&subject(FIND, "Find"), reply);
    assert_eq!(flaws, []);
    assert_eq!(contract.requires, ["|tags| > 0"]);
    assert_eq!(contract.ensures, ["place >= 0 && place < 9"]);
}

#[test]
fn a_contract_is_as_strong_as_the_mutants_that_it_rejects() {
    let score = |clause: &str| {
        let text = format!(
            "method Gap(a: int, b: int) returns (d: int)\n  ensures {clause}\n{{\n  if a < b {{ d := b - a; }} else {{ d := a - b; }}\n}}"
        );
        strength(&subject(&text, "Gap")).unwrap()
    };
    assert_eq!(score("true").percent(), 0);
    let weak = score("d >= 0");
    assert!((1..100).contains(&weak.percent()) && weak.survivor.unwrap().line == 4);
    let exact = score("d >= 0 && (d == a - b || d == b - a)");
    assert_eq!((exact.percent(), exact.survivor), (100, None));
}

#[test]
fn taking_a_contract_away_leaves_the_frame_and_the_code() {
    let text = "method M(a: array<int>)\n  requires a.Length > 0\n  modifies a\n  ensures true\n{\n  while false\n    invariant true\n  {}\n}\n";
    let bare = "method M(a: array<int>)\n  modifies a\n{\n  while false\n  {}\n}\n";
    assert_eq!(without_contracts(text, &["M".to_owned()], true), bare);
}
