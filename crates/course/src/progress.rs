//! A student's work on a course. The browser keeps it, and the same format is what is handed in.

use std::mem;

use laurel_core::source::SourceFile;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    format: u32,
    /// The course's id.
    pub course: String,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The name of the exercise's starter.
    pub exercise: String,
    pub text: String,
    /// How many hints were shown.
    pub hints: u32,
    /// What the page found `text` to earn. Anyone can write this, so grading never reads it.
    pub points: Option<f64>,
    /// The starter that `text` was begun from. The first release did not store it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub starter: Option<String>,
    /// The student's texts for earlier starters, kept until they discard them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub set_aside: Vec<String>,
}

impl Answer {
    /// The answer of a student who has not begun.
    pub fn new(starter: &SourceFile) -> Self {
        Self {
            exercise: starter.name.clone(),
            text: starter.text.clone(),
            hints: 0,
            points: None,
            starter: Some(starter.text.clone()),
            set_aside: Vec::new(),
        }
    }

    /// This stored answer, now that the starter is `current`. One without edits becomes the new
    /// starter. One with edits keeps them, and is [outdated](Self::is_outdated).
    #[must_use]
    pub fn following(mut self, current: &str) -> Self {
        let has_changed = self.is_outdated(current);
        if has_changed && !self.has_edits() {
            current.clone_into(&mut self.text);
            self.points = None;
        }
        if self.starter.is_none() || self.text == current {
            self.starter = Some(current.to_owned());
        }
        self
    }

    /// Whether it was begun from another starter than `current`.
    pub fn is_outdated(&self, current: &str) -> bool {
        self.starter.as_deref().is_some_and(|starter| !starter.lines().eq(current.lines()))
    }

    pub fn has_edits(&self) -> bool {
        self.starter.as_deref().is_none_or(|starter| !starter.lines().eq(self.text.lines()))
    }

    /// Whether it has edits that the page has not graded.
    pub fn is_unchecked(&self) -> bool {
        self.points.is_none() && self.has_edits()
    }

    /// Goes on with the student's text as the answer to the `current` starter.
    pub fn keep_text(&mut self, current: &str) {
        self.starter = Some(current.to_owned());
    }

    /// Begins again from the `current` starter, and sets the student's text aside.
    pub fn start_from(&mut self, current: &str) {
        self.set_aside.push(mem::replace(&mut self.text, current.to_owned()));
        (self.starter, self.points) = (Some(current.to_owned()), None);
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("It is of format {0}, which needs a later version of Laurel.")]
    Newer(u32),
    #[error("It is not work that the playground saved: {0}.")]
    Damaged(String),
}

impl Progress {
    pub fn new(course: &str, answers: Vec<Answer>) -> Self {
        Self { format: FORMAT, course: course.to_owned(), answers }
    }

    pub fn from_json(json: &str) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let json = json.trim_start_matches('\u{feff}');
        let damaged = |error: serde_json::Error| Unreadable::Damaged(error.to_string());
        match serde_json::from_str::<Version>(json).map_err(damaged)?.format {
            format if format > FORMAT => Err(Unreadable::Newer(format)),
            _ => serde_json::from_str(json).map_err(damaged),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("progress is plain data")
    }
}
