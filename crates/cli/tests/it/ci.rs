//! What runs in CI: `--check`, the formats, the action and the hook.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use boon::{Compiler, Schemas};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::support::{NEEDS_A_HINT, caller_of_laurel, from_xtask};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Its own error has a line that the runner would take for a command.
const FALSE_CLAIM: &str =
    "lemma Wrong(n: int) {\n  assert {:error @\"100%\n::warning::[a](b) {0}\"} n > 0;\n}\n";
const ODD_NAME: &str = "é,line=9.dfy";

fn valid_sarif(text: &str) -> Value {
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.enable_format_assertions();
    let schema = format!("{ROOT}/tests/schemas/sarif-schema-2.1.0.json");
    let schema = compiler.compile(&schema, &mut schemas).unwrap();
    let mut log: Value = serde_json::from_str(text).unwrap();
    assert_eq!(schemas.validate(&log, schema).map_err(|error| format!("{error:#}")), Ok(()));
    log["runs"][0].take()
}

#[test]
fn check_fails_until_the_hints_are_in() {
    let folder = Folder::with(&[("a.dfy", NEEDS_A_HINT)]);
    assert!(folder.fix("a.dfy --check", 1).stdout.contains("\n+  assert s + [] == s;\n"));
    assert_eq!(folder.read("a.dfy"), NEEDS_A_HINT);
    folder.fix("a.dfy --check --write", 2).says("cannot be used with");
    fs::write(folder.0.path().join("a.dfy"), NEEDS_A_HINT.replace("{", "{ assert s + [] == s;"))
        .unwrap();
    assert_eq!(folder.fix("a.dfy --check", 0).stdout, "");
}

