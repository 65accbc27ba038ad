//! The row of files over the editor, and what can be done with them.

use std::rc::Rc;

use laurel_core::source::SourceFile;
use laurel_share::Language;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::dialog::Dialog;
use super::format::FormatButton;
use super::picker::{use_file_drop, use_file_picker, use_folder_picker};
use super::removed::{RemovedDialog, latest_removal};
use super::widgets::{Icon, Tone, icon_button, notice};
use crate::services::disk::{self, Picked};
use crate::state::workspace::{Change, Program, Workspace};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: UseReducerHandle<Workspace>,
    /// Further buttons, at the end of the row.
    #[prop_or_default]
    pub(crate) children: Html,
}

#[derive(Clone, PartialEq)]
enum Aside {
    None,
    Adding,
    Renaming,
    ListingRemoved,
    Unreadable(String),
    News(String),
}

#[component]
pub(crate) fn FileBar(Props { workspace, children }: &Props) -> Html {
    let language = workspace.program.language();
    let aside = use_state(|| Aside::None);
    let show = |shown: Aside| {
        let aside = aside.setter();
        Callback::from(move |()| aside.set(shown.clone()))
    };
    let (edit, set_aside) = (workspace.dispatcher(), aside.setter());
    let change = Callback::from(move |change| {
        edit.dispatch(change);
        set_aside.set(Aside::None);
    });
    // The list of removed files whose news the user has dismissed.
    let dismissed = use_state(|| None);

    let tabs = use_node_ref();
    use_effect_with((tabs.clone(), workspace.active), |(tabs, _)| reveal_current_tab(tabs));
    let tab = |(index, file): (usize, &SourceFile)| {
        let edit = workspace.dispatcher();
        let onclick = move |_| edit.dispatch(Change::Activate(index));
        let current = (index == workspace.active).then_some("true");
        html! { <button class="tab" aria-current={current} {onclick}>{&file.name}</button> }
    };

    let (edit, set_aside) = (workspace.dispatcher(), aside.setter());
    let import = Callback::from(move |picked: Picked| {
        let news = picked.news.clone().map_or(Aside::None, Aside::News);
        set_aside.set(picked.failure().map_or(news, Aside::Unreadable));
        let import = if picked.is_project { Change::ImportProject } else { Change::Import };
        edit.dispatch(import(picked.files));
        if let Some(options) = picked.options {
            edit.dispatch(Change::Options(options));
        }
    });
    use_file_drop(language, import.clone());
    let (pick, picker) = use_file_picker(language, import.clone());
    let (pick_folder, folder_picker) = use_folder_picker(language, import);
    let set_aside = aside.setter();
    let on_failure = Callback::from(move |why| set_aside.set(Aside::Unreadable(why)));

    let saved = workspace.clone();
    let download = Callback::from(move |()| disk::download_file(&saved.disk_file(saved.active)));
    let (packed, set_aside) = (workspace.clone(), aside.setter());
    let download_all = Callback::from(move |()| {
        let files: Vec<_> =
            (0..packed.program.files.len()).map(|file| packed.disk_file(file)).collect();
        let set_aside = set_aside.clone();
        spawn_local(async move {
            if let Err(why) = disk::download_archive("program.zip", &files).await {
                set_aside.set(Aside::Unreadable(why));
            }
        });
    });

    let (program, on_close) = (workspace.program.clone(), show(Aside::None));
    let aside = match &*aside {
        Aside::None => Html::default(),
        Aside::Adding => {
            let on_name = change.reform(|name| Change::Add(SourceFile::new(name, "")));
            let name =
                program.free_name(if language == Language::Java { "Main.java" } else { "lemmas" });
            html! { <NameDialog title="Add a file" {language} {name} {program} {on_name} {on_close} /> }
        }
        Aside::Renaming => {
            let mut others = Program::clone(&program);
            let name = others.files.remove(workspace.active).name;
            let (program, on_name) = (Rc::new(others), change.reform(Change::Rename));
            html! { <NameDialog title="Rename the file" {language} {name} {program} {on_name} {on_close} /> }
        }
        Aside::ListingRemoved => {
            html! { <RemovedDialog workspace={workspace.clone()} {on_close} /> }
        }
        Aside::Unreadable(reason) => strip(notice(Tone::Bad, reason, ""), on_close),
        Aside::News(news) => strip(notice(Tone::Plain, "", news), on_close),
    };
    let is_dismissed = dismissed.as_ref() == Some(&workspace.removed);
    let removed = workspace.removed.clone();
    let dismiss = Callback::from(move |()| dismissed.set(Some(removed.clone())));
    html! {
        <>
            <div class="card-head files">
                <div class="tabs" role="group" aria-label="Files" ref={tabs}>
                    { for workspace.program.files.iter().enumerate().map(tab) }
                </div>
                { icon_button(Icon::Plus, "Add a file", show(Aside::Adding)) }
                if !workspace.removed.is_empty() {
                    { icon_button(Icon::Clock, "Removed files", show(Aside::ListingRemoved)) }
                }
                <span class="spacer" />
                if language == Language::Dafny {
                    <FormatButton workspace={workspace.clone()} {on_failure} />
                }
                { icon_button(Icon::File, "Open files from disk", pick) }
                { icon_button(Icon::Folder, "Open a folder", pick_folder) }
                { icon_button(Icon::Download, "Download this file", download) }
                { icon_button(Icon::Pencil, "Rename this file", show(Aside::Renaming)) }
                if workspace.program.files.len() > 1 {
                    { icon_button(Icon::Archive, "Download all files as a zip", download_all) }
                    { icon_button(Icon::Trash, "Remove this file", change.reform(|()| Change::Remove)) }
                }
                { children.clone() }
                {picker}{folder_picker}
            </div>
            if let (Some(news), false) = (latest_removal(workspace), is_dismissed) {
                { strip(news, dismiss) }
            }
            { aside }
        </>
    }
}

