//! The cache, shared runs and the life of a worker.

use laurel_core::verify::Verdict::{NotProved, OutOfResources, Proved};
use laurel_core::verify::{Budget, Priority, Query, VerifierError};
use laurel_proxy::dafny::{Backend, Checker, Config, Limits};

use crate::support::*;

#[tokio::test]
async fn identical_queries_share_a_run_and_then_the_cache() {
    let checker = checker(BEST, Backend::Automatic);
    let query = query(FALSE);
    let searching = Query { priority: Priority::Search, ..query.clone() };
    let (first, second) = tokio::join!(run(&checker, &query), run(&checker, &searching));
    assert_eq!(verdicts(&first), [("Claim", NotProved)]);
    assert_eq!(first, second);
    assert_eq!(first, run(&checker, &query).await);
    let stats = checker.stats();
    assert_eq!((stats.warm_runs + stats.cold_runs, stats.shared_runs, stats.cache_hits), (1, 1, 1));

    let budget = Budget { every_error: true, ..Budget::default() };
    assert_eq!(checker.cached(&Query { budget, ..query }), None);
}

#[tokio::test]
async fn a_missing_z3_is_named() {
    let mut installation = dafny(BEST);
    let folder = tempfile::tempdir().unwrap();
    installation.z3 = Some(folder.path().join("z3"));
    let checker = Checker::new(installation, Config::trusted()).unwrap();
    match checker.run(&query(TRUE), |_| {}).await {
        Err(VerifierError::Unavailable(message)) => assert!(message.contains("Z3"), "{message}"),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn too_much_output_is_cut_off() {
    let limits = Limits { output_bytes: 3000, ..Limits::trusted() };
    let checker = Checker::new(dafny(BEST), Config { limits, ..Config::trusted() }).unwrap();
    let text: String = (0..200).map(|n| format!("const c{n}: int := oops{n}\n")).collect();
    match checker.run(&query(&text), |_| {}).await {
        Err(VerifierError::Crashed(message)) => assert!(message.contains("more than 3000 bytes")),
        other => panic!("{other:?}"),
    }
}

mod needs_dafny_4 {
    use std::time::Duration;

    use super::*;

    async fn check_no_stale_correct(variable: &str) {
        let config = Config { cache_bytes: 0, ..Config::trusted() };
        let checker = Checker::new(dafny(variable), config).unwrap();
        // All three have the same file name, and a member of the same name in the same place.
        let (holds, fails) = (query(TRUE), query(FALSE));
        let broken = query(&TRUE.replace("{}", "{"));
        for round in 0..12 {
            assert_eq!(verdicts(&run(&checker, &holds).await), [("Claim", Proved)]);
            assert_eq!(verdicts(&run(&checker, &broken).await), []);
            // Leave at some point of the run, so that its "correct" may be on its way.
            let patience = Duration::from_millis(round * 12);
            tokio::time::timeout(patience, checker.run(&holds, |_| {})).await.ok();
            assert_eq!(verdicts(&run(&checker, &fails).await), [("Claim", NotProved)]);
        }
        assert_eq!(checker.stats().cold_runs, 0);
    }

    #[tokio::test]
    async fn a_stale_correct_is_never_credited_to_a_newer_text() {
        check_no_stale_correct(BEST).await;
    }

    #[tokio::test]
    async fn needs_dafny_4_3_a_stale_correct_is_never_credited_to_a_newer_text() {
        check_no_stale_correct(DAFNY_4_3).await;
    }

    #[tokio::test]
    async fn a_worker_is_recycled_by_count() {
        let limits = Limits { worker_queries: 2, ..Limits::trusted() };
        let checker = Checker::new(dafny(BEST), Config { limits, ..Config::trusted() }).unwrap();
        let budget = Budget { resources: Some(100_000), ..Budget::default() };
        let spent = Query { budget, ..query(ENDLESS) };
        let expected =
            [(query(TRUE), Proved), (spent.clone(), OutOfResources), (query(FALSE), NotProved)];
        for (query, verdict) in expected {
            assert_eq!(run(&checker, &query).await.members[0].verdict, verdict);
        }
        let stats = checker.stats();
        assert_eq!((stats.workers_started, stats.workers_recycled, stats.workers), (2, 1, 1));
        assert!(checker.cached(&spent).is_some(), "a resource count is the same on every run");
    }
}
