//! Under the editor: a failing run, one step at a time.

use laurel_core::cause::ClaimTruth;
use yew::prelude::*;

use super::code::code_block;
use super::widgets::{Icon, Tone, badge, drawer, icon_button, remark};
use crate::state::stepping::Stepping;

/// `show` is given the run at another step, or `None` to close it.
pub(crate) fn stepper(stepping: &Stepping, show: &Callback<Option<Stepping>>) -> Html {
    let Some(step) = stepping.step() else { return Html::default() };
    let (run, position) = (&stepping.run, stepping.position);
    let last = run.steps.len() - 1;
    let go = |icon, label, position| {
        let moved = Stepping { position, ..stepping.clone() };
        icon_button(icon, label, show.reform(move |()| Some(moved.clone())))
    };
    let pass = step.pass.map(|passes| format!(", after pass {passes}")).unwrap_or_default();
    let pass = if step.pass == Some(0) { ", on entry to the loop" } else { &pass };
    let status = format!("Step {} of {}: line {}{pass}", position + 1, last + 1, step.line);
    let standing = match stepping.is_confirmed {
        true => badge(Tone::Plain, "Cause confirmed by Dafny"),
        false => badge(Tone::Caution, "Not confirmed by Dafny"),
    };
    let controls = [
        standing,
        go(Icon::Back, "Previous step", position.saturating_sub(1)),
        go(Icon::Forward, "Next step", last.min(position + 1)),
        go(Icon::End, "Last step", last),
    ];

    let variable = |variable @ (name, value): &(String, String)| {
        let class = if stepping.is_new(variable) { "value changed" } else { "value" };
        remark(class, &format!("`{name} == {value}`"))
    };
    let story = match position {
        0 if !run.calls.is_empty() => code_block(&run.calls.join("\n"), None),
        _ if position == last => remark("why", &run.message),
        _ => Html::default(),
    };
    let body = html! {
        <>
            <div class="values">{ for step.variables.iter().map(variable) }</div>
            { for step.claims.iter().map(claim) }
            {story}
        </>
    };
    let (status, close) = (remark("muted", &status), show.reform(|()| None));
    drawer("Failing run", status, controls.into_iter().collect(), close, body)
}

fn claim(ClaimTruth { text, holds, .. }: &ClaimTruth) -> Html {
    let truth = match holds {
        Some(true) => badge(Tone::Plain, "True here"),
        Some(false) => badge(Tone::Bad, "False here"),
        None => badge(Tone::Caution, "Unknown"),
    };
    html! { <div class="claim">{truth}{ code_block(text, None) }</div> }
}
