//! A repair that the panes can draw: one that this page ran, or a recording of one.

use std::rc::Rc;

use laurel_core::event::Event;
use laurel_core::source::{Insertion, insert};
use laurel_share::{Examples, Moment, NotRecorded};

use super::trace::Trace;
use super::workspace::Program;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Run {
    Live(Rc<LiveRun>),
    Recorded(Rc<Recording>),
}

/// A repair whose events come from this page's worker. It cannot be deserialised.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LiveRun {
    /// The exact program that the search began with.
    pub(crate) program: Rc<Program>,
    pub(crate) status: Status,
    /// In milliseconds since 1970.
    pub(crate) began: u64,
    examples: Examples,
    trace: Trace,
    moments: Vec<Rc<Moment>>,
}

/// Events that anyone may have written. Nothing in them is shown as verified.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recording {
    /// The program that the events claim to be about.
    pub(crate) program: Rc<Program>,
    /// The part of `source` that has been played.
    pub(crate) trace: Trace,
    pub(crate) source: Rc<laurel_share::Recording>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Searching,
    Finished,
    Cancelled,
    /// The proxy, Dafny or the worker failed, for this reason.
    Failed(String),
}

/// How a run relates to the program now in the editor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Fit {
    #[default]
    Current,
    /// The program is the run's, with the repair of this index made.
    Applied(usize),
    /// The program has changed in some other way, so the run says nothing of it.
    Outdated,
}

impl Run {
    /// Which to show of a view's own latest run and one that it was given.
    pub(crate) fn latest(own: Option<Rc<LiveRun>>, given: Option<Self>) -> Option<Self> {
        let Some(own) = own else { return given };
        let is_superseded = match &given {
            Some(Self::Live(other)) => other.began > own.began,
            Some(Self::Recorded(_)) => own.is_abandoned(),
            None => false,
        };
        if is_superseded { given } else { Some(Self::Live(own)) }
    }

    pub(crate) fn program(&self) -> &Rc<Program> {
        match self {
            Self::Live(run) => &run.program,
            Self::Recorded(recording) => &recording.program,
        }
    }

    pub(crate) fn trace(&self) -> &Trace {
        match self {
            Self::Live(run) => &run.trace,
            Self::Recorded(recording) => &recording.trace,
        }
    }

    pub(crate) fn is_recorded(&self) -> bool {
        matches!(self, Self::Recorded(_))
    }

    /// Whether more events are to come. A recording that is being replayed has no ending yet.
    pub(crate) fn is_searching(&self) -> bool {
        match self {
            Self::Live(run) => run.status == Status::Searching,
            Self::Recorded(recording) => recording.trace.ending.is_none(),
        }
    }

    pub(crate) fn fit(&self, program: &Rc<Program>) -> Fit {
        if program == self.program() {
            return Fit::Current;
        }
        let made = |&index: &usize| self.program_with(Some(index)).as_ref() == Some(program);
        (0..self.trace().repairs.len()).find(made).map_or(Fit::Outdated, Fit::Applied)
    }

    /// The run's program with the repair of this index made, or with none.
    pub(crate) fn program_with(&self, repair: Option<usize>) -> Option<Rc<Program>> {
        let original = self.program();
        let Some(index) = repair else { return Some(original.clone()) };
        let files = insert(&original.files, &self.trace().repairs.get(index)?.insertions).ok()?;
        Some(Rc::new(Program { files, dafny: original.dafny, options: original.options.clone() }))
    }

    /// What has been added to the run's program, in a program that fits it so.
    pub(crate) fn insertions(&self, fit: Fit) -> &[Insertion] {
        match fit {
            Fit::Applied(index) => &self.trace().repairs[index].insertions,
            Fit::Current | Fit::Outdated => &[],
        }
    }
}

impl LiveRun {
    pub(crate) fn new(program: Rc<Program>, examples: Examples, began: u64) -> Self {
        Self {
            program,
            status: Status::Searching,
            began,
            examples,
            trace: Trace::default(),
            moments: Vec::new(),
        }
    }

    /// Whether it was cancelled before it had found anything.
    fn is_abandoned(&self) -> bool {
        self.status == Status::Cancelled && self.trace.repairs.is_empty()
    }

    /// `at` is in milliseconds since the run began.
    pub(crate) fn push(&mut self, at: u32, event: Event) {
        self.trace.push(event.clone());
        self.moments.push(Rc::new(Moment { at, event }));
    }

    /// What of the run may leave the page.
    pub(crate) fn recording(&self) -> Result<laurel_share::Recording, NotRecorded> {
        let moments = self.moments.iter().map(|moment| Moment::clone(moment)).collect();
        laurel_share::Recording::of(moments, &self.program.files, self.examples)
    }
}

#[cfg(test)]
mod tests {
    use laurel_core::event::Repair;
    use laurel_core::source::SourceFile;
    use laurel_core::verify::DafnyVersion;

    use super::*;

    fn program(text: &str) -> Rc<Program> {
        Rc::new(Program::new(vec![SourceFile::new("a.dfy", text)]))
    }

    #[test]
    fn the_later_run_is_shown_and_an_abandoned_one_leaves_the_recording() {
        let live = |began| Rc::new(LiveRun::new(program(""), Examples::Shared, began));
        for (own, given) in [(1, 2), (2, 1)] {
            let shown = Run::latest(Some(live(own)), Some(Run::Live(live(given))));
            assert_eq!(shown, Some(Run::Live(live(2))));
        }

        let source = laurel_share::Recording { moments: Vec::new(), omitted: 0, withheld: false };
        let recording = Some(Run::recorded(program(""), source));
        assert_eq!(Run::latest(Some(live(1)), recording.clone()), Some(Run::Live(live(1))));
        let cancelled = LiveRun { status: Status::Cancelled, ..Rc::unwrap_or_clone(live(1)) };
        assert_eq!(Run::latest(Some(cancelled.into()), recording.clone()), recording);
    }

    #[test]
    fn a_run_fits_only_its_own_program_with_or_without_a_repair() {
        let mut run = LiveRun::new(program("{}"), Examples::Shared, 0);
        run.push(
            0,
            Event::Repaired(Repair {
                member: "L".into(),
                dafny: DafnyVersion { major: 4, minor: 11, patch: 0 },
                hints: Vec::new(),
                insertions: vec![Insertion { file: 0, offset: 1, text: "x".into() }],
                leans_on: Vec::new(),
            }),
        );
        let run = Run::Live(run.into());
        assert_eq!(run.fit(&program("{}")), Fit::Current);
        assert_eq!(run.fit(&program("{x}")), Fit::Applied(0));
        assert_eq!(run.fit(&program("{x} ")), Fit::Outdated);

        let mut other_options = program("{}");
        Rc::make_mut(&mut other_options).options.function_syntax_3 = true;
        assert_eq!(run.fit(&other_options), Fit::Outdated);
    }
}
