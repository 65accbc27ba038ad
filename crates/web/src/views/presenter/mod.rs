//! The technique one step at a time, in type that the back row can read.

mod keys;
mod slides;

use std::rc::Rc;

use web_sys::HtmlElement;
use yew::prelude::*;

use self::keys::{Move, Position, use_keys};
use self::slides::SLIDES;
use crate::components::dialog::Dialog;
use crate::components::qr::Qr;
use crate::components::share::localhost_notice;
use crate::components::widgets::{Icon, Tone, badge, button, icon_button, notice};
use crate::hooks::{
    Connection, Progress, Subject, use_proxy, use_repair, use_stopped_runs, use_subject,
};
use crate::services::site;
use crate::state::run::{Fit, LiveRun, Run};
use crate::state::workspace::Workspace;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: Workspace,
    /// Presented if it is about this workspace. Otherwise a repair is run, with no model.
    pub(crate) run: Option<Run>,
    pub(crate) on_run: Callback<Rc<LiveRun>>,
    pub(crate) on_close: Callback<()>,
}

#[component]
pub(crate) fn Presenter(Props { workspace, run, on_run, on_close }: &Props) -> Html {
    let connection = use_proxy().connection;
    let subject = use_subject(workspace);
    let repair = use_repair();
    let position = use_reducer(Position::default);
    let dispatcher = position.dispatcher();
    let go = Callback::from(move |step| dispatcher.dispatch(step));
    use_keys(go.clone());

    let given = run.clone().filter(|run| is_about(run, workspace, &subject));
    let run = repair.run.clone().map(Run::Live).or(given);
    let start =
        subject.request.clone().map(|request| repair.start.reform(move |()| request.clone()));
    let first_start = if run.is_none() { start.clone() } else { None };
    use_effect_with(first_start.is_some(), move |_| first_start.unwrap_or_default().emit(()));
    use_stopped_runs(&repair, on_run.clone());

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
    let is_recorded = run.as_ref().is_some_and(Run::is_recorded);
    html! {
        <div class="presenter">
            <Dialog title="Presenter" {on_close}>
                <nav aria-label="Steps">{ for SLIDES.iter().enumerate().map(tab) }</nav>
                <h3 aria-live="polite">{headline}</h3>
                <div class="slide" ref={stage} tabindex="0" role="group" aria-label="Slide">{body}</div>
                <footer>
                    { run.as_ref().map(provenance).unwrap_or_default() }
                    if let (Some(start), true) = (start, is_recorded) {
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
        line.scroll_into_view_with_bool(false);
    }
    slide.focus().ok();
}

/// Whether the run has ended, and is of this program and of the member that the user chose.
fn is_about(run: &Run, workspace: &Workspace, subject: &Subject) -> bool {
    // The member that is marked under Proofs is the choice, also when it is marked by default.
    let is_chosen = match (&subject.target, &workspace.target) {
        (Some(marked), _) => run.trace().is_about(&marked.name),
        (None, Some(chosen)) if subject.check.findings().is_none() => run.trace().is_about(chosen),
        (None, _) => true,
    };
    is_chosen && run.trace().ending.is_some() && run.fit(&workspace.program) != Fit::Outdated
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
