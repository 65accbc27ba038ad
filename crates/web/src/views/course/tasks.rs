//! How each task of an exercise stands.

use std::rc::Rc;

use laurel_course::{Exercise, Grade, Mark, Remark, Status, Task};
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
    if grade.passes() {
        return notice(Tone::Good, "The exercise is solved.", "");
    }
    let count = |status| grade.marks.iter().filter(|mark| mark.status() == status).count();
    let headline = format!("{} of {} done.", count(Status::Pass), exercise.tasks.len());
    let mut pending = Vec::new();
    for (status, fate) in [
        (Status::NeedsReview, "for your teacher to decide"),
        (Status::MarkedLater, "marked after the hand-in"),
    ] {
        match count(status) {
            0 => {}
            1 => pending.push(format!("1 is {fate}.")),
            many => pending.push(format!("{many} are {fate}.")),
        }
    }
    let tone = if pending.is_empty() { Tone::Plain } else { Tone::Caution };
    notice(tone, &headline, &pending.join(" "))
}

/// `chosen` is the task that hints are for.
pub(super) fn tasks(
    exercise: &Exercise,
    workspace: &UseReducerHandle<Workspace>,
    grade: Option<&Grade>,
    chosen: Option<usize>,
    choose: &UseStateSetter<usize>,
) -> Html {
    let say = |remark: &Remark| {
        let place = remark.diagnostic.location.filter(|at| at.file == 0);
        note(workspace, place, &remark.diagnostic.message)
    };
    let row = |(index, task): (usize, &Task)| {
        let mark = grade.map(|grade| &grade.marks[index]);
        let points = score(mark.map_or(0.0, Mark::earned), task.points);
        let heading = html! { <><code>{&task.name}</code>{ standing(mark) }{points}</> };
        let notes = |remarks: &[usize]| -> Html {
            let all = grade.map_or(&[][..], |grade| &grade.remarks);
            remarks.iter().map(|&remark| say(&all[remark])).collect()
        };
        if let Some(mark) = mark.filter(|mark| mark.status() != Status::Fail) {
            let leans =
                |other| note(workspace, None, &format!("Leans on `{other}`, which is not proved."));
            return html! {
                <li>
                    <div class="member">{heading}</div>
                    <ul class="notes">
                        { notes(&mark.reviews) }
                        { notes(&mark.deferred) }
                        { for mark.leans_on.iter().map(leans) }
                    </ul>
                </li>
            };
        }
        let (checked, choose) = (chosen == Some(index), choose.clone());
        html! {
            <li class={checked.then_some("chosen")}>
                <label class="member">
                    <input type="radio" name="task" {checked} onchange={move |_| choose.set(index)} />{heading}
                </label>
                <ul class="notes">
                    if let (Some(mark), true) = (mark, checked) { { notes(&mark.faults) } }
                </ul>
            </li>
        }
    };
    html! {
        <>
            <ul class="members">{ for exercise.tasks.iter().enumerate().map(row) }</ul>
            <ul class="notes">{ for grade.into_iter().flat_map(Grade::other_faults).map(say) }</ul>
        </>
    }
}

fn standing(mark: Option<&Mark>) -> Html {
    let Some(mark) = mark else { return badge(Tone::Busy, "Checking") };
    match mark.status() {
        Status::Fail => badge(Tone::Plain, "To do"),
        Status::NeedsReview => badge(Tone::Caution, "Needs review"),
        Status::MarkedLater => badge(Tone::Caution, "Marked later"),
        Status::Pass if mark.leans_on.is_empty() => badge(Tone::Good, "Done"),
        Status::Pass => badge(Tone::Caution, "Conditional"),
    }
}
