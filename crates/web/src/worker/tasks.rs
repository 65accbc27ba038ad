//! What each task does.

use futures_util::future::{AbortHandle, Abortable};
use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_core::event::{Ending, Event};
use laurel_core::examples::Codebase;
use laurel_core::model::Variant;
use laurel_core::prompt::preview;
use laurel_core::propose::{Proposer, Site, Suggestion};
use laurel_core::repair::{Job, Settings, Tools, repair};
use laurel_core::similarity::align;
use laurel_core::source::{Location, SourceFile};
use laurel_core::standing::leans_on;
use laurel_core::verify::{Budget, MemberVerdict, Priority, Query, Scope, Verifier, VerifierError};
use laurel_syntax::SyntaxError;
use laurel_synth::Synthesiser;

use super::protocol::{Endpoint, Search, Task, Update};
use super::proxy::{ProxyModel, connect};
use crate::state::check::Findings;
use crate::state::workspace::Program;

/// How many repairs to look for after the first.
const ALTERNATIVES: usize = 2;
const SEEDS: u32 = 4;

pub(super) async fn perform(task: Task, send: &dyn Fn(Update)) -> Result<(), VerifierError> {
    match task {
        Task::Connect(base) => {
            let (info, token) = connect(&base).await?;
            send(Update::Connected { info, token: token.token });
        }
        Task::Parse(program) => send(Update::Parsed(syntax_errors(&program.files))),
        Task::Check(endpoint, program) => {
            send(Update::Checked(check(&endpoint, &program, send).await?));
        }
        Task::Repair(endpoint, request) => {
            search(&endpoint, request, &mut |event| send(Update::Event(event))).await?;
        }
        Task::Prompt(endpoint, request) => {
            send(Update::Event(first_prompt(&endpoint, request).await?));
        }
        Task::Prompts(program, member, error) => {
            let seed = Settings::default().seed;
            let prompt = |variant| preview(&program.files, &member, &error, variant, seed);
            send(Update::Prompts(Variant::ALL.into_iter().map_while(prompt).collect()));
        }
        Task::Align(left, right) => send(Update::Aligned(align(&left, &right))),
    }
    Ok(())
}

fn syntax_errors(files: &[SourceFile]) -> Vec<Diagnostic> {
    let of_file = |(file, source): (usize, &SourceFile)| {
        let errors = laurel_syntax::parse(&source.text).errors;
        errors.into_iter().map(move |SyntaxError { span, message }| Diagnostic {
            severity: Severity::Error,
            location: Some(Location { file, span }),
            message,
            related: Vec::new(),
        })
    };
    files.iter().enumerate().flat_map(of_file).collect()
}

async fn check(
    endpoint: &Endpoint,
    program: &Program,
    send: &dyn Fn(Update),
) -> Result<Findings, VerifierError> {
    let query = Query {
        files: program.files.clone(),
        scope: Scope::Everything,
        options: program.options.clone(),
        budget: Budget::default(),
        priority: Priority::Interactive,
    };
    let report =
        endpoint.check(&query, &mut |member| send(Update::Verdict(member.clone()))).await?;
    let reliances = leans_on(&program.files, &report);
    let of = |member: &MemberVerdict| reliances.get(&member.name).cloned().unwrap_or_default();
    Ok(Findings { leans_on: report.members.iter().map(of).collect(), report })
}

async fn search(
    endpoint: &Endpoint,
    Search { program, member, report, examples, variant, synthesise, recheck, model }: Search,
    on_event: &mut dyn FnMut(Event),
) -> Result<(), VerifierError> {
    let model = model.map(|access| ProxyModel { endpoint, access });
    let options = program.options.clone();
    let examples = Codebase::new(&examples);
    let job = Job {
        files: &program.files,
        member: &member,
        report: report.as_ref(),
        examples: examples.except(&[]),
        settings: Settings {
            options,
            variant,
            alternatives: ALTERNATIVES,
            seeds: if recheck { SEEDS } else { 0 },
            // Without the synthesiser, it is one prompt that is on trial.
            follow_ups: usize::from(synthesise),
            ..Settings::default()
        },
    };
    let proposer: &dyn Proposer = if synthesise { &Synthesiser } else { &Silent };
    let tools = Tools { verifier: endpoint, model: model.as_ref(), proposer };
    repair(job, tools, on_event).await.map(drop)
}

struct Silent;

impl Proposer for Silent {
    fn suggest<'a>(&'a self, _: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        Box::new(std::iter::empty())
    }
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
