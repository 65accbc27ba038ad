//! Tells one student's work from a whole class's, and gathers each student's uploads.

use std::collections::{HashMap, HashSet};
use std::slice;

use laurel_course::Course;

use crate::entry::{Allowance, MIB};
use crate::names::{self, Kind};
use crate::platforms::{self, GRADESCOPE_METADATA, Sender, Sent};
use crate::upload::Upload;
use crate::{choose, files};

/// How many folders and archives may be wrapped around a class.
const MOST_WRAPPERS: usize = 4;

/// What a folder that the teacher names stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folders {
    /// One student if it holds a file that is named as an exercise, and otherwise a class.
    ByTheirFiles,
    AlwaysClasses,
}

/// How much it takes for an upload to be a class.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// The teacher named it.
    Named,
    /// It is all that a folder or an archive holds.
    Alone,
    /// It stands where a student's work would, so only a platform's download is a class here.
    InAClass,
}

struct Splitter<'a> {
    course: &'a Course,
    folders: Folders,
    notes: Vec<String>,
}

/// Each student's uploads, and notes on what is nobody's.
pub(crate) fn split(
    course: &Course,
    named: Vec<Upload>,
    folders: Folders,
) -> (Vec<Vec<Upload>>, Vec<String>) {
    let mut splitter = Splitter { course, folders, notes: Vec::new() };
    let is_alone = named.len() == 1;
    let mut uploads = Vec::new();
    for upload in splitter.identify(named) {
        // The name of a whole download may look like that of one student's file.
        let may_be_class = upload.sender.is_none() || (is_alone && upload.is_archive());
        let class = if may_be_class { splitter.class_in(&upload, Place::Named, 0) } else { None };
        uploads.extend(class.unwrap_or_else(|| vec![upload]));
    }
    (by_student(uploads), splitter.notes)
}

fn by_student(uploads: Vec<Upload>) -> Vec<Vec<Upload>> {
    let mut students: Vec<Vec<Upload>> = Vec::new();
    let mut places = HashMap::new();
    for upload in uploads {
        let key = (
            upload.sender.is_some(),
            upload.sender.as_ref().map_or(upload.shown.clone(), Sender::label),
        );
        let place = *places.entry(key).or_insert(students.len());
        if place == students.len() {
            students.push(Vec::new());
        }
        if students[place].iter().all(|other| other.shown != upload.shown) {
            students[place].push(upload);
        }
    }
    students
}

