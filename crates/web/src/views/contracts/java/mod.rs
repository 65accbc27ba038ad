//! A Java program: the verdicts on its JML, their proofs, new contracts for it, and a comparison.

mod clauses;
mod comparison;
mod searches;

use std::rc::Rc;

use laurel_core::source::SourceFile;
use yew::prelude::*;

use self::comparison::ComparisonCard;
use self::searches::{proofs_card, use_proposal_card};
use crate::components::editor::Editor;
use crate::components::files::FileBar;
use crate::hooks::{JavaBench, use_answer, use_proxy};
use crate::state::marks::marks;
use crate::state::workspace::{Change, Program, Workspace};
use crate::worker::protocol::{JavaTask, Update};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) bench: JavaBench,
}

#[component]
pub(crate) fn JavaContracts(Props { bench }: &Props) -> Html {
    let workspace = &bench.workspace;
    let endpoint = use_proxy().endpoint(None);
    let answer = use_answer(Some(workspace.program.clone()), JavaTask::Review);
    // The last answer stays in view while the next is worked out, but is not acted on.
    let is_current = answer.current().is_some();
    let update = answer.latest().map(|(_, update)| update);
    let review = if let Some(Update::Reviewed(review)) = update { Some(review) } else { None };
    let problems = review.filter(|_| is_current).into_iter().flat_map(|review| &review.problems);
    let marks = marks(workspace.active, &workspace.file().text, problems, &[]);
    let methods = review.map(|review| review.methods.clone()).unwrap_or_default();

    // The translation of bodies uses statements and types that older versions lack.
    let prover = endpoint.clone().filter(|endpoint| endpoint.dafny.major >= 4);
    let proposal = use_proposal_card(bench, prover.clone());
    html! {
        <div class="contracts">
            <section class="card source" aria-label="Program">
                <FileBar workspace={workspace.clone()} />
                <Editor workspace={workspace.clone()} {marks} />
            </section>
            <div class="aside">
                { clauses::card(workspace, update, is_current) }
                if !methods.is_empty() {
                    if let Some(prover) = prover {
                        { proofs_card(bench, prover) }
                    }
                    {proposal}
                    if let Some(endpoint) = endpoint {
                        <ComparisonCard program={workspace.program.clone()} {methods} {endpoint} />
                    }
                }
            </div>
        </div>
    }
}

/// Gives the program these files, unless the user has typed since. `None` if it has them already.
fn replacer(workspace: &UseReducerHandle<Workspace>, files: &[SourceFile]) -> Option<Callback<()>> {
    let (from, edit) = (workspace.program.clone(), workspace.dispatcher());
    let to = Rc::new(Program { files: files.to_vec(), ..Program::clone(&from) });
    (to != from).then(|| {
        Callback::from(move |()| {
            edit.dispatch(Change::Patch { from: from.clone(), to: to.clone() })
        })
    })
}
