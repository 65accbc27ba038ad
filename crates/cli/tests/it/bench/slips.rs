//! `laurel bench slips`.

use super::{bench, results, write};

#[test]
fn needs_dafny_4_a_run_goes_on_from_the_results_that_it_has() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = include_str!("../../../../../benchmarks/dafnybench-programs.toml");
    write(folder.path(), "list.toml", manifest);
    write(folder.path(), "list.tsv", "program\tsample\na.dfy\t0\nb.dfy\t0\n");
    let text = "method Next(n: int) returns (r: int) ensures r == n + 1 { r := n + 1; }";
    write(folder.path(), "a.dfy", text);
    write(folder.path(), "b.dfy", text);
    let command = "slips list.tsv --programs . --any-version --out slips.jsonl";
    bench(folder.path(), &format!("{command} --shard 1/2"), 0);
    let printed = bench(folder.path(), command, 0);
    assert!(printed.contains("In 2 of 2 programs") && !printed.contains("P0"), "{printed}");
    assert_eq!(results(&folder.path().join("slips.jsonl")).len(), 2);
}
