//! The label that every recording carries, with the button that plays it.

use yew::prelude::*;

use super::widgets::{Icon, Tone, banner, button};
use crate::hooks::Replay;

pub(crate) fn replay_bar(replay: &Replay) -> Html {
    let (icon, label) =
        if replay.is_playing { (Icon::Forward, "Skip to the end") } else { (Icon::Play, "Replay") };
    let play = button("link", icon, label, replay.toggle.clone());
    banner(Tone::Caution, "This is a recording.", "Dafny has not checked it here.", play)
}
