//! Which of a teacher's files is the solution of which.
//!
//! Two files belong together if they declare the same things. A name such as `solutions_2024.dfy`
//! says which of them holds the answers, and where no name does, Dafny is asked.

use std::collections::BTreeSet;

use laurel_core::source::SourceFile;
use laurel_core::verify::{Verifier, VerifierError};
use laurel_syntax::{lex, outline, parse};

use crate::exercise::Exercise;
use crate::grade;

const SOLUTION_WORDS: [&str; 10] =
    ["solution", "solutions", "sol", "sols", "soln", "solns", "solved", "answer", "answers", "ans"];
const STARTER_WORDS: [&str; 16] = [
    "starter",
    "starters",
    "task",
    "tasks",
    "exercise",
    "exercises",
    "question",
    "questions",
    "problem",
    "problems",
    "template",
    "skeleton",
    "handout",
    "student",
    "students",
    "todo",
];

/// What a file is to the course.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// With the index of its solution.
    Starter(Option<usize>),
    Solution,
}

/// The role of each file, as far as names and declarations tell it.
pub fn roles(files: &[SourceFile]) -> Vec<Role> {
    let declared: Vec<_> = files.iter().map(|file| declarations(&file.text)).collect();
    let mut fits = Vec::new();
    for (starter, own) in files.iter().enumerate() {
        for (solution, other) in files.iter().enumerate() {
            let fit = Fit::of((&own.name, &declared[starter]), (&other.name, &declared[solution]));
            fits.extend(fit.map(|fit| (fit, starter, solution)));
        }
    }
    fits.sort_by(|a, b| b.0.cmp(&a.0));

    let mut roles = vec![Role::Starter(None); files.len()];
    let mut best_use: Vec<Option<Bond>> = vec![None; files.len()];
    for (fit, starter, solution) in fits {
        if roles[starter] == Role::Solution || matches!(roles[solution], Role::Starter(Some(_))) {
            continue;
        }
        // One file may answer several sheets whole. One that is named for a sheet is that sheet's.
        let is_free = best_use[solution]
            .is_none_or(|bond| bond == fit.bond && bond != Bond::MostDeclarations);
        if is_free && roles[starter] == Role::Starter(None) {
            roles[starter] = Role::Starter(Some(solution));
            best_use[solution].get_or_insert(fit.bond);
        }
        // A second solution is no exercise either.
        roles[solution] = Role::Solution;
    }
    roles
}

/// Whether the names alone make `solution` that of `starter`: they differ only in words such as
/// "tasks" and "solutions".
pub fn is_named_for(starter: &str, solution: &str) -> bool {
    let subject = |path: &str| {
        let mut words = words(path);
        words
            .retain(|word| !SOLUTION_WORDS.contains(&&**word) && !STARTER_WORDS.contains(&&**word));
        words
    };
    solution_words(solution) > solution_words(starter) && subject(starter) == subject(solution)
}

/// Whether a path says that it holds answers.
pub fn is_named_as_solution(path: &str) -> bool {
    solution_words(path) > 0
}

/// Whether `other` declares all that the starter does, so that it may be its solution.
pub fn may_solve(starter: &Exercise, other: &Exercise) -> bool {
    let [own, others] = [starter, other].map(|exercise| declarations(&exercise.starter.text));
    let mut own = own.iter().filter(|name| *name != "Main").peekable();
    own.peek().is_some() && own.all(|name| others.contains(name))
}

/// Whether `other` has done what the starter leaves to do. Neither is known to have a solution.
pub async fn solves(
    verifier: &impl Verifier,
    starter: &Exercise,
    other: &Exercise,
) -> Result<bool, VerifierError> {
    let (before, after) =
        (unfinished(verifier, starter).await?, unfinished(verifier, other).await?);
    if before.is_empty() && after.is_empty() {
        // A starter that only lacks its contracts is one that Dafny accepts.
        return Ok(only_adds(&starter.starter.text, &other.starter.text));
    }
    // What both leave without a body is an axiom.
    let program = other.snapshot(&other.starter.text);
    let is_axiom = |name: &String| program.find(name).is_some_and(|id| program.body(id).is_none());
    Ok(after.len() < before.len() && after.is_subset(&before) && after.iter().all(is_axiom))
}

async fn unfinished(
    verifier: &impl Verifier,
    exercise: &Exercise,
) -> Result<BTreeSet<String>, VerifierError> {
    let mut exercise = exercise.clone();
    exercise.find_tasks(verifier).await?;
    let grade = grade(verifier, &exercise, &exercise.starter.text).await?;
    let done: Vec<&str> = grade.free_tasks().collect();
    let tasks = exercise.tasks.iter().map(|task| task.name.clone());
    Ok(tasks.filter(|task| !done.contains(&task.as_str())).collect())
}

/// Whether `longer` is `shorter` with tokens put in.
fn only_adds(shorter: &str, longer: &str) -> bool {
    let (few, many) = (lex(shorter), lex(longer));
    let mut rest = many.iter();
    few.len() < many.len()
        && few.iter().all(|token| rest.any(|other| longer[other.span] == shorter[token.span]))
}

/// How well a file suits as a starter's solution. A greater one suits better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    bond: Bond,
    /// The percentage of all the two files' declarations that both have.
    overlap: usize,
    shared_words: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bond {
    /// Only the names agree, as they do when the student is to declare everything.
    NameAlone,
    MostDeclarations,
    AllDeclarations,
    NameAndDeclarations,
}

type Declared<'a> = (&'a str, &'a BTreeSet<String>);

impl Fit {
    fn of((starter, own): Declared<'_>, (solution, others): Declared<'_>) -> Option<Self> {
        if solution_words(solution) <= solution_words(starter) {
            return None;
        }
        let shared = own.intersection(others).count();
        let has_most = 2 * shared > own.len();
        let (own_words, other_words) = (words(starter), words(solution));
        let shared_words = own_words.iter().filter(|word| other_words.contains(word)).count();
        let is_named = is_named_for(starter, solution);
        let bond = if is_named && has_most {
            Bond::NameAndDeclarations
        } else if is_named && shared_words == own_words.len() {
            Bond::NameAlone
        } else if own.is_subset(others) && own.iter().any(|name| name != "Main") {
            Bond::AllDeclarations
        } else if has_most {
            Bond::MostDeclarations
        } else {
            return None;
        };
        Some(Self { bond, overlap: 100 * shared / own.union(others).count().max(1), shared_words })
    }
}

fn declarations(text: &str) -> BTreeSet<String> {
    outline(&parse(text)).into_iter().map(|declaration| declaration.name).collect()
}

fn solution_words(path: &str) -> usize {
    words(path).iter().filter(|word| SOLUTION_WORDS.contains(&word.as_str())).count()
}

/// The words and numbers of a path, in lower case: `week`, `2`, `sort`, `solution`.
fn words(path: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    for c in stem.replace("Solution", " Solution").chars() {
        if (last.is_lowercase() && c.is_uppercase()) || last.is_numeric() != c.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        last = c;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
