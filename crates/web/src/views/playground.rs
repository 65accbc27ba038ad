//! The editor, the verdicts and the three panes, for any workspace.

use std::rc::Rc;

use laurel_core::diagnostic::Diagnostic;
use laurel_workspace::check::Findings;
use yew::prelude::*;

use crate::components::editor::Editor;
use crate::components::execution::{RunButtons, output_panel};
use crate::components::files::FileBar;
use crate::components::maker::MakerDialog;
use crate::components::members::Members;
use crate::components::model::ModelSwitch;
use crate::components::notices::proxy_notices;
use crate::components::panes::{OnApply, Panes};
use crate::components::picker::ExampleFiles;
use crate::components::prompt::PromptDialog;
use crate::components::stepper::{stepper, use_run_finder};
use crate::components::sweep::sweep_news;
use crate::components::widgets::{Icon, button, divider, on_first_click};
use crate::hooks::{
    Bench, Check, Connection, Progress, use_check, use_model_choice, use_proxy, use_shortcut,
};
use crate::services::engine::{self, Module};
use crate::state::marks::{Highlight, inserted, marks};
use crate::state::run::{Fit, Offer, Run};
use crate::state::stepping::Stepping;
use crate::state::workspace::{Change, Program, Workspace};
use crate::worker::protocol::{Effort, Search};

const WELCOME: &str = "Press Repair, and Laurel looks for the missing proof. The three panes show \
                       where a hint may go, which proofs are like this one, and what Dafny made of \
                       each candidate.";

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) bench: Bench,
}

