//! The switch for the model, and the question that comes before anything is sent to a hosted one.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::dialog::Dialog;
use crate::hooks::ModelChoice;
use crate::worker::protocol::ModelAccess;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) choice: Option<ModelChoice>,
}

#[component]
pub(crate) fn ModelSwitch(Props { choice }: &Props) -> Html {
    let asking = use_state(|| false);
    let code_field = use_node_ref();
    let Some(choice) = choice else { return Html::default() };

    let (before, ask) = (choice.clone(), asking.setter());
    let onclick = move |event: MouseEvent| match before.access {
        Some(_) => before.choose.emit(None),
        None if before.needs_asking() => {
            event.prevent_default();
            ask.set(true);
        }
        None => before.choose.emit(Some(ModelAccess::default())),
    };
    let ask = asking.setter();
    let close = Callback::from(move |()| ask.set(false));
    html! {
        <>
            <label class="switch">
                <input type="checkbox" checked={choice.access.is_some()} {onclick} />
                <span>{"Also ask "}{&choice.model.name}</span>
            </label>
            if *asking {
                { question(choice, code_field, close) }
            }
        </>
    }
}

fn question(choice: &ModelChoice, code_field: NodeRef, close: Callback<()>) -> Html {
    let model = &choice.model;
    let (choose, field, done) = (choice.choose.clone(), code_field.clone(), close.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        let class_code = field.cast::<HtmlInputElement>().map(|code| code.value().trim().into());
        choose.emit(Some(ModelAccess { class_code }));
        done.emit(());
    };
    html! {
        <Dialog title={format!("Use {}?", model.name)} on_close={&close}>
            <form {onsubmit}>
                if let Some(host) = &model.hosted_at {
                    <p>
                        {"Each search will send the member, Dafny's errors, and similar members and nearby declarations from your files to "}
                        <b>{host}</b>
                        {". For a repair, “Show the prompt” has the exact text. Your answer holds in this tab until you switch the model off."}
                    </p>
                }
                if model.needs_class_code {
                    <label class="field">
                        {"Class code"}
                        <input ref={code_field} type="text" required=true autocomplete="off" />
                    </label>
                }
                <div class="buttons">
                    <button type="button" onclick={close.reform(drop)}>{"Not now"}</button>
                    <button class="primary">
                        { if model.hosted_at.is_some() { "Agree" } else { "Use the model" } }
                    </button>
                </div>
            </form>
        </Dialog>
    }
}
