//! A student's work on a course. The browser keeps it, and the same format is what is handed in.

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
