//! Between what the page holds and what a link or a recording file holds.

use std::rc::Rc;

use laurel_share::{NotRecorded, Snapshot};

use super::run::{Recording, Run};
use super::workspace::{Program, Workspace};

impl Program {
    pub(crate) fn snapshot(&self, target: Option<String>) -> Snapshot {
        let Self { files, dafny, options } = self.clone();
        Snapshot { files, target, dafny, options, recording: None }
    }
}

impl Workspace {
    /// What a snapshot opens as. Nothing of the reader's goes into it.
    pub(crate) fn of_snapshot(snapshot: Snapshot) -> (Self, Option<Run>) {
        let Snapshot { files, target, dafny, options, recording } = snapshot;
        let workspace = Self { target, ..Self::new(Program { files, dafny, options }) };
        let run = recording.map(|source| Run::recorded(workspace.program.clone(), source));
        let diagnosis = run.as_ref().and_then(|run| run.trace().diagnosis.as_ref());
        let active = diagnosis.map_or(0, |diagnosis| diagnosis.member.location.file);
        (Self { active, ..workspace }, run)
    }
}

impl Run {
    pub(crate) fn recorded(program: Rc<Program>, source: laurel_share::Recording) -> Self {
        let trace = source.events().cloned().collect();
        Self::Recorded(Rc::new(Recording { program, trace, source: source.into() }))
    }

    /// The program as it was before the run, with what of the run may leave the page.
    pub(crate) fn snapshot(&self) -> Result<Snapshot, NotRecorded> {
        let recording = match self {
            Self::Live(run) => run.recording()?,
            Self::Recorded(recording) => recording.source.passed_on(&recording.program.files)?,
        };
        let (dafny, member) = recording.diagnosis().ok_or(NotRecorded::Unfinished)?;
        let program = self.program().snapshot(Some(member.name.clone()));
        Ok(Snapshot { dafny: Some(dafny), recording: Some(recording), ..program })
    }

    /// Whether it is a recording that leaves out what may quote its author's example files.
    pub(crate) fn is_withheld(&self) -> bool {
        matches!(self, Self::Recorded(recording) if recording.source.withheld)
    }

    /// How many candidates a recording left out.
    pub(crate) fn omitted(&self) -> usize {
        match self {
            Self::Recorded(recording) if !self.is_searching() => recording.source.omitted,
            _ => 0,
        }
    }
}

impl Recording {
    /// As it stood after this many moments.
    pub(crate) fn played_to(&self, moments: usize) -> Self {
        let trace = self.source.events().take(moments).cloned().collect();
        Self { program: self.program.clone(), trace, source: self.source.clone() }
    }
}
