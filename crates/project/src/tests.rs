use std::fs;

use anyhow::Result;
use tempfile::TempDir;

use super::*;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("a [project] ").tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The programs that `argument` stands for, each as its files' names.
fn programs(folder: &TempDir, argument: &str) -> Result<Vec<String>> {
    let mut programs = Vec::new();
    for project in load(&[folder.path().join(argument)], &[])? {
        for target in &project.targets {
            let files = project.program(target)?.into_iter();
            programs
                .push(files.map(|file| &*project.files[file].name).collect::<Vec<_>>().join(" "));
        }
    }
    Ok(programs)
}

#[test]
fn a_plain_folder_is_a_program_for_each_file_with_its_includes() {
    let folder = folder(&[
        ("week/a.dfy", "include \"../lib/b.dfy\" lemma A() {}"),
        ("week/c.dfy", "lemma C() { A(); }"),
        ("week/blank.dfy", "// later"),
        ("week/.cache/d.dfy", "lemma D() {}"),
        ("lib/b.dfy", "include \"./../week/a.dfy\" lemma B() {}"),
    ]);
    assert_eq!(programs(&folder, "week").unwrap(), ["week/a.dfy lib/b.dfy", "week/c.dfy"]);
}

#[test]
fn a_project_supplies_the_files_that_declare_what_is_used() {
    let folder = folder(&[
        ("dfyconfig.toml", "\u{feff}excludes = [\"old\"]\r\n[options]\r\ncores = 2\r\n"),
        ("src/main.dfy", "module App.Main { import Model }"),
        ("src/model.dfy", "module App.Model { import Lists }"),
        ("lists.dfy", "module Lists {}"),
        ("other.dfy", "module Other.Model {}"),
        ("old/lists.dfy", "module Lists {}"),
    ]);
    assert_eq!(
        programs(&folder, "src/main.dfy").unwrap(),
        ["src/main.dfy src/model.dfy lists.dfy"]
    );
    assert_eq!(load(&[folder.path().join("src/main.dfy")], &[]).unwrap()[0].files.len(), 4);
    assert_eq!(programs(&folder, "dfyconfig.toml").unwrap().len(), 4);
    assert_eq!(programs(&folder, "").unwrap().len(), 4);
}

#[test]
fn unrelated_programs_may_share_a_project_file() {
    let exercise = "datatype Tree = Leaf method Main() { var t := Leaf; }";
    let folder = folder(&[("dfyconfig.toml", ""), ("a.dfy", exercise), ("b.dfy", exercise)]);
    assert_eq!(programs(&folder, "").unwrap(), ["a.dfy", "b.dfy"]);
}

#[test]
fn a_base_adds_its_patterns_from_its_own_folder() {
    let folder = folder(&[
        ("shared/base.toml", "includes = [\"**.dfy\"]"),
        ("shared/deep/list.dfy", "datatype List = Nil"),
        ("app/dfyconfig.toml", "base = \"../shared/base.toml\"\nincludes = [\"src/\"]"),
        ("app/src/a.dfy", "const empty := Nil"),
        ("app/scratch.dfy", "const unlisted := 1"),
    ]);
    assert_eq!(programs(&folder, "app").unwrap(), ["app/src/a.dfy shared/deep/list.dfy"]);
}

