//! The row of files over the editor, and what can be done with them.

use std::rc::Rc;

use laurel_core::source::SourceFile;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::dialog::Dialog;
use super::picker::{use_file_drop, use_file_picker};
use super::widgets::{Icon, Tone, button, icon_button, notice};
use crate::services::disk::{self, Picked};
use crate::state::workspace::{Change, Program, Workspace};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: UseReducerHandle<Workspace>,
}

#[derive(Clone, PartialEq)]
enum Aside {
    None,
    Adding,
    Renaming,
    Removed(SourceFile),
    Unreadable(String),
}

#[component]
pub(crate) fn FileBar(Props { workspace }: &Props) -> Html {
    let aside = use_state(|| Aside::None);
    let (edit, set_aside) = (workspace.dispatcher(), aside.setter());
    let act = Callback::from(move |(change, aside): (Option<Change>, Aside)| {
        change.into_iter().for_each(|change| edit.dispatch(change));
        set_aside.set(aside);
    });
    let show = |aside: Aside| act.reform(move |()| (None, aside.clone()));
    let change = act.reform(|change| (Some(change), Aside::None));

    let tab = |(index, file): (usize, &SourceFile)| {
        let edit = workspace.dispatcher();
        let onclick = move |_| edit.dispatch(Change::Activate(index));
        let current = (index == workspace.active).then_some("true");
        html! { <button class="tab" aria-current={current} {onclick}>{&file.name}</button> }
    };
    let (saved, removed) = (workspace.clone(), workspace.clone());
    let download = Callback::from(move |()| disk::download(&saved.file().name, &saved.file().text));
    let remove =
        act.reform(move |()| (Some(Change::Remove), Aside::Removed(removed.file().clone())));
    let import = act.reform(|(files, failure): Picked| {
        (Some(Change::Import(files)), failure.map_or(Aside::None, Aside::Unreadable))
    });
    use_file_drop(import.clone());
    let (pick, picker) = use_file_picker(import);
    let (packed, fail) =
        (workspace.program.clone(), act.reform(|why| (None, Aside::Unreadable(why))));
    let download_all = Callback::from(move |()| {
        let (packed, fail) = (packed.clone(), fail.clone());
        spawn_local(async move {
            disk::download_archive("program.zip", &packed.files)
                .await
                .unwrap_or_else(|why| fail.emit(why))
        });
    });

    let (program, on_close) = (workspace.program.clone(), show(Aside::None));
    let strip = |content: Html| {
        html! {
            <div class="strip">{content}{ icon_button(Icon::Cross, "Dismiss", show(Aside::None)) }</div>
        }
    };
    let aside = match (*aside).clone() {
        Aside::None => Html::default(),
        Aside::Adding => {
            let on_name = change.reform(|name| Change::Add(SourceFile::new(name, "")));
            let name = program.free_name("lemmas");
            html! { <NameDialog title="Add a file" {name} {program} {on_name} {on_close} /> }
        }
        Aside::Renaming => {
            let mut others = Program::clone(&program);
            let name = others.files.remove(workspace.active).name;
            let (program, on_name) = (Rc::new(others), change.reform(Change::Rename));
            html! { <NameDialog title="Rename the file" {name} {program} {on_name} {on_close} /> }
        }
        Aside::Removed(file) => {
            let news = notice(Tone::Plain, &format!("Removed {}.", file.name), "");
            let restore = change.reform(move |()| Change::Add(file.clone()));
            strip(html! { <>{news}{ button("link", Icon::Undo, "Bring it back", restore) }</> })
        }
        Aside::Unreadable(reason) => strip(notice(Tone::Bad, &reason, "")),
    };
    html! {
        <>
            <div class="card-head files">
                <div class="tabs" role="group" aria-label="Files">
                    { for workspace.program.files.iter().enumerate().map(tab) }
                </div>
                { icon_button(Icon::Plus, "Add a file", show(Aside::Adding)) }
                <span class="spacer" />
                { icon_button(Icon::Folder, "Open files from disk", pick) }
                { icon_button(Icon::Download, "Download this file", download) }
                { icon_button(Icon::Pencil, "Rename this file", show(Aside::Renaming)) }
                if workspace.program.files.len() > 1 {
                    { icon_button(Icon::Archive, "Download all files as a zip", download_all) }
                    { icon_button(Icon::Trash, "Remove this file", remove) }
                }
                {picker}
            </div>
            { aside }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct NameProps {
    title: AttrValue,
    name: String,
    /// The files that the name must not clash with.
    program: Rc<Program>,
    on_name: Callback<String>,
    on_close: Callback<()>,
}

#[component]
fn NameDialog(props: &NameProps) -> Html {
    let name = use_state(|| props.name.clone());
    let objection = props.program.objection_to(name.trim());
    let set_name = name.setter();
    let oninput = move |event: InputEvent| {
        set_name.set(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    let accepted = objection.is_none().then(|| name.trim().to_owned());
    let on_name = props.on_name.clone();
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        accepted.iter().for_each(|name| on_name.emit(name.clone()));
    };
    html! {
        <Dialog title={&props.title} on_close={&props.on_close}>
            <form {onsubmit}>
                <label class="field">
                    {"File name"}
                    <input type="text" value={(*name).clone()} spellcheck="false" {oninput} />
                </label>
                if let Some(objection) = objection {
                    { notice(Tone::Bad, "", &objection) }
                }
                <div class="buttons"><button class="primary">{"Save"}</button></div>
            </form>
        </Dialog>
    }
}
