//! The workspace and all that is under way on it. It lives above the views, which only draw it, so
//! a change of view loses nothing.

use std::rc::Rc;

use laurel_core::model::Variant;
use laurel_core::source::SourceFile;
use yew::prelude::*;

use super::execution::{ExecutionHandle, use_execution};
use super::repair::{RepairHandle, use_repair};
use super::sweep::{SweepHandle, use_sweep};
use super::trials::{Trials, use_trials};
use crate::state::run::{Fit, Run};
use crate::state::stepping::Stepping;
use crate::state::workspace::{Change, Workspace};

#[derive(Clone)]
pub(crate) struct Bench {
    pub(crate) workspace: UseReducerHandle<Workspace>,
    /// Changes whenever another workspace is opened, which ends what was under way.
    pub(crate) generation: u32,
    pub(crate) repair: RepairHandle,
    /// The latest repair in this workspace or, before there is one, its recording.
    pub(crate) run: Option<Run>,
    /// How that run stands to the workspace's program.
    pub(crate) fit: Fit,
    pub(crate) sweep: SweepHandle,
    pub(crate) trials: Trials,
    pub(crate) execution: ExecutionHandle,
    /// The failing run that is being stepped through, for as long as the program is the one it ran.
    pub(crate) stepping: Option<Stepping>,
    pub(crate) show_step: Callback<Option<Stepping>>,
    /// What the next repair is given.
    pub(crate) examples: UseStateHandle<Rc<Vec<SourceFile>>>,
    pub(crate) variant: UseStateHandle<Variant>,
    pub(crate) recheck: UseStateHandle<bool>,
}

/// Nearly every drawing of its owner is for a change in it, so comparing would save nothing.
impl PartialEq for Bench {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

#[hook]
pub(crate) fn use_bench(
    workspace: &UseReducerHandle<Workspace>,
    generation: u32,
    recording: Option<Run>,
) -> Bench {
    let repair = use_repair();
    let execution = use_execution();
    let (forget, close) = (repair.forget.clone(), execution.close.clone());
    use_effect_with(generation, move |_| {
        forget.emit(());
        close.emit(());
    });

    let run = Run::latest(repair.run.clone(), recording);
    let fit = run.as_ref().map(|run| run.fit(&workspace.program)).unwrap_or_default();
    let cancel = repair.cancel.clone();
    use_effect_with(fit == Fit::Outdated, move |&outdated| {
        if outdated {
            cancel.emit(());
        }
    });

    let stepping = use_state(|| None::<Stepping>);
    let (set_stepping, edit, close) =
        (stepping.setter(), workspace.dispatcher(), execution.close.clone());
    let show_step = Callback::from(move |shown: Option<Stepping>| {
        if let Some(shown) = &shown {
            edit.dispatch(Change::Activate(shown.file));
            close.emit(());
        }
        set_stepping.set(shown);
    });
    Bench {
        workspace: workspace.clone(),
        generation,
        repair,
        run,
        fit,
        sweep: use_sweep(workspace),
        trials: use_trials(&workspace.program),
        execution,
        stepping: (*stepping).clone().filter(|shown| shown.program == workspace.program),
        show_step,
        examples: use_state(Rc::default),
        variant: use_state(Variant::default),
        recheck: use_state(|| false),
    }
}
