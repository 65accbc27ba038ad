//! Where a presentation stands, and the keys that move it. Clickers send Page Up and Page Down.

use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::slides::SLIDES;
use crate::services::document;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Position {
    pub(super) slide: usize,
    /// The QR code covers the slide.
    pub(super) shows_link: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Move {
    Forward,
    Back,
    To(usize),
    Link,
}

impl Reducible for Position {
    type Action = Move;

    fn reduce(self: Rc<Self>, step: Move) -> Rc<Self> {
        let slide = match step {
            Move::Link => return Rc::new(Self { shows_link: !self.shows_link, ..*self }),
            Move::Forward | Move::Back if self.shows_link => self.slide,
            Move::Forward => self.slide + 1,
            Move::Back => self.slide.saturating_sub(1),
            Move::To(slide) => slide,
        };
        Rc::new(Self { slide: slide.min(SLIDES.len() - 1), shows_link: false })
    }
}

/// Only the first `go` is ever called.
#[hook]
pub(super) fn use_keys(go: Callback<Move>) {
    use_effect_with((), move |()| {
        let options = EventListenerOptions::enable_prevent_default();
        let listener =
            EventListener::new_with_options(&document(), "keydown", options, move |event| {
                if let Some(step) = event.dyn_ref().and_then(move_for) {
                    event.prevent_default();
                    go.emit(step);
                }
            });
        move || drop(listener)
    });
}

fn move_for(event: &KeyboardEvent) -> Option<Move> {
    if event.ctrl_key() || event.meta_key() || event.alt_key() {
        return None;
    }
    let target = event.target_dyn_into::<Element>();
    let presses = target.is_some_and(|target| target.matches("button, summary").unwrap_or(false));
    match event.key().as_str() {
        " " if !presses => Some(Move::Forward),
        "ArrowRight" | "PageDown" => Some(Move::Forward),
        "ArrowLeft" | "PageUp" => Some(Move::Back),
        "Home" => Some(Move::To(0)),
        "End" => Some(Move::To(SLIDES.len() - 1)),
        "q" | "Q" => Some(Move::Link),
        key => key.parse().ok().filter(|n| (1..=SLIDES.len()).contains(n)).map(|n| Move::To(n - 1)),
    }
}