#[test]
fn a_broken_file_stops_only_the_programs_that_need_it() {
    let folder = folder(&[
        ("dfyconfig.toml", ""),
        ("fine.dfy", "lemma Fine() {}"),
        ("lost.dfy", "\ninclude \"gone.dfy\""),
        ("loop/dfyconfig.toml", "base = \"dfyconfig.toml\""),
        ("typo/dfyconfig.toml", "includes = \"*.dfy\""),
    ]);
    assert_eq!(programs(&folder, "fine.dfy").unwrap(), ["fine.dfy"]);
    for (argument, cause) in [
        ("lost.dfy", "lost.dfy:2: bad include: cannot read"),
        ("loop/dfyconfig.toml", "is its own base"),
        ("typo/dfyconfig.toml", "is not a valid project file"),
    ] {
        let message = format!("{:#}", programs(&folder, argument).unwrap_err());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_project_cancels_a_pattern_of_its_bases_by_naming_it_in_the_other_list() {
    let folder = folder(&[
        ("root.toml", "includes = ['a.dfy', 'b.dfy']\nexcludes = ['c.dfy', 'old/*.dfy']"),
        ("middle.toml", "base = 'root.toml'\nexcludes = ['b.dfy']"),
        ("all.toml", "base = 'middle.toml'\nincludes = ['./b.dfy', 'c.dfy']"),
        ("narrower.toml", "base = 'middle.toml'\nincludes = ['old/d.dfy']"),
        ("none.toml", "includes = []"),
        ("upper.toml", "includes = ['old/*.dfy']\nexcludes = ['OLD/D.dfy']"),
        ("a.dfy", "lemma A() {}"),
        ("b.dfy", "lemma B() {}"),
        ("c.dfy", "lemma C() {}"),
        ("old/d.dfy", "lemma D() {}"),
        ("old/E.DFY", "lemma E() {}"),
    ]);
    assert_eq!(programs(&folder, "middle.toml").unwrap(), ["a.dfy"]);
    assert_eq!(programs(&folder, "all.toml").unwrap(), ["a.dfy", "b.dfy", "c.dfy"]);
    assert_eq!(programs(&folder, "narrower.toml").unwrap(), ["a.dfy"]);
    assert_eq!(programs(&folder, "upper.toml").unwrap(), ["E.DFY"]);
    assert!(programs(&folder, "none.toml").is_err());
}

#[test]
fn names_start_above_every_folder_that_an_include_passes_through() {
    let folder =
        folder(&[("src/a.dfy", "include \"../src/b.dfy\""), ("src/b.dfy", "const b := 1")]);
    assert_eq!(programs(&folder, "src/a.dfy").unwrap(), ["src/a.dfy src/b.dfy"]);
}

#[test]
fn a_library_is_left_on_disk_unless_it_is_also_a_source() {
    let folder = folder(&[
        ("base/base.toml", "[options]\nlibrary = ['../lib/top.dfy']"),
        ("app.toml", "base = 'base/base.toml'\nincludes = ['app.dfy', '*.doo']"),
        ("both.toml", "base = 'base/base.toml'\nincludes = ['app.dfy', 'lib/deep.dfy']"),
        ("app.dfy", "include \"lib/deep.dfy\" module App { import Top }"),
        ("lib/top.dfy", "include \"deep.dfy\" module Top {}"),
        ("lib/deep.dfy", "module Deep {}"),
        ("built.doo", ""),
    ]);
    let root = folder.path().display().to_string();
    let files_and_flags = |argument: &str, flags: &[String]| {
        let project = load(&[folder.path().join(argument)], flags).unwrap().remove(0);
        let mut words: Vec<String> = project.files.into_iter().map(|file| file.name).collect();
        words.sort();
        words.extend(project.flags);
        words.join(" ").replace(&root, "")
    };
    let sources = "--library=/lib/deep.dfy --library=/lib/top.dfy";
    assert_eq!(files_and_flags("app.toml", &[]), format!("app.dfy {sources} --library=/built.doo"));
    assert_eq!(files_and_flags("both.toml", &[]), "app.dfy lib/deep.dfy lib/top.dfy --library=");
    let flags = ["--library".to_owned(), format!("{root}/lib"), "--cores=1".to_owned()];
    assert_eq!(files_and_flags("", &flags), format!("app.dfy --cores=1 {sources}"));
    assert_eq!(load_self_contained(&[folder.path().join("app.toml")]).unwrap()[0].files.len(), 3);

    let missing = load(&[folder.path().join("app.dfy")], &["--library=gone.doo".to_owned()]);
    assert_eq!(missing.err().unwrap().to_string(), "there is no library gone.doo");
}

#[test]
fn a_file_gives_the_same_text_however_it_was_saved() {
    let text = "lemma Café() {}\r\n";
    let marked = format!("\u{feff}{text}");
    let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.as_bytes(), marked.as_bytes(), &little, &big] {
        assert_eq!(decode(bytes), text);
    }
    assert_eq!(decode(b"// caf\xe9\n"), "// caf\u{fffd}\n");

    let folder = folder(&[("a.dfy", &marked)]);
    let project = Project::of_file(&folder.path().join("a.dfy")).unwrap();
    assert_eq!((&*project.files[0].text, project.with_mark(0).text), (text, marked));
}

#[test]
fn a_project_file_that_appears_after_it_was_looked_for_is_noticed() {
    let folder = folder(&[("inner/a.dfy", "const a := 1")]);
    let file = folder.path().join("inner/a.dfy");
    let mut searched = Stamps::default();
    assert_eq!(config::nearest(&file, &mut searched), None);
    let in_editor = load_unsaved(&file, &[], &Unsaved::new()).unwrap();
    let watched = load(&[folder.path().join("inner")], &[]).unwrap().remove(0);
    let all = [searched, in_editor.stamps, watched.stamps];
    assert!(!all.iter().any(Stamps::are_outdated));
    fs::write(folder.path().join("dfyconfig.toml"), "").unwrap();
    assert!(all.iter().all(Stamps::are_outdated));
}