fn strip(content: Html, dismiss: Callback<()>) -> Html {
    html! { <div class="strip">{content}{ icon_button(Icon::Cross, "Dismiss", dismiss) }</div> }
}

/// Scrolls the row, and not the page, until the open file's tab is in its middle.
fn reveal_current_tab(tabs: &NodeRef) {
    if let Some(row) = tabs.cast::<Element>()
        && let Ok(Some(tab)) = row.query_selector("[aria-current]")
    {
        let tab: HtmlElement = tab.unchecked_into();
        row.set_scroll_left(tab.offset_left() - (row.client_width() - tab.client_width()) / 2);
    }
}

#[derive(PartialEq, Properties)]
struct NameProps {
    title: AttrValue,
    language: Language,
    name: String,
    /// The files that the name must not clash with.
    program: Rc<Program>,
    on_name: Callback<String>,
    on_close: Callback<()>,
}

#[component]
fn NameDialog(props: &NameProps) -> Html {
    let name = use_state(|| props.name.clone());
    let objection = props.program.objection_to(name.trim(), props.language);
    let set_name = name.setter();
    let oninput = move |event: InputEvent| {
        set_name.set(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    let accepted = objection.is_none().then(|| name.trim().to_owned());
    let on_name = props.on_name.clone();
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(name) = &accepted {
            on_name.emit(name.clone());
        }
    };
    let field = use_node_ref();
    let extension = props.language.extension();
    use_effect_with(field.clone(), move |field| {
        if let Some(field) = field.cast::<HtmlInputElement>() {
            let stem = field.value().trim_end_matches(extension).encode_utf16().count();
            field.set_selection_range(0, stem as u32).ok();
        }
    });
    html! {
        <Dialog title={&props.title} on_close={&props.on_close}>
            <form {onsubmit}>
                <label class="field">
                    {"File name"}
                    <input ref={field} type="text" value={(*name).clone()} spellcheck="false" {oninput} />
                </label>
                if let Some(objection) = objection {
                    { notice(Tone::Bad, "", &objection) }
                }
                <div class="buttons"><button class="primary">{"Save"}</button></div>
            </form>
        </Dialog>
    }
}
