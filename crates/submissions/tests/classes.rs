//! Classes as platforms and students really hand them in.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use laurel_core::source::SourceFile;
use laurel_course::{Course, Exercise};
use laurel_submissions::{Class, Folders, read_class};
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const SUMS: &[u8] = b"lemma Sum() ensures 1 < 2 { assert true; }";
const SETS: &[u8] = b"lemma Set() ensures 2 < 3 { assert true; }";
const SUMS_STARTER: &str = "lemma Sum() ensures 1 < 2";

type Files<'a> = &'a [(&'a str, &'a [u8])];

fn course() -> Course {
    let exercise = |(name, text)| {
        Exercise::from_starter(SourceFile::new(name, text), None, Vec::new()).unwrap()
    };
    let exercises = [("sums.dfy", SUMS_STARTER), ("sets.dfy", "lemma Set() ensures 2 < 3")];
    Course {
        id: "c".into(),
        title: "c".into(),
        assessed: false,
        exercises: exercises.map(exercise).into(),
    }
}

fn zip(files: Files) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn tar_gz(files: Files) -> Vec<u8> {
    let mut builder =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

/// Every file has the same time, as after a copy.
fn folder(files: Files) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        touch(&folder, name, 1_000_000);
    }
    folder
}

fn touch(folder: &TempDir, name: &str, seconds: u64) {
    let file = File::options().write(true).open(folder.path().join(name)).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
}

fn read(paths: &[PathBuf]) -> Class {
    read_class(&course(), paths, Folders::ByTheirFiles).unwrap()
}

/// Each student as `label: file for sums, file for sets`, with `-` for none.
fn listed(class: &Class) -> Vec<String> {
    let line = |submission: &laurel_submissions::Submission| {
        let files: Vec<&str> = submission
            .work
            .iter()
            .map(|file| file.as_ref().map_or("-", |file| &file.name))
            .collect();
        format!("{}: {}", submission.label.rsplit('/').next().unwrap(), files.join(", "))
    };
    class.submissions.iter().map(line).collect()
}

/// The files give these students as a folder, zipped, and wrapped in a folder and zipped again.
#[track_caller]
fn assert_class(files: Files, expected: &[&str]) -> Class {
    let names: Vec<String> = files.iter().map(|(name, _)| format!("Week 1/{name}")).collect();
    let wrapped: Vec<(&str, &[u8])> =
        names.iter().zip(files).map(|(name, file)| (&**name, file.1)).collect();
    let twice = zip(&[("inner.zip", &zip(&wrapped)), ("__MACOSX/._inner.zip", b"")]);
    let archives = folder(&[("flat.zip", &zip(files)), ("download/twice.ZIP", &twice)]);
    for name in ["flat.zip", "download/twice.ZIP", "download"] {
        assert_eq!(listed(&read(&[archives.path().join(name)])), expected, "{name}");
    }
    let class = read(&[folder(files).path().to_owned()]);
    assert_eq!(listed(&class), expected);
    class
}

fn reasons(class: &Class, student: usize) -> String {
    let submission = &class.submissions[student];
    let unread = submission.work.iter().flatten().filter_map(|file| file.text.as_ref().err());
    let ignored = submission.ignored.iter().map(|file| &file.reason);
    unread.chain(ignored).cloned().collect::<Vec<_>>().join("\n")
}

#[test]
fn canvas_files_are_gathered_by_student_and_the_last_uploaded_counts() {
    let class = assert_class(
        &[
            ("okaforada_31_998_sums.dfy", SUMS),
            ("okaforada_31_999_sets.dfy", SETS),
            ("okaforada_LATE_31_1000_sums-1.dfy", SUMS_STARTER.as_bytes()),
            (
                "okaforada_32_700_my_work.zip",
                &zip(&[("hw/sums.dfy", SUMS), ("hw/._sums.dfy", b"")]),
            ),
            (
                "van_dijk_33_text.html",
                b"<h1>Week 1: V</h1><p>lemma&nbsp;Set()<br>ensures 2 &lt; 3 {}</p>",
            ),
            ("wu_34_5_scan.pdf", b"%PDF"),
            ("submission_metadata.yml", b"kind: other"),
            ("marks.csv", b""),
            ("sheet.pdf", b""),
            (".DS_Store", b""),
            ("Thumbs.db", b""),
        ],
        &[
            "okaforada_31: okaforada_LATE_31_1000_sums-1.dfy, okaforada_31_999_sets.dfy",
            "okaforada_32: okaforada_32_700_my_work.zip/hw/sums.dfy, -",
            "van_dijk_33: -, van_dijk_33_text.html",
            "wu_34: -, -",
        ],
    );
    let late: Vec<bool> =
        class.submissions[0].work.iter().flatten().map(|file| file.is_late).collect();
    assert_eq!(late, [true, false]);
    assert_eq!(reasons(&class, 0), "okaforada_LATE_31_1000_sums-1.dfy counts in its place.");
    let typed = class.submissions[2].work[1].as_ref().unwrap();
    assert_eq!(typed.text.as_deref(), Ok("lemma Set()\nensures 2 < 3 {}\n"));
    assert_eq!(reasons(&class, 3), "It is not a Dafny file.");
    assert_eq!(class.notes.len(), 2);
}

