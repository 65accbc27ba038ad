//! Which of a student's files counts for each exercise.

use std::collections::HashSet;

use laurel_course::{Course, Exercise};
use laurel_syntax::lex;

use crate::files::Handed;
use crate::names::{self, Kind};
use crate::platforms::Sent;

/// A misnamed file is taken for an exercise if it has more than this share of its declarations.
const RESEMBLANCE: f64 = 0.5;
/// Zip keeps times to this many seconds, and files that are copied together differ by as much.
const SAME_TIME: u64 = 2;

/// A file beside those that count.
#[derive(Clone)]
pub struct Ignored {
    pub name: String,
    pub reason: String,
}

/// The file that counts for each exercise, and the others.
pub(crate) fn choose(course: &Course, files: Vec<Handed>) -> (Vec<Option<Handed>>, Vec<Ignored>) {
    let (mut files, mut ignored) = without_replaced_submissions(files);
    let is_only_file = files.len() == 1;
    files.retain(|file| is_only_file || !is_library(course, file));

    let mut versions = vec![Vec::new(); course.exercises.len()];
    let mut strays = Vec::new();
    for file in files {
        match exercise_of(course, &file) {
            Some(exercise) => versions[exercise].push(file),
            None => strays.push(file),
        }
    }
    // With one exercise there is no doubt what a file is for.
    if let [versions] = &mut versions[..]
        && versions.is_empty()
    {
        let is_attempt = |file: &Handed| match names::kind(&file.own_name) {
            Kind::Dafny => true,
            Kind::Document | Kind::Html => false,
            _ => is_only_file,
        };
        (*versions, strays) = strays.into_iter().partition(is_attempt);
    }

    let mut work = Vec::new();
    for (exercise, mut versions) in course.exercises.iter().zip(versions) {
        let Some(index) = latest(exercise, &versions) else {
            work.push(None);
            continue;
        };
        let chosen = versions.remove(index);
        let reason = format!("{} counts in its place.", chosen.name);
        let replaced = |file: Handed| Ignored { name: file.name, reason: reason.clone() };
        ignored.extend(versions.into_iter().map(replaced));
        work.push(Some(chosen));
    }
    let lacks_work = work.iter().all(Option::is_none);
    for file in strays {
        // A report or a compiler's output beside the work is worth no row.
        let is_aside =
            matches!(names::kind(&file.own_name), Kind::Document | Kind::Html | Kind::Unknown);
        if lacks_work || !is_aside {
            let reason = file.text.err().unwrap_or_else(|| "It is no exercise's file.".to_owned());
            ignored.push(Ignored { name: file.name, reason });
        }
    }
    (work, ignored)
}

/// On Gradescope a submission replaces the earlier ones whole, even in the files that it lacks.
fn without_replaced_submissions(files: Vec<Handed>) -> (Vec<Handed>, Vec<Ignored>) {
    let last = files.iter().map(|file| file.sent.clone()).max();
    let is_current = |file: &Handed| {
        !matches!(file.sent, Sent::AsSubmission(..)) || Some(&file.sent) == last.as_ref()
    };
    let (current, replaced): (Vec<_>, Vec<_>) = files.into_iter().partition(is_current);
    let reason = "A later submission counts in its place.";
    let ignore = |file: Handed| Ignored { name: file.name, reason: reason.to_owned() };
    (current, replaced.into_iter().map(ignore).collect())
}

/// Included files always come from the course.
fn is_library(course: &Course, file: &Handed) -> bool {
    let mut libraries = course.exercises.iter().flat_map(|exercise| &exercise.libraries);
    libraries.any(|library| names::base(&library.name) == names::base(&file.own_name))
        && !course.exercises.iter().any(|exercise| has_name_of(&file.own_name, exercise))
}

pub(crate) fn has_name_of(path: &str, exercise: &Exercise) -> bool {
    names::base(path).to_lowercase() == names::base(&exercise.starter.name).to_lowercase()
}

