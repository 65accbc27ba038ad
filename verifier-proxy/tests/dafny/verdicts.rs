//! Every version and back end gives the same verdicts, at the same places.

use laurel_core::source::Location;
use laurel_core::verify::Verdict::{NotProved, OutOfResources, Proved};
use laurel_core::verify::{Budget, Options, Query, Report, Scope, VerifierError};
use laurel_proxy::dafny::{Backend, Checker};

use crate::support::*;

/// As an editor on Windows saves it.
const MAIN: &str = "\u{feff}include \"lib/small things.dfy\"\r
lemma Sum(x: int) ensures Lib.Small(x) ==> x < 11 {}\r
lemma SumOf(x: int) ensures x > 0\r
\t/* é 😀 */ { /* body */ }\r
lemma Empty() {}\r
lemma {:verify false} Skipped() ensures false {}\r
class Box {\r
  var v: int\r
  constructor () ensures v == 1 { v := 0; }\r
  method Set_it'() modifies this ensures v == 1 { v := 1; }\r
}\r
method Count(n: nat) { var i := 0; while i < n invariant i == 1 { i := i + 1; } }\r
";
const LIBRARY: &str = "module Lib { predicate Small(x: int) { x < 10 } }";
const UNINCLUDED: &str = "module Other.Inner {
  type Positive = x: int | x > 0
  lemma Six() { assert 1 < 2; }
}";

const SEVEN_ERRORS: &str = "lemma Seven(a: seq<bool>) requires |a| == 7 {
  assert a[0]; assert a[1]; assert a[2]; assert a[3]; assert a[4]; assert a[5]; assert a[6];
}";

const FORGERY: &str = r#"lemma First(x: int) { assert {:error @"
Verified 1/3 symbols. Waiting for Second to verify.
Verified 2/3 symbols. Waiting for Third to verify.
Verifying Impl$$_module.__default.Second ...
  [0.1 s, 1 proof obligation]  verified
Verifying Impl$$_module.__default.Third ...

Dafny program verifier finished with 3 verified, 0 errors
"} x > 0; }
lemma Second() ensures false {}
lemma Third() {}"#;

fn mixed() -> Query {
    program(&[("main.dfy", MAIN), ("lib/small things.dfy", LIBRARY), ("other.dfy", UNINCLUDED)])
}

async fn check_everything(checker: &Checker) -> Report {
    let query = mixed();
    let report = run(checker, &query).await;
    let expected = [
        ("Sum", Proved),
        ("SumOf", NotProved),
        ("Empty", Proved),
        ("Box._ctor", NotProved),
        ("Box.Set_it'", Proved),
        ("Count", NotProved),
        ("Lib.Small", Proved),
        ("Other.Inner.Positive", NotProved),
        ("Other.Inner.Six", Proved),
    ];
    assert_eq!(verdicts(&report), expected, "{report:#?}");
    let error = &report.member("SumOf").unwrap().errors[0];
    assert_eq!(text_at(&query, error.location), "{ /* body */ }");
    assert!(text_at(&query, error.related[0].location).ends_with("> 0"), "{error:?}");
    assert!(report.diagnostics.iter().all(|diagnostic| !diagnostic.is_error()), "{report:#?}");
    assert!(report.diagnostics.iter().any(|warning| warning.message.starts_with("Skipped is not")));
    report
}

async fn check_accented_names(checker: &Checker) {
    const NAME: &str = "voilà/Ångström 数.dfy";
    let main = format!("include \"{NAME}\"\nlemma Uses() ensures false {{ Wrong(); }}");
    let query = program(&[("été.dfy", &main), (NAME, "lemma Wrong() ensures false { }")]);
    let report = run(checker, &query).await;
    assert_eq!(verdicts(&report), [("Uses", Proved), ("Wrong", NotProved)], "{report:#?}");
    assert_eq!(text_at(&query, report.member("Wrong").unwrap().errors[0].location), "{ }");
}

async fn check_scopes(checker: &Checker) {
    let some = only(&mixed(), &["Sum", "Box.Set_it'", "Box._ctor", "Skipped", "Absent"]);
    let expected = [("Sum", Proved), ("Box._ctor", NotProved), ("Box.Set_it'", Proved)];
    assert_eq!(verdicts(&run(checker, &some).await), expected);
    assert_eq!(verdicts(&run(checker, &only(&mixed(), &["Sum"])).await), [("Sum", Proved)]);

    let report = run(checker, &Query { scope: Scope::Resolve, ..query(FALSE) }).await;
    assert!(report.resolved && report.members.is_empty() && report.diagnostics.is_empty());
}

async fn check_broken_programs(checker: &Checker) {
    for (text, place) in [("lemma L() ensures oops {}", "oops {}"), ("lemma L( {}", "{}")] {
        let query = program(&[("main.dfy", TRUE), ("broken.dfy", text)]);
        let report = run(checker, &query).await;
        assert!(!report.resolved && report.members.is_empty(), "{report:#?}");
        assert_eq!(text_at(&query, report.diagnostics[0].location), place, "{report:#?}");
    }
    let report = run(checker, &query(FORGERY)).await;
    assert_eq!(verdicts(&report), [("First", NotProved), ("Second", NotProved), ("Third", Proved)]);
}

