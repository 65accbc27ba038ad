//! The label that every recording carries, with the button that plays it.

use yew::prelude::*;

use super::widgets::{Icon, Tone, banner, button};
use crate::hooks::Replay;
use crate::state::run::Run;

pub(crate) fn replay_bar(replay: &Replay) -> Html {
    let (icon, label) =
        if replay.is_playing { (Icon::Forward, "Skip to the end") } else { (Icon::Play, "Replay") };
    let play = button("link", icon, label, replay.toggle.clone());
    let mut detail = "Dafny has not checked it here.".to_owned();
    if replay.run.as_ref().is_some_and(Run::is_withheld) {
        detail += " It leaves out whatever may quote its author's other files.";
    }
    banner(Tone::Caution, "This is a recording.", &detail, play)
}
