//! Reads a class as it is handed in, and finds each student's text for each exercise.
//!
//! Nothing that a student hands in is an error here: what cannot be read carries its reason.
//! Archives are read in memory, so no name in one ever becomes a path on disk.
//!
//! A path becomes an `upload`, `class` splits that into students, `files` reads what one student
//! sent, and `choose` picks the file that counts for each exercise.

mod archive;
mod choose;
mod class;
mod entry;
mod files;
mod names;
mod online_text;
mod platforms;
mod upload;

use std::io;
use std::path::{Path, PathBuf};

use laurel_course::Course;

pub use self::choose::Ignored;
pub use self::class::Folders;
pub use self::files::Handed;
pub use self::platforms::Person;
use self::upload::Upload;

pub struct Class {
    pub submissions: Vec<Submission>,
    /// What was passed over as no student's work, for the teacher to know.
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct Submission {
    /// The student's name and id where a platform gives them, and otherwise the path.
    pub label: String,
    /// More than one for a group's work.
    pub people: Vec<Person>,
    /// The file that counts, for each exercise of the course.
    pub work: Vec<Option<Handed>>,
    pub ignored: Vec<Ignored>,
}

/// A path that the teacher named is not there, or may not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}", path.display())]
pub struct BadPath {
    path: PathBuf,
    source: io::Error,
}

/// Each path holds one student's work, or that of a whole class.
pub fn read_class(course: &Course, paths: &[PathBuf], folders: Folders) -> Result<Class, BadPath> {
    let uploads = paths.iter().map(|path| upload_at(path)).collect::<Result<_, _>>()?;
    let (students, notes) = class::split(course, uploads, folders);
    let submissions = students.iter().map(|uploads| submission(course, uploads)).collect();
    Ok(Class { submissions, notes })
}

/// Whatever the path holds is one student's work.
pub fn read_student(course: &Course, path: &Path) -> Result<Submission, BadPath> {
    Ok(submission(course, &[upload_at(path)?]))
}

fn upload_at(path: &Path) -> Result<Upload, BadPath> {
    Upload::at(path).map_err(|source| BadPath { path: path.to_owned(), source })
}

/// The `uploads` are one student's, and there is at least one.
fn submission(course: &Course, uploads: &[Upload]) -> Submission {
    let (work, ignored) = choose::choose(course, files::read(uploads));
    let first = &uploads[0];
    let (label, people) = match &first.sender {
        Some(sender) => (sender.label(), sender.people.clone()),
        None => {
            let name = if first.is_folder { &first.name } else { names::stem(&first.name) };
            (first.shown.clone(), vec![Person { name: name.to_owned(), id: String::new() }])
        }
    };
    Submission { label, people, work, ignored }
}
