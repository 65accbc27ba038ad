//! The buttons that run the program, and the panel with what it printed.

use std::rc::Rc;

use laurel_api::Conversion;
use yew::prelude::*;

use super::members::note;
use super::widgets::{Icon, Tone, badge, button, drawer, notice};
use crate::hooks::{ExecutionHandle, use_proxy};
use crate::state::execution::{Stage, entries};
use crate::state::workspace::{Program, Workspace};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) execution: ExecutionHandle,
    pub(crate) program: Rc<Program>,
    /// Whether there is a button even for a program that has nothing to run.
    #[prop_or_default]
    pub(crate) always: bool,
}

#[component]
pub(crate) fn RunButtons(Props { execution, program, always }: &Props) -> Html {
    let endpoint = use_proxy().endpoint(program.dafny);
    let entries = use_memo(program.clone(), |program| entries(program));
    let start = |label, order| {
        let order: Result<_, String> = order;
        let program = program.clone();
        let start = execution.start.reform(move |()| (program.clone(), order.clone()));
        button("run", Icon::Play, label, start)
    };
    let offer = |&entry: &Conversion| {
        let (label, refusal) = match entry {
            Conversion::Tests => ("Run tests", "Tests need a newer Dafny"),
            _ => ("Run", "Run needs a newer Dafny"),
        };
        let Some(endpoint) = endpoint.clone() else {
            return start(label, Err("It takes a proxy to translate the program.".into()));
        };
        match entry.objection(endpoint.dafny) {
            Some(objection) => start(refusal, Err(objection)),
            None => start(label, Ok((endpoint, entry))),
        }
    };
    if execution.latest.as_ref().is_some_and(|latest| latest.is_under_way()) {
        [button("run", Icon::Stop, "Stop", execution.stop.clone())].into_iter().collect()
    } else if entries.is_empty() && *always {
        let why =
            "There is nothing to run. Write a `method Main()`, or mark methods with `{:test}`.";
        start("Run", Err(why.into()))
    } else {
        entries.iter().map(offer).collect()
    }
}

/// `is_proved` says whether Dafny has proved all of the workspace's program as it is now.
pub(crate) fn output_panel(
    handle: &ExecutionHandle,
    workspace: &UseReducerHandle<Workspace>,
    is_proved: bool,
) -> Html {
    let Some(execution) = &handle.latest else { return Html::default() };
    let status = match &execution.stage {
        Stage::Translating => notice(Tone::Busy, "Translating…", ""),
        Stage::Running => notice(Tone::Busy, "Running…", ""),
        Stage::Finished => notice(Tone::Plain, "Finished.", ""),
        Stage::Stopped => notice(Tone::Plain, "Stopped.", ""),
        Stage::Failed(why) => notice(Tone::Caution, "", why),
    };
    let is_current = execution.program == workspace.program;
    let caveat = match (is_current, is_proved) {
        (false, _) => badge(Tone::Plain, "Of an earlier text"),
        (true, false) => badge(Tone::Caution, "Not verified"),
        (true, true) => Html::default(),
    };
    let failures = if is_current { execution.failures() } else { Vec::new() };
    let body = html! {
        <>
            <ul class="notes">{ for failures.into_iter().map(|(at, why)| note(workspace, Some(at), why)) }</ul>
            <pre>{&execution.output}</pre>
        </>
    };
    drawer("Output", status, caveat, handle.close.clone(), body)
}
