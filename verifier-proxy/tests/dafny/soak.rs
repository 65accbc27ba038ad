//! Over many checks, memory stays level and no process is left.

use laurel_core::verify::Verdict::{NotProved, Proved};
use laurel_core::verify::{Query, Scope};
use laurel_proxy::dafny::{Config, Limits, Trust};

use crate::processes::{Mark, Process};
use crate::support::*;

const CHECKS: usize = 2000;
const QUARTER: usize = CHECKS / 4;

#[tokio::test]
async fn needs_dafny_4_needs_soak_two_thousand_checks() {
    let mark = Mark::new("soak");
    let config = Config {
        trust: Trust::Untrusted { sandbox: false },
        workers: 1,
        cache_bytes: 64 << 10,
        limits: Limits::default(),
        ..Config::untrusted()
    };
    let checker = mark.checker(dafny(BEST), config);
    let mut peaks = [0; 4];
    for n in 0..CHECKS {
        // Each text is new, so each check reaches Dafny. As while someone types, not all of them
        // reach Z3.
        let claim = query(&format!("lemma Claim(x: nat) ensures x + {n} >= {} {{}}", n + n % 4));
        match n % 4 {
            0 => assert_eq!(verdicts(&run(&checker, &claim).await), [("Claim", Proved)]),
            1 => assert_eq!(verdicts(&run(&checker, &claim).await), [("Claim", NotProved)]),
            2 => assert!(run(&checker, &Query { scope: Scope::Resolve, ..claim }).await.resolved),
            _ => assert!(!run(&checker, &query(&format!("const c := oops{n}"))).await.resolved),
        }
        if n % 50 == 25 {
            mark.no_solver().await;
            let processes = mark.processes();
            assert!(processes.len() <= 2, "{processes:?} after {n} checks");
            let resident = processes.into_iter().map(Process::resident_bytes).sum();
            peaks[n / QUARTER] = peaks[n / QUARTER].max(resident);
        }
    }
    let stats = checker.stats();
    assert_eq!((stats.warm_runs, stats.cold_runs, stats.workers_lost), (CHECKS as u64, 0, 0));
    assert!(peaks.iter().all(|&peak| peak < peaks[0] * 3 / 2), "bytes by quarter: {peaks:?}");
    drop(checker);
    mark.no_process().await;
}
