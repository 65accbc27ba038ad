mod gate;
mod import;
mod kept;
mod progress;

use laurel_core::source::SourceFile;
use laurel_course::{Exercise, inspect};

fn exercise(starter: &str, solution: Option<&str>) -> Exercise {
    let starter = SourceFile::new("a.dfy", starter);
    Exercise::from_starter(starter, solution.map(str::to_owned), Vec::new()).unwrap()
}

fn said(exercise: &Exercise, text: &str, faults: bool) -> String {
    assert_eq!(laurel_syntax::parse(text).errors, [], "{text}");
    let remarks = inspect(exercise, text).into_iter().filter(|it| it.is_fault() == faults);
    remarks.map(|it| it.diagnostic.message + "\n").collect()
}

#[track_caller]
fn admits(exercise: &Exercise, text: &str) {
    assert_eq!(said(exercise, text, true), "", "{text}");
}

#[track_caller]
fn refuses(exercise: &Exercise, text: &str, reason: &str) {
    let faults = said(exercise, text, true);
    assert!(faults.contains(reason), "no {reason:?} in {faults:?} for\n{text}");
}

#[track_caller]
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replacen(old, new, 1)
}
