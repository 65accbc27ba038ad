//! Runs are stopped when they should be, and leave nothing behind.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use laurel_core::verify::Verdict::{NotProved, OutOfResources, Proved};
use laurel_core::verify::{Budget, Query, VerifierError};
use laurel_proxy::dafny::{Backend, Config, Limits, Trust};
use laurel_proxy::install::locate;

use crate::processes::{Mark, Process, until};
use crate::support::*;

/// Limits under which only the test ends a run.
fn patient() -> Limits {
    Limits {
        resources: 0,
        batch_seconds: 0,
        deadline: Duration::from_secs(900),
        ..Limits::default()
    }
}

fn endless() -> Query {
    Query { budget: Budget { seconds: Some(0), ..Budget::default() }, ..query(ENDLESS) }
}

fn sandboxed() -> Config {
    Config { workers: 2, limits: patient(), ..Config::untrusted() }
}

async fn leave_during_a_run(test: &str, config: Config) {
    let mark = Mark::new(test);
    let checker = mark.checker(dafny(BEST), config);
    // Starts whatever has to be started, so that the next Z3 is the query's.
    assert_eq!(verdicts(&run(&checker, &query(TRUE)).await), [("Claim", Proved)]);
    // More than can run at once, so that some are waiting for a solver.
    let texts = ["A", "B", "C", "D"].map(|name| ENDLESS.replace("Prime", name));
    let endless = Query { budget: endless().budget, ..query(&texts.join("\n")) };
    tokio::select! {
        ended = checker.run(&endless, |_| {}) => panic!("{ended:?}"),
        _ = mark.busy_solver() => {}
    }
    mark.no_solver().await;
    assert_eq!(verdicts(&run(&checker, &query(FALSE)).await), [("Claim", NotProved)]);
    assert_eq!((checker.stats().abandoned_runs, checker.stats().workers_lost), (1, 0));
    mark.no_solver().await;
    drop(checker);
    mark.no_process().await;
}

#[tokio::test]
async fn z3_ends_when_the_client_leaves_a_cold_run() {
    leave_during_a_run("leave-cold", Config { backend: Backend::Cold, ..Config::trusted() }).await;
}

#[tokio::test]
async fn needs_sandbox_z3_ends_when_the_client_leaves() {
    leave_during_a_run("leave-sandbox", Config { workers: 1, ..sandboxed() }).await;
}

/// Runs `test` again in a process of its own, as the proxy, and kills that.
async fn kill_the_proxy(test: &str, config: Config) {
    const ROLE: &str = "LAUREL_TEST_PROXY_MARK";
    if let Ok(mark) = env::var(ROLE) {
        let ended = Mark(mark).checker(dafny(BEST), config).run(&endless(), |_| {}).await;
        panic!("{ended:?}");
    }
    let (mark, temporary) = (Mark::new(test), tempfile::tempdir().unwrap());
    let mut proxy = Command::new(env::current_exe().unwrap());
    proxy.args(["--exact", &format!("containment::{test}")]).stdout(Stdio::null());
    let mut proxy = proxy.env(ROLE, &mark.0).env("TMPDIR", temporary.path()).spawn().unwrap();
    mark.busy_solver().await;
    proxy.kill().unwrap();
    proxy.wait().unwrap();
    mark.no_process().await;
    let names = || fs::read_dir(temporary.path()).unwrap().flatten().map(|entry| entry.file_name());
    let is_clean = || !names().any(|name| name.to_string_lossy().starts_with("laurel-"));
    until("the scratch folder is gone", || is_clean().then_some(())).await;
}

#[tokio::test]
async fn nothing_outlives_a_killed_proxy() {
    kill_the_proxy("nothing_outlives_a_killed_proxy", Config::trusted()).await;
}

#[tokio::test]
async fn needs_sandbox_nothing_outlives_a_killed_proxy() {
    kill_the_proxy("needs_sandbox_nothing_outlives_a_killed_proxy", sandboxed()).await;
}

#[tokio::test]
async fn a_run_that_needs_too_much_memory_is_stopped() {
    let mark = Mark::new("memory");
    let limits = Limits { memory_bytes: 40 << 20, ..patient() };
    let checker = mark.checker(dafny(BEST), Config { limits, ..Config::trusted() });
    match checker.run(&endless(), |_| {}).await {
        Err(VerifierError::Crashed(message)) => assert!(message.contains("40 MB"), "{message}"),
        other => panic!("{other:?}"),
    }
    mark.no_process().await;
}

