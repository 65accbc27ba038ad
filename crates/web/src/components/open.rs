//! Opens a link that was made anywhere, or a recording file.

use laurel_core::source::SourceFile;
use laurel_share::{Address, Snapshot, link};
use yew::prelude::*;

use super::dialog::Dialog;
use super::picker::use_text_picker;
use super::widgets::{Icon, Tone, button, notice, text_field};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// Gets the snapshot and, if it came as a link, that link's fragment.
    pub(crate) on_open: Callback<(Snapshot, String)>,
    pub(crate) on_close: Callback<()>,
}

#[component]
pub(crate) fn OpenDialog(Props { on_open, on_close }: &Props) -> Html {
    let text = use_state(String::new);
    let refusal = use_state(|| None::<String>);
    let refuse = refusal.setter();
    use_effect_with((*text).clone(), move |_| refuse.set(None));

    let (on_open, close, refuse) = (on_open.clone(), on_close.clone(), refusal.setter());
    let finish = Callback::from(move |result: Result<_, String>| match result {
        Ok(opened) => {
            close.emit(());
            on_open.emit(opened);
        }
        Err(why) => refuse.set(Some(why)),
    });
    let pasted = text.clone();
    let onsubmit = finish.reform(move |event: SubmitEvent| {
        event.prevent_default();
        let snapshot = link::decode(&pasted).map_err(|why| why.to_string())?;
        let fragment = link::encode(&snapshot).unwrap_or_default();
        Ok((snapshot, fragment))
    });
    let on_pick = finish.reform(|file: Result<SourceFile, String>| {
        let SourceFile { name, text } = file?;
        let snapshot = Snapshot::from_json(&text).map_err(|why| format!("{name}: {why}"))?;
        Ok((snapshot, String::new()))
    });
    let (pick, picker) = use_text_picker(".json", on_pick);
    let is_local = text.parse::<Address>().is_ok_and(|address| address.is_localhost());
    html! {
        <Dialog title="Open a link or a recording" {on_close}>
            <form {onsubmit}>
                { text_field("Link", &text) }
                <p class="muted">
                    {"It may come from any playground, even one that is gone: nothing is fetched. Your draft is kept."}
                </p>
                if is_local {
                    { notice(Tone::Plain, "This link points at localhost,", "its author's own computer. It opens here all the same.") }
                }
                if let Some(why) = &*refusal {
                    { notice(Tone::Bad, "", why) }
                }
                <div class="buttons">
                    { button("", Icon::Folder, "Open a recording…", pick) }
                    <button class="primary">{"Open the link"}</button>
                </div>
                {picker}
            </form>
        </Dialog>
    }
}