impl Splitter<'_> {
    /// The students' uploads in `upload`, or `None` if all of it is one student's.
    fn class_in(&mut self, upload: &Upload, place: Place, depth: usize) -> Option<Vec<Upload>> {
        if depth > MOST_WRAPPERS {
            return None;
        }
        let notes_before = self.notes.len();
        let children = self.identify(upload.children(&mut match place {
            Place::InAClass => Allowance::for_a_student(),
            Place::Named | Place::Alone => Allowance::for_a_class(),
        }));
        let is_named_folder = place == Place::Named && upload.is_folder;
        let senders: HashSet<String> =
            children.iter().filter_map(|child| Some(child.sender.as_ref()?.label())).collect();
        let has_own_work = self.has_exercise(&children)
            && !(is_named_folder && self.folders == Folders::AlwaysClasses);

        let class = if senders.len() > 1 {
            Some(self.students_among(children, depth))
        } else if place == Place::InAClass || has_own_work || children.is_empty() {
            None
        } else if senders.len() == 1 || is_named_folder || self.are_rivals(&children) {
            Some(self.students_among(children, depth))
        } else if let [only] = &children[..] {
            self.class_in(only, Place::Alone, depth + 1)
        } else {
            None
        };
        if class.is_none() {
            self.notes.truncate(notes_before);
        }
        class
    }

    fn students_among(&mut self, children: Vec<Upload>, depth: usize) -> Vec<Upload> {
        let is_download = children.iter().any(|child| child.sender.is_some());
        let is_alone = children.len() == 1;
        let mut students = Vec::new();
        for child in children {
            if child.sender.is_some() {
                students.push(child);
                continue;
            }
            let is_prose = matches!(names::kind(&child.name), Kind::Document | Kind::Unknown);
            if is_download && is_prose && !child.is_folder {
                self.pass_over(&child);
                continue;
            }
            let place = if is_alone && child.is_archive() { Place::Alone } else { Place::InAClass };
            students.extend(self.class_in(&child, place, depth + 1).unwrap_or_else(|| vec![child]));
        }
        students
    }

    fn has_exercise(&self, children: &[Upload]) -> bool {
        let has_path = |path: &str| {
            let Some((folder, rest)) = path.split_once('/') else { return false };
            let folder = children.iter().find(|child| child.name == folder);
            folder.is_some_and(|folder| folder.entries.iter().any(|entry| entry.path == rest))
        };
        children.iter().any(|child| self.names_an_exercise(&child.name))
            || self.course.exercises.iter().any(|exercise| has_path(&exercise.starter.name))
    }

    fn names_an_exercise(&self, name: &str) -> bool {
        self.course.exercises.iter().any(|exercise| choose::has_name_of(name, exercise))
    }

    /// Whether two of the uploads answer one exercise, as those of one student seldom do.
    fn are_rivals(&self, uploads: &[Upload]) -> bool {
        if uploads.len() < 2 {
            return false;
        }
        let mut answered = HashSet::new();
        uploads.iter().any(|upload| {
            let files = files::read(slice::from_ref(upload));
            let own: HashSet<usize> =
                files.iter().filter_map(|file| choose::exercise_of(self.course, file)).collect();
            own.into_iter().any(|exercise| !answered.insert(exercise))
        })
    }

    /// Finds the senders of uploads that lie side by side, and drops what is no student's.
    fn identify(&mut self, mut uploads: Vec<Upload>) -> Vec<Upload> {
        let listed = self.gradescope_senders(&uploads);
        for upload in &mut uploads {
            let from_canvas = if upload.is_folder { None } else { platforms::canvas(&upload.name) };
            let from_moodle = platforms::moodle(&upload.name);
            upload.sender = listed.get(&upload.name).cloned().or(from_moodle).or(from_canvas);
        }
        self.forget_false_canvas_names(&mut uploads);
        let is_paperwork = |upload: &Upload| {
            upload.sender.is_none() && !upload.is_folder && names::is_paperwork(&upload.name)
        };
        if uploads.iter().all(is_paperwork) {
            return uploads;
        }
        let (paperwork, work): (Vec<_>, Vec<_>) = uploads.into_iter().partition(is_paperwork);
        for upload in paperwork.iter().filter(|upload| upload.name != GRADESCOPE_METADATA) {
            self.pass_over(upload);
        }
        work
    }

    fn gradescope_senders(&mut self, uploads: &[Upload]) -> HashMap<String, Sender> {
        let is_metadata =
            |upload: &&Upload| !upload.is_folder && upload.name == GRADESCOPE_METADATA;
        let Some(metadata) = uploads.iter().find(is_metadata) else { return HashMap::new() };
        let text = files::text_of(&metadata.entries[0], 256 * MIB, &mut Allowance::for_a_class());
        let senders =
            text.and_then(|text| platforms::gradescope(&text).map_err(|why| why.to_string()));
        senders.unwrap_or_else(|why| {
            self.notes.push(format!("{} names no students: {why}", metadata.shown));
            HashMap::new()
        })
    }

    /// Canvas gives no two files one number, so `sheet_3_2024_ann.dfy` beside `sheet_3_2024_bo.dfy`
    /// is not its work. Nor is the name of an exercise.
    fn forget_false_canvas_names(&self, uploads: &mut [Upload]) {
        let number = |upload: &Upload| {
            let sender = upload.sender.as_ref()?;
            let Sent::AsFile(number) = sender.sent else { return None };
            let is_genuine = self.names_an_exercise(sender.file_name.as_deref()?);
            if is_genuine { None } else { Some((sender.label(), number)) }
        };
        let mut uses = HashMap::<_, usize>::new();
        for number in uploads.iter().filter_map(number) {
            *uses.entry(number).or_default() += 1;
        }
        for upload in uploads {
            let is_shared = number(upload).is_some_and(|number| uses[&number] > 1);
            if is_shared || self.names_an_exercise(&upload.name) {
                upload.sender = None;
            }
        }
    }

    fn pass_over(&mut self, upload: &Upload) {
        self.notes.push(format!("{} was not taken for a student's work.", upload.shown));
    }
}
