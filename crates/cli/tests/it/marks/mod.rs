//! The points that submissions get, in process and on one warm Dafny.

mod contracts;
mod definitions;
mod proofs;
mod tasks;

use laurel_course::{Exercise, Grade, Status, grade};
use laurel_syntax::SourceFile;
use laurel_testing::SharedDafny;

/// An exercise with the tasks that the grader finds in it.
struct Sheet(Exercise);

impl Sheet {
    async fn new(starter: &str, solution: Option<&str>) -> Self {
        let (file, solution) = (SourceFile::new("sheet.dfy", starter), solution.map(str::to_owned));
        let mut exercise = Exercise::from_starter(file, solution, Vec::new()).unwrap();
        // On a busy machine the clock could otherwise run out before the count of resources does.
        exercise.settings.budget.seconds = Some(500);
        exercise.find_tasks(&SharedDafny::best()).await.unwrap();
        Self(exercise)
    }

    fn tasks(&self) -> Vec<&str> {
        self.0.tasks.iter().map(|task| task.name.as_str()).collect()
    }

    /// Asserts each task's status, written `+` for a pass, `-` for a failure, `?` for a review and
    /// `~` for one that is marked later, and that the remarks behind them hold `words`.
    async fn marks(&self, text: &str, expected: &str, words: &str) -> Grade {
        let grade = grade(&SharedDafny::best(), &self.0, text).await.unwrap();
        let (found, said) = (statuses(&grade), reasons(&grade));
        assert!(found == expected && said.contains(words), "{found} for\n{text}\n{said}");
        grade
    }
}

fn statuses(grade: &Grade) -> String {
    let sign = |status| match status {
        Status::Pass => '+',
        Status::Fail => '-',
        Status::NeedsReview => '?',
        Status::MarkedLater => '~',
    };
    grade.marks.iter().map(|mark| sign(mark.status())).collect()
}

fn reasons(grade: &Grade) -> String {
    let charged = grade.marks.iter().flat_map(|mark| [&mark.faults, &mark.reviews, &mark.deferred]);
    charged.flatten().map(|&index| grade.remarks[index].diagnostic.message.clone() + "\n").collect()
}

/// The text with `/*1*/`, `/*2*/` and so on replaced by the `parts`.
fn filled(text: &str, parts: &[&str]) -> String {
    let fill =
        |text: String, (number, part): (usize, &&str)| text.replace(&format!("/*{number}*/"), part);
    (1..).zip(parts).fold(text.to_owned(), fill)
}
