//! The user's own flags and project file.

use std::fs;
use std::path::PathBuf;

use laurel_core::verify::Verdict::{NotProved, Proved};
use laurel_core::verify::{Budget, Query, VerifierError};
use laurel_proxy::dafny::{Backend, Checker, Config, Trust};

use crate::support::*;

const PRODUCT: &str = "lemma Product(x: int, y: int) requires x > 0 && y > 0 ensures x * y > 0 {}";

fn trusted(flags: &[&str], project: Option<PathBuf>) -> Config {
    let flags = flags.iter().map(|&flag| flag.to_owned()).collect();
    Config { trust: Trust::Trusted { flags, project }, ..Config::trusted() }
}

#[test]
fn a_flag_that_skips_proofs_is_refused() {
    let installation = dafny(BEST);
    for flags in [&["--filter-symbol", "L"][..], &["--boogie", "/proc:L"], &["--boogie=/noVerify"]]
    {
        let refusal = Checker::new(installation.clone(), trusted(flags, None)).err();
        assert!(matches!(refusal, Some(VerifierError::Refused(_))), "{flags:?}");
    }
}

#[tokio::test]
async fn an_unknown_flag_is_named() {
    let checker = Checker::new(dafny(BEST), trusted(&["--no-such-flag"], None)).unwrap();
    match checker.run(&query(TRUE), |_| {}).await {
        Err(VerifierError::Refused(message)) => assert!(message.contains("--no-such-flag")),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn needs_dafny_4_flags_apply_and_a_budget_overrides_them() {
    let flags = ["--disable-nonlinear-arithmetic", "--resource-limit", "1", "--warn-shadowing"];
    let checker = Checker::new(dafny(BEST), trusted(&flags, None)).unwrap();
    let text = format!("{PRODUCT} lemma Shadows(x: int) {{ {{ var x := 1; }} }}");
    let budget = Budget { resources: Some(1_000_000), ..Budget::default() };
    let report = run(&checker, &Query { budget, ..query(&text) }).await;
    assert_eq!(verdicts(&report), [("Product", NotProved), ("Shadows", Proved)]);
    assert!(report.diagnostics[0].message.contains("Shadowed"), "{report:?}");
    assert_eq!(checker.stats().cold_runs, 0);
}

#[tokio::test]
async fn needs_dafny_4_a_flag_that_the_server_lacks_means_cold_runs() {
    let checker = Checker::new(dafny(BEST), trusted(&["--performance-stats=1"], None)).unwrap();
    assert_eq!(verdicts(&run(&checker, &query(TRUE)).await), [("Claim", Proved)]);
    assert_eq!(verdicts(&run(&checker, &query(FALSE)).await), [("Claim", NotProved)]);
    let stats = checker.stats();
    assert_eq!((stats.workers_started, stats.cold_runs), (1, 2));
}

async fn check_options_of_a_project(variable: &str) {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("dfyconfig.toml");
    let own = "\u{feff}base = 'base.toml'\r\nincludes = ['src/*.dfy']\n[options]\nfunction-syntax = 3\n\
        warn-shadowing = true\ntarget = 'cs'";
    fs::write(&project, own).unwrap();
    let base = "[options]\nfunction-syntax = '4'\ndisable-nonlinear-arithmetic = true";
    fs::write(folder.path().join("base.toml"), base).unwrap();
    let text = format!("{PRODUCT} function method F(x: int): int {{ var x := 1; x }}");
    for backend in [Backend::Automatic, Backend::Cold] {
        let config = Config { backend, ..trusted(&[], Some(project.clone())) };
        let report = run(&Checker::new(dafny(variable), config).unwrap(), &query(&text)).await;
        assert_eq!(verdicts(&report), [("Product", NotProved), ("F", Proved)], "{report:?}");
        assert!(report.diagnostics.iter().any(|warning| warning.message.contains("Shadowed")));
    }
}

#[tokio::test]
async fn needs_dafny_4_the_options_of_a_project_and_of_its_base_apply() {
    check_options_of_a_project(BEST).await;
}

#[tokio::test]
async fn needs_dafny_4_3_the_options_of_a_project_and_of_its_base_apply() {
    check_options_of_a_project(DAFNY_4_3).await;
}
