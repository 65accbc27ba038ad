//! Hints for one task, one at a time, for the text that the student had when they asked.

use std::rc::Rc;

use laurel_core::event::Ending;
use laurel_core::model::Variant;
use laurel_course::ladder::{Finding, Step, steps};
use laurel_course::{Exercise, Grade};
use yew::prelude::*;

use crate::components::code::code_block;
use crate::components::members::note;
use crate::components::widgets::{Icon, Tone, button, notice, prose};
use crate::hooks::use_repair;
use crate::state::run::{Run, Status};
use crate::state::workspace::{Change, Program, Workspace};
use crate::worker::protocol::{Endpoint, Search};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) exercise: Rc<Exercise>,
    pub(super) workspace: UseReducerHandle<Workspace>,
    pub(super) task: usize,
    /// Of the text as it is now.
    pub(super) grade: Option<Rc<Grade>>,
    pub(super) endpoint: Option<Endpoint>,
    pub(super) on_hint: Callback<()>,
}

#[derive(Clone, PartialEq)]
struct Climb {
    program: Rc<Program>,
    task: usize,
    /// Whether Dafny had an error for the search to start from.
    is_searched: bool,
    shown: usize,
}

#[component]
pub(super) fn Ladder(
    Props { exercise, workspace, task, grade, endpoint, on_hint }: &Props,
) -> Html {
    let repair = use_repair();
    let latest = use_state(|| None::<Climb>);
    let climb = latest.as_ref().filter(|climb| climb.task == *task);
    let run =
        repair.run.clone().filter(|_| climb.is_some_and(|climb| climb.is_searched)).map(Run::Live);
    let has_repair = run.as_ref().is_some_and(|run| !run.trace().repairs.is_empty());
    let is_current = climb.is_some_and(|climb| climb.program == workspace.program);
    let cancel = repair.cancel.clone();
    use_effect_with(has_repair || !is_current, move |&is_over| {
        if is_over {
            cancel.emit(());
        }
    });

    let is_searching = !has_repair && run.as_ref().is_some_and(Run::is_searching);
    let all = match climb {
        Some(_) if !is_searching => steps(exercise, &exercise.tasks[*task], finding(run.as_ref())),
        _ => Vec::new(),
    };
    let shown = &all[..climb.map_or(0, |climb| climb.shown.min(all.len()))];
    let (set_climb, count) = (latest.setter(), on_hint.clone());
    let control = if is_searching {
        Some(button("", Icon::Stop, "Stop searching", repair.cancel.clone()))
    } else if let Some(climb) = climb.filter(|_| is_current).cloned() {
        let label = if matches!(all.get(shown.len()), Some(Step::Answer(_) | Step::Solution(_))) {
            "Show the answer"
        } else {
            "Tell me more"
        };
        let more = Callback::from(move |()| {
            count.emit(());
            set_climb.set(Some(Climb { shown: climb.shown + 1, ..climb.clone() }));
        });
        (shown.len() < all.len()).then(|| button("", Icon::Forward, label, more))
    } else {
        grade.as_ref().zip(endpoint.clone()).map(|(grade, endpoint)| {
            let search = search(&workspace.program, grade, *task);
            let first = Climb {
                program: workspace.program.clone(),
                task: *task,
                is_searched: search.is_some(),
                shown: 1,
            };
            let start = repair.start.clone();
            button(
                "primary",
                Icon::Spark,
                "Give me a hint",
                Callback::from(move |()| {
                    count.emit(());
                    search.iter().for_each(|search| start.emit((endpoint.clone(), search.clone())));
                    set_climb.set(Some(first.clone()));
                }),
            )
        })
    };
    let status = match (run.as_ref().and(repair.run.as_ref()).map(|live| &live.status), climb) {
        (_, None) => {
            html! { <p class="muted">{"Each hint tells a little more, and fits what you have written so far."}</p> }
        }
        _ if !is_current => notice(Tone::Plain, "These hints are for an earlier text.", ""),
        _ if is_searching => notice(Tone::Busy, "Searching…", ""),
        (Some(Status::Failed(why)), _) => notice(Tone::Bad, "The search failed.", why),
        _ if all.is_empty() => notice(
            Tone::Plain,
            "There is no hint for this text.",
            "Start from what the task's own message says.",
        ),
        _ => Html::default(),
    };
    let apply = run.and_then(|run| run.program_with(Some(0))).filter(|_| is_current).map(|to| {
        let (edit, from) = (workspace.dispatcher(), workspace.program.clone());
        Callback::from(move |()| {
            edit.dispatch(Change::Patch { from: from.clone(), to: to.clone() })
        })
    });
    html! {
        <section class="card ladder" aria-label="Hints">
            <div class="card-head"><h2>{"Hints for "}<code>{&exercise.tasks[*task].name}</code></h2></div>
            <div class="card-body" tabindex="0" role="group" aria-label="Steps">
                <div role="status">{status}</div>
                <ol aria-live="polite">{ for shown.iter().map(|rung| step(rung, is_current.then_some(workspace), apply.clone())) }</ol>
            </div>
            <div class="card-foot">{control}</div>
        </section>
    }
}

