//! Hints for one task, one at a time, for the text that the student had when they asked.

use std::rc::Rc;

use laurel_core::model::Variant;
use laurel_core::source::insert;
use laurel_course::ladder::{Finding, Step, steps};
use laurel_course::{Exercise, Grade, into_region};
use web_sys::Element;
use yew::prelude::*;

use crate::components::code::code_block;
use crate::components::members::note;
use crate::components::widgets::{Icon, Tone, button, notice, prose};
use crate::hooks::use_repair;
use crate::services::scroll;
use crate::services::storage::Store;
use crate::state::run::{Run, Status};
use crate::state::workspace::{Change, Program, Workspace};
use crate::worker::protocol::{Effort, Endpoint, Search};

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
    /// The member that is searched for, if Dafny had an error to start from.
    member: Option<String>,
    shown: usize,
}

impl Climb {
    /// The tab keeps how far the student has got. After a reload the search finds the hints again.
    fn remember(&self, exercise: &Exercise) {
        let Self { program, task, member, shown } = self;
        let (member, text) = (member.as_deref().unwrap_or_default(), &program.files[0].text);
        Store::Tab.set(&key(exercise), &format!("{task}\n{shown}\n{member}\n{text}"));
    }

    fn recall(exercise: &Exercise, current: &Program) -> Option<Self> {
        let stored = Store::Tab.get(&key(exercise))?;
        let mut lines = stored.splitn(4, '\n');
        let (task, shown) = (lines.next()?.parse().ok()?, lines.next()?.parse().ok()?);
        let member = Some(lines.next()?.to_owned()).filter(|name| !name.is_empty());
        let program = Program { files: exercise.files_with(lines.next()?), ..current.clone() };
        Some(Self { program: program.into(), task, member, shown })
    }

    fn search(&self) -> Option<Search> {
        Some(Search {
            program: self.program.clone(),
            member: self.member.clone()?,
            report: None,
            examples: Rc::default(),
            variant: Variant::default(),
            synthesise: true,
            effort: Effort::Ladder,
            model: None,
        })
    }
}

fn key(exercise: &Exercise) -> String {
    format!("laurel.tab.hints.{}", exercise.starter.name)
}

#[component]
pub(super) fn Ladder(
    Props { exercise, workspace, task, grade, endpoint, on_hint }: &Props,
) -> Html {
    let repair = use_repair();
    let latest = use_state(|| Climb::recall(exercise, &workspace.program));
    let (own, list) = (exercise.clone(), use_node_ref());
    use_effect_with((*latest).clone(), move |climb| climb.iter().for_each(|it| it.remember(&own)));
    let recalled = latest.as_ref().and_then(Climb::search).filter(|_| repair.run.is_none());
    let (resume, start) = (endpoint.clone().zip(recalled), repair.start.clone());
    use_effect_with(resume.is_some(), move |_| resume.into_iter().for_each(|it| start.emit(it)));
    let climb = latest.as_ref().filter(|climb| climb.task == *task);
    let run = repair
        .run
        .clone()
        .filter(|_| climb.is_some_and(|climb| climb.member.is_some()))
        .map(Run::Live);
    let has_repair = run.as_ref().is_some_and(|run| !run.trace().repairs.is_empty());
    let is_current = climb.is_some_and(|climb| climb.program == workspace.program);
    let cancel = repair.cancel.clone();
    let opened_with = use_memo((), |()| workspace.program.clone());
    let is_overtaken = !is_current && *opened_with != workspace.program;
    use_effect_with(is_overtaken, move |&is_overtaken| {
        if is_overtaken {
            cancel.emit(());
        }
    });

    let is_searching = !has_repair && run.as_ref().is_some_and(Run::is_searching);
    let all = match climb {
        Some(_) if !is_searching => steps(exercise, &exercise.tasks[*task], finding(run.as_ref())),
        _ => Vec::new(),
    };
    let shown = &all[..climb.map_or(0, |climb| climb.shown.min(all.len()))];
    let steps = list.clone();
    use_effect_with(shown.len(), move |_| {
        if let Some(last) = steps.cast::<Element>().and_then(|steps| steps.last_element_child()) {
            scroll::reveal(&last);
        }
    });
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
            let first = Climb {
                program: workspace.program.clone(),
                task: *task,
                member: grade.member_to_repair(*task).map(str::to_owned),
                shown: 1,
            };
            let (search, start) = (first.search(), repair.start.clone());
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
        _ if is_searching => {
            notice(Tone::Busy, "Searching…", &run.as_ref().map(Run::hold_up).unwrap_or_default())
        }
        (Some(Status::Failed(why)), _) => notice(Tone::Bad, "The search failed.", why),
        _ if all.is_empty() => notice(
            Tone::Plain,
            "There is no hint for this text.",
            "Start from what the task's own message says.",
        ),
        _ => Html::default(),
    };
    let apply = run.as_ref().and_then(answered).filter(|_| is_current).map(|to| {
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
                <ol ref={list} aria-live="polite">{ for shown.iter().map(|rung| step(rung, is_current.then_some(workspace), apply.clone())) }</ol>
            </div>
            <div class="card-foot">{control}</div>
        </section>
    }
}

/// The student's program with the repair in it, between the exercise's markers where it can be.
fn answered(run: &Run) -> Option<Rc<Program>> {
    let (program, mut insertions) =
        (run.program(), run.trace().repairs.first()?.insertions.clone());
    for insertion in insertions.iter_mut().filter(|it| it.file == 0 && it.text.ends_with('\n')) {
        insertion.offset = into_region(&program.files[0].text, insertion.offset);
    }
    let files = insert(&program.files, &insertions).ok()?;
    Some(Rc::new(Program { files, ..Program::clone(program) }))
}

fn finding(run: Option<&Run>) -> Finding<'_> {
    let Some(run) = run else { return Finding::Nothing };
    let trace = run.trace();
    match (trace.repairs.first(), trace.cause()) {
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
        (None, Some(cause)) => Finding::Cause(cause),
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
        Step::Cases(text) => ("The cases", code_block(text, None)),
        Step::Lemmas(lemmas) => {
            ("The missing lemma", lemmas.iter().map(|text| code_block(text, None)).collect())
        }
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
