//! From a teacher's files, as they are, to an exercise.
//!
//! A solution shows what the starter leaves open: whatever it drops may be dropped, and where it
//! adds code or a specification, so may the student. Without one, that is read from the starter.

use laurel_core::source::SourceFile;
use laurel_syntax::{Span, lex, parse};

use crate::bad_starter::BadStarter;
use crate::exercise::{Exercise, Settings, Task};
use crate::gate::open_members;
use crate::regions;
use crate::template::Template;

impl Exercise {
    /// An exercise with the default settings, and one point for each thing that may be left open,
    /// until [`Self::find_tasks`] has asked Dafny. The starter need not resolve.
    /// Any regions that it marks are open, whatever they hold.
    pub fn from_starter(
        starter: SourceFile,
        solution: Option<String>,
        libraries: Vec<SourceFile>,
    ) -> Result<Self, BadStarter> {
        let text = regions::with_holes(&starter.text, &regions::find(&starter.text)?);
        if let Some(error) = parse(&text).errors.first() {
            return Err(BadStarter::at(&text, error.span, &error.message));
        } else if lex(&starter.text).is_empty() {
            return Err(BadStarter::at(&text, Span::empty(0), "there is no declaration"));
        }
        let name = starter.name.rsplit('/').next().unwrap_or_default();
        let mut exercise = Self {
            title: name.trim_end_matches(".dfy").to_owned(),
            template: Template::new(text, solution.as_deref()),
            starter,
            libraries,
            solution,
            tasks: Vec::new(),
            settings: Settings::default(),
            vacuous_in_solution: Default::default(),
        };
        exercise.tasks = open_members(&exercise).into_iter().map(task).collect();
        Ok(exercise)
    }

    /// An exercise from a file as the teacher keeps it. Students get its marked regions empty, and
    /// what those hold is the solution unless there is another.
    pub fn from_kept(
        file: SourceFile,
        solution: Option<String>,
        libraries: Vec<SourceFile>,
    ) -> Result<Self, BadStarter> {
        if !regions::marks_answers(&file.text) {
            return Self::from_starter(file, solution, libraries);
        }
        let emptied = regions::emptied(&file.text, &regions::find(&file.text)?);
        let solution = solution.unwrap_or_else(|| file.text.clone());
        let mut exercise = Self::from_starter(file, Some(solution), libraries)?;
        exercise.starter.text = emptied;
        Ok(exercise)
    }

    /// Puts the tasks in the starter's order.
    pub fn sort_tasks(&mut self) {
        let starter = self.snapshot(&self.template.text);
        self.tasks.sort_by_key(|task| starter.find(&task.name));
    }

    /// The declarations whose specification is partly the student's to write.
    pub fn open_specifications(&self) -> Vec<&str> {
        self.template.open_specifications()
    }

    /// Whether the starter declares something of this qualified name.
    pub fn declares(&self, name: &str) -> bool {
        let starter = self.snapshot(&self.template.text);
        starter.find(name).is_some_and(|id| starter[id].file == 0)
    }

    /// The share of the starter's declarations that `text` has too, from 0 to 1.
    pub fn resemblance(&self, text: &str) -> f64 {
        let names = |text| laurel_syntax::outline(&parse(text)).into_iter().map(|decl| decl.name);
        let (own, other): (Vec<_>, Vec<_>) =
            (names(&self.template.text).collect(), names(text).collect());
        own.iter().filter(|name| other.contains(name)).count() as f64 / own.len().max(1) as f64
    }
}

fn task(name: String) -> Task {
    Task::new(name, 1.0)
}
