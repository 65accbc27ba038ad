//! One exercise: the editor, its tasks and the hints for one of them.

use std::rc::Rc;

use laurel_core::source::SourceFile;
use laurel_course::{Exercise, Remark, Rung, Status};
use yew::prelude::*;

use super::Work;
use super::changed::ChangedStarter;
use super::ladder::Ladder;
use super::tasks::{summary, tasks};
use crate::components::code::code_block;
use crate::components::editor::Editor;
use crate::components::execution::{RunButtons, output_panel};
use crate::components::format::FormatButton;
use crate::components::notices::proxy_notices;
use crate::components::widgets::{Icon, Tone, button, divider, icon_button, notice};
use crate::hooks::{use_execution, use_grade, use_proxy, use_saving};
use crate::services::{disk, window};
use crate::state::marks::marks;
use crate::state::workspace::{Change, Program, Workspace};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) exercise: Rc<Exercise>,
    pub(super) work: Work,
    pub(super) on_next: Option<Callback<()>>,
}

#[component]
pub(super) fn ExerciseView(Props { exercise, work, on_next }: &Props) -> Html {
    let proxy = use_proxy();
    let workspace = use_answer_text(exercise, work);
    let text = &workspace.file().text;
    let endpoint = proxy.endpoint(exercise.settings.dafny);
    let answer = use_grade(exercise, text, endpoint.clone());
    let grade = answer.clone().and_then(Result::ok);
    let (own, notebook, graded) = (exercise.clone(), work.clone(), text.clone());
    use_effect_with(grade.clone(), move |grade| {
        let Some(grade) = grade else { return };
        notebook.change(&own, |answer| {
            if answer.text == graded {
                answer.points = Some(grade.earned());
            }
        });
    });

    // The student's choice holds until that task is done, and through each wait for Dafny.
    let chosen = use_state_eq(|| 0_usize);
    let is_open = |index: &usize| {
        grade.as_ref().is_none_or(|grade| grade.marks[*index].status() == Status::Fail)
    };
    let task = [*chosen].into_iter().chain(0..exercise.tasks.len()).find(is_open);
    let choose = chosen.setter();
    use_effect_with(task, move |task| task.iter().for_each(|task| choose.set(*task)));

    let remarks = grade.iter().flat_map(|grade| &grade.remarks).filter(|remark| remark.is_fault());
    let marks = marks(0, text, remarks.map(|remark| &remark.diagnostic), &[]);
    let file = workspace.file().clone();
    let download = Callback::from(move |()| disk::download(&file.name, &file.text));
    let (edit, own) = (workspace.clone(), exercise.clone());
    let restart = Callback::from(move |()| {
        if window().confirm_with_message("Replace your text with the starter?").unwrap_or(false) {
            edit.dispatch(Change::Patch {
                from: edit.program.clone(),
                to: program(&own, &own.starter.text).into(),
            });
        }
    });
    let (own, notebook) = (exercise.clone(), work.clone());
    let on_hint = Callback::from(move |()| notebook.change(&own, |answer| answer.hints += 1));
    let execution = use_execution();
    let unformatted = use_state(|| None::<(String, String)>);
    let (fail, tried) = (unformatted.setter(), text.clone());
    let on_failure = Callback::from(move |why| fail.set(Some((tried.clone(), why))));
    let is_done = grade.as_ref().is_some_and(|grade| !grade.remarks.iter().any(Remark::is_fault));
    html! {
        <>
            <section class="card source" aria-label="Program">
                <div class="card-head">
                    <h2>{&exercise.title}</h2>
                    <span class="muted spacer">{&exercise.starter.name}</span>
                    <FormatButton workspace={workspace.clone()} {on_failure} />
                    { icon_button(Icon::Download, "Download this file", download) }
                    { icon_button(Icon::Undo, "Start again", restart) }
                    <RunButtons execution={execution.clone()} program={workspace.program.clone()} />
                </div>
                if let Some((_, why)) = unformatted.as_ref().filter(|(tried, _)| tried == text) {
                    <div class="strip">{ notice(Tone::Bad, why, "") }</div>
                }
                <Editor workspace={workspace.clone()} {marks} />
                { output_panel(&execution, &workspace, is_done) }
            </section>
            { divider("aside", "Width of the tasks") }
            <div class="aside">
                <ChangedStarter exercise={exercise.clone()} work={work.clone()} />
                <section class="card proofs" aria-label="Tasks">
                    <div class="card-head">
                        <h2>{"Tasks"}</h2>
                        { endpoint.as_ref().map(|endpoint| html! { <span class="chip">{format!("Dafny {}", endpoint.dafny)}</span> }) }
                    </div>
                    <div class="card-body" tabindex="0" role="group" aria-label="Verdicts">
                        { proxy_notices(&proxy, exercise.settings.dafny) }
                        <div class="summary" role="status">{ summary(exercise, answer.as_ref()) }</div>
                        { tasks(exercise, &workspace, grade.as_deref(), task, &chosen.setter()) }
                        if let Some(next) = on_next.clone().filter(|_| is_done) {
                            { button("primary", Icon::Forward, "Next exercise", next) }
                        }
                        { for exercise.libraries.iter().map(library) }
                    </div>
                </section>
                if let Some(task) = task.filter(|_| exercise.settings.ladder > Rung::None) {
                    <Ladder exercise={exercise.clone()} workspace={workspace.clone()} {task} {grade} {endpoint} {on_hint} />
                }
            </div>
        </>
    }
}

fn program(exercise: &Exercise, text: &str) -> Program {
    let settings = &exercise.settings;
    Program {
        files: exercise.files_with(text),
        dafny: settings.dafny,
        options: settings.options.clone(),
    }
}

/// A workspace whose first file is the notebook's answer. Each follows the other.
#[hook]
fn use_answer_text(exercise: &Rc<Exercise>, work: &Work) -> UseReducerHandle<Workspace> {
    let stored = work.notebook.answer(exercise).text;
    let workspace = use_reducer(|| Workspace::new(program(exercise, &stored)));
    let agreed = use_mut_ref(|| stored.clone());

    let (own, notebook, last) = (exercise.clone(), work.clone(), agreed.clone());
    let save = move |workspace: Workspace| {
        let text = &workspace.file().text;
        if last.replace(text.clone()) != *text {
            notebook.change(&own, |answer| (answer.text, answer.points) = (text.clone(), None));
        }
    };
    use_saving(&workspace, save.into());
    // Another tab, or a file that was opened, has changed the answer.
    let (own, notebook, edit) = (exercise.clone(), work.notebook.clone(), workspace.clone());
    use_effect_with(stored, move |_| {
        let text = notebook.answer(&own).text;
        if agreed.replace(text.clone()) != text {
            edit.dispatch(Change::Patch {
                from: edit.program.clone(),
                to: program(&own, &text).into(),
            });
        }
    });
    workspace
}

fn library(file: &SourceFile) -> Html {
    html! {
        <details class="library">
            <summary>{"Included: "}<code>{&file.name}</code></summary>
            { code_block(&file.text, None) }
        </details>
    }
}
