//! All of a student's answers as one file: to hand in, or to carry to another browser.

use std::rc::Rc;

use laurel_core::source::SourceFile;
use laurel_course::Course;
use laurel_course::progress::{Answer, Progress};
use yew::prelude::*;

use super::Work;
use crate::components::picker::use_text_picker;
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
    let (own, notebook) = (course.clone(), work.notebook.clone());
    let download = Callback::from(move |()| {
        let answers = own.exercises.iter().map(|exercise| notebook.answer(exercise)).collect();
        disk::download(FILE_NAME, &Progress::new(&own.id, answers).to_json());
    });
    let (course, work, fail) = (course.clone(), work.clone(), failure.setter());
    let on_pick = Callback::from(move |file: Result<SourceFile, String>| {
        fail.set(file.and_then(|file| restore(&course, &work, &file.text)).err());
    });
    let (pick, input) = use_text_picker(".json", on_pick);
    html! {
        <div class="card-foot">
            { button("", Icon::Download, "Download to hand in", download) }
            { button("link", Icon::Folder, "Open downloaded work", pick) }
            {input}
            { failure.as_deref().map(|why| notice(Tone::Bad, "It was not opened.", why)) }
        </div>
    }
}

fn restore(course: &Course, work: &Work, json: &str) -> Result<(), String> {
    let progress = Progress::from_json(json).map_err(|why| why.to_string())?;
    if progress.course != course.id {
        return Err(format!("It is work on another course, {}.", progress.course));
    }
    let (mut begun, mut lost) = (Vec::new(), Vec::new());
    for exercise in &course.exercises {
        let opened =
            progress.answers.iter().find(|answer| answer.exercise == exercise.starter.name);
        let opened = opened.map(|answer| answer.clone().following(&exercise.starter.text));
        let Some(opened) = opened.filter(Answer::has_edits) else { continue };
        let here = work.notebook.answer(exercise);
        if here.has_edits() && here.text != opened.text {
            lost.push(exercise.title.as_str());
        }
        begun.push((exercise, opened));
    }
    let question = format!("This replaces what you have here for: {}. Go on?", lost.join(", "));
    if lost.is_empty() || window().confirm_with_message(&question).unwrap_or(false) {
        for (exercise, mut opened) in begun {
            work.change(exercise, |here| {
                opened.hints = opened.hints.max(here.hints);
                opened.set_aside.retain(|text| !here.set_aside.contains(text));
                opened.set_aside.append(&mut here.set_aside);
                *here = opened;
            });
        }
    }
    Ok(())
}
