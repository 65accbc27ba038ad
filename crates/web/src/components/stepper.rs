//! Under the editor: a failing run, one step at a time.

use std::rc::Rc;

use laurel_core::cause::ClaimTruth;
use yew::prelude::*;

use super::code::code_block;
use super::widgets::{Icon, Tone, badge, button, drawer, icon_button, notice, remark};
use crate::hooks::Bench;
use crate::services::engine::{self, Job};
use crate::state::stepping::Stepping;
use crate::state::workspace::Program;
use crate::worker::protocol::{LongTask, Update};

/// Where there is no Dafny, the interpreter can still look for a run that fails.
#[hook]
pub(crate) fn use_run_finder(bench: &Bench) -> Html {
    let job = use_mut_ref(|| None::<Job>);
    let news = use_state(|| None::<(Rc<Program>, Html)>);
    let (program, chosen) = (bench.workspace.program.clone(), bench.workspace.target.clone());
    let current =
        news.as_ref().filter(|(about, _)| *about == program).map(|(_, news)| news.clone());

    let show = bench.show_step.clone();
    let find = Callback::from(move |()| {
        let task = LongTask::FailingRun(program.clone(), chosen.clone());
        news.set(Some((program.clone(), notice(Tone::Busy, "Trying inputs…", ""))));
        let (program, news, show) = (program.clone(), news.clone(), show.clone());
        let listen = move |update| match update {
            Update::FailingRun(file, run) => {
                let (program, run) = (program.clone(), Rc::new(run));
                news.set(None);
                show.emit(Some(Stepping { program, file, run, is_confirmed: false, position: 0 }));
            }
            Update::Ended(Err(why)) => {
                news.set(Some((program.clone(), notice(Tone::Plain, "", &why.to_string()))))
            }
            _ => {}
        };
        job.replace(Some(engine::start(task, listen)));
    });
    [button("link", Icon::Play, "Look for a failing run", find)]
        .into_iter()
        .chain(current)
        .collect()
}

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
