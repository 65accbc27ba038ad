//! Claims are written as a person would write them.

use laurel_symbolic::chains::chained;
use laurel_symbolic::plain::plain;
use laurel_syntax::{Context, Program, parse_expression};

#[test]
fn a_claim_is_made_plain_and_keeps_its_meaning() {
    let program =
        Program::new(["method M(i: int, n: int, p: bool, s: seq<int>, a: set<int>, b: set<int>)"]);
    let context = Context::new(&program, program.find("M").unwrap());
    for (clumsy, wanted) in [
        ("true || -1 >= i ==> p", "p"),
        ("n == 1 * (i + 1)", "n == i + 1"),
        ("0 <= 1 < |\"menu\"| ==> p", "p"),
        ("0 <= 0 <= i < n", "0 <= i < n"),
        ("0 <= 0 <= |s| - 0 && 0 == 0 + 0 && p", "p"),
        ("i <= n - 1", "i < n"),
        ("!(exists k :: 0 <= k < i && s[k] < 0)", "forall k :: 0 <= k < i ==> s[k] >= 0"),
        ("forall k :: i + 1 <= k < n + 1 ==> s[k] == 0", "forall k :: i < k <= n ==> s[k] == 0"),
        (
            "forall k | k < i :: 0 <= k < n ==> s[k] == 0",
            "forall k :: 0 <= k < n && k < i ==> s[k] == 0",
        ),
        // Sets are not in a line, and an escape is one character.
        ("!(a < b)", "!(a < b)"),
        ("1 < |\"\\n\"|", "1 < |\"\\n\"|"),
    ] {
        assert_eq!(plain(&context, &parse_expression(clumsy).unwrap()).to_string(), wanted);
    }
}

#[test]
fn bounds_that_continue_each_other_make_one_chain() {
    let claims = ["high <= n", "x == 1", "0 <= low", "s[0] <= low", "low < high", "x <= 0"];
    let claims = claims.map(|claim| parse_expression(claim).unwrap());
    let chains: Vec<String> = chained(&claims).iter().map(|(chain, _)| chain.to_string()).collect();
    assert_eq!(chains, ["0 <= low < high <= n", "x == 1", "s[0] <= low", "x <= 0"]);
}
