//! Invariants that are written back, and inputs that break a contract.

use laurel_java_proof::Status;

use crate::{project, prove};

const FILL: &str = "class Fill {
    //@ ensures (\\forall int k; 0 <= k && k < all.length; all[k] == 1);
    static void fill(int[] all) {
        for (int i = 0; i < all.length; i++) all[i] = 1;
    }
}
";

#[tokio::test]
async fn needs_dafny_4_the_invariants_that_are_written_back_prove_the_method_and_change_no_code() {
    let text = FILL.replace('\n', "\r\n");
    let (proofs, edited) = prove(&project("Fill.java", &text), true).await;
    assert_eq!((proofs[0].status, proofs[0].added[0].line), (Status::Proved, 4));
    let lines = edited.files()[0].text.split_inclusive("\r\n");
    assert_eq!(
        lines.filter(|line| !line.starts_with("        //@ maintaining ")).collect::<String>(),
        text
    );
    assert_eq!(prove(&edited, false).await.0[0].status, Status::Proved);
}

#[tokio::test]
async fn needs_dafny_4_a_wrong_contract_is_refuted_with_java_values() {
    let text = "class Wrong {
        //@ ensures \\result >= 0;
        static int absolute(int x) { return x < 0 ? -x : x; }
        //@ requires all.length == 1;
        //@ ensures \\result != 3;
        static int first(int[] all) { return all[0]; }
        static int calls;
        int held;
        //@ requires held == 1 && other == this && calls == 0;
        //@ ensures held == 1;
        void bump(Wrong other) { other.held = 2; calls++; }
    }";
    let (proofs, _) = prove(&project("Wrong.java", text), true).await;
    let found = |index: usize| {
        let found = proofs[index].counterexample.as_ref().unwrap_or_else(|| panic!("{proofs:#?}"));
        (
            proofs[index].status,
            found.breach.line,
            found.inputs[0].name.as_str(),
            found.inputs[0].value.as_str(),
        )
    };
    assert_eq!(found(0), (Status::Refuted, 3, "x", "Integer.MIN_VALUE"));
    assert_eq!(found(1), (Status::Refuted, 5, "all", "{3}"));
    assert_eq!(
        proofs[2].counterexample.as_ref().unwrap().circumstances(),
        "It fails with `other = this`, `held = 1`, `calls = 0`. By then `held = 2`, `calls = 1`."
    );
}

#[tokio::test]
async fn needs_dafny_4_an_inner_loop_is_given_the_invariants_around_it_that_it_keeps() {
    let text = "class Rows {
        //@ requires all.length > 1 && all[0] == 5;
        //@ ensures all[0] == 5;
        static void wipe(int[] all) {
            //@ maintaining all[0] == 5;
            //@ maintaining i > 0 ==> all[1] == 1;
            for (int i = 0; i < 2; i++) {
                for (int j = 0; j < 2; j++) all[1] = 0;
                all[1] = 1;
            }
        }
    }";
    let (proofs, _) = prove(&project("Rows.java", text), true).await;
    let added: Vec<_> = proofs[0].added.iter().map(|own| (own.line, &*own.message)).collect();
    assert_eq!((proofs[0].status, added), (Status::Proved, vec![(8, "maintaining all[0] == 5;")]));
}
