//! `laurel bench`, from mining a codebase to the report.

mod report;
mod run;
mod slips;
mod standard_library;

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::warm_laurel;

/// Runs `laurel bench` in `folder`, and gives all that it printed. No argument may hold a space.
#[track_caller]
fn bench(folder: &Path, arguments: &str, code: i32) -> String {
    let mut command = warm_laurel();
    command.current_dir(folder).env("LAUREL_CHECKOUTS", ".").arg("bench");
    let output = command.args(arguments.split(' ')).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{printed}");
    printed
}

fn write(folder: &Path, name: &str, text: &str) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn results(file: &Path) -> Vec<Value> {
    let text = fs::read_to_string(file).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
