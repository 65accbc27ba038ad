//! How each task of an exercise stands.

use std::rc::Rc;

use laurel_course::{Exercise, Grade, Remark};
use yew::prelude::*;

use super::score;
use crate::components::members::note;
use crate::components::widgets::{Tone, badge, notice};
use crate::state::workspace::Workspace;

pub(super) fn summary(exercise: &Exercise, answer: Option<&Result<Rc<Grade>, String>>) -> Html {
    let grade = match answer {
        None => return notice(Tone::Busy, "Dafny is checking…", ""),
        Some(Err(why)) => {
            return notice(Tone::Bad, "Not checked.", &format!("{why} The page keeps trying."));
        }
        Some(Ok(grade)) => grade,
    };
    let done = grade.marks.iter().filter(|mark| mark.passes()).count();
    if !grade.passes() {
        notice(Tone::Plain, &format!("{done} of {} done.", exercise.tasks.len()), "")
    } else if grade.remarks.is_empty() {
        notice(Tone::Good, "The exercise is solved.", "")
    } else {
        notice(Tone::Caution, "Every task passes.", "Your teacher will read what is noted below.")
    }
}

/// `chosen` is the task that hints are for.
pub(super) fn tasks(
    exercise: &Exercise,
    workspace: &UseReducerHandle<Workspace>,
    grade: Option<&Grade>,
    chosen: Option<usize>,
    choose: &UseStateSetter<usize>,
) -> Html {
    let remark = |remark: &Remark| {
        note(
            workspace,
            remark.diagnostic.location.filter(|at| at.file == 0),
            &remark.diagnostic.message,
        )
    };
    let row = |(index, task): (usize, &laurel_course::Task)| {
        let mark = grade.map(|grade| &grade.marks[index]);
        let standing = match mark {
            None => badge(Tone::Busy, "Checking"),
            Some(mark) if !mark.passes() => badge(Tone::Plain, "To do"),
            Some(mark) if mark.leans_on.is_empty() => badge(Tone::Good, "Done"),
            Some(_) => badge(Tone::Caution, "Conditional"),
        };
        let heading = html! { <><code>{&task.name}</code>{standing}{ score(mark.map_or(0.0, |it| it.earned()), task.points) }</> };
        if let Some(mark) = mark.filter(|mark| mark.passes()) {
            let leans = mark
                .leans_on
                .iter()
                .map(|it| note(workspace, None, &format!("Leans on `{it}`, which is not proved.")));
            return html! { <li><div class="member">{heading}</div><ul class="notes">{for leans}</ul></li> };
        }
        let (checked, choose) = (chosen == Some(index), choose.clone());
        let faults = grade.zip(mark).filter(|_| checked).into_iter();
        let faults =
            faults.flat_map(|(grade, mark)| mark.faults.iter().map(|&it| &grade.remarks[it]));
        html! {
            <li class={checked.then_some("chosen")}>
                <label class="member">
                    <input type="radio" name="task" {checked} onchange={move |_| choose.set(index)} />{heading}
                </label>
                <ul class="notes">{ for faults.map(remark) }</ul>
            </li>
        }
    };
    let others = grade
        .into_iter()
        .flat_map(|it| it.other_faults().chain(it.remarks.iter().filter(|it| !it.is_fault())));
    html! {
        <>
            <ul class="members">{ for exercise.tasks.iter().enumerate().map(row) }</ul>
            <ul class="notes">{ for others.map(remark) }</ul>
        </>
    }
}