#[tokio::test]
async fn needs_sandbox_dafny_sees_its_own_files_and_no_others() {
    let home = tempfile::tempdir().unwrap();
    let (wrapper, secret) = (home.path().join("dafny"), home.path().join("secret"));
    let script = format!("#!/bin/sh\nexport API_KEY=x\nexec '{}' \"$@\"", env::var(BEST).unwrap());
    fs::write(&secret, "").unwrap();
    // Written by another process: a file open here could leak into another test's fork, and a file
    // that is open for writing cannot be run.
    let write =
        Command::new("sh").args(["-c", r#"echo "$0" >"$1""#, &script]).arg(&wrapper).status();
    assert!(write.unwrap().success());
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o700)).unwrap();

    let mark = Mark::new("view");
    let checker = mark.checker(locate(Some(&wrapper)).unwrap(), sandboxed());
    assert_eq!(verdicts(&run(&checker, &query(TRUE)).await), [("Claim", Proved)]);
    let endless = endless();
    let inspect = async {
        let dafny = mark.busy_solver().await.parent();
        let sees = |path: &str| dafny.path(&format!("root{path}")).exists();
        assert!(sees("/usr") && !sees("/etc/passwd") && !sees(secret.to_str().unwrap()));
        assert!(!sees(env!("CARGO_MANIFEST_DIR")));
        assert!(!dafny.read("environ").contains("API_KEY"));
        assert!(!dafny.read("environ").contains(BEST));
        let network = |process: Process| fs::read_link(process.path("ns/net")).unwrap();
        assert_ne!(network(dafny), network(Process(std::process::id().try_into().unwrap())));
        for mount in dafny.read("mounts").lines() {
            let [_, place, kind, options, ..] = mount.split(' ').collect::<Vec<_>>()[..] else {
                panic!("{mount}");
            };
            let is_private = place.starts_with("/dev") || kind == "proc" || place == "/tmp";
            assert!(is_private || options.starts_with("ro"), "{mount}");
        }
    };
    tokio::select! {
        ended = checker.run(&endless, |_| {}) => panic!("{ended:?}"),
        () = inspect => {}
    }
}

mod needs_dafny_4 {
    use super::*;

    #[tokio::test]
    async fn a_worker_killed_during_a_query_is_replaced_and_the_query_answered() {
        let mark = Mark::new("killed");
        let checker = mark.checker(dafny(BEST), Config::trusted());
        checker.warm_up().await.unwrap();
        let budget = Budget { resources: Some(8_000_000), seconds: Some(0), ..Budget::default() };
        let slow = Query { budget, ..query(&format!("{TRUE}\n{ENDLESS}")) };
        let kill = async { mark.busy_solver().await.parent().kill() };
        let (report, ()) = tokio::join!(run(&checker, &slow), kill);
        assert_eq!(verdicts(&report), [("Claim", Proved), ("Prime", OutOfResources)]);

        assert_eq!(verdicts(&run(&checker, &query(FALSE)).await), [("Claim", NotProved)]);
        let stats = checker.stats();
        assert_eq!((stats.workers_lost, stats.cold_runs, stats.workers), (1, 1, 1), "{stats:?}");
        mark.no_solver().await;
    }

    #[tokio::test]
    async fn a_runaway_z3_is_stopped_while_other_queries_go_on() {
        let mark = Mark::new("runaway");
        let config = Config { trust: Trust::Untrusted { sandbox: false }, ..sandboxed() };
        let checker = mark.checker(dafny(BEST), config);
        let endless = endless();
        let others = async {
            let runaway = mark.busy_solver().await;
            assert_eq!(verdicts(&run(&checker, &query(TRUE)).await), [("Claim", Proved)]);
            assert_eq!(verdicts(&run(&checker, &query(FALSE)).await), [("Claim", NotProved)]);
            assert!(mark.solvers().contains(&runaway));
            // Brings the deadline on, so that nothing here depends on the speed of the machine.
            tokio::time::pause();
            tokio::time::advance(Duration::from_secs(900)).await;
            tokio::time::resume();
        };
        let (report, ()) = tokio::join!(run(&checker, &endless), others);
        assert_eq!(verdicts(&report), [("Prime", OutOfResources)]);
        assert!(report.members[0].errors[0].message.contains("more than 900 seconds"));
        assert_eq!(checker.cached(&endless), None);
        mark.no_solver().await;
    }
}
