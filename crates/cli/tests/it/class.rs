//! `laurel grade` on a class as it is handed in, and what it writes.

use std::fs;
use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::folder::Folder;
use crate::grade::{column, rows};

const STARTER: &str = "method Above(n: int) returns (r: int) ensures r > n {\n}\n";
const ANSWER: &str = "method Above(n: int) returns (r: int) ensures r > n {\n  r := n + 3;\n}\n";

fn zipped(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file(name, SimpleFileOptions::default()).unwrap();
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap().into_inner()
}

#[test]
fn any_encoding_or_archive_earns_full_points() {
    let folder = Folder::with(&[
        ("above.dfy", STARTER),
        ("above_solution.dfy", &ANSWER.replace('3', "1")),
        ("s/Zoë Ek_8_assignsubmission_file_/.keep", ""),
    ]);
    let signed = format!("\u{feff}// Zoë\n{ANSWER}").replace('\n', "\r\n");
    let utf16: Vec<u8> = signed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [
        ("notepad.dfy", utf16.clone()),
        ("western.dfy", [b"// Zo\xeb\n", ANSWER.as_bytes()].concat()),
        ("ekzoe_4_9_week.zip", zipped("above.dfy", &utf16)),
        ("Zoë Ek_8_assignsubmission_file_/week.zip", zipped("above.dfy", ANSWER.as_bytes())),
    ] {
        fs::write(folder.0.path().join("s").join(name), bytes).unwrap();
    }
    let ran = folder.run("grade --starter above.dfy s --no-sandbox", 0);
    assert_eq!(column(&ran, "", "points"), "1.0|1.0|1.0|1.0");
    assert_eq!(column(&ran, "", "submission"), "Zoë Ek_8|ekzoe_4|s/notepad.dfy|s/western.dfy");
}

#[test]
fn a_download_gives_a_total_for_each_student_and_a_report_in_which_text_stays_text() {
    let below = |text: &str| text.replace("Above", "Below").replace('>', "<").replace('+', "-");
    let script = "// </pre><script>alert(1)</script>\n";
    let folder = Folder::with(&[
        ("c/above.dfy", STARTER),
        ("c/below.dfy", &below(STARTER)),
        ("s/ekzoe_4_20_above.dfy", &ANSWER.replace('+', "-")),
        ("s/ekzoe_4_21_below.dfy", &below(ANSWER)),
        ("s/ekzoe_LATE_4_30_above-1.dfy", ANSWER),
        ("s/=cmd_5_22_<i>.dfy", &format!("{script}{ANSWER}")),
        ("s/submission_metadata.yml", "exported: true"),
    ]);
    let ran =
        folder.run("grade --course c s --totals totals.csv --report report.html --no-sandbox", 1);
    ran.says("/2] ekzoe_4: 2 of 2 (late)").says("Submissions: 2. Pass: 1. Fail: 1.");
    assert!(ran.stdout.starts_with(
        "submission,exercise,task,points,max_points,status,reason,review,hints_shown,dafny,"
    ));
    assert_eq!(column(&ran, "ekzoe_4", "status"), "pass|pass|ignored");
    assert_eq!(
        column(&ran, "ekzoe_4", "file"),
        "ekzoe_LATE_4_30_above-1.dfy|ekzoe_4_21_below.dfy|ekzoe_4_20_above.dfy"
    );
    assert!(rows(&ran).iter().flat_map(|row| row.values()).all(|cell| !cell.starts_with('=')));
    assert_eq!(
        folder.read("totals.csv"),
        "submission,student,id,points,pending_points,max_points,status,late,above.dfy,below.dfy\n\
         '=cmd_5,'=cmd,5,1.0,0.0,2.0,fail,false,1.0,0.0\n\
         ekzoe_4,ekzoe,4,2.0,0.0,2.0,pass,true,1.0,1.0\n"
    );
    let report = folder.read("report.html");
    assert!(report.contains("&lt;/pre&gt;&lt;script&gt;") && report.contains("22_&lt;i&gt;.dfy"));
    assert!(!report.contains("<script") && !report.contains("<i>"));
    assert!(report.find("Below").unwrap() < report.find("Above").unwrap(), "the harder is first");
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_dafny_starts() {
    let folder = Folder::with(&[("above.dfy", STARTER), ("a.dfy", ANSWER), ("kept.csv", "old")]);
    let kept = folder.0.path().join("kept.csv");
    let mut permissions = kept.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&kept, permissions).unwrap();
    for (flags, cause) in [
        ("--out kept.csv", "read-only"),
        ("--totals gone/totals.csv", "there is no folder"),
        ("--report .", "it is a folder"),
        ("--out x.csv --totals ./x.csv", "two outputs"),
    ] {
        folder.run(&format!("grade --starter above.dfy a.dfy --dafny none {flags}"), 2).says(cause);
    }
    assert_eq!(folder.read("kept.csv"), "old");
}

#[cfg(target_os = "linux")]
#[test]
fn rows_that_a_full_disk_refuses_go_to_standard_output() {
    let folder = Folder::with(&[("above.dfy", STARTER), ("a.dfy", ANSWER)]);
    let ran = folder.run("grade --starter above.dfy a.dfy --out /dev/full --no-sandbox", 2);
    assert_eq!(column(ran.says("No space left"), "a.dfy", "points"), "1.0");
}

#[cfg(unix)]
#[tokio::test]
async fn needs_dafny_4_a_stopped_run_keeps_the_old_file_and_its_rows_and_goes_on_from_them() {
    use crate::support::{eventually, signal};

    let endless = "assert forall a: bv64, b: bv64 | b != 0 :: (a / b) * b + a % b == a; r :=";
    let manifest = "format = 1\ntitle = \"c\"\nresources = 4000000000\nseconds = 600\n\
                    [[exercise]]\nfile = \"above.dfy\"\npoints.Above = 1";
    let folder = Folder::with(&[
        ("c/course.toml", manifest),
        ("c/above.dfy", STARTER),
        ("s/a.dfy", &ANSWER.replace('+', "-")),
        ("s/b.dfy", &ANSWER.replace('+', "*")),
        ("s/c.dfy", &ANSWER.replace("r :=", endless)),
        ("marks.csv", "last year's"),
    ]);
    let path = |name: &str| folder.0.path().join(name);
    let grade = "grade --course c s --jobs 1 --out marks.csv --no-sandbox";
    let mut child = folder.command(grade).stderr(std::process::Stdio::null()).spawn().unwrap();
    let finished = || fs::read_to_string(path("marks.partial.csv")).unwrap_or_default();
    eventually("two students are saved", async || finished().contains("s/b.dfy")).await;
    signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(folder.read("marks.csv"), "last year's");
    assert_eq!(finished().lines().count(), 3);

    // A reworded reason shows which grades are taken from the journal. Its last line is cut short.
    let journal = folder.read(".marks.csv.journal").replace("postcondition", "remembered");
    fs::write(path(".marks.csv.journal"), journal + "\n[\"12").unwrap();
    for name in ["s/b.dfy", "s/c.dfy"] {
        fs::write(path(name), ANSWER).unwrap();
    }
    folder.run(grade, 1).says("Submissions: 3. Pass: 2. Fail: 1.");
    assert!(folder.read("marks.csv").lines().nth(1).unwrap().contains("remembered"));
    assert!(!path("marks.partial.csv").exists() && !path(".marks.csv.journal").exists());
}
