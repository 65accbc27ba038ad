//! Frozen output of real Dafny versions, on the programs in `samples`.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_core::source::{Location, SourceFile};
use laurel_core::verify::DafnyVersion;

const FOLDER: &str = "laurel-program-1";
const V2_3: DafnyVersion = DafnyVersion { major: 2, minor: 3, patch: 0 };
const V4_3: DafnyVersion = DafnyVersion { major: 4, minor: 3, patch: 0 };
const V4_11: DafnyVersion = DafnyVersion { major: 4, minor: 11, patch: 0 };

const PROOFS: [(DafnyVersion, &str); 3] = [
    (V2_3, include_str!("samples/proofs-2.3.txt")),
    (V4_3, include_str!("samples/proofs-4.3.txt")),
    (V4_11, include_str!("samples/proofs-4.11.txt")),
];

fn files() -> [SourceFile; 2] {
    [
        SourceFile::new("broken.dfy", include_str!("samples/broken.dfy")),
        SourceFile::new("proofs.dfy", include_str!("samples/proofs.dfy")),
    ]
}

fn read(dafny: DafnyVersion, files: &[SourceFile], output: &str) -> Vec<Item> {
    let places = Places::new(FOLDER, files, dafny);
    let mut reader = TextReader::new(&places);
    let mut items: Vec<Item> = output.split('\n').flat_map(|line| reader.read(line)).collect();
    items.extend(reader.finish());
    items
}

fn diagnostics(items: Vec<Item>) -> Vec<Diagnostic> {
    let diagnostic = |item| if let Item::Diagnostic(found) = item { Some(found) } else { None };
    items.into_iter().filter_map(diagnostic).collect()
}

/// The first three characters at each place, and the message.
fn show(diagnostic: &Diagnostic) -> Vec<String> {
    let related = diagnostic.related.iter().map(|related| (related.location, &related.message));
    let line = |(location, message): (Option<Location>, &String)| {
        let text = location.map(|at| files()[at.file].text[at.span.start..][..3].to_owned());
        format!("{} | {message}", text.unwrap_or_default())
    };
    [(diagnostic.location, &diagnostic.message)].into_iter().chain(related).map(line).collect()
}

fn about(diagnostics: &[Diagnostic], word: &str) -> Vec<String> {
    show(diagnostics.iter().find(|diagnostic| diagnostic.message.contains(word)).unwrap())
}

#[test]
fn each_version_names_the_members_and_counts_the_failures() {
    for (dafny, output) in PROOFS {
        let items = read(dafny, &files(), output);
        for name in ["Shop.Holds", "Shop.Fails", "Shop.Count", "Prime"] {
            assert!(items.contains(&Item::Began(name.to_owned())), "{dafny}: {items:?}");
        }
        assert_eq!(items.last(), Some(&Item::Finished { failures: 3 }), "{dafny}");
    }
}

#[test]
fn each_version_points_at_the_same_place_after_wide_characters() {
    let expected = [
        [
            "{ } | A postcondition might not hold on this return path.",
            "In_ | This is the postcondition that might not hold.",
            "> 0 | ",
        ],
        [
            "{ } | a postcondition could not be proved on this return path",
            "In_ | this is the postcondition that could not be proved",
            "> 0 | ",
        ],
        [
            "{ } | a postcondition could not be proved on this return path",
            "(n) | this is the postcondition that could not be proved",
            "> 0 | this proposition could not be proved",
        ],
    ];
    for ((dafny, output), expected) in PROOFS.into_iter().zip(expected) {
        let found = diagnostics(read(dafny, &files(), output));
        assert_eq!(about(&found, "postcondition"), expected);
        assert_eq!(about(&found, "on entry")[1], "==  | loop invariant violation");
        let windows = output.replace('/', "\\").replace('\n', "\r\n");
        assert_eq!(diagnostics(read(dafny, &files(), &windows)), found);
    }
}

#[test]
fn a_solver_that_gave_up_is_told_from_a_failed_claim() {
    let gave_up = |(dafny, output)| {
        let found = diagnostics(read(dafny, &files(), output));
        let without_answer = found.iter().filter(|diagnostic| is_no_answer(diagnostic));
        without_answer.map(|error| (error.severity, is_out_of_resource(error))).next()
    };
    let expected = [Some((Severity::Error, false)), None, Some((Severity::Error, true))];
    assert_eq!(PROOFS.map(gave_up), expected);
    // In 4.3 only the count shows it.
    let spent = Item::Failed { resources_used: Some(405_155) };
    assert!(read(V4_3, &files(), PROOFS[1].1).contains(&spent));
}

#[test]
fn a_program_that_does_not_resolve_has_no_closing_line() {
    let outputs = [
        (V2_3, include_str!("samples/broken-2.3.txt")),
        (V4_3, include_str!("samples/broken-4.3.txt")),
        (V4_11, include_str!("samples/broken-4.11.txt")),
    ];
    for (dafny, output) in outputs {
        let items = read(dafny, &files(), output);
        let [Item::Diagnostic(only)] = &items[..] else { panic!("{dafny}: {items:?}") };
        assert_eq!(show(only), ["oop | unresolved identifier: oops"]);
    }
}

