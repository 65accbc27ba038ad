//! A Z3 that dies gives no verdict, and the query is run again. One that never answers is ended.

use std::fs;
use std::path::Path;
use std::process::Command;

use laurel_core::verify::Verdict::{NotProved, OutOfResources, Proved};
use laurel_core::verify::{Budget, Query, VerifierError};
use laurel_proxy::dafny::{Backend, Checker, Config, Limits};

use crate::processes::Mark;
use crate::support::*;

/// Kills the query's Z3 in the middle of its proof, and returns the checker.
async fn kill_once(test: &str, config: Config) -> Checker {
    let mark = Mark::new(test);
    let checker = mark.checker(dafny(BEST), config);
    // Starts whatever has to be started, so that the next Z3 is the query's.
    assert_eq!(verdicts(&run(&checker, &query(FALSE)).await), [("Claim", NotProved)]);
    let budget = Budget { resources: Some(8_000_000), seconds: Some(0), ..Budget::default() };
    let slow = Query { budget, ..query(&format!("{TRUE}\n{ENDLESS}")) };
    let kill = async { mark.busy_solver().await.kill() };
    let (report, ()) = tokio::join!(run(&checker, &slow), kill);
    assert_eq!(verdicts(&report), [("Claim", Proved), ("Prime", OutOfResources)]);
    assert!(checker.cached(&slow).is_some(), "the solver ran out by itself: {report:?}");
    checker
}

#[tokio::test]
async fn needs_dafny_4_a_cold_run_is_repeated() {
    kill_once("lost-cold", Config { backend: Backend::Cold, ..Config::trusted() }).await;
}

#[tokio::test]
async fn needs_dafny_4_needs_sandbox_a_server_is_replaced_and_its_query_answered() {
    let config = Config { limits: Limits::trusted(), ..Config::untrusted() };
    let stats = kill_once("lost-warm", config).await.stats();
    assert_eq!((stats.workers_lost, stats.cold_runs), (1, 1), "{stats:?}");
}

/// Its Z3 is a script, which runs `fault` when it is started for a proof. `$z3` is the real one.
fn faulty_checker(variable: &str, folder: &Path, fault: &str) -> Checker {
    let mut installation = dafny(variable);
    let real = installation.z3.expect("`laurel setup` names a Z3");
    let script = format!(
        r#"#!/bin/sh
        z3='{}'
        case "$*" in *-in*) {fault};; esac
        exec "$z3" "$@""#,
        real.display(),
    );
    // Written by another process: a file that is open here could not be run by another test's fork.
    let z3 = folder.join("z3");
    let write = r#"printf %s "$0" >"$1" && chmod +x "$1""#;
    assert!(Command::new("sh").args(["-c", write, &script]).arg(&z3).status().unwrap().success());
    installation.z3 = Some(z3);
    Checker::new(installation, Config::trusted()).unwrap()
}

#[tokio::test]
async fn needs_dafny_4_a_solver_that_keeps_dying_is_an_error_and_is_not_remembered() {
    let folder = tempfile::tempdir().unwrap();
    // One for the language server, and one for each cold attempt.
    for number in 0..4 {
        fs::write(folder.path().join(format!("death-{number}")), "").unwrap();
    }
    // Dafny then either reports a broken pipe as an error of the member, or waits.
    let dies = r#"for death in "${0%/*}"/death-*; do rm "$death" 2>/dev/null && kill -9 $$; done"#;
    let checker = faulty_checker(BEST, folder.path(), dies);
    match checker.run(&query(TRUE), |verdict| panic!("{verdict:?}")).await {
        Err(VerifierError::Crashed(message)) => assert!(message.contains("Z3, died"), "{message}"),
        other => panic!("{other:?}"),
    }
    assert_eq!(verdicts(&run(&checker, &query(TRUE)).await), [("Claim", Proved)]);
}

#[tokio::test]
async fn needs_dafny_4_3_a_solver_that_ignores_its_time_limit_is_ended() {
    let folder = tempfile::tempdir().unwrap();
    let unlimited = r#"grep --line-buffered -v :timeout | "$z3" "$@"; exit"#;
    let checker = faulty_checker(DAFNY_4_3, folder.path(), unlimited);
    let budget = Budget { seconds: Some(2), ..Budget::default() };
    let report = run(&checker, &Query { budget, ..query(ENDLESS) }).await;
    assert_eq!(verdicts(&report), [("Prime", OutOfResources)]);
    let message = &report.members[0].errors[0].message;
    assert!(message.ends_with("the check took more than 2 seconds"), "{message}");
}
