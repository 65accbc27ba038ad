//! A repair that the panes can draw: one that this page ran, or a recording of one.

use std::rc::Rc;

use laurel_core::event::Event;
use laurel_core::source::inserting;
use laurel_share::{Examples, Moment, NotRecorded};
use laurel_syntax::Edit;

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
    pub(crate) member: String,
    pub(crate) status: Status,
    /// From 1, while other people's checks keep Dafny busy.
    pub(crate) place_in_queue: Option<usize>,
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

/// A change to the program that a run offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Offer {
    /// The repair of this index.
    Repair(usize),
    /// The suggested change of this index, to a specification or to code.
    Suggestion(usize),
    /// The proof as far as it got, with its open cases marked.
    Skeleton,
}

/// How a run relates to the program now in the editor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Fit {
    #[default]
    Current,
    /// The program is the run's, with this change made.
    Applied(Offer),
    /// The program has changed in some other way, so the run says nothing of it.
    Outdated,
}

impl Run {
    /// Which to show of the latest live run and a recording.
    pub(crate) fn latest(live: Option<Rc<LiveRun>>, recording: Option<Self>) -> Option<Self> {
        let live = live.filter(|live| recording.is_none() || !live.is_abandoned());
        live.map(Self::Live).or(recording)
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

    /// Why the search is slow, in a sentence, or nothing if it does not wait for others.
    pub(crate) fn hold_up(&self) -> String {
        let Self::Live(run) = self else { return String::new() };
        let sentence = |place| format!("Dafny is busy, and you are number {place} in the queue.");
        run.place_in_queue.map(sentence).unwrap_or_default()
    }

    pub(crate) fn fit(&self, program: &Rc<Program>) -> Fit {
        if program == self.program() {
            return Fit::Current;
        }
        let trace = self.trace();
        let mut offers = (0..trace.repairs.len())
            .map(Offer::Repair)
            .chain((0..trace.suggestions.len()).map(Offer::Suggestion))
            .chain([Offer::Skeleton]);
        let made = offers.find(|&offer| self.program_with(Some(offer)).as_ref() == Some(program));
        made.map_or(Fit::Outdated, Fit::Applied)
    }

    /// The run's program with this change made, or with none.
    pub(crate) fn program_with(&self, offer: Option<Offer>) -> Option<Rc<Program>> {
        let original = self.program();
        let Some(offer) = offer else { return Some(original.clone()) };
        let files = self.edit(offer)?.apply(&original.files).ok()?;
        Some(Rc::new(Program { files, dafny: original.dafny, options: original.options.clone() }))
    }

    pub(crate) fn edit(&self, offer: Offer) -> Option<Edit> {
        let trace = self.trace();
        Some(match offer {
            Offer::Repair(index) => inserting(&trace.repairs.get(index)?.insertions),
            Offer::Suggestion(index) => trace.suggestions.get(index)?.edit(),
            Offer::Skeleton => inserting(&trace.outline.as_ref()?.skeleton),
        })
    }
}

impl LiveRun {
    pub(crate) fn new(program: Rc<Program>, member: String, examples: Examples) -> Self {
        Self {
            program,
            member,
            status: Status::Searching,
            place_in_queue: None,
            examples,
            trace: Trace::default(),
            moments: Vec::new(),
        }
    }

    /// Whether it was cancelled before it had found anything.
    pub(crate) fn is_abandoned(&self) -> bool {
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
    use laurel_core::source::{Insertion, SourceFile};
    use laurel_core::verify::DafnyVersion;

    use super::*;

    fn program(text: &str) -> Rc<Program> {
        Rc::new(Program::new(vec![SourceFile::new("a.dfy", text)]))
    }

    #[test]
    fn a_live_run_is_shown_and_an_abandoned_one_leaves_the_recording() {
        let live = || Rc::new(LiveRun::new(program(""), "L".into(), Examples::Shared));
        let source = laurel_share::Recording { moments: Vec::new(), omitted: 0, withheld: false };
        let recording = Some(Run::recorded(program(""), source));
        assert_eq!(Run::latest(Some(live()), recording.clone()), Some(Run::Live(live())));
        let cancelled = LiveRun { status: Status::Cancelled, ..Rc::unwrap_or_clone(live()) };
        assert_eq!(Run::latest(Some(cancelled.into()), recording.clone()), recording);
    }

    #[test]
    fn a_run_fits_only_its_own_program_with_or_without_a_repair() {
        let mut run = LiveRun::new(program("{}"), "L".into(), Examples::Shared);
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
        assert_eq!(run.fit(&program("{x}")), Fit::Applied(Offer::Repair(0)));
        assert_eq!(run.fit(&program("{x} ")), Fit::Outdated);

        let mut other_options = program("{}");
        Rc::make_mut(&mut other_options).options.function_syntax_3 = true;
        assert_eq!(run.fit(&other_options), Fit::Outdated);
    }
}
