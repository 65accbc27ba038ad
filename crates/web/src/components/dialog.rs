//! A modal dialog, open for as long as it is rendered.

use wasm_bindgen::JsCast;
use web_sys::{HtmlDialogElement, HtmlElement};
use yew::prelude::*;

use super::widgets::{Icon, icon_button};
use crate::services::document;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) title: AttrValue,
    pub(crate) on_close: Callback<()>,
    #[prop_or_default]
    pub(crate) wide: bool,
    pub(crate) children: Html,
}

#[component]
pub(crate) fn Dialog(Props { title, on_close, wide, children }: &Props) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        let opener = document().active_element().map(JsCast::unchecked_into::<HtmlElement>);
        let dialog = node.cast::<HtmlDialogElement>().expect("the dialog is rendered");
        dialog.show_modal().ok();
        if let Ok(Some(field)) = dialog.query_selector("input[type=text]") {
            field.unchecked_into::<HtmlElement>().focus().ok();
        }
        move || {
            dialog.close();
            opener.map(|opener| opener.focus());
        }
    });
    html! {
        <dialog ref={node} class={wide.then_some("wide")} aria-label={title} onclose={on_close.reform(drop)}>
            <div class="card-head">
                <h2>{title}</h2>
                { icon_button(Icon::Cross, "Close", on_close.clone()) }
            </div>
            <div class="dialog-body">{ children.clone() }</div>
        </dialog>
    }
}
