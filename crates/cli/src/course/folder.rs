//! From a teacher's folder to a course.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use laurel_core::source::SourceFile;
use laurel_course::{Course, Exercise, Rung, Task, has_regions};
use laurel_project::{Project, shown};

use super::manifest::{self, Entry, Manifest};

/// What makes a starter's name that of its solution.
const SUFFIXES: [&str; 6] = ["_solution", "-solution", ".solution", "Solution", "_sol", "-sol"];

/// A course whose tasks are still to be found, where its manifest does not list them.
pub(crate) struct Material {
    pub(crate) course: Course,
    /// For each exercise, what the manifest says of it.
    pub(super) entries: Vec<Entry>,
}

impl Material {
    pub(crate) fn of_folder(folder: &Path) -> Result<Self> {
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let path = folder.join(manifest::NAME);
        if !path.exists() {
            return Self::new(folder, discover(folder)?);
        }
        let manifest =
            Manifest::read(&path).with_context(|| format!("cannot read {}", shown(&path)))?;
        ensure!(!manifest.exercises.is_empty(), "{} lists no [[exercise]]", shown(&path));
        Self::new(folder, manifest)
    }

    /// A course of one exercise. Without a `solution`, the file is a starter even if it has regions.
    pub(crate) fn of_starter(starter: &Path, solution: Option<&Path>) -> Result<Self> {
        let beside = solution_beside(starter).filter(|_| solution.is_none());
        if let Some(path) = &beside {
            eprintln!("note: {} shows what the starter leaves open.", shown(path));
        }
        let solution = solution.or(beside.as_deref()).map(laurel_project::read).transpose()?;
        let (file, libraries) = program(starter, "")?;
        let mut exercise = Exercise::from_starter(file, solution, libraries)
            .with_context(|| format!("{} cannot be a starter", shown(starter)))?;
        if let Some(config) = laurel_project::load_self_contained(&[starter.to_owned()])
            .ok()
            .and_then(|it| it.into_iter().next())
        {
            exercise.settings.options = crate::share::options(&config, &[])?;
        }
        let course = Course {
            id: String::new(),
            title: String::new(),
            assessed: false,
            exercises: vec![exercise],
        };
        Ok(Self { course, entries: vec![Entry::default()] })
    }

    fn new(folder: &Path, manifest: Manifest) -> Result<Self> {
        let mut exercises: Vec<Exercise> = Vec::new();
        for entry in &manifest.exercises {
            let mut exercise = exercise(folder, entry)
                .with_context(|| format!("in the exercise {}", entry.file))?;
            exercise.settings = manifest.settings(entry)?;
            let is_new = exercises.iter().all(|other| other.starter.name != exercise.starter.name);
            ensure!(is_new, "the exercise {} is listed twice", entry.file);
            exercises.push(exercise);
        }
        let id = manifest.id.unwrap_or_else(|| manifest.title.clone());
        let assessed = manifest.assessed.unwrap_or_default();
        Ok(Self {
            course: Course { id, title: manifest.title, assessed, exercises },
            entries: manifest.exercises,
        })
    }
}

/// Refuses a course that would serve, as a library, a solution that it withholds.
pub(crate) fn check_secrecy(course: &Course) -> Result<()> {
    let withheld =
        course.exercises.iter().filter(|it| course.assessed || it.settings.ladder < Rung::Answer);
    for secret in withheld {
        for exercise in &course.exercises {
            let leaks =
                exercise.libraries.iter().any(|it| Some(&it.text) == secret.solution.as_ref());
            ensure!(
                !leaks,
                "{} includes the solution of {}, which would show it to students",
                exercise.starter.name,
                secret.starter.name
            );
        }
    }
    Ok(())
}

fn exercise(folder: &Path, entry: &Entry) -> Result<Exercise> {
    let path = folder.join(&entry.file);
    let (file, libraries) = program(&path, &entry.file)?;
    let solution =
        entry.solution.as_ref().map(|name| folder.join(name)).or_else(|| solution_beside(&path));
    let mut exercise = match solution {
        Some(solution) => {
            Exercise::from_starter(file, Some(laurel_project::read(&solution)?), libraries)?
        }
        None => Exercise::from_marked(file, libraries)?,
    };
    exercise.title = entry.title.clone().unwrap_or(exercise.title);
    if let Some(points) = &entry.points {
        ensure!(!points.is_empty(), "`points` names no task");
        exercise.tasks.clear();
        for (name, &points) in points {
            let is_known = exercise.declares(name) || *name == exercise.starter.name;
            ensure!(
                is_known,
                "the starter declares no {name}; a task's name includes its module and class"
            );
            ensure!(points.is_finite() && points >= 0.0, "{name} cannot be worth {points} points");
            exercise.tasks.push(Task::new(name, points));
        }
        exercise.sort_tasks();
    }
    Ok(exercise)
}

/// A file, and those that it includes. They are named from the course's folder, in which the file
/// is `listed`, unless they reach outside it.
fn program(path: &Path, listed: &str) -> Result<(SourceFile, Vec<SourceFile>)> {
    let project = Project::of_file(path)?;
    let mut files: Vec<SourceFile> = project
        .program(&project.targets[0])?
        .into_iter()
        .map(|it| project.files[it].clone())
        .collect();
    let folder = listed
        .trim_start_matches("./")
        .strip_suffix(&files[0].name)
        .filter(|it| !it.contains(".."));
    files.iter_mut().for_each(|file| file.name.insert_str(0, folder.unwrap_or_default()));
    Ok((files.remove(0), files))
}

fn solution_beside(starter: &Path) -> Option<PathBuf> {
    let (stem, name) = (starter.file_stem()?.to_str()?, starter.file_name()?);
    let renamed =
        SUFFIXES.iter().map(|suffix| starter.with_file_name(format!("{stem}{suffix}.dfy")));
    renamed.chain([starter.with_file_name("solutions").join(name)]).find(|path| path.is_file())
}

/// The manifest of a folder that has none. Each file is an exercise, unless it is the solution of
/// another or is only included.
pub(super) fn discover(folder: &Path) -> Result<Manifest> {
    let folder = laurel_project::absolute(folder)?;
    let files = laurel_project::files_under(&folder, "dfy")?;
    let solutions: HashSet<PathBuf> =
        files.iter().filter_map(|file| solution_beside(file)).collect();
    let mut included = HashSet::new();
    for file in &files {
        let project = Project::of_file(file)?;
        included.extend((1..project.files.len()).map(|index| project.path(index).to_owned()));
    }
    let name = |path: &Path| {
        path.strip_prefix(&folder).unwrap_or(path).to_string_lossy().replace('\\', "/")
    };
    let mut exercises = Vec::new();
    for file in files.iter().filter(|file| !solutions.contains(*file)) {
        let solution = solution_beside(file);
        if solution.is_some()
            || !included.contains(file)
            || has_regions(&laurel_project::read(file)?)
        {
            exercises.push(Entry {
                file: name(file),
                solution: solution.as_deref().map(name),
                ..Entry::default()
            });
        }
    }
    ensure!(!exercises.is_empty(), "{} has no Dafny programs (.dfy files) in it", shown(&folder));
    let title = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Manifest { format: manifest::FORMAT, title, exercises, ..Manifest::default() })
}
