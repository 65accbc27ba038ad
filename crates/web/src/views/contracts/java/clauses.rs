//! What the checker says of the clauses that the program has.

use yew::prelude::*;

use super::replacer;
use crate::components::members::note;
use crate::components::widgets::{Icon, Tone, button, count, notice};
use crate::state::workspace::Workspace;
use crate::worker::protocol::{Review, Update};

pub(super) fn card(
    workspace: &UseReducerHandle<Workspace>,
    update: Option<&Update>,
    is_current: bool,
) -> Html {
    let (body, fix) = match update {
        Some(Update::Reviewed(review)) => {
            let notes = review.problems.iter().map(|problem| {
                note(workspace, problem.location.filter(|_| is_current), &problem.message)
            });
            let body = html! { <>{ summary(review) }<ul class="notes">{ for notes }</ul></> };
            (body, replacer(workspace, &review.fixed).filter(|_| is_current))
        }
        Some(Update::Ended(Err(why))) => {
            (notice(Tone::Bad, "Not checked.", &why.to_string()), None)
        }
        _ => (notice(Tone::Busy, "Loading the checker…", ""), None),
    };
    let fix = fix.map(|fix| button("", Icon::Pencil, "Apply quick fixes", fix));
    html! {
        <section class="card" aria-label="Clauses">
            <div class="card-head"><h2>{"Clauses"}</h2>{fix}</div>
            <div class="card-body" role="status">{body}</div>
        </section>
    }
}

/// Never green, which is for what has been proved.
fn summary(Review { unreadable, clauses, well_formed, unknown, .. }: &Review) -> Html {
    let share = format!("{well_formed} of {} well formed.", count(*clauses, "clause"));
    let of_clauses = match (clauses, unknown) {
        (0, _) if !unreadable.is_empty() => Html::default(),
        (0, _) => notice(Tone::Plain, "There is no JML clause yet.", ""),
        (_, 0) if well_formed == clauses => notice(Tone::Plain, &share, ""),
        (_, 0) => notice(Tone::Caution, &share, ""),
        _ => notice(Tone::Caution, &share, &format!("{unknown} could not be checked.")),
    };
    let of_file = |why: &String| notice(Tone::Caution, "This is not Java that can be read.", why);
    unreadable.iter().map(of_file).chain([of_clauses]).collect()
}
