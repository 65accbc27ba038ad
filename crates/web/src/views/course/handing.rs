//! All of a student's answers as one file: to hand in, or to carry to another browser.

use std::rc::Rc;

use laurel_course::progress::{Answer, Progress};
use laurel_course::{Course, Exercise};
use wasm_bindgen_futures::spawn_local;
use web_sys::{File, HtmlInputElement};
use yew::prelude::*;

use super::Work;
use crate::components::widgets::{Icon, Tone, button, notice};
use crate::services::{disk, window};

const FILE_NAME: &str = "hand-in.json";

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) course: Rc<Course>,
    pub(super) work: Work,
}

#[component]
pub(super) fn Handing(Props { course, work }: &Props) -> Html {
    let failure = use_state(|| None::<String>);
    let input = use_node_ref();
    let (own, notebook) = (course.clone(), work.notebook.clone());
    let download = Callback::from(move |()| {
        let answers = own.exercises.iter().map(|it| notebook.answer(it)).collect();
        disk::download(FILE_NAME, &Progress::new(&own.id, answers).to_json());
    });
    let (course, work, fail) = (course.clone(), work.clone(), failure.setter());
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        let (course, work, fail) = (course.clone(), work.clone(), fail.clone());
        spawn_local(async move {
            fail.set(restore(&course, &work, &file).await.err());
            input.set_value("");
        });
    };
    let picker = input.clone();
    let pick = Callback::from(move |()| {
        picker.cast::<HtmlInputElement>().inspect(|input| input.click());
    });
    html! {
        <div class="card-foot">
            { button("", Icon::Download, "Download to hand in", download) }
            { button("link", Icon::Folder, "Open downloaded work", pick) }
            <input ref={input} type="file" accept=".json" hidden=true {onchange} />
            { failure.as_deref().map(|why| notice(Tone::Bad, "It was not opened.", why)) }
        </div>
    }
}

async fn restore(course: &Course, work: &Work, file: &File) -> Result<(), String> {
    let progress =
        Progress::from_json(&disk::read(file).await?.text).map_err(|why| why.to_string())?;
    if progress.course != course.id {
        return Err(format!("It is work on another course, {}.", progress.course));
    }
    let begun = course.exercises.iter().filter_map(|exercise| {
        let is_own =
            |it: &&Answer| it.exercise == exercise.starter.name && it.text != exercise.starter.text;
        Some((exercise, progress.answers.iter().find(is_own)?))
    });
    let answers: Vec<(&Exercise, &Answer)> = begun.collect();
    let is_lost = |(exercise, new): &&(&Exercise, &Answer)| {
        ![&exercise.starter.text, &new.text].contains(&&work.notebook.answer(exercise).text)
    };
    let lost: Vec<&str> = answers.iter().filter(is_lost).map(|(it, _)| it.title.as_str()).collect();
    let question = format!("This replaces what you have here for: {}. Go on?", lost.join(", "));
    if lost.is_empty() || window().confirm_with_message(&question).unwrap_or(false) {
        for (exercise, new) in answers {
            work.change(exercise, |old| {
                *old = Answer { hints: old.hints.max(new.hints), ..new.clone() }
            });
        }
    }
    Ok(())
}
