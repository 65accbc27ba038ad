//! The autograder zip, unpacked and run as Gradescope does it, under a folder of the test's own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::folder::Folder;
use crate::support::from_xtask;

const MEMORY: u64 = 768 << 20;
const LIBRARY: &str = "function F(n: int): int\nlemma Law(n: int) ensures F(n) == n\n";

/// Three tasks. The library lies outside the course's folder.
fn sheet([first, second, third]: [&str; 3]) -> String {
    format!(
        "include \"../lib.dfy\"\nlemma One() ensures F(1) == 1 {first}\n\
         lemma Two() ensures F(2) == 2 {second}\nlemma Three() ensures F(3) == 3 {third}\n"
    )
}

struct Container {
    root: PathBuf,
    _folder: Folder,
}

impl Container {
    /// Builds the image: unpacks the zip of the course `c`, and runs its `setup.sh`.
    fn build(folder: Folder, flags: &str) -> Self {
        folder.run(&format!("course gradescope c --no-sandbox{flags}"), 0);
        let root = folder.0.path().join("the autograder");
        let zip = File::open(folder.0.path().join("autograder.zip")).unwrap();
        zip::ZipArchive::new(zip).unwrap().extract(root.join("source")).unwrap();
        fs::remove_dir_all(folder.0.path().join("c")).unwrap();
        fs::copy(root.join("source/run_autograder"), root.join("run_autograder")).unwrap();
        fs::create_dir(root.join("submission")).unwrap();
        let container = Self { root, _folder: folder };
        assert!(container.command("source/setup.sh").status().unwrap().success());
        container
    }

    fn command(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        command.arg(self.root.join(script)).current_dir(&self.root).stdout(Stdio::null());
        command.env_clear().env("PATH", "/usr/bin:/bin");
        command.env("LAUREL_DAFNY", from_xtask("LAUREL_TEST_DAFNY"));
        command
    }

    /// Every state of `results.json` that was seen. Each must be valid, and the run within its memory.
    fn run(&self, name: &str, text: &str) -> Vec<Value> {
        fs::write(self.root.join("submission").join(name), text).unwrap();
        let mut child = self.command("run_autograder").spawn().unwrap();
        let (mut states, mut peak) = (Vec::new(), 0);
        loop {
            let ended = child.try_wait().unwrap();
            peak = peak.max(memory_of_tree(&child.id().to_string()));
            if let Ok(json) = fs::read_to_string(self.root.join("results/results.json")) {
                let state: Value = serde_json::from_str(&json).unwrap();
                if states.last() != Some(&state) {
                    states.push(state);
                }
            }
            if let Some(status) = ended {
                assert!(status.success());
                assert!(peak > 0 && peak < MEMORY, "the run took {peak} bytes");
                return states;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

/// The resident bytes of a process and its descendants. Pages that they share count for each.
fn memory_of_tree(id: &str) -> u64 {
    let process = Path::new("/proc").join(id);
    let status = fs::read_to_string(process.join("status")).unwrap_or_default();
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    let mut bytes = resident.map_or(0, |kibibytes| kibibytes.trim().parse::<u64>().unwrap() << 10);
    for thread in fs::read_dir(process.join("task")).into_iter().flatten().flatten() {
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        bytes += children.split_whitespace().map(memory_of_tree).sum::<u64>();
    }
    bytes
}

fn scores(results: &Value) -> Vec<f64> {
    let tests = results["tests"].as_array().into_iter().flatten();
    let visible = tests.filter(|test| test["visibility"] != "hidden");
    visible.map(|test| test["score"].as_f64().unwrap()).collect()
}

#[test]
fn needs_dafny_4_students_see_their_points_and_only_staff_see_what_to_review() {
    let open = "predicate Small(n: int)\nlemma Zero() ensures Small(0)\n";
    let folder = Folder::with(&[
        ("lib.dfy", LIBRARY),
        ("c/sums.dfy", &sheet([""; 3])),
        ("c/sums_solution.dfy", &sheet(["{ Law(1); }", "{ Law(2); }", "{ Law(3); }"])),
        ("c/unsolved.dfy", open),
    ]);
    let container = Container::build(folder, "");
    let defined = "predicate Small(n: int) { n < 9 }\nlemma Zero() ensures Small(0) {}\n";
    fs::write(container.root.join("submission/unsolved.dfy"), defined).unwrap();
    let states = container.run("Sums <b>.dfy", &sheet(["{ Law(1); }", "{ }", "{ Law(3); }"]));

    let results = states.last().unwrap();
    assert_eq!(scores(results)[..4], [1.0, 0.0, 1.0, 0.0], "{results:#}");
    assert_eq!(results["score"], scores(results).iter().sum::<f64>());
    let tests = results["tests"].as_array().unwrap();
    assert_eq!([&tests[1]["name"], &tests[1]["status"]], ["c/sums.dfy: Two", "failed"]);
    assert!(tests.iter().all(|test| test["output_format"] == "text"));

    assert_eq!(tests[3]["extra_data"]["status"], "needs_review");
    assert!(
        tests[3]["status"].is_null()
            && results["extra_data"]["pending_points"].as_f64() > Some(0.0)
    );
    let (hidden, shown): (Vec<_>, Vec<_>) =
        tests.iter().partition(|test| test["visibility"] == "hidden");
    let note = hidden[0]["output"].as_str().unwrap();
    assert!(note.contains("`Small`"));
    assert!(shown.iter().all(|test| !test["output"].as_str().unwrap().contains(note)));
}

#[test]
fn needs_dafny_4_needs_soak_a_slow_or_greedy_proof_costs_only_itself() {
    let manifest = "format = 1\ntitle = \"c\"\nresources = 4000000000\nseconds = 3000\n\
                    [[exercise]]\nfile = \"sums.dfy\"";
    let folder = Folder::with(&[
        ("lib.dfy", LIBRARY),
        ("c/course.toml", manifest),
        ("c/sums.dfy", &sheet([""; 3])),
        ("c/sums_solution.dfy", &sheet(["{ Law(1); }", "{ Law(2); }", "{ Law(3); }"])),
    ]);
    let container = Container::build(folder, " --time-limit 90");
    let divide = |bits: u32, task: u32| {
        let claim = format!("forall a: bv{bits}, b: bv{bits} | b != 0 :: (a / b) * b + a % b == a");
        format!("{{ assert {claim}; Law({task}); }}")
    };
    // Z3 runs out of time on the first, and out of memory on the second.
    let states =
        container.run("sums.dfy", &sheet([&divide(32, 1), &divide(256, 2), "{ Law(3); }"]));
    let seen: Vec<Vec<f64>> = states.iter().map(scores).collect();
    assert_eq!(seen.last().unwrap(), &[0.0, 0.0, 1.0], "{states:#?}");
    assert!(seen.contains(&vec![0.0; 3]), "results are there before any task ends: {seen:?}");
}
