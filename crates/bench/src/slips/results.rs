//! What came of each program's slip, and the totals.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::making::Kind;

#[derive(Serialize, Deserialize)]
pub(super) struct Measured {
    pub(super) id: String,
    pub(super) seed: u64,
    pub(super) time_limit: f64,
    /// `None` if no slip that was drawn made the program fail.
    pub(super) answer: Option<Answer>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Answer {
    pub(super) kind: Kind,
    /// Whether every failing member got a repair or a cause.
    pub(super) is_answered: bool,
    /// For the whole file, with the search for suggestions.
    pub(super) seconds: f64,
}

impl Measured {
    pub(super) fn parse(line: &str) -> Result<Self> {
        Ok(serde_json::from_str(line)?)
    }
}

pub(super) fn print_totals(results: &[Measured]) {
    let tally = |all: &[&Answer]| {
        format!("{} of {}", all.iter().filter(|it| it.is_answered).count(), all.len())
    };
    let mut answers: Vec<&Answer> = results.iter().flat_map(|it| &it.answer).collect();
    answers.sort_by_key(|answer| answer.kind);
    println!();
    for same in answers.chunk_by(|one, next| one.kind == next.kind) {
        println!("{:<15}{}", format!("{:?}", same[0].kind), tally(same));
    }
    println!("In {} programs, every failing member got a repair or a cause.", tally(&answers));
    answers.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
    if let Some(middle) = answers.get(answers.len() / 2) {
        println!("The median time for a program was {:.1} s.", middle.seconds);
    }
}
