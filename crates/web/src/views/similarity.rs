//! The paper's CodeSim of any two lemmas, as they are typed.

use std::rc::Rc;

use laurel_core::examples::LIBRARY;
use laurel_core::similarity::Index;
use laurel_core::source::SourceFile;
use laurel_gallery::GALLERY;
use yew::prelude::*;

use crate::components::alignment::{AlignmentView, Side};
use crate::components::editor::Editor;
use crate::components::widgets::{Icon, Tone, button, count, notice, score, select};
use crate::hooks::use_answer;
use crate::services::storage::Store;
use crate::state::lemmas::lemmas;
use crate::state::workspace::{Change, Program, Workspace};
use crate::worker::protocol::{Task, Update};

/// CodeSim takes time in the product of the two lengths.
const MOST_BYTES: usize = 20_000;
/// How many lemmas of the user's program are offered.
const MOST_OWN: usize = 100;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) program: Rc<Program>,
}

#[derive(PartialEq)]
struct Choice {
    label: String,
    text: String,
}

#[component]
pub(crate) fn SimilarityView(Props { program }: &Props) -> Html {
    let choices = use_memo(program.clone(), |program| choices(program));
    let first = || choices.first().map(|choice| choice.text.clone()).unwrap_or_default();
    let left = use_lemma("laurel.similarity.left", first);
    let right = use_lemma("laurel.similarity.right", || nearest(&choices, &left.file().text));

    let texts: (Rc<str>, Rc<str>) =
        (left.file().text.as_str().into(), right.file().text.as_str().into());
    let fits = texts.0.len().max(texts.1.len()) <= MOST_BYTES;
    let answer = use_answer(fits.then_some(texts), |(left, right)| Task::Align(left, right));
    let result = match answer.latest() {
        _ if !fits => {
            notice(Tone::Caution, "That is too long to compare.", "Give one lemma a side.")
        }
        Some(((left, right), Update::Aligned(alignment))) => {
            let side = |title: &'static str, text: &Rc<str>| Side {
                title: title.into(),
                text: text.clone(),
                marker: None,
            };
            html! {
                <>
                    <p class="code-sim" role="status">
                        <span class="eyebrow">{"CodeSim "}</span><b>{ score(alignment.score) }</b>
                        <meter value={score(alignment.score)} aria-label="CodeSim" />
                        <span class="muted">
                            {" "}{ count(alignment.lines.len(), "line") }
                            {" matched. Each scores the share of its tokens that match, and all names count as equal."}
                        </span>
                    </p>
                    <AlignmentView left={side("Left", left)} right={side("Right", right)} alignment={alignment.clone()} />
                </>
            }
        }
        Some((_, Update::Ended(Err(why)))) => notice(Tone::Bad, "Not compared.", &why.to_string()),
        _ => notice(Tone::Busy, "Comparing…", ""),
    };
    let (all, target, edit) = (choices.clone(), left.clone(), right.dispatcher());
    let find = Callback::from(move |()| {
        edit.dispatch(Change::Open(holding(nearest(&all, &target.file().text))));
    });
    let find = fits.then(|| button("link", Icon::Spark, "Nearest to the left", find));
    html! {
        <div class="explorer">
            { side("Left lemma", &left, &choices, None) }
            { side("Right lemma", &right, &choices, find) }
            <section class="card" aria-label="Alignment">
                <div class="card-body" tabindex="0" role="group" aria-label="Matched lines">{result}</div>
            </section>
        </div>
    }
}

/// A text in an editor, which this tab keeps under `key` once it has been changed.
#[hook]
fn use_lemma(key: &'static str, first: impl FnOnce() -> String) -> UseReducerHandle<Workspace> {
    let lemma = use_reducer(|| holding(Store::Tab.get(key).unwrap_or_else(first)));
    let is_changed = use_mut_ref(|| false);
    use_effect_with(lemma.file().text.clone(), move |text| {
        if is_changed.replace(true) {
            Store::Tab.set(key, text);
        }
    });
    lemma
}

fn holding(text: String) -> Workspace {
    Workspace::holding(SourceFile::new("lemma.dfy", text))
}

fn side(
    title: &'static str,
    lemma: &UseReducerHandle<Workspace>,
    choices: &Rc<Vec<Choice>>,
    action: Option<Html>,
) -> Html {
    let chosen = choices.iter().position(|choice| choice.text == lemma.file().text);
    let mut labels: Vec<String> = choices.iter().map(|choice| choice.label.clone()).collect();
    if chosen.is_none() {
        labels.push("Your own text".into());
    }
    let (all, edit) = (choices.clone(), lemma.dispatcher());
    let choose = Callback::from(move |index: usize| {
        if let Some(choice) = all.get(index) {
            edit.dispatch(Change::Open(holding(choice.text.clone())));
        }
    });
    html! {
        <section class="card source" aria-label={title}>
            <div class="card-head">{ select(title, labels, chosen.unwrap_or(choices.len()), choose) }{ action.unwrap_or_default() }</div>
            <Editor workspace={lemma.clone()} />
        </section>
    }
}

/// The lemmas of the user's program, of the gallery and of the library.
fn choices(program: &Program) -> Vec<Choice> {
    let of = |source: &str, text: &str| -> Vec<Choice> {
        let found = lemmas(text)
            .into_iter()
            .filter(|lemma| lemma.has_statements && lemma.span.len() <= MOST_BYTES);
        found
            .map(|lemma| Choice {
                label: format!("{} ({source})", lemma.name),
                text: text[lemma.span].into(),
            })
            .collect()
    };
    let own = program.files.iter().flat_map(|file| of(&file.name, &file.text)).take(MOST_OWN);
    let gallery = GALLERY.iter().flat_map(|entry| of(entry.title, entry.source));
    own.chain(gallery).chain(LIBRARY.iter().flat_map(|(_, text)| of("library", text))).collect()
}

/// The text most like `target`, other than itself.
fn nearest(choices: &[Choice], target: &str) -> String {
    let others: Vec<&Choice> = choices.iter().filter(|choice| choice.text != target).collect();
    let mut index = Index::default();
    for choice in &others {
        index.push(&choice.text);
    }
    index
        .nearest(target, 1)
        .first()
        .map(|&(found, _)| others[found].text.clone())
        .unwrap_or_default()
}
