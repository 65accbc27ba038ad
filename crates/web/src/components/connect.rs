//! On a static site: whether there is a proxy to run Dafny, and the way to name one.

use laurel_share::Address;
use yew::prelude::*;

use super::dialog::Dialog;
use super::widgets::{Icon, Tone, banner, button, notice, prose, text_field};
use crate::hooks::use_proxy;
use crate::services::site;

#[component]
pub(crate) fn ProxyBanner() -> Html {
    let proxy = use_proxy();
    let asking = use_state(|| false);
    let ask = |shown| {
        let asking = asking.setter();
        Callback::from(move |()| asking.set(shown))
    };
    let (point_at, close) = (proxy.point_at.clone(), ask(false));
    let choose = Callback::from(move |address: Option<String>| {
        site::choose_proxy(address.as_deref());
        point_at.emit(address);
        close.emit(());
    });
    let (headline, detail, action) = match &proxy.base {
        Some(base) => (
            format!("Your programs go to {base} to be checked."),
            "",
            button("link", Icon::Cross, "Disconnect", choose.reform(|()| None)),
        ),
        None => (
            "This site runs no Dafny.".into(),
            "It plays recordings; similarity and prompts are live.",
            button("link", Icon::Link, "Connect to a proxy", ask(true)),
        ),
    };
    html! {
        <>
            { banner(Tone::Plain, &headline, detail, action) }
            if *asking {
                <ConnectDialog on_choose={choose.reform(Some)} on_close={ask(false)} />
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct DialogProps {
    on_choose: Callback<String>,
    on_close: Callback<()>,
}

#[component]
fn ConnectDialog(DialogProps { on_choose, on_close }: &DialogProps) -> Html {
    let text = use_state(String::new);
    let objection = use_state(|| None);
    let (typed, object, on_choose) = (text.clone(), objection.setter(), on_choose.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        match typed.parse::<Address>() {
            Ok(address) => on_choose.emit(address.folder().to_owned()),
            Err(why) => object.set(Some(why.to_string())),
        }
    };
    let advice = format!(
        "Start one with `laurel serve --allow-origin {}`, and give the address that it prints. \
         Whatever is in the editor is sent there.",
        site::origin()
    );
    html! {
        <Dialog title="Connect to a proxy" {on_close}>
            <form {onsubmit}>
                <p>{ prose(&advice) }</p>
                { text_field("Address", &text) }
                if let Some(why) = &*objection {
                    { notice(Tone::Bad, "", why) }
                }
                <div class="buttons"><button class="primary">{"Connect"}</button></div>
            </form>
        </Dialog>
    }
}
