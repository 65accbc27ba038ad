//! From a teacher's files to a course.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use laurel_core::source::SourceFile;
use laurel_core::verify::{DafnyVersion, Query, Scope};
use laurel_course::{Course, Exercise, Task, pairing};
use laurel_project::{Project, absolute, read, shown};
use laurel_proxy::dafny::Checker;

use super::discover;
use super::grader::checker_for;
use super::manifest::{self, Entry, Manifest};

/// A course, with where it came from. Its tasks are whole only after [`Self::finish`].
pub(crate) struct Material {
    pub(crate) course: Course,
    /// One for each exercise.
    pub(super) sources: Vec<Source>,
    /// Its entries have moved to the `sources`.
    manifest: Manifest,
    /// Whether the exercises were found in the folder, and not listed by the teacher.
    pub(super) is_discovered: bool,
}

/// An exercise as it is on disk.
pub(super) struct Source {
    pub(super) entry: Entry,
    pub(super) path: PathBuf,
    /// With any answers that it marks.
    pub(super) text: String,
    pub(super) solution: Option<PathBuf>,
    /// One for each of the exercise's libraries.
    pub(super) libraries: Vec<PathBuf>,
}

impl Material {
    pub(crate) fn of_folder(folder: &Path) -> Result<Self> {
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let path = folder.join(manifest::NAME);
        let is_discovered = !path.exists();
        let mut manifest = if is_discovered {
            discover::manifest_of(folder)?
        } else {
            Manifest::read(&path).with_context(|| format!("cannot read {}", shown(&path)))?
        };
        ensure!(!manifest.exercises.is_empty(), "{} lists no [[exercise]]", shown(&path));

        let (mut exercises, mut sources) = (Vec::<Exercise>::new(), Vec::new());
        for entry in std::mem::take(&mut manifest.exercises) {
            let (name, settings) = (entry.file.clone(), manifest.settings(&entry)?);
            let (mut exercise, source) = read_exercise(folder, entry, is_discovered)
                .with_context(|| format!("in the exercise {name}"))?;
            exercise.settings = settings;
            let is_new = exercises.iter().all(|other| other.starter.name != exercise.starter.name);
            ensure!(is_new, "the exercise {name} is listed twice");
            exercises.push(exercise);
            sources.push(source);
        }
        let course = Course {
            id: manifest.id.clone().unwrap_or_else(|| manifest.title.clone()),
            title: manifest.title.clone(),
            assessed: manifest.assessed.unwrap_or_default(),
            exercises,
        };
        Ok(Self { course, sources, manifest, is_discovered })
    }

    /// A course of one exercise. Without a `solution`, the file is a starter even if it has regions.
    pub(crate) fn of_starter(starter: &Path, solution: Option<&Path>) -> Result<Self> {
        let (file, libraries, mut source) = read_starter(starter, Entry::default())?;
        source.solution = solution.map(Path::to_owned);
        if solution.is_none() {
            source.solution = discover::solution_beside(starter, &source.text)?;
            if let Some(path) = &source.solution {
                eprintln!("note: {} shows what the starter leaves open.", shown(path));
            }
        }
        let solution = source.solution.as_deref().map(read).transpose()?;
        let mut exercise = Exercise::from_starter(file, solution, libraries)
            .with_context(|| format!("{} cannot be a starter", shown(starter)))?;
        if let Some(project) =
            laurel_project::load_self_contained(&[starter.to_owned()]).unwrap_or_default().first()
        {
            exercise.settings.options = crate::share::options(project, &[])?;
        }
        let title = exercise.title.clone();
        let course =
            Course { id: String::new(), title, assessed: false, exercises: vec![exercise] };
        Ok(Self {
            course,
            sources: vec![source],
            manifest: Manifest::default(),
            is_discovered: false,
        })
    }

    /// Settles what only Dafny can tell, once one of the `checkers` is found able to grade the course.
    pub(crate) async fn finish(&mut self, checkers: &[Checker]) -> Result<()> {
        for exercise in &self.course.exercises {
            let settings = &exercise.settings;
            let query = Query {
                files: exercise.files_with(&exercise.starter.text),
                scope: Scope::Resolve,
                options: settings.options.clone(),
                budget: settings.budget,
                priority: Default::default(),
            };
            let admitted = checker_for(exercise, checkers)?.admit(&query);
            admitted.with_context(|| format!("{} cannot be a starter", exercise.starter.name))?;
        }
        if self.is_discovered {
            self.pair_look_alikes(&checkers[0]).await?;
        }
        let exercises = self.course.exercises.iter_mut().zip(&self.sources);
        let finished = exercises.map(async |(exercise, source)| {
            let name = exercise.starter.name.clone();
            if source.entry.points.is_none() {
                let checker = checker_for(exercise, checkers)?;
                exercise
                    .find_tasks(checker)
                    .await
                    .with_context(|| format!("cannot check {name}"))?;
            }
            describe_tasks(exercise, &source.entry)
        });
        futures_util::future::try_join_all(finished).await?;
        Ok(())
    }

