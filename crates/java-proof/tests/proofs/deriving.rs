//! Contracts that are worked out from the code alone.

use laurel_java::trial::{Call, Stop, Ty, Value};
use laurel_java::{Edits, Project};
use laurel_java_proof::Status;

use crate::{project, prove};

pub(crate) const LOOPS: &str = include_str!("../programs/Loops.java");

/// The first loop has no summary, and its model methods must not move the second method.
const HALVING: &str = "class Halving {
    static int halvings(int size) {
        int count = 0;
        do {
            size /= 2;
            count++;
        } while (size > 1);
        return count;
    }

    static int twice(int size) { return size + size; }
}";

/// With the first contract that is derived for each method.
pub(crate) fn derived(name: &str, text: &str) -> Project {
    let (bare, mut edits) = (project(name, text), Edits::default());
    for id in bare.methods_in(0) {
        let first = bare.derive(id).next().unwrap_or_else(|| panic!("none for {}", bare.title(id)));
        first.write(&bare, id, &mut edits);
    }
    let edited = bare.edited(&edits);
    assert_eq!(edited.methods_in(0), bare.methods_in(0));
    edited
}

#[tokio::test]
async fn needs_dafny_4_derived_contracts_are_proved_with_no_search() {
    let project = derived("Loops.java", &[LOOPS, HALVING].concat().replace('\n', "\r\n"));
    let (proofs, text) = (prove(&project, false).await.0, &project.files()[0].text);
    assert_eq!(proofs.len(), 9);
    assert!(proofs.iter().all(|proof| proof.status == Status::Proved), "{proofs:#?}\n{text}");
}

#[test]
fn derived_contracts_say_what_each_kind_of_loop_computes() {
    let project = derived("Loops.java", &[LOOPS, HALVING].concat());
    let text = &project.files()[0].text;
    for clause in [
        r"ensures \result == (\sum int k; 0 <= k && k < prices.length; prices[k]);",
        r"ensures \result == (\num_of int k; 0 <= k && k < marks.length; least <= marks[k]);",
        r"k < days.length; days[k] != wanted) ==> \result == -1;",
        "requires degrees.length > 0;",
        r"ensures (\forall int k; 1 <= k && k < degrees.length; \result <= degrees[k]);",
        r"k < levels.length && most < \old(levels[k]); levels[k] == most);",
        "requires zone == 2 ==> base + 3 <= Integer.MAX_VALUE;",
        r"ensures \result == halvingsLoopCount(size, 0);",
    ] {
        assert!(text.contains(clause), "{clause}\n{text}");
    }
}

#[test]
fn a_derived_contract_refuses_only_what_overflows_and_allows_only_the_true_result() {
    let project = derived("Loops.java", LOOPS);
    let (total, most) = (project.methods_in(0)[0], i32::MAX.into());
    let int = |value: i128| Value::Integer(value, Ty::Int);
    let prices = |all: [i128; 3]| [Value::array(Ty::Int, all.map(int).to_vec())];

    // The whole would fit, and the second subtotal does not.
    assert_eq!(project.try_call(total, &prices([most, 1, -1])).err(), Some(Stop::Fault));
    assert_eq!(project.admits(total, &prices([most, 1, -1])), Ok(false));
    assert_eq!(project.admits(total, &prices([most, -1, 1])), Ok(true));

    let call = project.try_call(total, &prices([most, -1, 1])).unwrap();
    assert_eq!((&call.result, project.allows(total, &call)), (&int(most), Ok(true)));
    assert_eq!(project.allows(total, &Call { result: int(most - 1), ..call }), Ok(false));
}

#[test]
fn a_long_run_of_choices_gives_a_clause_that_grows_with_it_and_not_with_its_paths() {
    let choices: String = (1..=14).map(|n| format!("if (a % {n} == b) sum += {n};\n")).collect();
    let text =
        format!("class A {{ int f(int a, int b) {{ int sum = 0;\n{choices}return sum; }} }}");
    let annotated = derived("A.java", &text);
    assert!(annotated.files()[0].text.len() < 3 * text.len(), "{}", annotated.files()[0].text);
}
