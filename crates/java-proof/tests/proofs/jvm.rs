//! Soundness, seen from outside: the translation and the proved contracts are held against the JVM.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "these tests run a JVM")]

use std::fs;
use std::path::Path;
use std::process::Command;

use laurel_java::Project;
use laurel_java_proof::{Draft, Status};
use laurel_testing::{SharedDafny, from_xtask};

use crate::deriving::{LOOPS, derived};
use crate::{project, prove, prover, random};

/// `LAUREL_TEST_JAVA_SEED` moves on to other methods.
const RANDOM_METHODS: u64 = 60;

fn output_of(folder: &Path, program: &str, arguments: &str) -> String {
    let output =
        Command::new(program).args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{program}: {stdout}{stderr}");
    stdout
}

#[test]
#[expect(clippy::print_stdout, reason = "the docs quote the count")]
fn needs_dafny_4_needs_java_needs_soak_random_methods_compute_what_their_translations_do() {
    let first = std::env::var("LAUREL_TEST_JAVA_SEED").map_or(0, |seed| seed.parse().unwrap());
    let java = random::class(first..first + RANDOM_METHODS);
    let project = project("Made.java", &java);
    let lowered = project.lower(&project.methods_in(0), &Default::default());
    assert!(lowered.refused.is_empty(), "{:#?}", lowered.refused);

    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("Made.java", &java);
    write("Compare.java", include_str!("../programs/Compare.java"));
    // The checks for overflow are to be run, and assertions are not compiled.
    write("Lowered.dfy", &lowered.file.text.replace("assert ", "expect "));
    let run = |program: &str, arguments: &str| output_of(folder.path(), program, arguments);
    run(
        &from_xtask("LAUREL_TEST_DAFNY"),
        "translate java --no-verify --allow-warnings --include-runtime Lowered.dfy",
    );
    run(
        "javac",
        "-J-XX:TieredStopAtLevel=1 -nowarn -d classes -sourcepath Lowered-java Made.java Compare.java Lowered-java/_System/__default.java",
    );
    let report = run("java", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp classes Compare");
    let compared: u64 = report.trim().parse().unwrap_or_else(|_| panic!("{report}"));
    println!("{compared} calls were compared.");
    assert!(compared > RANDOM_METHODS * 100, "{compared}");
}

#[tokio::test]
async fn needs_dafny_4_needs_java_needs_soak_no_call_breaks_a_contract_that_is_proved() {
    let right = project("Right.java", include_str!("../programs/Right.java"));
    let (proofs, _) = prove(&right, false).await;
    let failures: Vec<_> = proofs.iter().filter(|proof| proof.status != Status::Proved).collect();
    assert!(failures.is_empty(), "{failures:#?}");

    let bare = project("Bare.java", include_str!("../programs/Bare.java"));
    let mut draft = Draft::new(&bare);
    prover(&SharedDafny::best()).propose(&mut draft, &bare.methods_in(0), None).await.unwrap();
    let proposed = &draft.project.files()[0].text;
    assert!(
        proposed.contains("<= Integer.MAX_VALUE") && proposed.contains("maintaining"),
        "{proposed}"
    );

    let planted =
        "Right.remainder(int)\tensures \\result >= 0;\nRight.quotient(int, int)\tensures true;";
    let loops = derived("Loops.java", LOOPS);
    let report = run_contracts(&[&right, &draft.project, &loops], planted);
    let broken: Vec<&str> = report.lines().filter(|line| !line.starts_with("kept ")).collect();
    assert_eq!(broken.len(), 2, "{report}");
    assert!(
        broken[0].starts_with("broken Right.remainder")
            && broken[1].starts_with("broken Right.quotient"),
        "{report}"
    );
    assert_eq!(report.lines().count(), proofs.len() + loops.methods_in(0).len() + 3, "{report}");
}

/// What `Proved.java` prints of the projects' contracts, and then of the `planted` ones.
fn run_contracts(projects: &[&Project], planted: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (mut contracts, mut names) = (String::new(), String::new());
    for project in projects {
        let file = &project.files()[0];
        fs::write(folder.path().join(&file.name), &file.text).unwrap();
        names += &format!(" {}", file.name);
        for outline in project.methods_in(0).into_iter().map(|id| project.outline(id)) {
            contracts += &format!("{}\t{}\n", outline.title, outline.clauses.join("\t"));
        }
    }
    fs::write(folder.path().join("contracts.tsv"), contracts + planted).unwrap();
    for name in ["Call.java", "Classes.java", "Clause.java", "Inputs.java", "Proved.java"] {
        let harness = Path::new(env!("CARGO_MANIFEST_DIR")).join("../java/tests/harness");
        fs::copy(harness.join(name), folder.path().join(name)).unwrap();
        names += &format!(" {name}");
    }
    output_of(
        folder.path(),
        "javac",
        &format!("-J-XX:TieredStopAtLevel=1 -nowarn -parameters -d classes{names}"),
    );
    output_of(
        folder.path(),
        "java",
        "-ea -Xmx128m -XX:+UseSerialGC -cp classes Proved classes contracts.tsv",
    )
}
