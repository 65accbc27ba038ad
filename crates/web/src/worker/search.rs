//! What each [`LongTask`] does. Only the search's module holds this code.

use std::pin::pin;

use futures_util::future::{AbortHandle, Abortable, Either, select};
use laurel_core::event::{Ending, Event};
use laurel_core::model::Variant;
use laurel_core::prompt::preview;
use laurel_core::propose::{Proposer, Silent};
use laurel_core::repair::{Settings, Tools};
use laurel_core::verify::VerifierError;
use laurel_course::carve::find_hints;
use laurel_course::ladder::search_settings;
use laurel_syntax::Snapshot;
use laurel_synth::Synthesiser;
use laurel_workspace::check::{Request, repair_member};

use super::protocol::{Effort, Endpoint, LongTask, Search, Update};
use super::proxy::{ProxyModel, watch_queue};
use crate::state::workspace::Program;

/// How many repairs to look for after the first.
const ALTERNATIVES: usize = 2;
const SEEDS: u32 = 4;

pub(crate) async fn perform(task: LongTask, send: &dyn Fn(Update)) -> Result<(), VerifierError> {
    match task {
        LongTask::Repair(endpoint, request) => {
            let mut tell = |event| send(Update::Event(event));
            let searching = pin!(search(&endpoint, request, &mut tell));
            let watching = pin!(watch_queue(&endpoint, |place| send(Update::Queued(place))));
            let Either::Left((outcome, _)) = select(searching, watching).await;
            outcome?;
        }
        LongTask::Prompt(endpoint, request) => {
            send(Update::Event(first_prompt(&endpoint, request).await?));
        }
        LongTask::FailingRun(program, chosen) => send(failing_run(&program, chosen.as_deref())?),
        LongTask::Hints(endpoint, program) => {
            let mut tell = |hint| send(Update::Hint(hint));
            find_hints(&endpoint, &program.files, &program.options, &mut tell).await?;
        }
        LongTask::Contract(topic, question) => {
            send(super::contracts::answer(&topic, question).await?)
        }
        LongTask::Translation(endpoint, translation) => {
            send(Update::Compared(translation.compare(&endpoint).await?.into(), Vec::new()))
        }
        LongTask::Grade(endpoint, exercise, text) => {
            send(Update::Graded(laurel_course::grade(&endpoint, &exercise, &text).await?));
        }
        LongTask::Prompts(program, member, error) => {
            let (snapshot, seed) = (Snapshot::new(program.files.clone()), Settings::default().seed);
            let prompt = |variant| preview(&snapshot, &member, &error, variant, seed);
            send(Update::Prompts(Variant::ALL.into_iter().map_while(prompt).collect()));
        }
    }
    Ok(())
}

fn failing_run(program: &Program, chosen: Option<&str>) -> Result<Update, VerifierError> {
    let snapshot = Snapshot::new(program.files.clone());
    if snapshot.files().iter().any(|file| !file.errors.is_empty()) {
        return Err(VerifierError::Refused("Mend the syntax error first.".into()));
    }
    let chosen = chosen.and_then(|name| snapshot.find(name));
    let others = snapshot.decls().map(|(id, _)| id).filter(|&id| Some(id) != chosen);
    let mut members = chosen.into_iter().chain(others).filter(|&id| snapshot.body(id).is_some());
    let found = members.find_map(|id| {
        let run = laurel_eval::failing_run(&snapshot, id).filter(|run| !run.steps.is_empty())?;
        Some(Update::FailingRun(snapshot[id].file, run))
    });
    let none = "No small input that was tried breaks a claim. That proves nothing.";
    found.ok_or_else(|| VerifierError::Refused(none.into()))
}

async fn search(
    endpoint: &Endpoint,
    Search { program, member, report, examples, variant, synthesise, effort, model }: Search,
    on_event: &mut dyn FnMut(Event),
) -> Result<(), VerifierError> {
    let model = model.map(|access| ProxyModel { endpoint, access });
    let options = program.options.clone();
    let settings = match effort {
        Effort::Ladder => search_settings(options),
        Effort::Usual | Effort::Recheck => Settings {
            options,
            variant,
            alternatives: ALTERNATIVES,
            seeds: if effort == Effort::Recheck { SEEDS } else { 0 },
            // Without the synthesiser, it is one prompt that is on trial.
            follow_ups: usize::from(synthesise),
            ..Settings::default()
        },
    };
    let request = Request {
        files: &program.files,
        member: &member,
        report: report.as_ref(),
        examples: &examples,
        settings,
    };
    let proposer: &dyn Proposer = if synthesise { &Synthesiser } else { &Silent };
    let tools = Tools { verifier: endpoint, model: model.as_ref(), proposer };
    repair_member(request, tools, on_event).await.map(drop)
}

/// Runs the search with no model as far as its first prompt, which is therefore the exact one.
async fn first_prompt(endpoint: &Endpoint, request: Search) -> Result<Event, VerifierError> {
    let (stop, stopped) = AbortHandle::new_pair();
    let mut answer = Err("The search found no place for a hint.".to_owned());
    let mut watch = |event| match event {
        _ if stop.is_aborted() => {}
        Event::Prompted { .. } => {
            answer = Ok(event);
            stop.abort();
        }
        Event::Finished(Ending::CannotStart(reason)) => answer = Err(reason),
        _ => {}
    };
    let search = search(endpoint, Search { model: None, ..request }, &mut watch);
    Abortable::new(search, stopped).await.unwrap_or(Ok(()))?;
    answer.map_err(VerifierError::Refused)
}