#[test]
fn needs_dafny_4_both_formats_hold_the_users_text_as_text() {
    let folder =
        Folder::with(&[("a.dfy", NEEDS_A_HINT), (ODD_NAME, FALSE_CLAIM), ("z.dfy", "lemma (")]);
    let annotations = folder.fix(". --format github", 2).stdout;
    let lines: Vec<&str> = annotations.lines().collect();
    assert!(lines.iter().all(|line| line.contains(" file=")), "{annotations}");
    assert!(lines[0].starts_with("::warning file=a.dfy,line="), "{annotations}");
    assert!(lines[0].ends_with(": assert s + [] == s;"), "{annotations}");
    assert!(lines[1].starts_with("::error file=z.dfy,line=1,col=7,"), "{annotations}");
    let last = lines.last().unwrap();
    assert!(last.starts_with("::error file=é%2Cline=9.dfy,line="), "{annotations}");
    assert!(last.contains("100%25%0A"), "{annotations}");

    let run = valid_sarif(&folder.fix(&format!("a.dfy {ODD_NAME} --format sarif"), 1).stdout);
    let [repair, cause] = &run["results"].as_array().unwrap()[..] else { panic!("{run:#}") };
    let before_brace = json!({ "startLine": 5, "startColumn": 1, "endLine": 5, "endColumn": 1 });
    assert_eq!(
        repair["fixes"][0]["artifactChanges"][0]["replacements"],
        json!([{ "deletedRegion": before_brace, "insertedContent": { "text": "  assert s + [] == s;\n" } }])
    );
    let uri = &cause["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!((&cause["level"], uri), (&json!("error"), &json!("%C3%A9%2Cline%3D9.dfy")));
    let error = cause["relatedLocations"][0]["message"]["text"].as_str().unwrap();
    assert!(error.ends_with(r"::warning::\[a\](b) {{0}}"), "{error}");

    let failed = valid_sarif(&folder.fix("missing.dfy --format sarif", 2).stdout);
    assert_eq!(failed["invocations"][0]["executionSuccessful"], false);
}

/// A runner of GitHub's, as far as the action's steps need one, with a release on a mirror.
struct Runner {
    workspace: Folder,
    temp: Folder,
}

impl Runner {
    fn new(files: &[(&str, &str)]) -> Self {
        let (temp, version) = (Folder::with(&[]), env!("CARGO_PKG_VERSION"));
        let (release, name) =
            (temp.0.path().join(format!("v{version}")), format!("laurel-{version}-{ARCH}-{OS}"));
        fs::create_dir_all(release.join(&name)).unwrap();
        symlink(env!("CARGO_BIN_EXE_laurel"), release.join(&name).join("laurel")).unwrap();
        let pack = format!("tar -czf {name}.tar.gz {name} && shasum -a 256 *.tar.gz > SHA256SUMS");
        assert!(
            Command::new("sh").args(["-c", &pack]).current_dir(release).status().unwrap().success()
        );
        Self { workspace: Folder::with(files), temp }
    }

    /// Runs the steps of `action.yml` until one fails. Gives the last exit code, and the log.
    fn run(&self, inputs: &Value) -> (Option<i32>, String) {
        let action: Value = serde_norway::from_str(include_str!("../../../../action.yml")).unwrap();
        let mirror = format!("file://{}", self.temp.0.path().display());
        let expand = |expression: &Value| {
            let name = expression.as_str().unwrap().trim_matches(['$', '{', '}', ' ']);
            match name.strip_prefix("inputs.") {
                Some("releases") => mirror.clone(),
                Some(name) => inputs
                    .get(name)
                    .unwrap_or(&action["inputs"][name]["default"])
                    .as_str()
                    .unwrap()
                    .to_owned(),
                None => String::new(),
            }
        };
        let (added_path, mut log) = (self.temp.0.path().join("path"), String::new());
        fs::write(&added_path, "").unwrap();
        for step in action["runs"]["steps"].as_array().unwrap() {
            let path = self.temp.read("path").replace('\n', ":") + &std::env::var("PATH").unwrap();
            let mut shell = caller_of_laurel(step["shell"].as_str().unwrap());
            shell
                .args(["-eo", "pipefail", "-c", step["run"].as_str().unwrap()])
                .current_dir(&self.workspace.0);
            shell.envs(
                step["env"].as_object().unwrap().iter().map(|(name, value)| (name, expand(value))),
            );
            shell.env("PATH", path).env("GITHUB_PATH", &added_path).env("GITHUB_ACTION_PATH", ROOT);
            let (system, processor) =
                if OS == "macos" { ("macOS", "ARM64") } else { ("Linux", "X64") };
            shell
                .env("RUNNER_OS", system)
                .env("RUNNER_ARCH", processor)
                .env("RUNNER_TEMP", self.temp.0.path());
            let output = shell.output().unwrap();
            log += &String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            if !output.status.success() {
                return (output.status.code(), log);
            }
        }
        (Some(0), log)
    }
}

#[cfg(any(
    all(target_os = "linux", target_arch = "x86_64"),
    all(target_os = "macos", target_arch = "aarch64")
))]
#[test]
fn needs_dafny_4_the_actions_steps_annotate_write_and_refuse_a_damaged_release() {
    let runner = Runner::new(&[("my proofs/a.dfy", NEEDS_A_HINT), ("b.dfy", FALSE_CLAIM)]);
    let (code, log) = runner.run(&json!({}));
    let (first, rest) = log.split_once('\n').unwrap();
    let token = first.strip_prefix("::stop-commands::").unwrap_or_else(|| panic!("{log}"));
    let (quoted, commands) = rest.split_once(&format!("::{token}::\n")).unwrap();
    assert!(code == Some(1) && quoted.contains("::warning::[a]"), "{log}");
    assert!(commands.contains("::warning file=my proofs/a.dfy,"), "{log}");
    assert!(commands.lines().all(|line| line.contains(" file=")), "{log}");

    let inputs = json!({ "paths": "my proofs\n", "flags": "--write --time-limit 600", "sarif": "out.sarif" });
    let (code, log) = runner.run(&inputs);
    assert_eq!(code, Some(0), "{log}");
    assert!(runner.workspace.read("my proofs/a.dfy").contains("assert s + [] == s;"));
    assert_eq!(
        valid_sarif(&runner.workspace.read("out.sarif"))["results"][0]["ruleId"],
        "missing-hint"
    );

    let sums = concat!("v", env!("CARGO_PKG_VERSION"), "/SHA256SUMS");
    let damaged = "0".repeat(64) + &runner.temp.read(sums)[64..];
    fs::write(runner.temp.0.path().join(sums), damaged).unwrap();
    let (code, log) = runner.run(&inputs);
    assert!(code == Some(1) && log.contains("FAILED"), "{log}");
}

#[test]
fn needs_pre_commit_the_hooks_stop_a_proof_that_lacks_a_hint() {
    let hooks = Folder::with(&[(
        ".pre-commit-hooks.yaml",
        include_str!("../../../../.pre-commit-hooks.yaml"),
    )]);
    let project = Folder::with(&[("A.DFY", NEEDS_A_HINT), ("notes.txt", "")]);
    for folder in [&hooks, &project] {
        let commit = "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first";
        assert!(
            Command::new("sh")
                .args(["-c", commit])
                .current_dir(&folder.0)
                .status()
                .unwrap()
                .success()
        );
    }
    let run = |hook: &str| {
        let mut command = caller_of_laurel(from_xtask("LAUREL_TEST_PRE_COMMIT"));
        command
            .arg("try-repo")
            .arg(hooks.0.path())
            .args([hook, "--all-files"])
            .current_dir(&project.0);
        let output =
            command.env("PRE_COMMIT_HOME", hooks.0.path().join(".git/cache")).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    let (code, said) = run("laurel-fix");
    assert!(code == Some(1) && said.contains("+  assert s + [] == s;"), "{said}");
    fs::write(project.0.path().join("A.DFY"), "lemma Plain() ensures 1 < 2 {}\n").unwrap();
    for hook in ["laurel-fix", "laurel-trim"] {
        let (code, said) = run(hook);
        assert!(code == Some(0) && said.contains("Passed"), "{said}");
    }
}
