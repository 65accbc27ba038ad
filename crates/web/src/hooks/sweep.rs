//! Runs a [`Sweep`], and makes all of its repairs as one change.

use std::rc::Rc;

use yew::prelude::*;

use super::repair::use_repair;
use crate::state::run::{Run, Status};
use crate::state::sweep::Sweep;
use crate::state::workspace::{Change, Workspace};
use crate::worker::protocol::{Endpoint, Search};

#[derive(Clone)]
pub(crate) struct SweepHandle {
    /// The latest sweep, for as long as the program is the one that it began or ended with.
    pub(crate) latest: Option<Rc<Sweep>>,
    /// Takes the search for any one member, and the names of all.
    pub(crate) start: Callback<((Endpoint, Search), Vec<String>)>,
    /// Keeps the repairs that have been found.
    pub(crate) stop: Callback<()>,
}

impl SweepHandle {
    pub(crate) fn is_running(&self) -> bool {
        self.latest.as_ref().is_some_and(|sweep| sweep.member().is_some())
    }
}

#[hook]
pub(super) fn use_sweep(workspace: &UseReducerHandle<Workspace>) -> SweepHandle {
    let repair = use_repair();
    let state = use_state(|| None::<Rc<Sweep>>);
    let request = use_mut_ref(|| None::<(Endpoint, Search)>);

    let (set, edit, searcher, asked) =
        (state.setter(), workspace.dispatcher(), repair.clone(), request.clone());
    let proceed = Callback::from(move |sweep: Sweep| {
        let next = sweep.member().cloned().zip(asked.borrow().clone());
        if let Some((member, (endpoint, search))) = next {
            let report = if sweep.to == sweep.from { search.report.clone() } else { None };
            let program = sweep.to.clone();
            searcher.start.emit((endpoint, Search { program, member, report, ..search }));
        } else {
            searcher.forget.emit(());
            edit.dispatch(Change::Patch { from: sweep.from.clone(), to: sweep.to.clone() });
        }
        set.set(Some(sweep.into()));
    });

    let program = &workspace.program;
    let fits = |sweep: &Rc<Sweep>| match sweep.member() {
        Some(_) => sweep.from == *program,
        None => sweep.to == *program,
    };
    let latest = (*state).clone().filter(fits);
    let running = latest.clone().filter(|sweep| sweep.member().is_some());
    let is_overtaken = running.is_none() && state.as_ref().is_some_and(|it| it.member().is_some());
    let (forget, set) = (repair.forget.clone(), state.setter());
    use_effect_with(is_overtaken, move |&is_overtaken| {
        if is_overtaken {
            forget.emit(());
            set.set(None);
        }
    });

    // The first repair is taken, with no wait for alternatives.
    let settled = repair.run.clone().filter(|live| {
        live.status != Status::Searching || !Run::Live(live.clone()).trace().repairs.is_empty()
    });
    let (so_far, next) = (running.clone(), proceed.clone());
    use_effect_with(settled.as_ref().map(|live| live.member.clone()), move |_| {
        if let Some((sweep, live)) = so_far.zip(settled) {
            next.emit(Sweep::clone(&sweep).after(&Run::Live(live)));
        }
    });

    let start = proceed.reform(move |(first, members): ((Endpoint, Search), _)| {
        let program = first.1.program.clone();
        request.replace(Some(first));
        Sweep::new(program, members)
    });
    let stop = Callback::from(move |()| {
        if let Some(sweep) = &running {
            proceed.emit(Sweep::clone(sweep).stopped());
        }
    });
    SweepHandle { latest, start, stop }
}
