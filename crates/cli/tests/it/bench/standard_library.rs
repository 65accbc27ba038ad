//! A fixed sample of real proofs. Its budget is in checks, so the rate is the same on any machine.

use std::fs;

use super::{bench, results, write};
use crate::support::from_xtask;

/// Raise this when the search gets better.
const SOLVED: usize = 8;
const MODULES: [&str; 5] = ["Collections.Seq", "Functions", "Math", "Relations", "Wrappers"];

#[test]
fn needs_dafny_4_needs_soak_the_rate_on_the_standard_library_has_not_dropped() {
    let (folder, library) = (
        tempfile::tempdir().unwrap(),
        fs::read_to_string(from_xtask("LAUREL_TEST_STDLIB")).unwrap(),
    );
    let folder = folder.path();
    for item in laurel_syntax::parse(&library).items {
        if item.name.strip_prefix("Std.").is_some_and(|name| MODULES.contains(&name)) {
            write(folder, &format!("standard-library/{}.dfy", item.name), &library[item.span]);
        }
    }
    write(folder, "standard-library/dfyconfig.toml", "");
    write(folder, "list.tsv", include_str!("../../../../../benchmarks/standard-library.tsv"));
    write(folder, "list.toml", include_str!("../../../../../benchmarks/standard-library.toml"));
    let printed = bench(folder, "run list.tsv --max-checks 25 --out results.jsonl", 0);
    let records = results(&folder.join("results.jsonl"));
    assert!(records.iter().all(|record| record["status"] != "out_of_time"), "{printed}");
    assert!(
        records.iter().filter(|record| record["status"] == "solved").count() >= SOLVED,
        "{printed}"
    );
}
