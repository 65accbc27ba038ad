//! One search for each variant. They run in turn, so as to take one place in the proxy's queue.

use std::rc::Rc;

use laurel_core::model::Variant;
use yew::prelude::*;

use super::repair::use_repair;
use crate::state::run::{LiveRun, Status};
use crate::state::workspace::Program;
use crate::worker::protocol::{Endpoint, Search};

type Request = (Endpoint, Search);

#[derive(Clone)]
pub(crate) struct Trials {
    /// In the order of `Variant::ALL`, as far as they have got.
    runs: Vec<Rc<LiveRun>>,
    pub(crate) is_running: bool,
    pub(crate) start: Callback<Request>,
    pub(crate) cancel: Callback<()>,
}

impl Trials {
    pub(crate) fn of(&self, member: &str, variant: Variant) -> Option<&Rc<LiveRun>> {
        let run = self.runs.get(Variant::ALL.iter().position(|&each| each == variant)?)?;
        (run.member == member).then_some(run)
    }
}

#[derive(Clone)]
struct Series {
    request: Request,
    /// The runs before the latest.
    earlier: Vec<Rc<LiveRun>>,
}

/// The trials are given up when `program` changes.
#[hook]
pub(super) fn use_trials(program: &Rc<Program>) -> Trials {
    let repair = use_repair();
    let series = use_state(|| None::<Series>);

    let (set_series, start_search) = (series.setter(), repair.start.clone());
    let proceed = Callback::from(move |next: Series| {
        if let Some(&variant) = Variant::ALL.get(next.earlier.len()) {
            let (endpoint, search) = next.request.clone();
            set_series.set(Some(next));
            start_search.emit((endpoint, Search { variant, ..search }));
        }
    });
    let (so_far, next) = ((*series).clone(), proceed.clone());
    let finished = repair.run.clone().filter(|run| run.status == Status::Finished);
    use_effect_with(finished, move |finished| {
        if let Some((mut series, run)) = so_far.zip(finished.clone()) {
            series.earlier.push(run);
            next.emit(series);
        }
    });
    let (set_series, cancel) = (series.setter(), repair.cancel.clone());
    use_effect_with(program.clone(), move |_| {
        set_series.set(None);
        cancel.emit(());
    });

    let runs = series.iter().flat_map(|series| series.earlier.iter().chain(&repair.run));
    Trials {
        runs: runs.cloned().collect(),
        is_running: repair.is_searching(),
        start: proceed.reform(|request| Series { request, earlier: Vec::new() }),
        cancel: repair.cancel,
    }
}
