//! A recording played again, at about the pace at which it was made.

use std::rc::Rc;

use gloo_timers::callback::Timeout;
use yew::prelude::*;

use crate::state::run::{Recording, Run};

/// A pause is long enough to be seen, and too short to bore a room.
const SHORTEST_PAUSE_MS: u32 = 150;
const LONGEST_PAUSE_MS: u32 = 2000;

pub(crate) struct Replay {
    /// The run as far as it has been played: all of it, unless it is playing.
    pub(crate) run: Option<Run>,
    pub(crate) is_playing: bool,
    /// Plays from the start, or skips to the end.
    pub(crate) toggle: Callback<()>,
}

#[hook]
pub(crate) fn use_replay(run: Option<Run>) -> Replay {
    let position = use_state(|| None::<(Rc<Recording>, usize)>);
    let recording = if let Some(Run::Recorded(recording)) = &run { Some(recording) } else { None };
    let playing = (*position).clone().filter(|(playing, played)| {
        recording
            .is_some_and(|shown| Rc::ptr_eq(shown, playing) && *played < shown.source.moments.len())
    });

    let (now, advance) = (playing.clone(), position.setter());
    use_effect_with(playing.as_ref().map(|(_, played)| *played), move |_| {
        let next = now.map(|(recording, played)| {
            let moments = &recording.source.moments;
            let gap = moments[played].at.saturating_sub(moments[played.saturating_sub(1)].at);
            let pause = gap.clamp(SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
            Timeout::new(pause, move || advance.set(Some((recording, played + 1))))
        });
        move || drop(next)
    });

    let start = match (recording, &playing) {
        (Some(recording), None) => Some((recording.clone(), 0)),
        _ => None,
    };
    let so_far = playing.map(|(recording, played)| recording.played_to(played));
    Replay {
        is_playing: so_far.is_some(),
        run: so_far.map(|recording| Run::Recorded(recording.into())).or(run),
        toggle: Callback::from(move |()| position.set(start.clone())),
    }
}
