//! Beside the three panes: a whole proof as it grows, as a tree of goals.

use laurel_core::event::{GoalKind, OutlineGoal};
use yew::prelude::*;

use super::frame::pane;
use super::outcome::{OnApply, apply_button};
use crate::components::code::code_block;
use crate::components::widgets::{Icon, Tone, badge, remark};
use crate::state::run::{Fit, Offer, Run};

/// Deeper goals are drawn side by side. A recording may claim any depth.
const MOST_LEVELS: usize = 12;

/// `None` for a search that has sketched no whole proof.
pub(crate) fn goals_pane(run: &Run, fit: Fit, on_apply: Option<&OnApply>) -> Option<Html> {
    let trace = run.trace();
    let outline = trace.goals()?;
    let is_partial =
        !run.is_searching() && trace.repairs.is_empty() && !outline.skeleton.is_empty();
    // A goal is open for as long as one inside it is, so only the innermost count.
    let has_open_child = |index: usize| {
        let mut inside = outline.goals[index + 1..]
            .iter()
            .take_while(|it| it.depth > outline.goals[index].depth);
        inside.any(|goal| goal.is_open)
    };
    let open = (0..outline.goals.len())
        .filter(|&it| outline.goals[it].is_open && !has_open_child(it))
        .count();
    let body = html! {
        <>
            if is_partial {
                <div class="repair-card caution">
                    <div class="row">
                        { badge(Tone::Caution, "Partial") }
                        { apply_button("", "Insert the skeleton", Offer::Skeleton, fit, on_apply) }
                    </div>
                    { remark("why", "Dafny does not prove it yet. A comment marks each case that is left to you.") }
                </div>
            }
            <div class="reason">{ remark("why", &outline.approach) }</div>
            { tree(&outline.goals, 0, &outline.approach, run.is_searching()) }
        </>
    };
    Some(pane("∴", "Goals", (open > 0).then(|| format!("{open} open")), body))
}

/// `said` is the sentence above these goals, which they do not repeat.
fn tree(goals: &[OutlineGoal], level: usize, said: &str, is_searching: bool) -> Html {
    let (mut rest, mut items) = (goals, Vec::new());
    while let Some((goal, after)) = rest.split_first() {
        let inside = after.iter().take_while(|it| it.depth > goal.depth && level < MOST_LEVELS);
        let children;
        (children, rest) = after.split_at(inside.count());
        let children = tree(children, level + 1, &goal.explanation, is_searching);
        items.push(branch(goal, said, children, is_searching));
    }
    html! { <ul class="goal-tree">{ for items }</ul> }
}

/// A closed goal is not green: it is a probe's finding, and only a repair is a verdict.
fn branch(goal: &OutlineGoal, said: &str, children: Html, is_searching: bool) -> Html {
    let (class, icon, state) = match (goal.is_open, is_searching) {
        (false, _) => ("goal plain", Icon::Check, "Closed:"),
        (true, true) => ("goal caution", Icon::Spinner, "Open:"),
        (true, false) => ("goal caution", Icon::Alert, "Open:"),
    };
    html! {
        <li>
            <div {class}>
                { icon.html() }<span class="unseen">{state}</span>
                <div>
                    if goal.kind == GoalKind::Lemma {
                        { remark("eyebrow", "A new lemma") }
                    }
                    { code_block(&goal.text, None) }
                    if goal.explanation != said {
                        { remark("muted", &goal.explanation) }
                    }
                </div>
            </div>
            {children}
        </li>
    }
}
