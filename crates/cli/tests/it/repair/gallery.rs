use laurel_core::examples::LIBRARY;
use laurel_core::verify::{Budget, Verdict};
use laurel_gallery::{Entry, GALLERY};

use super::Dafny;

/// Gives what was added, under the name of the program.
async fn fails_and_is_repaired(dafny: &Dafny, id: &str, text: &str) -> String {
    let before = dafny.check(text, Budget::default()).await;
    let failing: Vec<_> =
        before.members.iter().filter(|member| member.verdict != Verdict::Proved).collect();
    assert!(!failing.is_empty(), "{id} must have a failing member");
    let run = dafny.synthesise(text, &failing[0].name).await;
    let (repair, patched) = run.patch();
    assert_eq!(repair.leans_on, [], "{id}");
    let after = dafny.check(patched, Budget::default()).await;
    assert!(after.members.iter().all(|member| member.verdict == Verdict::Proved), "{patched}");
    format!("// {id}\n{}\n", run.hints().join("\n"))
}

async fn walk(dafny: Dafny, wanted: impl Fn(&Entry) -> bool) -> String {
    let entries: Vec<&Entry> = GALLERY.iter().filter(|entry| wanted(entry)).collect();
    assert!(entries.len() >= 12 && *entries[0] == GALLERY[0]);
    let mut proofs = Vec::new();
    for entry in entries {
        proofs.push(fails_and_is_repaired(&dafny, entry.id, entry.source).await);
    }
    proofs.join("\n")
}

#[tokio::test]
async fn every_entry_fails_and_is_repaired_as_in_the_snapshot_needs_dafny_4() {
    insta::assert_snapshot!("gallery", walk(Dafny::best(), |_| true).await);
}

#[tokio::test]
async fn so_are_the_unmarked_ones_on_the_last_resort_needs_dafny_2() {
    walk(Dafny::named_by("LAUREL_TEST_DAFNY_2_3"), |entry| !entry.needs_dafny_4).await;
}

#[tokio::test]
async fn the_cases_are_repaired_without_their_hints_as_in_the_snapshot_needs_dafny_4_needs_soak() {
    let dafny = Dafny::best();
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases"));
    let mut paths: Vec<_> = folder.unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut proofs = Vec::new();
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        if text.contains("// HINT") {
            let broken: String =
                text.split_inclusive('\n').filter(|line| !line.contains("// HINT")).collect();
            let id = path.file_stem().unwrap().to_string_lossy();
            proofs.push(fails_and_is_repaired(&dafny, &id, &broken).await);
        }
    }
    insta::assert_snapshot!("cases", proofs.join("\n"));
}

#[tokio::test]
async fn the_library_verifies_needs_dafny_4() {
    let dafny = Dafny::best();
    for (name, text) in LIBRARY {
        let report = dafny.check(text, Budget::default()).await;
        assert!(
            report.members.len() > 5
                && report.members.iter().all(|it| it.verdict == Verdict::Proved),
            "{name}"
        );
    }
}
