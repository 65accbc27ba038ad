//! How "Repair all" is getting on, and what it came to.

use yew::prelude::*;

use super::widgets::{Icon, Tone, button, notice};
use crate::state::sweep::Sweep;
use crate::state::workspace::{Change, Workspace};

/// It is never green: the verdicts on the new text come from Dafny's next check.
pub(crate) fn sweep_news(sweep: &Sweep, workspace: &UseReducerHandle<Workspace>) -> Html {
    let total = sweep.members.len();
    if let Some(member) = sweep.member() {
        let headline = format!("Repairing {} of {total}:", sweep.done + 1);
        return html! {
            <>
                { notice(Tone::Busy, &headline, &format!("`{member}`")) }
                <progress max={total.to_string()} value={sweep.done.to_string()} aria-label="Members tried" />
            </>
        };
    }
    let headline = format!("Repaired {} of {total}.", total - sweep.unrepaired.len());
    let rest = match sweep.unrepaired.join("`, `") {
        names if names.is_empty() => names,
        names => format!("That leaves `{names}`. Repair one alone to see why."),
    };
    let (edit, from, to) = (workspace.dispatcher(), sweep.to.clone(), sweep.from.clone());
    let undo = Callback::from(move |()| {
        edit.dispatch(Change::Patch { from: from.clone(), to: to.clone() })
    });
    html! {
        <>
            { notice(Tone::Plain, &headline, &rest) }
            if sweep.to != sweep.from {
                { button("link", Icon::Undo, "Undo all", undo) }
            }
        </>
    }
}
