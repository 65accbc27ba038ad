//! The button that has Dafny's formatter lay out the file in the editor.

use std::rc::Rc;

use laurel_api::Conversion;
use yew::prelude::*;

use super::widgets::{Icon, icon_button};
use crate::hooks::{use_proxy, use_shortcut};
use crate::services::engine::{self, Job};
use crate::state::workspace::{Change, Program, Workspace};
use crate::worker::protocol::{Task, Update};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: UseReducerHandle<Workspace>,
    /// Hears why the file was not formatted.
    pub(crate) on_failure: Callback<String>,
}

#[component]
pub(crate) fn FormatButton(Props { workspace, on_failure }: &Props) -> Html {
    let endpoint = use_proxy().endpoint(workspace.program.dafny);
    let job = use_mut_ref(|| None::<Job>);
    let is_waiting = use_state(|| false);

    let (workspace, fail, wait) = (workspace.clone(), on_failure.clone(), is_waiting.setter());
    let format = Callback::from(move |()| {
        let Some(endpoint) = endpoint.clone() else {
            return fail.emit("It takes a proxy to run Dafny's formatter.".into());
        };
        let (from, active, edit) =
            (workspace.program.clone(), workspace.active, workspace.dispatcher());
        let mut active_first = Program::clone(&from);
        active_first.files.swap(0, active);
        wait.set(true);
        let (fail, wait) = (fail.clone(), wait.clone());
        let listen = move |update| match update {
            Update::Converted(text) => {
                let mut to = Program::clone(&from);
                to.files[active].text = text;
                edit.dispatch(Change::Patch { from: from.clone(), to: Rc::new(to) });
            }
            Update::Ended(result) => {
                wait.set(false);
                result.unwrap_or_else(|why| fail.emit(format!("It was not formatted. {why}")));
            }
            _ => {}
        };
        let task = Task::Convert(endpoint, active_first.into(), Conversion::Formatted);
        job.replace(Some(engine::start(task, listen)));
    });
    use_shortcut(|key| key.code() == "KeyF" && key.shift_key() && key.alt_key(), format.clone());
    icon_button(if *is_waiting { Icon::Spinner } else { Icon::Indent }, "Format this file", format)
}
