use std::fs;

use tempfile::tempdir;

use super::{bench, write};

/// As the first version of `bench` wrote them. Never edit it.
const FORMAT_1: &str = include_str!("format-1.jsonl");

#[test]
fn results_are_merged_and_their_text_stays_text() {
    let folder = tempdir().unwrap();
    let other = FORMAT_1.replace("\"max_checks\":40", "\"max_checks\":9");
    write(folder.path(), "a.jsonl", FORMAT_1);
    write(folder.path(), "b.jsonl", &other.replace("assert table", "<script>"));
    let printed = bench(folder.path(), "report a.jsonl b.jsonl --out page.html", 0);
    assert!(printed.contains("dafnygym (synthesiser, 120 s): 0 of 3 solved"), "{printed}");
    assert!(printed.contains("shop (synthesiser, 40 checks): 1 of 1 solved"), "{printed}");
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(page.contains("portfolio: any of them") && page.contains("equalities"));
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
}