#[component]
pub(crate) fn Playground(Props { bench }: &Props) -> Html {
    let Bench { workspace, repair, run, sweep, execution, examples, variant, recheck, .. } = bench;
    let (program, fit) = (&workspace.program, bench.fit);
    let proxy = use_proxy();
    let endpoint = proxy.endpoint(program.dafny);
    let check = use_check(workspace, endpoint.clone());
    use_warm_search(program, endpoint.is_some());
    let model = use_model_choice(&proxy);
    let showing_prompt = use_state(|| false);
    let making = use_state(|| false);

    let target = check.target(workspace.target.as_deref());
    let request = endpoint.clone().zip(target).map(|(endpoint, target)| {
        let search = Search {
            program: program.clone(),
            member: target.name.clone(),
            report: check.findings().map(|findings| findings.report.clone()),
            examples: Rc::clone(examples),
            variant: **variant,
            synthesise: true,
            effort: if **recheck { Effort::Recheck } else { Effort::Usual },
            model: model.as_ref().and_then(|choice| choice.access.clone()),
        };
        (endpoint, search)
    });
    let start = request.clone().map(|request| repair.start.reform(move |()| request.clone()));
    use_repair_key(program, &check, start.clone().filter(|_| !sweep.is_running()));
    let cancel = if sweep.is_running() { &sweep.stop } else { &repair.cancel };
    use_shortcut(|key| key.key() == "Escape", cancel.clone());

    let on_apply = run.clone().map(|run| applier(workspace, run));
    let accept = on_apply.as_ref().zip(previewed(bench));
    let accept = accept.map(|(apply, index)| apply.reform(move |()| Some(Offer::Repair(index))));
    use_shortcut(|key| key.key() == "Enter" && key.alt_key(), accept.unwrap_or_default());

    let failing_run = run.as_ref().filter(|_| fit == Fit::Current).and_then(Stepping::of_cause);
    let on_watch = failing_run.map(|start| bench.show_step.reform(move |()| Some(start.clone())));

    let failing = check.findings().into_iter().flat_map(Findings::failing);
    let failing: Vec<String> = failing.map(|member| member.name.clone()).collect();
    let is_busy = repair.is_searching() || sweep.is_running();
    let repair_all = request.clone().filter(|_| failing.len() > 1 && !is_busy).map(|request| {
        let start = sweep.start.reform(move |()| (request.clone(), failing.clone()));
        button("all", Icon::Spark, "Repair all", start)
    });

    let show_prompt = |shown| {
        let showing = showing_prompt.clone();
        Callback::from(move |()| showing.set(shown))
    };
    let has_current_prompts = |run: &&Run| {
        // What a recording says was sent must not stand in for what this page would send.
        fit != Fit::Outdated
            && target.is_none_or(|target| run.trace().is_about(&target.name))
            && (request.is_none() || !run.is_recorded())
    };
    let current = run.as_ref().filter(has_current_prompts);
    let prompts = current.map(|run| run.trace().prompts.clone()).unwrap_or_default();
    let has_prompt = request.is_some() || !prompts.is_empty();
    let marks =
        marks(workspace.active, &workspace.file().text, check.problems(), &highlights(bench));
    let has_seeds = check.findings().is_some_and(|findings| findings.report.dafny.major >= 4);
    let is_proved =
        check.findings().is_some_and(|found| !found.report.members.is_empty()) && target.is_none();
    let make = |shown| {
        let making = making.setter();
        Callback::from(move |()| making.set(shown))
    };
    let run_finder = use_run_finder(bench);
    let has_no_errors = is_proved && !check.problems().any(Diagnostic::is_error);
    let controls = html! {
        <>
            <div class="repairing">
                { repair_button(bench, start, target.map(|target| target.name.as_str())) }
                { repair_all.unwrap_or_default() }
            </div>
            <ExampleFiles files={examples.clone()} />
            if has_prompt {
                { button("link", Icon::Message, "Show the prompt", show_prompt(true)) }
            }
            if is_proved {
                { button("link", Icon::Pencil, "Make an exercise", make(true)) }
            }
            if endpoint.is_none() && proxy.connection != Connection::Connecting {
                {run_finder}
            }
            <ModelSwitch choice={model} />
            if has_seeds && target.is_some() {
                { seed_switch(recheck) }
            }
        </>
    };
    let news = sweep.latest.as_ref().map(|sweep| sweep_news(sweep, workspace)).unwrap_or_default();
    html! {
        <div class="playground">
            { proxy_notices(&proxy, program.dafny) }
            <div class="workbench">
                <section class="card source" aria-label="Program">
                    <FileBar workspace={workspace.clone()}>
                        <RunButtons execution={execution.clone()} program={program.clone()} always=true />
                    </FileBar>
                    <Editor workspace={workspace.clone()} {marks} draft={bench.generation} />
                    { output_panel(execution, workspace, has_no_errors) }
                    if let Some(stepping) = &bench.stepping {
                        { stepper(stepping, &bench.show_step) }
                    }
                    { caption(bench, endpoint.is_some()) }
                </section>
                { divider("side", "Width of the proofs") }
                <section class="card proofs" aria-label="Proofs">
                    <Members workspace={workspace.clone()} check={check.clone()} {controls} sweep={news} />
                </section>
            </div>
            <Panes run={run.clone()} {fit} {on_apply} {on_watch} />
            if *showing_prompt {
                <PromptDialog {request} used={prompts} variant={variant.clone()} on_close={show_prompt(false)} />
            }
            if let (Some(endpoint), true) = (endpoint, *making) {
                <MakerDialog workspace={(**workspace).clone()} {endpoint} on_close={make(false)} />
            }
        </div>
    }
}

/// A visitor who changes the program is likely to ask for a repair, so its worker starts then. One
/// who only looks never fetches the search's code.
#[hook]
fn use_warm_search(program: &Rc<Program>, has_dafny: bool) {
    let opened_with = use_memo((), |()| program.clone());
    use_effect_with(has_dafny && *opened_with != *program, |&is_likely| {
        if is_likely {
            engine::warm_up(Module::Search);
        }
    });
}

/// Ctrl+Enter. Pressed straight after typing, it waits for Dafny to find a member that fails.
#[hook]
fn use_repair_key(program: &Rc<Program>, check: &Check, start: Option<Callback<()>>) {
    let pressed_on = use_state(|| None::<Rc<Program>>);
    let (press, current) = (pressed_on.setter(), program.clone());
    use_shortcut(
        |key| key.key() == "Enter" && (key.ctrl_key() || key.meta_key()),
        Callback::from(move |()| press.set(Some(current.clone()))),
    );
    let is_current = pressed_on.as_ref() == Some(program);
    let is_awaited =
        is_current && start.is_none() && matches!(check.progress, Progress::Waiting(_));
    use_effect_with(pressed_on.is_some() && !is_awaited, move |&is_due| {
        if is_due {
            pressed_on.set(None);
            start.filter(|_| is_current).unwrap_or_default().emit(());
        }
    });
}