#[test]
fn the_language_server_is_read_as_the_command_line_is() {
    let files = files();
    let publish = |dafny, json| {
        let parameters: Value = serde_json::from_str(json).unwrap();
        published(&Places::new(FOLDER, &files, dafny), &parameters).unwrap()
    };
    let warm = publish(V4_11, include_str!("samples/proofs-4.11.json"));
    let cold = diagnostics(read(V4_11, &files, PROOFS[2].1));
    for word in ["postcondition", "on entry"] {
        assert_eq!(about(&warm, word), about(&cold, word));
    }
    let older = publish(V4_3, include_str!("samples/proofs-4.3.json"));
    assert_eq!((warm.len(), older.len()), (2, 2), "information is left out");
    assert_eq!(about(&older, "postcondition")[2], "n > | Could not prove: n > 0");
}

#[test]
fn each_versions_words_for_a_dead_solver_are_known() {
    let outputs = [
        "Advisory: Impl$$_module.__default.A SKIPPED because of internal error: unexpected prover \
         output: Write fault on path /tmp/[Unknown]",
        "Advisory: A (correctness) SKIPPED due to I/O exception: Pipe is broken.",
        "a.dfy(1,6): Verification encountered solver exception (A (correctness))",
        "a.dfy(1,6): Error: Internal error occurred during verification: Pipe is broken.",
    ];
    for output in outputs {
        assert!(is_solver_lost(&diagnostics(read(V4_11, &[], output))[0]), "{output}");
    }
    let point = json!({ "line": 0, "character": 6 });
    let bare = json!({ "range": { "start": point, "end": point }, "message": "Broken pipe" });
    let parameters = json!({ "uri": "file:///a.dfy", "diagnostics": [bare] });
    assert!(is_solver_lost(&published(&Places::new(FOLDER, &[], V4_11), &parameters).unwrap()[0]));
    for (dafny, output) in PROOFS {
        assert!(!diagnostics(read(dafny, &files(), output)).iter().any(is_solver_lost), "{dafny}");
    }
}

#[test]
fn boogie_names_are_spelled_back() {
    let line = "Verifying Impl$$_1_Outer_mInner.Box.Set__it_k ...";
    assert_eq!(read(V2_3, &[], line), [Item::Began("Outer.Inner.Box.Set_it'".to_owned())]);
}

#[test]
fn messages_of_dafny_2_spell_a_file_as_the_user_does() {
    let files = [SourceFile::new("café.dfy", "")];
    let message = format!("the included file /tmp/{FOLDER}/cafÃ©.dfy contains error(s)");
    let shortened = Places::new(FOLDER, &files, V2_3).shorten_paths(&message);
    assert_eq!(shortened, "the included file café.dfy contains error(s)");
}

#[test]
fn messages_do_not_show_the_scratch_folder() {
    let places = Places::new(FOLDER, &[], V4_11);
    let message = "the file '/tmp/x/laurel-program-1/lib/a.dfy' contains errors";
    assert_eq!(places.shorten_paths(message), "the file 'lib/a.dfy' contains errors");
}

/// Lines of real output, of something like it, and of anything.
fn any_line() -> impl Strategy<Value = String> {
    let real: Vec<&str> = PROOFS.iter().flat_map(|(_, output)| output.lines()).collect();
    let cut = (prop::sample::select(real), 0..200_usize, "\\PC{0,3}")
        .prop_map(|(line, length, tail)| line.chars().take(length).collect::<String>() + &tail);
    let placed = r"laurel-program-1/a\.dfy\(-?[0-9]{1,21},-?[0-9]{1,21}\): \PC{0,9}";
    let near = r"laurel-program-1/a\.dfy\([0-3],[0-9]\): Error: x";
    prop_oneof![cut, placed, near, "\\PC{0,40}"]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_output_gives_places_inside_the_text(
        lines in prop::collection::vec(any_line(), 0..12),
        text in "\u{feff}?[aé😀\t\r\n]{0,20}",
        numbers in any::<[i8; 4]>(),
    ) {
        let files = [SourceFile::new("a.dfy", text)];
        let point = |line, character| json!({ "line": line, "character": character });
        let range = json!({ "start": point(numbers[0], numbers[1]), "end": point(numbers[2], numbers[3]) });
        let entry = json!({ "range": range, "message": lines.concat() });
        let parameters = json!({ "uri": "file:///laurel-program-1/a.dfy", "diagnostics": [entry] });
        for dafny in [V2_3, V4_11] {
            let mut found = diagnostics(read(dafny, &files, &lines.join("\n")));
            found.extend(published(&Places::new(FOLDER, &files, dafny), &parameters).unwrap());
            for location in found.iter().filter_map(|diagnostic| diagnostic.location) {
                prop_assert!(files[0].text.get(location.span.range()).is_some());
            }
        }
    }
}
