//! From paths on a command line to Java files.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use laurel_core::source::SourceFile;
use laurel_java::{MethodId, Project};

use crate::paths::{absolute, files_under, has_extension, shown};
use crate::source::read;

/// Java files that were named together, and so may use each other.
pub struct Sources {
    pub project: Project,
    /// That of each of the project's files.
    pub paths: Vec<PathBuf>,
    /// The name of each other file, and why it could not be read.
    pub unread: Vec<(String, String)>,
}

/// Whether the paths name Java: a `.java` file, or folders with Java and no Dafny in them.
pub fn is_meant(paths: &[PathBuf]) -> bool {
    let holds = |path, extension| files_under(path, extension).is_ok_and(|files| !files.is_empty());
    paths.iter().any(|path| has_extension(path, "java"))
        || paths.iter().all(|path| holds(path, "java") && !holds(path, "dfy"))
}

impl Sources {
    pub fn load(named: &[PathBuf]) -> Result<Self> {
        let mut all = Vec::new();
        for path in named {
            ensure!(path.exists(), "there is no {}", path.display());
            if path.is_dir() {
                let found = files_under(&absolute(path)?, "java")?;
                ensure!(!found.is_empty(), "there are no .java files in {}", path.display());
                all.extend(found);
            } else {
                ensure!(has_extension(path, "java"), "{} is not a .java file", path.display());
                all.push(absolute(path)?);
            }
        }
        all.sort();
        all.dedup();
        let (mut files, mut paths, mut unread) = (Vec::new(), Vec::new(), Vec::new());
        for path in all {
            match read(&path) {
                Ok(text) => {
                    files.push(SourceFile::new(shown(&path), text));
                    paths.push(path);
                }
                Err(why) => unread.push((shown(&path), format!("{why:#}"))),
            }
        }
        let project = Project::new(files);
        // Among other files an empty one is legal Java, and does no harm.
        if unread.is_empty() && (0..paths.len()).all(|file| project.is_blank(file)) {
            let names: Vec<&str> = project.files().iter().map(|file| file.name.as_str()).collect();
            bail!("there is no Java code in {}", names.join(", "));
        }
        Ok(Self { project, paths, unread })
    }

    /// Why a file is not Java through and through, if it is not.
    pub fn problem(&self, file: usize) -> Option<String> {
        let name = &self.project.files()[file].name;
        let (line, why) = self.project.syntax_error(file)?;
        Some(format!("{name}:{line}: this is not Java that Laurel can read. {why}"))
    }

    pub fn problems(&self) -> Vec<String> {
        let unread = self.unread.iter().map(|(_, why)| why.clone());
        unread.chain((0..self.paths.len()).filter_map(|file| self.problem(file))).collect()
    }
}

/// Each method of a project, after its file.
pub fn methods(project: &Project) -> impl Iterator<Item = (usize, MethodId)> {
    (0..project.files().len())
        .flat_map(|file| project.methods_in(file).into_iter().map(move |id| (file, id)))
}
