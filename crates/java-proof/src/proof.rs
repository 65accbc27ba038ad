//! What became of a method. These types are also the format of `laurel contracts prove --json`.

use laurel_java::{MethodId, Project, Refusal};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Proof {
    #[serde(skip)]
    pub id: MethodId,
    pub name: String,
    pub line: usize,
    pub status: Status,
    /// What a conditional proof takes on trust, each as a noun phrase.
    pub leans_on: Vec<Note>,
    /// What is not proved, or not translated.
    pub errors: Vec<Note>,
    pub counterexample: Option<Counterexample>,
    /// The clauses that were found for its loops, each at its loop.
    pub added: Vec<Note>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Proved,
    Conditional,
    /// It was proved from a contradiction, such as a precondition that nothing meets.
    Vacuous,
    /// Dafny confirmed inputs that break it.
    Refuted,
    NotProved,
    /// It has a construct outside the subset, and so is not proved.
    NotTranslated,
    OutOfTime,
}

/// Something that is said of a line of Java, as the file was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    pub path: String,
    pub line: usize,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Counterexample {
    pub inputs: Vec<Input>,
    /// What the method returns, if that bears on it.
    pub result: Option<String>,
    /// The fields and arrays that have other values by the time it goes wrong.
    pub changed: Vec<Input>,
    /// What goes wrong.
    pub breach: Note,
}

/// A parameter or a field, and its value as Java writes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Input {
    pub name: String,
    pub value: String,
}

impl Proof {
    pub(crate) fn new(project: &Project, id: MethodId, status: Status) -> Self {
        let (name, line) = (project.title(id), project.outline(id).line);
        let (leans_on, errors, counterexample, added) = Default::default();
        Self { id, name, line, status, leans_on, errors, counterexample, added }
    }

    /// Whether it is proved, if only conditionally.
    pub fn holds(&self) -> bool {
        matches!(self.status, Status::Proved | Status::Conditional)
    }
}

impl Note {
    pub(crate) fn new(project: &Project, (file, line): (usize, usize), message: String) -> Self {
        Self { path: project.files()[file].name.clone(), line, message }
    }

    pub(crate) fn of_refusal(project: &Project, Refusal { file, line, message }: &Refusal) -> Self {
        Self::new(project, (*file, *line), message.clone())
    }
}

impl Counterexample {
    /// Such as "With `x = 1`, it returns `2`." Empty if there are no values to tell.
    pub fn circumstances(&self) -> String {
        let listed = |all: &[Input]| {
            let each = all.iter().map(|Input { name, value }| format!("`{name} = {value}`"));
            each.collect::<Vec<_>>().join(", ")
        };
        let call = match (self.inputs.is_empty(), &self.result) {
            (true, None) => None,
            (true, Some(result)) => Some(format!("It returns `{result}`.")),
            (false, None) => Some(format!("It fails with {}.", listed(&self.inputs))),
            (false, Some(result)) => {
                Some(format!("With {}, it returns `{result}`.", listed(&self.inputs)))
            }
        };
        let state =
            (!self.changed.is_empty()).then(|| format!("By then {}.", listed(&self.changed)));
        call.into_iter().chain(state).collect::<Vec<_>>().join(" ")
    }
}
