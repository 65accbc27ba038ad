use laurel_core::suspicion::Inquiry;
use laurel_eval::{Value, failing_run, printed, suspect};
use laurel_syntax::{Context, Program};

#[test]
fn it_prints_what_the_compiled_program_prints() {
    let program = Program::new([include_str!("compiled.dfy")]);
    let values = printed(&program, program.find("Main").unwrap()).unwrap();
    let scalars = values.iter().filter(|value| !matches!(value, Value::Seq(_)));
    let lines: Vec<String> =
        scalars.map(|it| it.to_expr(&|_, _| None).unwrap().to_string()).collect();
    assert_eq!(lines, include_str!("compiled.txt").lines().collect::<Vec<_>>());
}

#[test]
fn a_failing_run_shows_each_invariant_at_each_pass() {
    let text = "method Count(n: nat) {\n  var i := 0;\n  while i < n\n    invariant 0 <= i\n    invariant i <= n\n  {\n    i := i + 2;\n  }\n}";
    let program = Program::new([text]);
    let run = failing_run(&program, program.find("Count").unwrap()).unwrap();
    assert_eq!(run.steps.iter().map(|step| step.line).collect::<Vec<_>>(), [1, 2, 3, 3, 7, 3]);
    let last = run.steps.last().unwrap();
    let truths: Vec<_> = last.claims.iter().map(|claim| (claim.line, claim.holds)).collect();
    assert_eq!((last.pass, &truths[..]), (Some(1), &[(4, Some(true)), (5, Some(false))][..]));
    assert_eq!(last.variables, [("n".into(), "1".into()), ("i".into(), "2".into())]);
}

#[test]
fn a_bound_on_a_shifted_variable_bounds_the_variable() {
    for (range, least) in
        [("0 <= k + 27 < 3", "-27"), ("0 <= 27 + k < 3", "-27"), ("0 <= k - 40 < 3", "40")]
    {
        let text =
            format!("method Main() {{ var s := set k | {range} :: k; print |s|, {least} in s; }}");
        let program = Program::new([text.as_str()]);
        let values = printed(&program, program.find("Main").unwrap()).unwrap();
        assert_eq!(values, [Value::Int(3), Value::Bool(true)], "{range}");
    }
}

#[test]
fn inputs_are_made_for_preconditions_that_chance_would_not_meet() {
    for required in [
        "a.Length == 9 && forall i, j :: 0 <= i < j < a.Length ==> a[i] < a[j]",
        "a.Length > 2 && |s| == a.Length && forall i :: 0 <= i < |s| ==> s[i] == 40 + a[i]",
        "1000 < n < 1003 && n in s",
    ] {
        let text = format!("method M(a: array<int>, s: seq<int>, n: int) requires {required} {{}}");
        let program = Program::new([text.as_str()]);
        let survey =
            suspect(&Context::new(&program, program.find("M").unwrap()), &Inquiry::default());
        assert!(survey.passed >= 20, "{required}: {survey:?}");
    }
}

#[test]
fn deep_search_trees_are_made() {
    let program = Program::new([
        "datatype Tree = Tip | Fork(key: int, left: Tree, right: Tree)
         predicate Within(t: Tree, low: int, high: int) {
           t.Fork? ==> low < t.key < high && Within(t.left, low, t.key) && Within(t.right, t.key, high)
         }
         function Size(t: Tree): nat { if t.Tip? then 0 else Size(t.left) + 1 + Size(t.right) }
         lemma Small(t: Tree) requires Within(t, -9, 99) ensures Size(t) < 6 {}",
    ]);
    assert!(failing_run(&program, program.find("Small").unwrap()).is_some());
}

#[test]
fn a_member_that_cannot_be_tested_says_why() {
    let program = Program::new(["lemma L(n: int) requires n * n == 2 ensures false {}"]);
    let survey = suspect(&Context::new(&program, program.find("L").unwrap()), &Inquiry::default());
    assert!(survey.obstacle.unwrap().ends_with("meets `n * n == 2`."));
}
