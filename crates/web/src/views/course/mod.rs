//! The proxy's course: its list of exercises, and the one that is open.

mod changed;
mod exercise;
mod handing;
mod ladder;
mod tasks;
mod unchecked;

use std::rc::Rc;

use gloo_events::EventListener;
use laurel_course::{Course, Exercise};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use self::exercise::ExerciseView;
use self::handing::Handing;
use self::unchecked::Unchecked;
use crate::components::widgets::{Tone, notice};
use crate::hooks::{use_leave_guard, use_proxy};
use crate::services::progress::Notebook;
use crate::services::{site, window};

const EXERCISE: &str = "exercise";

#[component]
pub(crate) fn CourseView() -> Html {
    let course = use_state(|| None::<Result<Rc<Course>, String>>);
    let set_course = course.setter();
    let proxy = use_proxy();
    use_effect_with(proxy.base, move |base| {
        let Some(base) = base.clone() else { return };
        spawn_local(async move { set_course.set(Some(site::course(&base).await.map(Rc::new))) });
    });
    match &*course {
        Some(Ok(course)) => html! { <Lessons course={course.clone()} /> },
        Some(Err(why)) => notice(Tone::Bad, "The course did not load.", why),
        None => notice(Tone::Busy, "Loading the course…", ""),
    }
}

/// The notebook, for components that draw from it and write to it.
#[derive(Clone)]
struct Work {
    notebook: Rc<Notebook>,
    redraw: UseForceUpdateHandle,
}

/// The notebook changes in place, so whoever holds it is always drawn again.
impl PartialEq for Work {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl Work {
    fn change(
        &self,
        exercise: &Exercise,
        change: impl FnOnce(&mut laurel_course::progress::Answer),
    ) {
        self.notebook.change(exercise, change);
        self.redraw.force_update();
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    course: Rc<Course>,
}

#[component]
fn Lessons(Props { course }: &Props) -> Html {
    let work =
        Work { notebook: use_memo((), |()| Notebook::of(course)), redraw: use_force_update() };
    let exercises =
        use_memo((), |()| course.exercises.iter().cloned().map(Rc::new).collect::<Vec<_>>());
    let open = use_state(|| {
        exercises
            .iter()
            .position(|exercise| exercise.starter.name == site::query(EXERCISE))
            .unwrap_or(0)
    });
    let exercise = &exercises[*open];
    use_effect_with(exercise.starter.name.clone(), |name| {
        site::set_query(EXERCISE, name);
        || site::set_query(EXERCISE, "")
    });
    let redraw = work.redraw.clone();
    use_effect_with((), move |()| {
        let listener = EventListener::new(&window(), "storage", move |_| redraw.force_update());
        move || drop(listener)
    });
    use_leave_guard(work.notebook.is_at_risk());

    let answers: Vec<_> = exercises.iter().map(|exercise| work.notebook.answer(exercise)).collect();
    let earned: Vec<f64> = answers.iter().map(|answer| answer.points.unwrap_or(0.0)).collect();
    let left_unchecked =
        (0..answers.len()).find(|&index| index != *open && answers[index].is_unchecked());
    let unchecked = left_unchecked.map(|index| {
        html! { <Unchecked key={index} exercise={exercises[index].clone()} work={work.clone()} /> }
    });
    let entry = |(index, exercise): (usize, &Rc<Exercise>)| {
        let (here, open) = (*open == index, open.setter());
        html! {
            <li>
                <button class="quiet" aria-current={here.then_some("page")} onclick={move |_| open.set(index)}>
                    <span>{&exercise.title}</span>
                    if answers[index].is_unchecked() {
                        <span class="chip">{"not checked"}</span>
                    } else {
                        { score(earned[index], exercise.points()) }
                    }
                </button>
            </li>
        }
    };
    let (next, go) = (*open + 1, open.setter());
    let on_next = (next < exercises.len()).then(|| Callback::from(move |()| go.set(next)));
    // A key counts only among keyed siblings, so the exercise is a list of one.
    let view = html! { <ExerciseView key={*open} exercise={exercise.clone()} work={work.clone()} {on_next} /> };
    html! {
        <>
            if work.notebook.is_at_risk() {
                { notice(Tone::Caution, "Your work is not being saved.", "The browser's storage is full or switched off. Download your work before you leave.") }
            }
            <div class="course">
                <nav class="card" aria-label="Exercises">
                    <div class="card-head">
                        <h2>{&course.title}</h2>
                        { score(earned.iter().sum(), exercises.iter().map(|exercise| exercise.points()).sum()) }
                    </div>
                    <ol class="card-body">{ for exercises.iter().enumerate().map(entry) }</ol>
                    <Handing course={course.clone()} work={work.clone()} />
                </nav>
                { for [view] }
            </div>
            <>{ for unchecked }</>
        </>
    }
}

/// Points out of the most. It is never green, since it may be remembered from an earlier visit.
fn score(earned: f64, most: f64) -> Html {
    // Adding 0 turns the -0 of an empty sum into 0.
    let tidy = |points: f64| (points * 100.0).round() / 100.0 + 0.0;
    let class = classes!("chip", (earned >= most && most > 0.0).then_some("full"));
    html! { <span {class}>{ format!("{}/{}", tidy(earned), tidy(most)) }</span> }
}
