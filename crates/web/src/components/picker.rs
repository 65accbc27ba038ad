//! Choosing files on the user's disk.

use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions, EventListenerPhase};
use laurel_core::source::SourceFile;
use laurel_share::Language;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DataTransfer, FileList, HtmlInputElement};
use yew::prelude::*;

use super::widgets::{Icon, Tone, button, count, notice};
use crate::services::disk::{self, Picked};
use crate::services::window;

/// A callback that opens the browser's file chooser, and the hidden input that it needs rendered.
type Picker = (Callback<()>, Html);

#[hook]
pub(crate) fn use_file_picker(language: Language, on_pick: Callback<Picked>) -> Picker {
    files_picker(use_node_ref(), language, on_pick)
}

#[hook]
pub(crate) fn use_folder_picker(language: Language, on_pick: Callback<Picked>) -> Picker {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        if let Some(input) = node.cast::<HtmlInputElement>() {
            input.set_webkitdirectory(true);
        }
    });
    files_picker(node, language, on_pick)
}

fn files_picker(node: NodeRef, language: Language, on_pick: Callback<Picked>) -> Picker {
    let accept = if language == Language::Java { ".java,.zip" } else { ".dfy,.zip" };
    picker(node, accept, true, async move |files| {
        on_pick.emit(disk::gather(&files, language).await)
    })
}

/// Picks one text file whose name ends in `extension`.
#[hook]
pub(crate) fn use_text_picker(
    extension: &'static str,
    on_pick: Callback<Result<SourceFile, String>>,
) -> Picker {
    let node = use_node_ref();
    picker(node, extension, false, async move |files| {
        if let Some(file) = files.get(0) {
            on_pick.emit(disk::read(&file).await);
        }
    })
}

fn picker(
    node: NodeRef,
    accept: &'static str,
    multiple: bool,
    take: impl AsyncFnOnce(FileList) + Clone + 'static,
) -> Picker {
    let onchange = move |event: Event| {
        let (input, take) = (event.target_unchecked_into::<HtmlInputElement>(), take.clone());
        let Some(files) = input.files() else { return };
        spawn_local(async move {
            take(files).await;
            // Or choosing the same file again would be no change.
            input.set_value("");
        });
    };
    let input =
        html! { <input ref={&node} type="file" {accept} {multiple} hidden=true {onchange} /> };
    let open = Callback::from(move |()| {
        if let Some(input) = node.cast::<HtmlInputElement>() {
            input.click();
        }
    });
    (open, input)
}

/// Takes the files, folders and archives that are dropped anywhere on the page.
#[hook]
pub(crate) fn use_file_drop(language: Language, on_drop: Callback<Picked>) {
    let latest = use_mut_ref(Callback::noop);
    latest.replace(on_drop);
    use_effect_with((), move |()| {
        let listen = |name, on_files: Box<dyn Fn(DataTransfer)>| {
            // Ahead of the editor, which would paste a file into its text.
            let options =
                EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
            EventListener::new_with_options(&window(), name, options, move |event| {
                let data = event.unchecked_ref::<DragEvent>().data_transfer();
                if let Some(data) = data.filter(|data| data.types().includes(&"Files".into(), 0)) {
                    event.prevent_default();
                    event.stop_propagation();
                    on_files(data);
                }
            })
        };
        let take = move |data: DataTransfer| {
            let (gathered, on_drop) = (disk::gather(&data, language), latest.borrow().clone());
            spawn_local(async move { on_drop.emit(gathered.await) });
        };
        let listeners = (listen("dragover", Box::new(drop)), listen("drop", Box::new(take)));
        move || drop(listeners)
    });
}

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) files: UseStateHandle<Rc<Vec<SourceFile>>>,
}

/// Picks files that are only a source of examples, such as the rest of a codebase.
#[component]
pub(crate) fn ExampleFiles(Props { files }: &Props) -> Html {
    let failure = use_state(|| None);
    let (set_files, set_failure) = (files.setter(), failure.setter());
    let on_pick = Callback::from(move |picked: Picked| {
        set_failure.set(picked.failure());
        set_files.set(Rc::new(picked.files.into_iter().map(|read| read.file).collect()));
    });
    let (pick, input) = use_file_picker(Language::Dafny, on_pick.clone());
    let control = if files.is_empty() {
        button("link", Icon::Folder, "Add example files", pick)
    } else {
        let label = format!("Drop {}", count(files.len(), "example file"));
        button("link", Icon::Cross, &label, on_pick.reform(|()| Picked::default()))
    };
    html! { <>{control}{input}{ failure.as_deref().map(|why| notice(Tone::Bad, why, "")) }</> }
}
