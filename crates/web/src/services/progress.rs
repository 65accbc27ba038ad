//! Where a student's answers are kept: one key for each, so that two tabs seldom write the same.

use std::cell::RefCell;

use laurel_course::progress::{Answer, Progress};
use laurel_course::{Course, Exercise};

use super::storage::Store;
use crate::state::table::Table;

pub(crate) struct Notebook {
    course: String,
    /// The answers that the browser would not store.
    unsaved: RefCell<Table<String, Answer>>,
}

impl Notebook {
    pub(crate) fn of(course: &Course) -> Self {
        Self { course: course.id.clone(), unsaved: RefCell::default() }
    }

    pub(crate) fn is_at_risk(&self) -> bool {
        !self.unsaved.borrow().is_empty()
    }

    /// The starter, until the student has changed it.
    pub(crate) fn answer(&self, exercise: &Exercise) -> Answer {
        let name = &exercise.starter.name;
        let stored =
            || Progress::from_json(&Store::Browser.get(&self.key(name))?).ok()?.answers.pop();
        match self.unsaved.borrow().get(name).cloned().or_else(stored) {
            Some(answer) => answer.following(&exercise.starter.text),
            None => Answer::new(&exercise.starter),
        }
    }

    /// Changes the answer as it is stored now, which another tab may have written.
    pub(crate) fn change(&self, exercise: &Exercise, change: impl FnOnce(&mut Answer)) {
        let old = self.answer(exercise);
        let mut new = old.clone();
        change(&mut new);
        if new == old {
            return;
        }
        let key = self.key(&old.exercise);
        // What a later version stored is not this one's to replace.
        let is_foreign =
            Store::Browser.get(&key).is_some_and(|json| Progress::from_json(&json).is_err());
        if !is_foreign
            && Store::Browser.set(&key, &Progress::new(&self.course, vec![new.clone()]).to_json())
        {
            self.unsaved.borrow_mut().remove(&old.exercise);
        } else {
            self.unsaved.borrow_mut().insert(old.exercise, new);
        }
    }

    fn key(&self, exercise: &str) -> String {
        format!("laurel.course.{}/{exercise}", self.course)
    }
}
