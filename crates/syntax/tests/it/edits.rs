use laurel_syntax::{Edit, Location, Misfit, Replacement, Snapshot, SourceFile, Span};

fn at(start: usize, end: usize) -> Location {
    Location { file: 0, span: Span::new(start, end) }
}

#[test]
fn places_are_mapped_forward_and_back() {
    // "abcdef" becomes "aYYYbdXZef".
    let edit = Edit::from_iter([
        Replacement::insert(0, 4, "X"),
        Replacement::delete(0, Span::new(2, 3)),
        Replacement::insert(0, 1, "YYY"),
        Replacement::insert(0, 4, "Z"),
    ]);
    assert_eq!(edit.apply_to(0, "abcdef").unwrap(), "aYYYbdXZef");
    let back: Vec<usize> =
        (0..=10).map(|offset| edit.back(at(offset, offset)).span.start).collect();
    assert_eq!(back, [0, 1, 1, 1, 1, 3, 4, 4, 4, 5, 6]);
    for (old, new) in [(0, 0), (1, 4), (3, 5), (4, 8), (5, 9)] {
        assert_eq!(edit.forward(at(old, old + 1)), at(new, new + 1));
        assert_eq!(edit.back(at(new, new + 1)), at(old, old + 1));
    }
}

#[test]
fn an_edit_that_does_not_fit_is_refused() {
    let files = [SourceFile::new("a.dfy", "é!")];
    let overlap = [Replacement::delete(0, Span::new(0, 3)), Replacement::insert(0, 2, "x")];
    assert_eq!(Edit::from_iter(overlap).apply(&files), Err(Misfit));
    for (file, offset) in [(0, 1), (0, 4), (1, 0)] {
        assert_eq!(
            Edit::from_iter([Replacement::insert(file, offset, "x")]).apply(&files),
            Err(Misfit)
        );
    }
}

#[test]
fn the_edit_between_two_texts_leads_from_the_one_to_the_other() {
    for (old, new) in [("aéb", "aèb"), ("aa", "aaa"), ("abc", ""), ("same", "same")] {
        let (old, new) = ([SourceFile::new("a", old)], [SourceFile::new("a", new)]);
        assert_eq!(Edit::between(&old, &new).apply(&old).unwrap(), new);
    }
}

#[test]
fn a_snapshot_parses_again_only_what_an_edit_changes() {
    let old =
        Snapshot::new([SourceFile::new("a", "lemma A() {}"), SourceFile::new("b", "lemma B() {}")]);
    let new = old.edited(&Edit::from_iter([Replacement::insert(1, 7, "ig")])).unwrap();
    assert!(std::sync::Arc::ptr_eq(&old.files()[0], &new.files()[0]));
    assert!(new.find("Big").is_some() && old.find("Big").is_none());
}
