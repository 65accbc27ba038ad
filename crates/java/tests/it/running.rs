//! Compiles Java, calls each method on many inputs, and evaluates every clause that was written for it.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this test runs a JVM")]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use futures_util::FutureExt;
use laurel_core::repair::NoModel;
use laurel_core::source::SourceFile;
use laurel_java::{Annotation, Annotator, Project, Verdict};

use crate::random;

/// `LAUREL_TEST_JAVA_SEED` moves on to other classes.
const RANDOM_CLASSES: u64 = 40;

/// Clauses that the code breaks, which show that the harness notices each kind of fault.
const PLANTED: [(&str, &str); 7] = [
    ("Numbers.sum(int, int)", "ensures \\result == a + b;"),
    ("Numbers.itself(double)", "ensures \\result == x;"),
    ("Effects.byAlias(Effects)", "ensures hits == 0;"),
    ("Family.doubleFee()", "ensures \\result == 20;"),
    ("Flow.caught(String)", "requires text != null;"),
    ("Flow.last(int[])", "requires all.length > 0;"),
    ("Flow.answer(boolean)", "ensures true;"),
];

#[test]
#[expect(clippy::print_stdout, reason = "the docs quote the count")]
fn needs_java_no_call_breaks_a_clause() {
    let first = std::env::var("LAUREL_TEST_JAVA_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut files = sources_in("corpus");
    for seed in first..first + RANDOM_CLASSES {
        let name = format!("Random{seed}");
        files.push(SourceFile::new(format!("{name}.java"), random::class(&name, seed)));
    }
    let project = Project::new(files);
    let mut annotator = Annotator::new(&project, true);
    let mut contracts = Vec::new();
    for file in 0..project.files().len() {
        assert_eq!(project.syntax_error(file), None);
        for id in project.methods_in(file) {
            let annotation = annotator.annotate(id, None::<&NoModel>).now_or_never().unwrap();
            if !annotation.clauses.is_empty() {
                contracts.push((project.title(id), annotation));
            }
        }
    }
    let annotated = Project::new(annotator.edits.apply(&project));
    let (findings, _) = annotated.review();
    let flawed: Vec<_> = findings.iter().filter(|finding| finding.verdict != Verdict::Ok).collect();
    assert!(flawed.is_empty(), "{flawed:#?}");

    let mut lines: Vec<String> =
        contracts.iter().map(|(title, annotation)| line(title, annotation)).collect();
    lines.extend(PLANTED.map(|(title, clause)| format!("{title}\t\t{clause}")));
    let report = run(annotated.files(), &lines);
    let mut broken: Vec<&str> =
        report.lines().filter_map(|line| line.strip_prefix("broken ")).collect();
    let planted = broken.split_off(broken.len().saturating_sub(PLANTED.len()));
    assert!(broken.is_empty(), "{}", broken.join("\n"));
    for (found, (title, _)) in planted.iter().zip(PLANTED) {
        assert!(found.starts_with(title), "{found}");
    }

    let unreached: BTreeSet<&str> =
        report.lines().filter_map(|line| line.strip_prefix("unreached ")).collect();
    let reached = contracts.iter().filter(|(title, _)| !unreached.contains(title.as_str()));
    let evaluated: usize = reached.map(|(_, annotation)| annotation.clauses.len()).sum();
    println!(
        "{evaluated} of {} clauses, in {} methods, were evaluated.",
        findings.len(),
        contracts.len()
    );
    assert!(evaluated >= 1_000 && evaluated * 10 >= findings.len() * 9, "{unreached:?}");
}

fn sources_in(folder: &str) -> Vec<SourceFile> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder);
    let paths: BTreeSet<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let read = |path: &Path| {
        SourceFile::new(
            path.file_name().unwrap().to_str().unwrap(),
            fs::read_to_string(path).unwrap(),
        )
    };
    paths.iter().map(|path| read(path)).collect()
}

/// A contract as `Harness.java` reads it.
fn line(title: &str, annotation: &Annotation) -> String {
    format!("{title}\t{}\t{}", annotation.nullable.join(" "), annotation.clauses.join("\t"))
}

/// What the harness prints.
fn run(files: &[SourceFile], contracts: &[String]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let files = [files, &sources_in("harness")].concat();
    for file in &files {
        fs::write(folder.path().join(&file.name), &file.text).unwrap();
    }
    fs::write(folder.path().join("contracts.tsv"), contracts.join("\n")).unwrap();
    let output_of = |command: &mut Command| {
        let output = command.current_dir(&folder).output().expect("a JDK is on the path");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    let names = files.iter().map(|file| &file.name);
    output_of(
        Command::new("javac")
            .args(["-J-XX:TieredStopAtLevel=1", "-nowarn", "-parameters", "-d", "classes"])
            .args(names),
    );
    // With little memory, an array of an absurd length is refused at once.
    let options = ["-ea", "-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"];
    output_of(Command::new("java").args(options).args([
        "-cp",
        "classes",
        "Harness",
        "classes",
        "contracts.tsv",
    ]))
}
