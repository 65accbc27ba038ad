//! Finds each student's text for each exercise. Nothing that a student hands in is an error here.

use std::fs;
use std::path::{Path, PathBuf};

use laurel_course::progress::Progress;
use laurel_course::{Course, Exercise};
use walkdir::WalkDir;

const MOST_BYTES: u64 = 4 << 20;
/// A misnamed file is taken for an exercise if it has more than this share of its declarations.
const RESEMBLANCE: f64 = 0.5;

pub(super) struct Submission {
    pub(super) student: String,
    /// One for each exercise of the course.
    pub(super) work: Vec<Option<Handed>>,
    /// The files that were not graded.
    pub(super) strays: Vec<Handed>,
}

pub(super) struct Handed {
    pub(super) name: String,
    /// The text, or why there is none.
    pub(super) text: Result<String, String>,
    pub(super) hints: Option<u32>,
}

/// What stands for each student: the paths themselves, or what a folder of students holds.
pub(super) fn students(course: &Course, paths: &[PathBuf], is_course: bool) -> Vec<PathBuf> {
    let expand = |path: &PathBuf| {
        let entries: Vec<PathBuf> = visible(path, 1).collect();
        let has_own = |exercise: &Exercise| {
            path.join(&exercise.starter.name).is_file()
                || entries.iter().any(|entry| is_named(exercise, &entry.to_string_lossy()))
        };
        let is_one = is_course && course.exercises.iter().any(has_own);
        if is_one || entries.is_empty() { vec![path.clone()] } else { entries }
    };
    paths.iter().flat_map(expand).collect()
}

/// `named` holds the paths that the teacher gave, which alone may be symbolic links.
pub(super) fn read(course: &Course, path: &Path, named: &[PathBuf]) -> Submission {
    let may_be_link = named.iter().any(|it| it == path);
    let is_folder = path.is_dir() && (may_be_link || !path.is_symlink());
    let mut files = Vec::new();
    for file in if is_folder { visible(path, 8).collect() } else { vec![path.to_owned()] } {
        let name = match file.strip_prefix(path) {
            Ok(inside) if is_folder => inside.to_string_lossy().replace('\\', "/"),
            _ => file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        };
        let lower = name.to_lowercase();
        if is_folder
            && (file.is_dir()
                || !(lower.contains(".dfy") || lower.ends_with(".json") || lower.ends_with(".txt")))
        {
            continue;
        }
        match text_of(&file, may_be_link && !is_folder) {
            Ok(json) if lower.ends_with(".json") => files.extend(unpack(name, &json)),
            text => files.push(Handed { name, text, hints: None }),
        }
    }
    let is_library = |file: &Handed| {
        let mut libraries = course.exercises.iter().flat_map(|it| &it.libraries);
        libraries.any(|it| base(&it.name) == base(&file.name))
            && !course.exercises.iter().any(|it| is_named(it, &file.name))
    };
    files.retain(|file| !(is_folder && is_library(file)));
    let work = assign(&course.exercises, &mut files);
    Submission { student: path.display().to_string(), work, strays: files }
}

/// Takes from `files` the one for each exercise: by its path, its name, or else what it declares.
fn assign(exercises: &[Exercise], files: &mut Vec<Handed>) -> Vec<Option<Handed>> {
    if let ([_], [_]) = (exercises, &files[..]) {
        return vec![files.pop()];
    }
    let likeness = |exercise: &Exercise, file: &Handed| match &file.text {
        _ if file.name == exercise.starter.name => 3.0,
        _ if is_named(exercise, &file.name) => 2.0,
        Ok(text) => exercise.resemblance(text),
        Err(_) => 0.0,
    };
    let mut pairs = Vec::new();
    for (index, file) in files.iter().enumerate() {
        pairs.extend(
            exercises
                .iter()
                .map(|it| likeness(it, file))
                .zip(0..)
                .map(|(score, it)| (score, it, index)),
        );
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut left: Vec<Option<Handed>> = files.drain(..).map(Some).collect();
    let mut work: Vec<Option<Handed>> = exercises.iter().map(|_| None).collect();
    for (_, exercise, file) in pairs.into_iter().filter(|(score, ..)| *score > RESEMBLANCE) {
        let slot: &mut Option<Handed> = &mut work[exercise];
        *slot = slot.take().or_else(|| left[file].take());
    }
    files.extend(left.into_iter().flatten());
    work
}

pub(super) fn is_named(exercise: &Exercise, name: &str) -> bool {
    base(name).eq_ignore_ascii_case(base(&exercise.starter.name))
}

fn base(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

fn unpack(name: String, json: &str) -> Vec<Handed> {
    match Progress::from_json(json) {
        Ok(progress) => {
            let answers = progress.answers.into_iter();
            answers
                .map(|it| Handed { name: it.exercise, text: Ok(it.text), hints: Some(it.hints) })
                .collect()
        }
        Err(why) => vec![Handed { name, text: Err(why.to_string()), hints: None }],
    }
}

fn visible(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| {
        !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.file_name() != "__MACOSX"
    });
    walk.flatten().map(walkdir::DirEntry::into_path)
}

fn text_of(file: &Path, may_be_link: bool) -> Result<String, String> {
    let unreadable = |error: std::io::Error| format!("The file cannot be read: {error}.");
    // A link could point at the teacher's solution.
    let kind =
        if may_be_link { file.metadata() } else { file.symlink_metadata() }.map_err(unreadable)?;
    if !kind.is_file() {
        return Err("It is a link or a device, and not a plain file.".to_owned());
    } else if kind.len() > MOST_BYTES {
        return Err(format!("The file is larger than {} MiB.", MOST_BYTES >> 20));
    }
    String::from_utf8(fs::read(file).map_err(unreadable)?)
        .map_err(|_| "The file is not UTF-8 text. Save it as UTF-8.".to_owned())
}