/// The index of the exercise that a file answers: by its name, or else by what it declares.
pub(crate) fn exercise_of(course: &Course, file: &Handed) -> Option<usize> {
    let text = file.text.as_deref().unwrap_or_default();
    let lines: HashSet<&str> = text.lines().map(str::trim).collect();
    let is_source = matches!(names::kind(&file.own_name), Kind::Dafny | Kind::Text);
    let mut matches = Vec::new();
    for (index, exercise) in course.exercises.iter().enumerate() {
        let starter = &exercise.starter;
        let resemblance = exercise.resemblance(text);
        let name_match = if format!("/{}", file.own_name).ends_with(&format!("/{}", starter.name)) {
            3
        } else if has_name_of(&file.own_name, exercise) {
            2
        } else {
            u8::from(is_source && names::is_copy_of(&file.own_name, &starter.name))
        };
        let resembles = resemblance > RESEMBLANCE;
        if !resembles && name_match == 0 {
            continue;
        }
        // A name is believed unless the file has nothing of that exercise, and much of another.
        let is_plausible = resembles || (name_match > 1 && resemblance > 0.0);
        // Exercises may declare the same names, and still differ in their text.
        let shared = starter.text.lines().filter(|line| lines.contains(line.trim())).count();
        let likeness = (resemblance, shared as f64 / starter.text.lines().count().max(1) as f64);
        matches.push(((is_plausible, name_match, likeness), index));
    }
    let best = matches.into_iter().reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, index)| index)
}

/// The index of the version that was handed in last, by the best evidence that there is.
fn latest(exercise: &Exercise, versions: &[Handed]) -> Option<usize> {
    let mut left: Vec<(usize, &Handed)> = versions.iter().enumerate().collect();
    let starter = &exercise.starter.name;
    keep_best(&mut left, |file| file.sent.clone());
    keep_best(&mut left, |file| names::kind(&file.own_name) != Kind::Html);
    // The starter often comes back beside the work, which then has another name.
    let has_renamed_work = left.iter().any(|(_, file)| {
        let is_numbered_copy = names::is_copy_of(&file.own_name, starter)
            && names::numbers(names::base(&file.own_name)) != names::numbers(names::base(starter));
        !has_name_of(&file.own_name, exercise) && !is_numbered_copy && !is_untouched(exercise, file)
    });
    if has_renamed_work {
        keep_best(&mut left, |file| !is_untouched(exercise, file));
    }
    // `sums.dfy` and `sums (1).dfy` are hand-ins, where `scratch.dfy` and `old/sums.dfy` are not.
    keep_best(&mut left, |file| names::is_copy_of(&file.own_name, starter));
    let places: HashSet<&str> = left.iter().map(|(_, file)| folder_of(&file.name)).collect();
    keep_best(&mut left, |file| !is_put_away(file, &places));

    let depth = left.iter().map(|(_, file)| file.modified.len()).max()?;
    for level in 0..depth {
        let time = |file: &Handed| file.modified.get(level).copied().unwrap_or_default();
        let newest = left.iter().map(|(_, file)| time(file)).max()?;
        left.retain(|(_, file)| time(file) + SAME_TIME >= newest);
    }
    keep_best(&mut left, |file| names::numbers(&file.name));
    keep_best(&mut left, |file| has_name_of(&file.own_name, exercise));
    left.last().map(|(index, _)| *index)
}

fn keep_best<Key: Ord>(files: &mut Vec<(usize, &Handed)>, key: impl Fn(&Handed) -> Key) {
    let best = files.iter().map(|(_, file)| key(file)).max();
    files.retain(|(_, file)| Some(key(file)) == best);
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether the file is in a plain folder, under one of the `places` that hold a version.
fn is_put_away(file: &Handed, places: &HashSet<&str>) -> bool {
    let mut folder = folder_of(&file.name);
    for _ in file.own_name.matches('/') {
        folder = folder_of(folder);
        if places.contains(folder) {
            return true;
        }
    }
    false
}

fn is_untouched(exercise: &Exercise, file: &Handed) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        lex(text).into_iter().map(|token| &text[token.span])
    }
    file.text.as_deref().is_ok_and(|text| words(text).eq(words(&exercise.starter.text)))
}
