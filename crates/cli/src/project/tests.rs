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
    for project in load(&[folder.path().join(argument)])? {
        for target in &project.targets {
            let files = project.program(target)?.into_iter();
            programs.push(files.map(|f| &*project.files[f].name).collect::<Vec<_>>().join(" "));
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
    assert_eq!(load(&[folder.path().join("src/main.dfy")]).unwrap()[0].files.len(), 4);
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
    fs::write(folder.path().join("latin.dfy"), b"\n\n// caf\xe9").unwrap();
    assert_eq!(programs(&folder, "fine.dfy").unwrap(), ["fine.dfy"]);
    for (argument, cause) in [
        ("lost.dfy", "lost.dfy:2: bad include: cannot read"),
        ("latin.dfy", "latin.dfy:3: this is not UTF-8"),
        ("loop/dfyconfig.toml", "is its own base"),
        ("typo/dfyconfig.toml", "is not a valid project file"),
    ] {
        let message = format!("{:#}", programs(&folder, argument).unwrap_err());
        assert!(message.contains(cause), "{message}");
    }
}
