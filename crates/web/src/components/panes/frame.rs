//! What the three panes have in common.

use yew::prelude::*;

/// The frame of a pane. `aside` is a short remark beside the title.
pub(super) fn pane(
    step: &'static str,
    title: &'static str,
    aside: Option<String>,
    body: Html,
) -> Html {
    html! {
        <section class="card pane" aria-label={title}>
            <div class="card-head">
                <h2><span class="step" aria-hidden="true">{step}</span>{title}</h2>
                { aside.map(|aside| html! { <span class="muted">{aside}</span> }) }
            </div>
            <div class="card-body" tabindex="0" role="group" aria-label={title}>{body}</div>
        </section>
    }
}

pub(super) fn blank(headline: &'static str, detail: &'static str) -> Html {
    html! { <p class="blank"><b>{headline}</b>{detail}</p> }
}
