//! `laurel fix --watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::folder::Folder;
use crate::support::{NEEDS_A_HINT, signal, warm_laurel};

#[test]
fn needs_dafny_4_every_save_gets_an_answer() {
    let (function, lemma) = NEEDS_A_HINT.split_once('\n').unwrap();
    let lemma = format!("include \"../library.dfy\"\n{lemma}");
    let folder = Folder::with(&[("src/a.dfy", &lemma), ("library.dfy", function)]);
    let mut command = warm_laurel();
    command
        .args(["fix", "--watch", "src", "--", "--library", "library.dfy"])
        .current_dir(&folder.0);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut answer = || {
        let answer = lines.by_ref().take_while(|line| !line.starts_with("Waiting for a save"));
        answer.collect::<Vec<_>>().join("\n")
    };
    let mut after_saving = |name: &str, text: &str| {
        // Many editors save by renaming.
        fs::write(folder.0.path().join("saving"), text).unwrap();
        fs::rename(folder.0.path().join("saving"), folder.0.path().join(name)).unwrap();
        answer()
    };
    let answers = [
        // A file that is no part of the program sets nothing off, so this is the first answer.
        (after_saving("src/notes.txt", ""), "assert s + [] == s;"),
        (after_saving("library.dfy", &format!("{function} {{ 0 }}")), ": 1 already verified."),
        (after_saving("src/dfyconfig.toml", "includes = "), "not a valid project file"),
        (after_saving("src/dfyconfig.toml", ""), ": 1 already verified."),
        (after_saving("src/new.dfy", "lemma New() ensures 1 < 2 {}"), ": 2 already verified."),
    ];
    signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    for (answer, expected) in answers {
        assert!(answer.contains(expected), "no {expected:?} in:\n{answer}");
    }
    assert_eq!(folder.read("src/a.dfy"), lemma);
    folder.fix("missing.dfy --watch", 2).says("cannot read missing.dfy");
}