    /// Takes an exercise for the solution of another, where their names did not say so.
    async fn pair_look_alikes(&mut self, checker: &Checker) -> Result<()> {
        let exercises = &mut self.course.exercises;
        let mut is_solution = vec![false; exercises.len()];
        for starter in 0..exercises.len() {
            for other in 0..exercises.len() {
                let (own, candidate) = (&exercises[starter], &exercises[other]);
                let may_pair = starter != other
                    && !is_solution[starter]
                    && own.solution.is_none()
                    && candidate.solution.is_none()
                    && pairing::may_solve(own, candidate);
                if !may_pair || !pairing::solves(checker, own, candidate).await? {
                    continue;
                }
                eprintln!(
                    "note: {} is taken for the solution of {}.",
                    candidate.starter.name, own.starter.name
                );
                let solution = Some(candidate.starter.text.clone());
                let solved =
                    Exercise::from_kept(own.starter.clone(), solution, own.libraries.clone())?;
                exercises[starter] = solved;
                self.sources[starter].entry.solution = Some(self.sources[other].entry.file.clone());
                self.sources[starter].solution = Some(self.sources[other].path.clone());
                is_solution[other] = true;
            }
        }
        for index in (0..exercises.len()).rev().filter(|&index| is_solution[index]) {
            exercises.remove(index);
            self.sources.remove(index);
        }
        Ok(())
    }

    /// A `course.toml` that leaves neither the tasks nor the version of Dafny to be found again.
    pub(super) fn pinned_manifest(&self, dafny: DafnyVersion) -> Result<String> {
        let mut manifest = Manifest { dafny: Some(dafny.to_string()), ..self.manifest.clone() };
        for (exercise, source) in self.course.exercises.iter().zip(&self.sources) {
            let points = exercise.tasks.iter().map(|task| (task.name.clone(), task.points));
            manifest
                .exercises
                .push(Entry { points: Some(points.collect()), ..source.entry.clone() });
        }
        Ok(toml::to_string(&manifest)?)
    }
}

fn read_exercise(folder: &Path, entry: Entry, is_discovered: bool) -> Result<(Exercise, Source)> {
    let path = folder.join(&entry.file);
    let (file, libraries, mut source) = read_starter(&path, entry)?;
    source.solution = match &source.entry.solution {
        Some(name) => Some(absolute(&folder.join(name))?),
        None if is_discovered => None,
        None => discover::solution_beside(&path, &source.text)?,
    };
    let solution = source.solution.as_deref().map(read).transpose()?;
    let mut exercise = Exercise::from_kept(file, solution, libraries)?;
    exercise.title = source.entry.title.clone().unwrap_or(exercise.title);
    if let Some(points) = &source.entry.points {
        ensure!(!points.is_empty(), "`points` names no task");
        exercise.tasks.clear();
        for (name, &points) in points {
            ensure!(
                exercise.declares(name) || *name == exercise.starter.name,
                "the starter declares no {name}; a task's name includes its module and class"
            );
            ensure!(points.is_finite() && points >= 0.0, "{name} cannot be worth {points} points");
            exercise.tasks.push(Task::new(name, points));
        }
        exercise.sort_tasks();
    }
    Ok((exercise, source))
}

/// A file, and those that it includes. They are named from the course's folder, in which the entry
/// lists the file, unless they reach outside it.
pub(super) fn read_starter(
    path: &Path,
    entry: Entry,
) -> Result<(SourceFile, Vec<SourceFile>, Source)> {
    let project = Project::of_file(path)?;
    let program = project.program(&project.targets[0])?;
    let mut files: Vec<SourceFile> =
        program.iter().map(|&file| project.files[file].clone()).collect();
    let folder = entry.file.trim_start_matches("./").strip_suffix(&files[0].name);
    if let Some(folder) = folder.filter(|folder| !folder.contains("..")) {
        for file in &mut files {
            file.name.insert_str(0, folder);
        }
    }
    let starter = files.remove(0);
    let source = Source {
        entry,
        path: absolute(path)?,
        text: starter.text.clone(),
        solution: None,
        libraries: program[1..].iter().map(|&file| project.path(file).to_owned()).collect(),
    };
    Ok((starter, files, source))
}

/// Gives the tasks what the entry says of each.
fn describe_tasks(exercise: &mut Exercise, entry: &Entry) -> Result<()> {
    let position = |exercise: &Exercise, key: &str, name: &str| {
        let found = exercise.tasks.iter().position(|task| task.name == name);
        found.with_context(|| {
            format!("{} has {key} for {name}, which is none of its tasks", entry.file)
        })
    };
    for (name, hints) in entry.hints.iter().flatten() {
        let task = position(exercise, "hints", name)?;
        exercise.tasks[task].hints = hints.clone();
    }
    for name in entry.any_contract.iter().flatten() {
        let task = position(exercise, "any_contract", name)?;
        exercise.tasks[task].any_contract = true;
    }
    Ok(())
}