#[test]
fn files_that_a_shell_lists_one_by_one_are_gathered_too() {
    let files: Files = &[("bo_7_1_sums.dfy", SUMS), ("bo_7_2_sets.dfy", SETS), ("marks.csv", b"")];
    let folder = folder(files);
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    assert_eq!(listed(&read(&paths)), ["bo_7: bo_7_1_sums.dfy, bo_7_2_sets.dfy"]);
}

#[test]
fn names_that_only_look_like_canvas_stay_apart() {
    assert_class(
        &[("hw_3_2031_ann.dfy", SUMS), ("hw_3_2031_bo.dfy", SUMS), ("hw_2031_01_cy.dfy", SETS)],
        &[
            "hw_2031_01_cy.dfy: -, hw_2031_01_cy.dfy",
            "hw_3_2031_ann.dfy: hw_3_2031_ann.dfy, -",
            "hw_3_2031_bo.dfy: hw_3_2031_bo.dfy, -",
        ],
    );
}

#[test]
fn moodle_is_read_flat_or_in_folders_and_online_text_is_no_second_student() {
    assert_class(
        &[
            ("Inès Roy_51_assignsubmission_file_/sums.dfy", SUMS),
            ("Inès Roy_51_assignsubmission_onlinetext_/onlinetext.html", b"<p>See my file.</p>"),
            ("Li Na_52_assignsubmission_file/w.tar.gz", &tar_gz(&[("./w/sets.dfy", SETS)])),
            ("Sam Oh_53_assignsubmission_file_sets.dfy", SETS),
            ("Sam Oh_53_assignsubmission_file_task_1_2_final.dfy", SUMS),
            ("Sam Oh_53_assignsubmission_onlinetext_onlinetext.html", SETS),
        ],
        &[
            "Inès Roy_51: Inès Roy_51_assignsubmission_file_/sums.dfy, -",
            "Li Na_52: -, Li Na_52_assignsubmission_file/w.tar.gz/w/sets.dfy",
            "Sam Oh_53: Sam Oh_53_assignsubmission_file_task_1_2_final.dfy, Sam Oh_53_assignsubmission_file_sets.dfy",
        ],
    );
}

#[test]
fn a_gradescope_export_is_named_from_its_metadata() {
    let metadata = "---
submission_10:
  :submitters:
  - :name: Ana Paz
    :sid: '007'
  :created_at: 2031-03-02 09:00:00.000000000 Z
submission_11:
  :submitters:
  - :name: Ana Paz
    :sid: '007'
  :created_at: 2031-03-01 09:00:00.000000000 Z
submission_12:
  :submitters:
  - :name: Bo
    :sid:
    :email: bo@example.org
  - :name: Cy
    :sid: 9
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2031-03-01 10:00:00 Z
    time: *1
";
    let class = assert_class(
        &[
            ("submission_metadata.yml", metadata.as_bytes()),
            ("submission_10/sums.dfy", SUMS),
            ("submission_11/sums.dfy", SUMS),
            ("submission_11/sets.dfy", SETS),
            ("submission_12/sets.dfy", SETS),
            ("submission_13/sets.dfy", SETS),
        ],
        &[
            "Ana Paz_007: submission_10/sums.dfy, -",
            "Bo_bo@example.org & Cy_9: -, submission_12/sets.dfy",
            "submission_13: -, sets.dfy",
        ],
    );
    assert_eq!(class.submissions[1].people.len(), 2);
}

#[test]
fn an_archive_is_one_student_unless_two_of_its_entries_answer_one_exercise() {
    let own = zip(&[("Ex 1/First.dfy", SUMS), ("Ex 2\\Second.DFY.txt", SETS)]);
    let folder = folder(&[("ann.zip", &own)]);
    let class = read(&[folder.path().join("ann.zip")]);
    assert_eq!(listed(&class), ["ann.zip: ann.zip/Ex 1/First.dfy, ann.zip/Ex 2/Second.DFY.txt"]);
    assert_eq!(class.submissions[0].people[0].name, "ann");
    assert_class(
        &[("ann/sums.dfy", SUMS), ("bo.dfy", SUMS)],
        &["ann: sums.dfy, -", "bo.dfy: bo.dfy, -"],
    );
}

