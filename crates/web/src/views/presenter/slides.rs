//! The six steps. Each draws a run as far as it has got.

use laurel_core::source::Location;
use laurel_syntax::Span;
use yew::prelude::*;

use crate::components::code::code_line;
use crate::components::outline::prompt_outline;
use crate::components::panes::{
    CandidatesPane, ExamplesPane, PlaceholderPane, goals_pane, outcome, repair_card,
};
use crate::components::widgets::{Tone, notice, prose};
use crate::state::code::{Line, lines};
use crate::state::lemmas::lemmas;
use crate::state::marks::inserted;
use crate::state::run::{Fit, Offer, Run};

pub(super) struct Slide {
    pub(super) name: &'static str,
    pub(super) headline: &'static str,
    pub(super) draw: fn(&Run) -> Html,
}

pub(super) const SLIDES: [Slide; 6] = [
    Slide {
        name: "Error",
        headline: "Dafny says what it cannot prove, but not what would help.",
        draw: error,
    },
    Slide {
        name: "Placeholder",
        headline: "The error tells where a hint belongs.",
        draw: |run| html! { <PlaceholderPane run={run.clone()} /> },
    },
    Slide {
        name: "Similarity",
        headline: "Proofs of the same shape tend to need the same hint.",
        draw: |run| html! { <ExamplesPane run={run.clone()} /> },
    },
    Slide {
        name: "Prompt",
        headline: "The placeholder and the nearest proofs make the prompt.",
        draw: prompt,
    },
    Slide {
        name: "Candidates",
        headline: "Candidates are guesses, so Dafny tries them.",
        draw: candidates,
    },
    Slide { name: "Proof", headline: "Only a proof of the whole member counts.", draw: proof },
];

fn error(run: &Run) -> Html {
    let Some(diagnosis) = &run.trace().diagnosis else { return so_far(run) };
    let (member, program) = (&diagnosis.member, run.program());
    let remarks = member.errors.iter().flat_map(|error| {
        let related = error.related.iter().map(|note| ("caution", note.location, &note.message));
        [("bad", error.location, &error.message)].into_iter().chain(related)
    });
    let in_file = |at: Option<Location>| at.filter(|at| at.file == member.location.file);
    let flag = |(class, at, _)| Some((class, Span::empty(in_file(at)?.span.start)));
    let flags: Vec<_> = remarks.clone().filter_map(flag).collect();
    let remark = |(class, at, message): (&'static str, Option<Location>, &String)| {
        let place = at.and_then(|at| program.place(at));
        html! { <p class={classes!("remark", class)}><span class="eyebrow">{place}</span><span>{ prose(message) }</span></p> }
    };
    html! {
        <div class="beside">
            { program.files.get(member.location.file).map(|file| listing(&file.text, &member.name, &flags)) }
            <div>{ for remarks.filter(|(.., message)| !message.is_empty()).map(remark) }</div>
        </div>
    }
}

fn prompt(run: &Run) -> Html {
    if run.is_withheld() {
        let why = "It may quote its author's other files.";
        return notice(Tone::Plain, "The recording leaves out the prompt.", why);
    }
    let Some(prompted) = run.trace().prompts.first() else { return so_far(run) };
    html! {
        <>
            { prompt_outline(&prompted.prompt) }
            if !prompted.sent {
                <p class="muted">{"No model was asked in this run. The candidates are the synthesiser's."}</p>
            }
        </>
    }
}

fn candidates(run: &Run) -> Html {
    let candidates = html! { <CandidatesPane run={run.clone()} /> };
    match goals_pane(run, Fit::Current, None) {
        Some(goals) => html! { <div class="halves">{goals}{candidates}</div> },
        None => candidates,
    }
}

fn proof(run: &Run) -> Html {
    let patched = || {
        let (repair, program) =
            (run.trace().repairs.first()?, run.program_with(Some(Offer::Repair(0)))?);
        let file = repair.hints.first()?.location.file;
        let added = inserted(&run.edit(Offer::Repair(0))?).into_iter().filter(|at| at.file == file);
        let added = added.map(|at| ("added", at.span));
        Some(listing(&program.files.get(file)?.text, &repair.member, &added.collect::<Vec<_>>()))
    };
    let Some(listing) = patched() else { return so_far(run) };
    html! { <div class="beside">{listing}<ul class="repairs">{ repair_card(run, Fit::Current, 0, None) }</ul></div> }
}

fn so_far(run: &Run) -> Html {
    outcome(run, Fit::Current).unwrap_or_default()
}

/// The member `name` of `text`. A line that a flag's span touches gets that flag's class.
fn listing(text: &str, name: &str, flags: &[(&'static str, Span)]) -> Html {
    let member = lemmas(text).into_iter().find(|lemma| lemma.name == name);
    let member = member.map_or(Span::new(0, text.len()), |lemma| lemma.span);
    let touches =
        |line: &Line, span: Span| span.start <= line.span.end && line.span.start <= span.end;
    let row = |(line, number): (&Line, usize)| {
        let class = flags.iter().find(|(_, span)| touches(line, *span)).map(|(class, _)| *class);
        html! { <div {class}><span class="number">{number}</span>{ code_line(text, line, &[]) }</div> }
    };
    let lines = lines(text, None);
    let shown = lines.iter().zip(1..).filter(|(line, _)| touches(line, member));
    html! { <div class="code listing">{ for shown.map(row) }</div> }
}
