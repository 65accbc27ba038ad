//! Projects, libraries and source files as people save them, from the command line to real Dafny.

use std::fs::{self, File};
use std::process::Command;

use crate::folder::Folder;
use crate::support::from_xtask;

const MIB: u64 = 1 << 20;

/// One proof that lacks a hint, in a module of the given name.
fn needs_a_hint(module: &str) -> String {
    format!(
        "module {module} {{ // caf#\r\n  function Weight(s: seq<int>): int\r\n  \
         lemma Whole(s: seq<int>) ensures Weight(s[..|s|]) == Weight(s)\r\n  {{\r\n  }}\r\n}}\r\n"
    )
}

/// The bytes of a text in some encoding, with an accented letter for each `#`.
type Encoder = fn(&str) -> Vec<u8>;

const ENCODERS: [(&str, Encoder); 3] = [
    ("marked.dfy", |text| format!("\u{feff}{}", text.replace('#', "é")).into_bytes()),
    ("WIDE.DFY", |text| {
        let marked = format!("\u{feff}{}", text.replace('#', "é"));
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("windows.dfy", |text| {
        text.bytes().map(|byte| if byte == b'#' { 0xe9 } else { byte }).collect()
    }),
];

#[test]
fn a_write_keeps_a_files_encoding_and_its_diff_applies() {
    let text = needs_a_hint("M");
    let [written, patched] = [(); 2].map(|()| Folder::with(&[("plain.dfy", &text)]));
    for (name, encode) in ENCODERS {
        fs::write(written.0.path().join(name), encode(&text)).unwrap();
        fs::write(patched.0.path().join(name), encode(&text)).unwrap();
    }
    let output = written.command("fix . --write").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let repaired = written.read("plain.dfy");
    assert_ne!(repaired, text);

    fs::write(patched.0.path().join("hints.diff"), output.stdout).unwrap();
    let mut git = Command::new("git");
    git.args(["apply", "--whitespace=nowarn", "--exclude=WIDE.DFY", "hints.diff"]);
    assert!(git.current_dir(&patched.0).status().unwrap().success());
    for (name, encode) in ENCODERS {
        assert_eq!(fs::read(written.0.path().join(name)).unwrap(), encode(&repaired), "{name}");
        if name != "WIDE.DFY" {
            assert_eq!(fs::read(patched.0.path().join(name)).unwrap(), encode(&repaired), "{name}");
        }
    }
}

#[test]
fn needs_dafny_4_libraries_are_trusted_and_only_the_projects_own_files_are_checked() {
    let unproved = "include \"core.dfy\" module Laws { lemma Small(n: nat) ensures n < 9 {} }";
    let user = "include \"../vendor/laws.dfy\"\ninclude \"../vendor/core.dfy\"\n\
        module Use { import Laws import Core import Built\n\
        lemma Both(n: nat) ensures n < Core.Ten && Built.One == 1 { Laws.Small(n); } }";
    let folder = Folder::with(&[
        ("base.toml", "includes = ['*.doo']\nexcludes = ['src/*.dfy']"),
        (
            "dfyconfig.toml",
            "base = 'base.toml'\nincludes = ['src/*.dfy']\n[options]\nlibrary = ['vendor/laws.dfy']",
        ),
        ("src/use.dfy", user),
        ("vendor/laws.dfy", unproved),
        ("vendor/core.dfy", "module Core { const Ten := 10 }"),
        ("built.dfy", "module Built { const One := 1 }"),
    ]);
    let mut build = Command::new(from_xtask("LAUREL_TEST_DAFNY"));
    build.args(["build", "--target=lib", "built.dfy"]).current_dir(&folder.0);
    assert!(build.output().unwrap().status.success());

    let ran = folder.fix("dfyconfig.toml --json --write", 0);
    assert_eq!(ran.members(), ["Use.Both verified"]);
    assert_eq!(folder.read("vendor/laws.dfy"), unproved);

    for name in ["dfyconfig.toml", "built.dfy"] {
        fs::remove_file(folder.0.path().join(name)).unwrap();
    }
    let ran = folder.fix(". built.doo --json -- --library vendor", 0);
    assert_eq!(ran.members(), ["Use.Both verified"]);
}

#[test]
fn oversized_input_is_refused_from_its_size_by_every_command() {
    let folder = Folder::with(&[
        ("many/dfyconfig.toml", ""),
        ("top.dfy", "include \"many/a.dfy\" include \"many/b.dfy\""),
    ]);
    // These files are holes, which take no room on disk.
    let sizes = [
        ("huge.dfy", 300 * MIB),
        ("Huge.java", 300 * MIB),
        ("many/a.dfy", 20 * MIB),
        ("many/b.dfy", 20 * MIB),
    ];
    for (name, size) in sizes {
        File::create(folder.0.path().join(name)).unwrap().set_len(size).unwrap();
    }
    for command in ["fix", "trim", "contracts", "share"] {
        folder.run(&format!("{command} huge.dfy"), 2).says("huge.dfy is too large");
        for project in ["many", "many/dfyconfig.toml", "many/a.dfy", "top.dfy"] {
            folder.run(&format!("{command} {project}"), 2).says("the project is too large");
        }
    }
    folder.run("contracts Huge.java", 2).says("Huge.java is too large");
}
