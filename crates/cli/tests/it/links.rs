//! `laurel share`, and `laurel fix` on what it prints.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use laurel_core::source::SourceFile;
use laurel_core::verify::DafnyVersion;
use laurel_share::{Snapshot, link};

use crate::support::warm_laurel;

const HALVES: &str = "\u{feff}// café\r\ninclude \"lib/size.dfy\"\r\nlemma Halves(s: seq<int>, n: nat)\r\n\
    \trequires n <= |s|\r\n\tensures Size(s[..n] + s[n..]) == Size(s)\r\n{\r\n}\r\n\
    lemma Untrue() ensures false {}\r\n";
const SIZE: &str = "function Size(s: seq<int>): int\n";

/// The exit code, standard output and standard error.
pub(crate) fn run(folder: &Path, arguments: &[&str]) -> (Option<i32>, String, String) {
    let mut command = warm_laurel();
    let output = command.args(arguments).env_remove("LAUREL_BASE_URL").current_dir(folder).output();
    let output = output.unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("lib")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn files() -> Vec<SourceFile> {
    vec![SourceFile::new("main.dfy", HALVES), SourceFile::new("lib/size.dfy", SIZE)]
}

fn link_to(snapshot: &Snapshot) -> String {
    format!("https://gone.invalid/#{}", link::encode(snapshot).unwrap())
}

#[test]
fn a_link_holds_what_the_file_needs_and_nothing_else_of_its_project() {
    let project = "[options]\nfunction-syntax = 3\nunicode-char = true\nsolver-path = \"z3\"\n";
    let folder = folder_with(&[
        ("main.dfy", HALVES),
        ("lib/size.dfy", SIZE),
        ("private.dfy", "lemma Private() {}"),
        ("dfyconfig.toml", project),
    ]);
    let arguments = ["share", "main.dfy", "--member", "Halves", "--", "--unicode-char", "false"];
    let (code, printed, notes) = run(folder.path(), &arguments);
    assert_eq!(code, Some(0), "{notes}");
    assert!(notes.contains("points at localhost") && notes.contains("solver-path"), "{notes}");
    let snapshot = link::decode(&printed).unwrap();
    assert_eq!((snapshot.files, snapshot.target.as_deref()), (files(), Some("Halves")));
    assert!(snapshot.dafny.is_some() && snapshot.options.function_syntax_3);
    assert_eq!(snapshot.options.unicode_char, Some(false));

    let (_, printed, notes) =
        run(folder.path(), &["share", "main.dfy", "--base-url", "https://a.example/b"]);
    assert!(printed.starts_with("https://a.example/b/#laurel1.") && !notes.contains("localhost"));
}

#[test]
fn a_file_of_the_project_is_shared_if_it_is_used_and_not_if_a_name_only_looks_like_its_own() {
    let main = "module Shop refines Base {
          import Prices = Outer.Inner
          import opened Opened
          datatype Cart = Cart(items: nat)
          function Helper(salary: int): int { var bonus := Prices.Tax(salary); bonus + Open }
          lemma Check(cart: Cart) ensures forall wage :: Helper(wage) >= cart.items {}
        }
        function Top(shape: Shape): bool { Red.Red? && Limit > 0 }
        class Square extends Drawn {}";
    let used = [
        "abstract module Base {}",
        "module Outer.Inner { function Tax(n: int): int { n } }",
        "module Opened { const Open := 1 }",
        "type Shape",
        "datatype Colour = Red",
        "const Limit := Deep()",
        "function Deep(): int { 1 }",
        "trait Drawn {}",
    ];
    let unused = ["salary", "bonus", "wage", "items", "Helper", "Tax", "shape"]
        .map(|name| format!("function {name}(): int {{ 7 }} // secret"));
    let folder = folder_with(&[("main.dfy", main), ("dfyconfig.toml", "")]);
    for (number, text) in used.into_iter().chain(unused.iter().map(String::as_str)).enumerate() {
        fs::write(folder.path().join(format!("lib/{number}.dfy")), text).unwrap();
    }
    let (code, printed, notes) = run(folder.path(), &["share", "main.dfy"]);
    assert_eq!(code, Some(0), "{notes}");
    let files = link::decode(&printed).unwrap().files;
    let shared: BTreeSet<&str> = files.iter().map(|file| file.text.as_str()).collect();
    assert_eq!(shared, used.into_iter().chain([main]).collect());
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = folder_with(&[("a.dfy", "lemma A() {}"), ("empty.dfy", ""), ("main.dfy", HALVES)]);
    let link = link_to(&Snapshot::new(files()));
    for (arguments, cause) in [
        (&["share", "empty.dfy"][..], "is empty"),
        (&["share", "main.dfy"], "bad include"),
        (&["share", "a.dfy", "--member", "B"], "no member named B"),
        (&["share", "a.dfy", "--base-url", "a.example"], "starts with http"),
        (&["share", "a.dfy", "--", "--plugin:x"], "cannot hold the flag --plugin:x"),
        (&["fix", &link[..link.len() - 9]], "cut off"),
        (&["fix", "https://gone.invalid/"], "not a playground link"),
        (&["fix", &link, "a.dfy"], "give one link"),
        (&["fix", &link, "--", "--plugin:x"], "takes no Dafny flags"),
    ] {
        let (code, printed, errors) = run(folder.path(), arguments);
        assert!(
            code == Some(2) && printed.is_empty() && errors.contains(cause),
            "{cause}: {errors}"
        );
    }
}

#[test]
fn fix_repairs_a_links_target_and_writes_only_to_a_new_folder_needs_sandbox() {
    let folder = folder_with(&[("main.dfy", "mine"), ("link", "mine too")]);
    let dafny = Some(DafnyVersion { major: 3, minor: 0, patch: 0 });
    let snapshot = Snapshot { target: Some("Halves".into()), dafny, ..Snapshot::new(files()) };
    let (code, diff, notes) = run(folder.path(), &["fix", &link_to(&snapshot), "--write"]);
    assert_eq!(code, Some(0), "{notes}");
    assert!(
        diff.contains("+\tassert ") && notes.contains("made with Dafny 3.0.0"),
        "{diff}{notes}"
    );

    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(
        [read("main.dfy"), read("link"), read("link-2/lib/size.dfy")],
        ["mine", "mine too", SIZE]
    );
    let repaired = read("link-2/main.dfy");
    let unhinted: String =
        repaired.split_inclusive('\n').filter(|it| !it.contains("assert")).collect();
    assert!(repaired != HALVES && unhinted == HALVES, "{repaired}");
}

#[test]
fn a_link_cannot_include_the_readers_files() {
    let folder = folder_with(&[("lib/size.dfy", SIZE)]);
    let outside = folder.path().join("lib/size.dfy");
    for text in [HALVES.into(), HALVES.replace("lib/size.dfy", outside.to_str().unwrap())] {
        let link = link_to(&Snapshot::new(vec![SourceFile::new("main.dfy", text)]));
        let (code, _, errors) = run(folder.path(), &["fix", "--no-sandbox", &link]);
        assert!(code == Some(2) && errors.contains("include"), "{errors}");
    }
}
