//! The technique one step at a time, in type that the back row can read.

mod keys;
mod slides;

use web_sys::HtmlElement;
use yew::prelude::*;

use self::keys::{Move, Position, use_keys};
use self::slides::SLIDES;
use crate::components::dialog::Dialog;
use crate::components::qr::Qr;
use crate::components::share::localhost_notice;
use crate::components::widgets::{Icon, Tone, badge, button, icon_button, notice};
use crate::hooks::{Bench, Connection, Progress, Subject, use_proxy, use_subject};
use crate::services::{scroll, site};
use crate::state::run::{Fit, Run, Status};
use crate::state::workspace::Workspace;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// Its run is presented if it is about the chosen member. Otherwise one is made, with no model.
    pub(crate) bench: Bench,
    pub(crate) on_close: Callback<()>,
}

#[component]
pub(crate) fn Presenter(Props { bench, on_close }: &Props) -> Html {
    let Bench { workspace, repair, .. } = bench;
    let connection = use_proxy().connection;
    let subject = use_subject(workspace);
    let position = use_reducer(Position::default);
    let dispatcher = position.dispatcher();
    let go = Callback::from(move |step| dispatcher.dispatch(step));
    use_keys(go.clone());

    let is_current = |run: &Run| bench.fit != Fit::Outdated && is_about(run, workspace, &subject);
    let run = bench.run.clone().filter(is_current);
    let start =
        subject.request.clone().map(|request| repair.start.reform(move |()| request.clone()));
    let first_start = if run.is_none() { start.clone() } else { None };
    use_effect_with(first_start.is_some(), move |_| first_start.unwrap_or_default().emit(()));

    let stage = use_node_ref();
    let trace = run.as_ref().map(Run::trace);
    let progress = trace.map(|trace| (trace.placeholders.is_empty(), trace.repairs.is_empty()));
    use_effect_with((stage.clone(), *position, progress), |(stage, ..)| {
        if let Some(slide) = stage.cast() {
            enter(&slide);
        }
    });

    let slide = &SLIDES[position.slide];
    let (headline, body) = match &run {
        _ if position.shows_link => ("Try it yourself.", link_slide(&subject, run.as_ref())),
        Some(run) => (slide.headline, (slide.draw)(run)),
        None => (slide.headline, why_no_run(&subject, &connection)),
    };
    let tab = |(index, slide): (usize, &slides::Slide)| {
        let current = (index == position.slide && !position.shows_link).then_some("step");
        html! {
            <button class="quiet" aria-current={current} onclick={go.reform(move |_| Move::To(index))}>
                <span class="step" aria-hidden="true">{index + 1}</span><span class="name">{slide.name}</span>
            </button>
        }
    };
    let may_run_live = run.as_ref().is_some_and(|run| match run {
        Run::Live(live) => matches!(live.status, Status::Failed(_)),
        Run::Recorded(_) => true,
    });
    html! {
        <div class="presenter">
            <Dialog title="Presenter" {on_close}>
                <nav aria-label="Steps">{ for SLIDES.iter().enumerate().map(tab) }</nav>
                <h3 aria-live="polite">{headline}</h3>
                <div class="slide" ref={stage} tabindex="0" role="group" aria-label="Slide">{body}</div>
                <footer>
                    { run.as_ref().map(provenance).unwrap_or_default() }
                    if let (Some(start), true) = (start, may_run_live) {
                        { button("link", Icon::Spark, "Run it live", start) }
                    }
                    <span class="keys muted">{"← → step · Q link · Esc leave"}</span>
                    { icon_button(Icon::Qr, "Show the link as a QR code", go.reform(|()| Move::Link)) }
                    { icon_button(Icon::Back, "Previous step", go.reform(|()| Move::Back)) }
                    { icon_button(Icon::Forward, "Next step", go.reform(|()| Move::Forward)) }
                </footer>
            </Dialog>
        </div>
    }
}

/// Scrolls to the line that a slide is about, and takes the focus so that the arrow keys scroll.
fn enter(slide: &HtmlElement) {
    slide.set_scroll_top(0);
    if let Ok(Some(line)) =
        slide.query_selector(".listing :is(.bad, .added), .preview .placeholder")
    {
        scroll::to_middle(&line);
    }
    slide.focus().ok();
}

/// Whether the run is of the member that the user chose, and was not cancelled before its result.
fn is_about(run: &Run, workspace: &Workspace, subject: &Subject) -> bool {
    let is_of = |name: &str| match run {
        Run::Live(live) => live.member == name && !live.is_abandoned(),
        Run::Recorded(_) => run.trace().is_about(name),
    };
    // The member that is marked under Proofs is the choice, also when it is marked by default.
    match (&subject.target, &workspace.target) {
        (Some(marked), _) => is_of(&marked.name),
        (None, Some(chosen)) if subject.check.findings().is_none() => is_of(chosen),
        (None, _) => true,
    }
}

fn provenance(run: &Run) -> Html {
    let dafny = run.trace().diagnosis.as_ref().map(|found| format!(", Dafny {}", found.dafny));
    let dafny = dafny.unwrap_or_default();
    match run {
        Run::Recorded(_) => badge(Tone::Caution, &format!("Recording{dafny}")),
        Run::Live(_) if run.is_searching() => badge(Tone::Busy, &format!("Live{dafny}")),
        Run::Live(_) => badge(Tone::Plain, &format!("Live{dafny}")),
    }
}

fn why_no_run(subject: &Subject, connection: &Connection) -> Html {
    let advice = "Pick an example, or open a link with a recorded run.";
    match (connection, &subject.check.progress) {
        (Connection::Absent, _) => notice(Tone::Plain, "There is no Dafny here to run.", advice),
        (Connection::Down(why), _) => notice(Tone::Bad, why, ""),
        (_, Progress::Failed(why)) => notice(Tone::Bad, "Not checked.", &why.to_string()),
        (_, Progress::Done(found)) if !found.report.resolved => {
            notice(Tone::Caution, "Dafny cannot read the program.", "Fix it in the playground.")
        }
        _ if subject.snapshot.files.iter().all(|file| file.text.trim().is_empty()) => {
            notice(Tone::Plain, "The file is empty.", advice)
        }
        (_, Progress::Done(_)) if subject.target.is_none() => {
            notice(Tone::Plain, "There is no failing proof to present.", advice)
        }
        _ => notice(Tone::Busy, "Dafny is checking…", ""),
    }
}

/// The audience gets the proof as it failed, even if the hint has been applied since.
fn link_slide(subject: &Subject, run: Option<&Run>) -> Html {
    let snapshot =
        run.and_then(|run| run.snapshot().ok()).unwrap_or_else(|| subject.snapshot.clone());
    let address = site::link_address();
    html! {
        <div class="link-slide">
            <Qr address={address.clone()} {snapshot} />
            <div>
                <p><code>{ address.to_string() }</code></p>
                { localhost_notice(&address) }
                if address.is_localhost() {
                    <p class="muted">{"Under Share, name the address at which the room reaches a playground."}</p>
                }
            </div>
        </div>
    }
}
