//! One variant: its prompt and, once it has been run, what became of the model's replies.

use std::rc::Rc;

use laurel_core::event::Ending;
use laurel_core::model::{Prompt, Variant};
use yew::prelude::*;

use crate::components::outline::prompt_outline;
use crate::components::panes::{candidate_row, outcome, repair_card};
use crate::components::prompt::variant_title;
use crate::components::widgets::{Tone, count, notice};
use crate::state::run::{Fit, LiveRun, Run};

pub(super) fn card(
    variant: Variant,
    preview: &Prompt,
    has_error: bool,
    trial: Option<&Rc<LiveRun>>,
) -> Html {
    let run = trial.cloned().map(Run::Live);
    let sent = run.as_ref().and_then(|run| run.trace().prompts.first());
    let prompt = sent.map_or(preview, |sent| &sent.prompt);
    let texts = prompt.messages.iter().map(|message| &message.content).chain([&prompt.system]);
    let size = count(texts.map(|text| text.chars().count()).sum(), "character");
    let is_whole = has_error || !matches!(variant, Variant::Error | Variant::PlaceholderError);
    let title = variant_title(variant);
    html! {
        <section class="card" aria-label={title}>
            <div class="card-head">
                <h3>{title}</h3>
                if is_whole {
                    <span class="chip">{size}</span>
                }
            </div>
            <div class="card-body" tabindex="0" role="group" aria-label={title}>
                { run.as_ref().map(result).unwrap_or_default() }
                if is_whole {
                    { prompt_outline(prompt) }
                } else {
                    <p class="blank">{"This prompt quotes Dafny's error, and there is none to quote."}</p>
                }
            </div>
        </section>
    }
}

fn result(run: &Run) -> Html {
    let trace = run.trace();
    let news = match (&trace.model_failure, &trace.ending) {
        (Some(reason), _) => Some(notice(Tone::Caution, "The model did not answer.", reason)),
        // The playground's "no hint found" would say too much of one prompt.
        (None, Some(Ending::NoHint)) => Some(notice(Tone::Plain, "No reply made it verify.", "")),
        (None, _) => outcome(run, Fit::Current),
    };
    let others = trace.others(|_| true);
    html! {
        <div class="trial">
            { news.unwrap_or_default() }
            if !trace.repairs.is_empty() {
                <ul class="repairs">{ repair_card(run, Fit::Current, 0, None) }</ul>
            }
            if !others.is_empty() {
                <details>
                    <summary>{ count(others.len(), "candidate") }{" in no repair"}</summary>
                    <ul>{ for others.iter().map(|candidate| candidate_row(candidate)) }</ul>
                </details>
            }
        </div>
    }
}
