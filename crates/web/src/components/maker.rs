//! Turns a verified file into an exercise, by leaving out the hints that the teacher picks.

use std::rc::Rc;

use laurel_core::source::Location;
use laurel_course::carve::{self, Carving, Hint, Name};
use laurel_gallery::GALLERY;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::code::code_block;
use super::dialog::Dialog;
use super::widgets::{Icon, Tone, badge, button, notice, text_field};
use crate::hooks::{Progress, use_check};
use crate::services::{disk, engine};
use crate::state::workspace::{Program, Workspace};
use crate::worker::protocol::{Endpoint, LongTask, Update};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: Workspace,
    pub(crate) endpoint: Endpoint,
    pub(crate) on_close: Callback<()>,
}

#[derive(Clone, Default, PartialEq)]
struct Choice {
    /// Each with whether it is left out.
    hints: Vec<(Hint, bool)>,
    ended: Option<Result<(), String>>,
}

enum Action {
    Heard(Update),
    Toggle(usize),
}

impl Reducible for Choice {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut choice = Rc::unwrap_or_clone(self);
        match action {
            Action::Heard(Update::Hint(hint)) => choice.hints.push((hint.clone(), hint.needed)),
            Action::Heard(Update::Ended(end)) => {
                choice.ended = Some(end.map_err(|why| why.to_string()))
            }
            Action::Heard(_) => {}
            Action::Toggle(index) => choice.hints[index].1 ^= true,
        }
        choice.into()
    }
}

#[component]
pub(crate) fn MakerDialog(Props { workspace, endpoint, on_close }: &Props) -> Html {
    let solved = use_memo((), |()| {
        let mut program = Program::clone(&workspace.program);
        program.files.swap(0, workspace.active);
        program
    });
    let name = use_state(|| suggested_name(workspace));
    let choice = use_reducer(Choice::default);
    let failure = use_state(|| None::<String>);
    let (task, hear) = (LongTask::Hints(endpoint.clone(), solved.clone()), choice.dispatcher());
    use_effect_with((), move |()| {
        let job = engine::start(task, move |update| hear.dispatch(Action::Heard(update)));
        move || drop(job)
    });

    let gone: Vec<_> =
        choice.hints.iter().filter(|(_, out)| *out).map(|(hint, _)| hint.span).collect();
    let starter = Workspace::new(Program {
        files: carve::without(&solved.files, &gone),
        ..Program::clone(&solved)
    });
    let check = use_check(&starter, Some(endpoint.clone()).filter(|_| choice.ended.is_some()));
    let failing = check.findings().into_iter().flat_map(|findings| findings.failing());
    let failing: Vec<&str> =
        failing.filter(|member| member.location.file == 0).map(|member| &*member.name).collect();
    let status = match (&choice.ended, &check.progress) {
        (None, _) => notice(Tone::Busy, "Trying the proof without each hint…", ""),
        (Some(Err(why)), _) => notice(Tone::Bad, "The hints could not be tried.", why),
        _ if choice.hints.is_empty() => {
            notice(Tone::Plain, "This file has no hint to leave out.", "Dafny proves it unaided.")
        }
        (_, Progress::Waiting(_)) => notice(Tone::Busy, "Checking the starter…", ""),
        (_, Progress::Failed(why)) => {
            notice(Tone::Bad, "The starter was not checked.", &why.to_string())
        }
        _ if failing.is_empty() => notice(
            Tone::Caution,
            "The starter has no failing proof.",
            "Leave out a hint that is needed.",
        ),
        _ => notice(
            Tone::Plain,
            "The starter fails, as it should.",
            &format!("Students are left with `{}`.", failing.join("`, `")),
        ),
    };
    let row = |(index, (hint, checked)): (usize, &(Hint, bool))| {
        let toggle = choice.dispatcher();
        let place = solved.place(Location { file: 0, span: hint.span }).unwrap_or_default();
        html! {
            <li><label class="switch">
                <input type="checkbox" checked={*checked} onchange={move |_| toggle.dispatch(Action::Toggle(index))} />
                <code>{ solved.files[0].text[hint.span].lines().next() }</code>
                <span class="muted">{ format!("{}, {place}", hint.member) }</span>
                { if hint.needed { badge(Tone::Caution, "Needed") } else { badge(Tone::Plain, "Not needed alone") } }
            </label></li>
        }
    };
    let carving = Carving {
        solved: &solved.files,
        left_out: &gone,
        tasks: &failing,
        dafny: endpoint.dafny,
        options: &solved.options,
    };
    let archive = Name::new(&name)
        .and_then(|name| Ok((format!("{}.zip", name.stem()), carving.course(&name)?)));
    let fail = failure.setter();
    let download = Callback::from(move |()| {
        let (archive, fail) = (archive.clone(), fail.clone());
        spawn_local(async move {
            fail.set(match archive {
                Ok((name, files)) => disk::download_archive(&name, &files).await.err(),
                Err(why) => Some(why),
            });
        });
    });
    html! {
        <Dialog title="Make an exercise" wide=true {on_close}>
            <div class="maker">
                <div>
                    { text_field("Name of the exercise", &name) }
                    <h3 class="eyebrow">{"Leave out"}</h3>
                    <ul>{ for choice.hints.iter().enumerate().map(row) }</ul>
                    <div role="status">{status}</div>
                    if !failing.is_empty() {
                        { button("primary", Icon::Archive, "Download the exercise", download) }
                        <p class="muted">{"Unpack it and run "}<code>{"laurel serve --course FOLDER"}</code>{", or copy its files into your course."}</p>
                    }
                    { failure.as_deref().map(|why| notice(Tone::Bad, why, "")) }
                </div>
                <div>
                    <h3 class="eyebrow">{"What students get"}</h3>
                    { code_block(&starter.file().text, None) }
                </div>
            </div>
        </Dialog>
    }
}

/// The file's name, if the teacher chose it. Any program that is typed over an example has the
/// example's name, and students' answers to two such exercises would be stored as one.
fn suggested_name(workspace: &Workspace) -> String {
    let file = workspace.file().name.rsplit('/').next().unwrap_or_default();
    let stem = file.trim_end_matches(".dfy");
    let is_given =
        GALLERY.iter().any(|example| example.id == stem) || Workspace::blank().file().name == file;
    if is_given { String::new() } else { stem.to_owned() }
}