/// The index of the repair that the editor shows in place. A recording's never is: it is unchecked.
fn previewed(bench: &Bench) -> Option<usize> {
    let run = bench.run.as_ref().filter(|run| !run.is_recorded() && bench.fit == Fit::Current)?;
    (!run.trace().repairs.is_empty()).then(|| run.trace().best())
}

fn highlights(bench: &Bench) -> Vec<Highlight<'_>> {
    let swept = bench.sweep.latest.iter().filter(|sweep| sweep.member().is_none());
    let mut added: Vec<_> = swept.flat_map(|sweep| sweep.added.clone()).collect();
    let mut highlights = Vec::new();
    if let Some(run) = &bench.run {
        if let Fit::Applied(offer) = bench.fit {
            added.extend(run.edit(offer).iter().flat_map(inserted));
        }
        if let Some(index) = previewed(bench) {
            highlights.extend(run.trace().repairs[index].insertions.iter().map(Highlight::Preview));
        }
    }
    if let Some(stepping @ Stepping { file, .. }) = &bench.stepping {
        highlights.extend(
            stepping.step().map(|step| Highlight::Current { file: *file, line: step.line }),
        );
    }
    highlights.extend(added.into_iter().map(Highlight::Added));
    highlights
}

/// What the example is about and, on the one that a first visit shows, what to do with it. Once the
/// user has made something run, the room is better spent on the program.
fn caption(bench: &Bench, can_repair: bool) -> Html {
    let workspace = &bench.workspace;
    let is_at_work = matches!(bench.run, Some(Run::Live(_))) || bench.execution.latest.is_some();
    let Some(example) = workspace.recognisable_example().filter(|_| !is_at_work) else {
        return Html::default();
    };
    let is_first_visit =
        workspace.is_untouched() && workspace.origin == Workspace::first_example().origin;
    html! {
        <p class="caption">
            <b>{example.title}{". "}</b>{example.summary}
            if is_first_visit && can_repair {
                <span class="welcome">{WELCOME}</span>
            }
        </p>
    }
}

/// Makes one of the run's changes, or takes it back. Either way Dafny checks the new text afresh.
fn applier(workspace: &UseReducerHandle<Workspace>, run: Run) -> OnApply {
    let (from, edit) = (workspace.program.clone(), workspace.dispatcher());
    Callback::from(move |offer| {
        if run.fit(&from) != Fit::Outdated
            && let Some(to) = run.program_with(offer)
        {
            edit.dispatch(Change::Patch { from: from.clone(), to });
        }
    })
}

fn seed_switch(recheck: &UseStateHandle<bool>) -> Html {
    let (checked, set) = (**recheck, recheck.setter());
    html! {
        <label class="switch" title="Slower. Puts the most stable and cheapest repair first.">
            <input type="checkbox" {checked} onclick={move |_| set.set(!checked)} />
            <span>{"Re-check under other seeds"}</span>
        </label>
    }
}

/// One button for starting and cancelling, so that the focus stays on it.
fn repair_button(bench: &Bench, start: Option<Callback<()>>, target: Option<&str>) -> Html {
    let (class, icon, label, keys, action) = if bench.sweep.is_running() {
        (
            "repair",
            Icon::Stop,
            "Stop, and keep the repairs so far".into(),
            "Esc",
            Some(bench.sweep.stop.clone()),
        )
    } else if bench.repair.is_searching() {
        ("repair", Icon::Stop, "Cancel".into(), "Esc", Some(bench.repair.cancel.clone()))
    } else {
        let label = target.map_or("Repair".into(), |name| format!("Repair {name}"));
        ("repair primary", Icon::Spark, label, "Ctrl ↵", start)
    };
    let disabled = action.is_none().then_some("true");
    html! {
        <button {class} aria-disabled={disabled} onclick={on_first_click(action.unwrap_or_default())}>
            { icon.html() }<span>{label}</span><kbd aria-hidden="true">{keys}</kbd>
        </button>
    }
}
