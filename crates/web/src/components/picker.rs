//! Choosing Dafny files on the user's disk.

use std::rc::Rc;

use laurel_core::source::SourceFile;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::widgets::{Icon, Tone, button, count, notice};
use crate::services::disk;

/// The files that could be read, and why the last of the others could not.
pub type Picked = (Vec<SourceFile>, Option<String>);

/// A callback that opens the browser's file chooser, and the hidden input that it needs rendered.
#[hook]
pub fn use_file_picker(on_pick: Callback<Picked>) -> (Callback<()>, Html) {
    let node = use_node_ref();
    let onchange = move |event: Event| {
        let on_pick = on_pick.clone();
        spawn_local(async move { on_pick.emit(read(event.target_unchecked_into()).await) });
    };
    let input = html! {
        <input ref={&node} type="file" accept=".dfy" multiple=true hidden=true {onchange} />
    };
    let open = Callback::from(move |()| {
        node.cast::<HtmlInputElement>().inspect(|input| input.click());
    });
    (open, input)
}

async fn read(input: HtmlInputElement) -> Picked {
    let (mut files, mut failure) = (Vec::new(), None);
    for file in (0..).map_while(|index| input.files()?.get(index)) {
        match disk::read(&file).await {
            Ok(file) => files.push(file),
            Err(reason) => failure = Some(reason),
        }
    }
    // Or choosing the same file again would be no change.
    input.set_value("");
    (files, failure)
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub files: UseStateHandle<Rc<Vec<SourceFile>>>,
}

/// Picks files that are only a source of examples, such as the rest of a codebase.
#[component]
pub fn ExampleFiles(Props { files }: &Props) -> Html {
    let failure = use_state(|| None);
    let (set_files, set_failure) = (files.setter(), failure.setter());
    let on_pick = Callback::from(move |(files, failure): Picked| {
        set_files.set(files.into());
        set_failure.set(failure);
    });
    let (pick, input) = use_file_picker(on_pick.clone());
    let control = if files.is_empty() {
        button("link", Icon::Folder, "Add example files", pick)
    } else {
        let label = format!("Drop {}", count(files.len(), "example file"));
        button("link", Icon::Cross, &label, on_pick.reform(|()| Picked::default()))
    };
    html! { <>{control}{input}{ failure.as_deref().map(|why| notice(Tone::Bad, why, "")) }</> }
}