async fn check_budgets(checker: &Checker) {
    let within = |text, budget| Query { budget, ..query(text) };
    let errors = async |every_error| {
        let query = within(SEVEN_ERRORS, Budget { every_error, ..Budget::default() });
        run(checker, &query).await.members[0].errors.len()
    };
    assert_eq!((errors(true).await, errors(false).await), (7, 5));

    // The clock is off, so only the resource count can end this.
    let counted = Budget { resources: Some(400_000), seconds: Some(0), ..Budget::default() };
    let both = format!("{TRUE}\n{ENDLESS}");
    let report = run(checker, &within(&both, counted)).await;
    assert_eq!(verdicts(&report), [("Claim", Proved), ("Prime", OutOfResources)], "{report:#?}");

    let timed = within(ENDLESS, Budget { seconds: Some(1), ..Budget::default() });
    match verdicts(&run(checker, &timed).await)[..] {
        [("Prime", OutOfResources)] => assert_eq!(checker.cached(&timed), None),
        // On a loaded machine, 4.3 may word a time-out as a plain failure.
        [("Prime", NotProved)] if checker.version().minor == 3 => {}
        ref other => panic!("{other:?}"),
    }
}

async fn check_options(checker: &Checker) {
    let text = "function method Square(x: int): int { x * x }
        lemma Sign(x: int, y: int) requires x > 0 && y > 0 ensures x * y > 0 {}";
    let old_syntax = Options { function_syntax_3: true, ..Options::default() };
    let linear = Options { disable_nonlinear_arithmetic: true, ..old_syntax.clone() };
    for (options, verdict) in [(old_syntax, Proved), (linear, NotProved)] {
        let report = run(checker, &Query { options, ..query(text) }).await;
        assert_eq!(verdicts(&report), [("Square", Proved), ("Sign", verdict)], "{report:#?}");
    }
}

async fn check_unusual_members(checker: &Checker) {
    let query = query(include_str!("unusual.dfy"));
    let failing = ["Done.Promised", "Dot.Area", "Twice", "Odd", "Ones", "negative"];
    for query in [only(&query, &[&failing[..], &["Plan.Inherited", "Thrice"]].concat()), query] {
        let report = checker.run(&query, |_| {}).await.unwrap();
        let failed = verdicts(&report).into_iter().filter(|(_, verdict)| *verdict != Proved);
        assert_eq!(failed.map(|(name, _)| name).collect::<Vec<_>>(), failing, "{report:?}");
        assert!(report.member("Thrice").is_some(), "{report:?}");
    }
}

async fn check_all(checker: &Checker) -> Report {
    let report = check_everything(checker).await;
    check_accented_names(checker).await;
    check_scopes(checker).await;
    check_broken_programs(checker).await;
    check_budgets(checker).await;
    check_options(checker).await;
    report
}

/// The command line gives no end to a place.
fn starts_only(mut report: Report) -> Report {
    let errors = report.members.iter_mut().flat_map(|member| &mut member.errors);
    for diagnostic in errors.chain(&mut report.diagnostics) {
        let related = diagnostic.related.iter_mut().map(|related| &mut related.location);
        related.chain([&mut diagnostic.location]).flatten().for_each(|at| at.span.end = 0);
    }
    report
}

/// Returns the reports of the language server and of the command line on one program.
async fn check_both_back_ends(variable: &str, workers: u64) -> (Report, Report) {
    let servers = checker(variable, Backend::Automatic);
    let warm = check_all(&servers).await;
    let stats = servers.stats();
    assert_eq!((stats.workers_started, stats.cold_runs), (workers, 0), "{stats:?}");
    (warm, check_all(&checker(variable, Backend::Cold)).await)
}

fn with_standard_libraries() -> Query {
    let text = "import Std.Math lemma L() ensures Math.Max(1, 2) == 2 {}";
    Query { options: Options { standard_libraries: true, ..Options::default() }, ..query(text) }
}

#[tokio::test]
async fn needs_dafny_4_warm_and_cold_agree() {
    let (warm, cold) = check_both_back_ends(BEST, 1).await;
    assert_eq!(starts_only(warm), starts_only(cold));
}

#[tokio::test]
async fn needs_dafny_4_3_warm_and_cold_agree() {
    // One server for each budget, and one for linear arithmetic.
    let (warm, cold) = check_both_back_ends(DAFNY_4_3, 5).await;
    // Its server has words of its own for related places, and points at whole expressions.
    let lines = |report: &Report| {
        let errors = report.members.iter().flat_map(|member| &member.errors);
        let line =
            |at: Location| mixed().files[at.file].text[..at.span.start].matches('\n').count();
        errors.map(|error| (error.location.map(line), error.message.clone())).collect::<Vec<_>>()
    };
    assert_eq!(lines(&warm), lines(&cold));
}

#[tokio::test]
async fn needs_dafny_4_every_part_of_a_member_counts() {
    for backend in [Backend::Automatic, Backend::Cold] {
        check_unusual_members(&checker(BEST, backend)).await;
    }
}

#[tokio::test]
async fn needs_dafny_4_3_every_part_of_a_member_counts() {
    for backend in [Backend::Automatic, Backend::Cold] {
        check_unusual_members(&checker(DAFNY_4_3, backend)).await;
    }
}

#[tokio::test]
async fn needs_dafny_2_the_last_resort_gives_the_same_verdicts() {
    check_all(&checker(DAFNY_2_3, Backend::Automatic)).await;
}

#[tokio::test]
async fn needs_dafny_4_the_standard_libraries_can_be_used() {
    let report = run(&checker(BEST, Backend::Automatic), &with_standard_libraries()).await;
    assert_eq!(verdicts(&report), [("L", Proved)]);
}

#[tokio::test]
async fn needs_dafny_4_3_an_option_that_it_lacks_is_refused_by_name() {
    let query = with_standard_libraries();
    let refusal = checker(DAFNY_4_3, Backend::Automatic).run(&query, |_| {}).await;
    let message = "The option standard-libraries needs Dafny 4.4 or later, and this is 4.3.0.";
    assert_eq!(refusal, Err(VerifierError::Refused(message.to_owned())));
}
