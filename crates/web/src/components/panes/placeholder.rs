//! The first pane: the member with its placeholder, and why it is there.

use std::rc::Rc;

use laurel_core::event::Placeholder;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::frame::{blank, pane};
use crate::components::code::code_block;
use crate::components::widgets::{count, prose};
use crate::state::run::Run;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) run: Option<Run>,
}

#[component]
pub(crate) fn PlaceholderPane(Props { run }: &Props) -> Html {
    let chosen = use_state(|| None::<Rc<Placeholder>>);
    let places = run.as_ref().map_or(&[][..], |run| &run.trace().placeholders);
    let aside = (places.len() > 1).then(|| format!("{}, best first", count(places.len(), "place")));
    let Some(run) = run.as_ref().filter(|run| !run.trace().placeholders.is_empty()) else {
        let purpose = "Dafny's error points to the spot in the proof where a hint is missing.";
        return pane("1", "Placeholder", aside, blank("Where does the hint go?", purpose));
    };

    // Until the user picks one, the place shown is the one that was repaired, or else the best.
    let first_hint = run.trace().repairs.first().and_then(|repair| repair.hints.first());
    let repaired = first_hint.and_then(|hint| places.get(hint.proposal.placeholder));
    let picked = places.iter().find(|place| chosen.as_ref().is_some_and(|c| Rc::ptr_eq(c, place)));
    let shown = picked.or(repaired).unwrap_or(&places[0]);

    let tab = |(index, place): (usize, &Rc<Placeholder>)| {
        let current = Rc::ptr_eq(place, shown).then_some("true");
        let (chosen, place) = (chosen.clone(), place.clone());
        let onclick = move |_| chosen.set(Some(place.clone()));
        html! { <button class="pill" aria-current={current} {onclick}>{format!("Place {}", index + 1)}</button> }
    };
    let place = run.program().place(shown.location).unwrap_or_default();
    let body = html! {
        <>
            if places.len() > 1 {
                <div class="pills">{ for places.iter().enumerate().map(tab) }</div>
            }
            <p class="reason"><span class="eyebrow">{"Why at "}{place}</span><span>{ prose(&shown.reason) }</span></p>
            <Preview place={shown.clone()} />
        </>
    };
    pane("1", "Placeholder", aside, body)
}

#[derive(PartialEq, Properties)]
struct PreviewProps {
    place: Rc<Placeholder>,
}

/// The member, scrolled so that its placeholder is in sight.
#[component]
fn Preview(PreviewProps { place }: &PreviewProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), place.clone()), |(node, _)| {
        let frame = node.cast::<Element>();
        let marker = frame.as_ref().and_then(|frame| frame.query_selector(".placeholder").ok()?);
        if let Some((frame, marker)) = frame.zip(marker) {
            let top = marker.unchecked_into::<HtmlElement>().offset_top();
            frame.set_scroll_top(top - frame.client_height() * 3 / 4);
        }
    });
    html! {
        <div class="preview" ref={node} tabindex="0" role="group" aria-label="The member">
            { code_block(&place.preview, Some(place.marker)) }
        </div>
    }
}