fn search(program: &Rc<Program>, grade: &Grade, task: usize) -> Option<Search> {
    Some(Search {
        program: program.clone(),
        member: grade.member_to_repair(task)?.to_owned(),
        report: None,
        examples: Rc::default(),
        variant: Variant::default(),
        synthesise: true,
        recheck: false,
        model: None,
    })
}

fn finding(run: Option<&Run>) -> Finding<'_> {
    let Some(run) = run else { return Finding::Nothing };
    let trace = run.trace();
    match (trace.repairs.first(), &trace.ending) {
        (Some(repair), _) => Finding::Repair {
            repair,
            places: trace.placeholders.iter().map(Rc::as_ref).collect(),
            examples: trace
                .selection
                .iter()
                .flat_map(|selection| &selection.examples)
                .map(Rc::as_ref)
                .collect(),
            text: &run.program().files[0].text,
        },
        (None, Some(Ending::Explained(cause))) => Finding::Cause(cause),
        (None, _) => Finding::Nothing,
    }
}

/// Without a `workspace`, the text has changed, and the step's places are no longer in it.
fn step(
    step: &Step,
    workspace: Option<&UseReducerHandle<Workspace>>,
    apply: Option<Callback<()>>,
) -> Html {
    let placed = |location, text: &str| match workspace {
        Some(workspace) => note(workspace, Some(location), text),
        None => html! { <li>{ prose(text) }</li> },
    };
    let (title, body) = match step {
        Step::Mistake(cause) => (
            cause.kind.headline(),
            html! { <ul class="notes">{ placed(cause.location, &cause.message) }</ul> },
        ),
        Step::Where(places) => (
            "Where",
            html! { <ul class="notes">{ for places.iter().map(|(at, why)| placed(*at, why)) }</ul> },
        ),
        Step::Why(kinds) => {
            let line = |(kind, why): &(laurel_course::ladder::Kind, String)| html! { <p><b>{ prose(kind.name()) }{". "}</b>{ prose(why) }</p> };
            ("What kind, and why", kinds.iter().map(line).collect())
        }
        Step::Example { text, marker } => ("A similar proof", code_block(text, Some(*marker))),
        Step::Answer(repair) => (
            "The answer",
            html! {
                <>
                    { for repair.hints.iter().map(|hint| code_block(&hint.proposal.text, None)) }
                    { apply.map(|apply| button("", Icon::Plus, "Apply", apply)) }
                </>
            },
        ),
        Step::Written(text) => ("From your teacher", html! { <p>{ prose(text) }</p> }),
        Step::Solution(text) => ("Your teacher's solution", code_block(text, None)),
    };
    html! { <li class="reason"><span class="eyebrow">{title}</span>{body}</li> }
}
