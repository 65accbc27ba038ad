//! Refuses a course that would show students an answer which it is meant to withhold.

use std::path::Path;

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use laurel_course::{Exercise, Rung, check_markers, grade, marks_answers, pairing};
use laurel_project::shown;
use laurel_proxy::dafny::Checker;
use laurel_syntax::{LineIndex, outline, parse};
use laurel_terminal::plain;

use super::grader::checker_for;
use super::material::{Material, Source};

impl Material {
    /// Finds the leaks that show in the files themselves.
    pub(crate) fn check_secrecy(&self) -> Result<()> {
        let mut leaks = self.included_answers();
        if self.course.assessed {
            for (exercise, source) in self.course.exercises.iter().zip(&self.sources) {
                leaks.extend(doubtful_markers(exercise, source));
                let is_unpaired = self.is_discovered && exercise.solution.is_none();
                if is_unpaired && pairing::is_named_as_solution(&source.entry.file) {
                    let reason = "this is named as a solution and solves no starter, so it would be served as an exercise; move it away, or list the exercises in course.toml";
                    leaks.push(at(&source.path, 1, reason));
                }
            }
        }
        refuse(leaks)
    }

    /// Also has Dafny find the tasks of an assessed course that are done in their starters.
    pub(crate) async fn check_secrecy_with(&self, checkers: &[Checker]) -> Result<()> {
        self.check_secrecy()?;
        if !self.course.assessed {
            return Ok(());
        }
        let exercises = self.course.exercises.iter().zip(&self.sources);
        let leaks = exercises.map(async |(exercise, source)| {
            let starter = grade(checker_for(exercise, checkers)?, exercise, &exercise.starter.text).await?;
            let leak = |task| {
                let reason = format!("`{task}` already passes, so its answer would be served; mark the answer, pair the file with its starter, or leave the task out of `points` in course.toml");
                at(&source.path, line_of(&source.text, task), &reason)
            };
            anyhow::Ok(starter.free_tasks().map(leak).collect::<Vec<_>>())
        });
        refuse(try_join_all(leaks).await?.concat())
    }

    /// Included files are shown to students as they are on disk.
    fn included_answers(&self) -> Vec<String> {
        let mut leaks = Vec::new();
        let exercises = || self.course.exercises.iter().zip(&self.sources);
        let is_withheld =
            |exercise: &Exercise| self.course.assessed || exercise.settings.ladder < Rung::Answer;
        for (exercise, source) in exercises() {
            for (library, path) in exercise.libraries.iter().zip(&source.libraries) {
                let secret = exercises().find(|(secret, kept)| {
                    let is_marked = kept.path == *path && marks_answers(&library.text);
                    is_withheld(secret)
                        && (is_marked || secret.solution.as_ref() == Some(&library.text))
                });
                let name = &exercise.starter.name;
                if let Some((secret, _)) = secret {
                    let secret = &secret.starter.name;
                    leaks.push(at(path, 1, &format!("{name} includes the solution of {secret}, which would show it to students")));
                } else if self.course.assessed && marks_answers(&library.text) {
                    leaks.push(at(
                        path,
                        1,
                        &format!("{name} includes this file, which would show its marked answers"),
                    ));
                }
            }
        }
        leaks
    }
}

/// The first doubtful marker of the starter, and that of each file which it includes.
pub(super) fn doubtful_markers(exercise: &Exercise, source: &Source) -> Vec<String> {
    let libraries = source.libraries.iter().zip(exercise.libraries.iter().map(|file| &file.text));
    let files = [(&source.path, &source.text)].into_iter().chain(libraries);
    let doubt = |(path, text): (_, &String)| {
        let fault = check_markers(text).err()?;
        Some(at(path, fault.line, &fault.reason))
    };
    files.map(|(path, text)| (path.as_path(), text)).filter_map(doubt).collect()
}

fn refuse(mut leaks: Vec<String>) -> Result<()> {
    leaks.sort();
    leaks.dedup();
    ensure!(
        leaks.is_empty(),
        "the course would show answers to students:\n  {}",
        plain(&leaks.join("\n  "))
    );
    Ok(())
}

fn at(path: &Path, line: usize, reason: &str) -> String {
    format!("{}:{line}: {reason}", shown(path))
}

fn line_of(text: &str, name: &str) -> usize {
    let found = outline(&parse(text)).into_iter().find(|declaration| declaration.name == name);
    found.map_or(0, |declaration| LineIndex::new(text).line(declaration.name_span.start)) + 1
}