#[test]
fn of_several_versions_the_latest_counts() {
    let packed = zip(&[("sums.dfy", SUMS)]);
    let folder = folder(&[
        ("a/sums.dfy", SUMS),
        ("a/sums (2).dfy", SUMS),
        ("a/sums (10).dfy", SUMS),
        ("b/first.zip", &packed),
        ("b/second.zip", &packed),
        ("b/sums.dfy", SUMS),
        ("c/sums.dfy", SUMS),
        ("c/old/sums.dfy", SUMS),
        ("c/scratch.dfy", SUMS),
        ("c/sums.dfy~", SUMS),
        ("d/sums.dfy", SUMS_STARTER.as_bytes()),
        ("d/mine.dfy", SUMS),
        ("e/try1/sums.dfy", SUMS),
        ("e/try2/sums.dfy", SUMS),
        ("f/sums.dfy", SETS),
        ("f/sets.dfy", SUMS),
    ]);
    for newer in ["b/first.zip", "c/old/sums.dfy", "c/scratch.dfy"] {
        touch(&folder, newer, 2_000_000);
    }
    assert_eq!(
        listed(&read(&[folder.path().to_owned()])),
        [
            "a: sums (10).dfy, -",
            "b: first.zip/sums.dfy, -",
            "c: sums.dfy, -",
            "d: mine.dfy, -",
            "e: try2/sums.dfy, -",
            "f: sets.dfy, sums.dfy",
        ]
    );
}

#[test]
fn a_bad_archive_costs_only_its_own_student_and_says_why() {
    let nested =
        |depth| (0..depth).fold(zip(&[("sums.dfy", SUMS)]), |inner, _| zip(&[("in.zip", &inner)]));
    let big = vec![b' '; (4 << 20) + 1];
    let names: Vec<String> = (0..10_001).map(|number| format!("{number}.txt")).collect();
    let many: Vec<(&str, &[u8])> = names.iter().map(|name| (&**name, &b""[..])).collect();
    let one_big = zip(&[("big.txt", &big)]);
    let copies: Vec<String> = (0..17).map(|number| format!("{number}.zip")).collect();
    let bomb: Vec<(&str, &[u8])> = copies.iter().map(|name| (&**name, &one_big[..])).collect();
    let mut linked = ZipWriter::new(Cursor::new(Vec::new()));
    linked.add_symlink("sums.dfy", "../solution.dfy", SimpleFileOptions::default()).unwrap();

    let cases: [(&str, Vec<u8>, &str); 10] = [
        ("a.zip", nested(4), "inside 4 other archives"),
        ("b.zip", zip(&[("sums.dfy", &big)]), "larger than 4 MiB"),
        ("c.zip", zip(&many), "more than 10000 files"),
        ("d.zip", zip(&bomb), "more than 64 MiB"),
        ("e.zip", zip(&[("../sums.dfy", SUMS)]), "leaves the archive"),
        ("f.zip", zip(&[("C:\\sums.dfy", SUMS)]), "leaves the archive"),
        ("g.zip", linked.finish().unwrap().into_inner(), "It is a link"),
        ("h.zip", nested(0)[..40].to_vec(), "cannot be opened"),
        ("i.tgz", b"not packed".to_vec(), "cannot be opened"),
        ("j.7z", Vec::new(), "Only .zip"),
    ];
    let good = nested(3);
    let mut files: Vec<(&str, &[u8])> =
        cases.iter().map(|(name, bytes, _)| (*name, &bytes[..])).collect();
    files.push(("k.zip", &good));
    let folder = folder(&files);
    let class = read(&[folder.path().to_owned()]);
    for (student, (name, _, reason)) in cases.iter().enumerate() {
        assert!(reasons(&class, student).contains(reason), "{name}: {}", reasons(&class, student));
        assert!(class.submissions[student].work.iter().flatten().all(|file| file.text.is_err()));
    }
    assert_eq!(listed(&class)[10], "k.zip: k.zip/in.zip/in.zip/in.zip/sums.dfy, -");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), files.len(), "nothing is unpacked to disk");
}

#[test]
fn a_path_that_is_not_there_is_an_error() {
    let gone = folder(&[]).path().join("gone");
    let error = read_class(&course(), &[gone], Folders::ByTheirFiles).err().unwrap();
    assert!(error.to_string().ends_with("gone"));
}
