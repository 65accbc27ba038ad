//! Dafny calls a member correct when it finds nothing in it to verify. That is no proof of a claim.

use std::ffi::OsString;

use laurel_core::verify::Verdict::{NotProved, Proved};
use laurel_proxy::dafny::{Backend, Checker, Config};

use crate::support::*;

const PROGRAM: &str = "lemma Claim(x: int) ensures x - 1 > x {}\nlemma Nothing() {}";

/// A real Dafny whose `command` loses every proof on the way to the solver.
fn forgetful(variable: &str, command: &str, backend: Backend) -> Checker {
    let script = format!(
        r#"case " $* " in *" {command} "*) exec "$@" '--boogie=/noProc:*' ;; *) exec "$@" ;; esac"#
    );
    let mut installation = dafny(variable);
    let program = std::mem::replace(&mut installation.program, "sh".into());
    let wrapper: [OsString; 4] = ["-c".into(), script.into(), "sh".into(), program.into()];
    installation.arguments.splice(..0, wrapper);
    Checker::new(installation, Config { backend, ..Config::trusted() }).unwrap()
}

#[tokio::test]
async fn needs_dafny_4_a_claim_that_a_server_never_solved_is_checked_cold() {
    let checker = forgetful(BEST, "server", Backend::Automatic);
    let report = run(&checker, &only(&query(PROGRAM), &["Claim"])).await;
    assert_eq!(verdicts(&report), [("Claim", NotProved)]);
    assert_eq!((checker.stats().warm_runs, checker.stats().cold_runs), (1, 1));
}

#[tokio::test]
async fn needs_dafny_4_3_a_closing_line_does_not_vouch_for_a_claim_that_never_began() {
    let report = run(&forgetful(DAFNY_4_3, "verify", Backend::Cold), &query(PROGRAM)).await;
    assert_eq!(verdicts(&report), [("Nothing", Proved)]);
}
