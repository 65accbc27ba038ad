//! The editor, the verdicts and the three panes, for any workspace.

use std::rc::Rc;

use laurel_core::model::Variant;
use yew::prelude::*;

use crate::components::editor::Editor;
use crate::components::files::FileBar;
use crate::components::maker::MakerDialog;
use crate::components::members::Members;
use crate::components::model::ModelSwitch;
use crate::components::notices::proxy_notices;
use crate::components::panes::Panes;
use crate::components::picker::ExampleFiles;
use crate::components::prompt::PromptDialog;
use crate::components::widgets::{Icon, button, on_first_click};
use crate::hooks::{
    RepairHandle, use_check, use_model_choice, use_proxy, use_repair, use_shortcut,
    use_stopped_runs,
};
use crate::state::marks::marks;
use crate::state::run::{Fit, LiveRun, Run};
use crate::state::workspace::{Change, Workspace};
use crate::worker::protocol::Search;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: UseReducerHandle<Workspace>,
    /// Shown in the panes until the user runs a repair of their own.
    #[prop_or_default]
    pub(crate) earlier: Option<Run>,
    /// Hears of each live run once it has stopped.
    #[prop_or_default]
    pub(crate) on_run: Callback<Rc<LiveRun>>,
}

#[component]
pub(crate) fn Playground(Props { workspace, earlier, on_run }: &Props) -> Html {
    let proxy = use_proxy();
    let program = &workspace.program;
    let endpoint = proxy.endpoint(program.dafny);
    let check = use_check(workspace, endpoint.clone());
    let repair = use_repair();
    let model = use_model_choice(&proxy);
    let variant = use_state(Variant::default);
    let examples = use_state(Rc::default);
    let showing_prompt = use_state(|| false);
    let recheck = use_state(|| false);
    let making = use_state(|| false);

    let target = check.target(workspace.target.as_deref());
    let request = endpoint.clone().zip(target).map(|(endpoint, target)| {
        let search = Search {
            program: program.clone(),
            member: target.name.clone(),
            report: check.findings().map(|findings| findings.report.clone()),
            examples: Rc::clone(&examples),
            variant: *variant,
            synthesise: true,
            recheck: *recheck,
            model: model.as_ref().and_then(|choice| choice.access.clone()),
        };
        (endpoint, search)
    });
    let start = request.clone().map(|request| repair.start.reform(move |()| request.clone()));
    let is_repair_key =
        |key: &KeyboardEvent| key.key() == "Enter" && (key.ctrl_key() || key.meta_key());
    use_shortcut(is_repair_key, start.clone().unwrap_or_default());
    use_shortcut(|key| key.key() == "Escape", repair.cancel.clone());

    let run = Run::latest(repair.run.clone(), earlier.clone());
    let fit = run.as_ref().map(|run| run.fit(program)).unwrap_or_default();
    let cancel = repair.cancel.clone();
    use_effect_with(fit == Fit::Outdated, move |&outdated| {
        if outdated {
            cancel.emit(());
        }
    });
    use_stopped_runs(&repair, on_run.clone());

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
    let applied = run.as_ref().map_or(&[][..], |run| run.insertions(fit));
    let marks = marks(workspace.active, &workspace.file().text, check.problems(), applied);
    let on_apply = run.clone().map(|run| applier(workspace, run));
    let has_seeds = check.findings().is_some_and(|findings| findings.report.dafny.major >= 4);
    let is_proved =
        check.findings().is_some_and(|found| !found.report.members.is_empty()) && target.is_none();
    let make = |shown| {
        let making = making.setter();
        Callback::from(move |()| making.set(shown))
    };
    let controls = html! {
        <>
            { repair_button(&repair, start, target.map(|target| target.name.as_str())) }
            <ModelSwitch choice={model} />
            <ExampleFiles files={examples} />
            if has_seeds && target.is_some() {
                { seed_switch(&recheck) }
            }
            if has_prompt {
                { button("link", Icon::Message, "Show the prompt", show_prompt(true)) }
            }
            if is_proved {
                { button("link", Icon::Pencil, "Make an exercise", make(true)) }
            }
        </>
    };
    html! {
        <div class="playground">
            { proxy_notices(&proxy, program.dafny) }
            <div class="workbench">
                <section class="card source" aria-label="Program">
                    <FileBar workspace={workspace.clone()} />
                    <Editor workspace={workspace.clone()} {marks} />
                    if let Some(example) = workspace.recognisable_example() {
                        <p class="caption"><b>{example.title}{". "}</b>{example.summary}</p>
                    }
                </section>
                <section class="card proofs" aria-label="Proofs">
                    <Members workspace={workspace.clone()} check={check.clone()} {controls} />
                </section>
            </div>
            <Panes {run} {fit} {on_apply} />
            if *showing_prompt {
                <PromptDialog {request} used={prompts} variant={variant.clone()} on_close={show_prompt(false)} />
            }
            if let (Some(endpoint), true) = (endpoint, *making) {
                <MakerDialog workspace={(**workspace).clone()} {endpoint} on_close={make(false)} />
            }
        </div>
    }
}

/// Makes one of the run's repairs, or takes it back. Either way Dafny checks the new text afresh.
fn applier(workspace: &UseReducerHandle<Workspace>, run: Run) -> Callback<Option<usize>> {
    let (from, edit) = (workspace.program.clone(), workspace.dispatcher());
    Callback::from(move |repair| {
        if run.fit(&from) != Fit::Outdated
            && let Some(to) = run.program_with(repair)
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
fn repair_button(repair: &RepairHandle, start: Option<Callback<()>>, target: Option<&str>) -> Html {
    let (class, icon, label, keys, action) = if repair.is_searching() {
        ("repair", Icon::Stop, "Cancel".into(), "Esc", Some(repair.cancel.clone()))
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
