//! Errors as you type: the parser's at once, and Dafny's after a pause.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use laurel_api::TYPING_PAUSE_MS;
use laurel_core::diagnostic::Diagnostic;
use laurel_core::verify::{MemberVerdict, VerifierError};
use laurel_workspace::check::{Findings, Label};
use yew::prelude::*;

use crate::services::engine;
use crate::state::workspace::{Program, Workspace};
use crate::worker::protocol::{Endpoint, Task, Update};

pub(super) const RETRY_MS: u32 = 4000;

/// What is known of the program as it is now. Nothing in here is about an earlier text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Check {
    pub(crate) syntax_errors: Rc<Vec<Diagnostic>>,
    pub(crate) progress: Progress,
    failed_attempts: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Progress {
    /// The verdicts that have arrived so far.
    Waiting(Vec<Rc<MemberVerdict>>),
    Done(Rc<Findings>),
    Failed(VerifierError),
}

impl Default for Progress {
    fn default() -> Self {
        Self::Waiting(Vec::new())
    }
}

impl Check {
    pub(crate) fn findings(&self) -> Option<&Findings> {
        match &self.progress {
            Progress::Done(findings) => Some(findings),
            _ => None,
        }
    }

    /// The member to repair: the one chosen if it fails, else the first that does. In a large
    /// program the search need not wait for the other members' verdicts.
    pub(crate) fn target(&self, chosen: Option<&str>) -> Option<&MemberVerdict> {
        match &self.progress {
            Progress::Done(findings) => findings.target(chosen),
            Progress::Failed(_) => None,
            Progress::Waiting(so_far) => {
                let failing = so_far
                    .iter()
                    .map(Rc::as_ref)
                    .filter(|member| Label::of_failure(member).is_some());
                failing.min_by_key(|member| (Some(member.name.as_str()) != chosen, member.location))
            }
        }
    }

    /// The problems that are no member's. Dafny's word replaces the parser's once it is in.
    pub(crate) fn general_problems(&self) -> &[Diagnostic] {
        self.findings().map_or(&self.syntax_errors, |findings| &findings.report.diagnostics)
    }

    pub(crate) fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        let members: Vec<&MemberVerdict> = match &self.progress {
            Progress::Waiting(verdicts) => verdicts.iter().map(Rc::as_ref).collect(),
            Progress::Done(findings) => findings.report.members.iter().collect(),
            Progress::Failed(_) => Vec::new(),
        };
        self.general_problems().iter().chain(members.into_iter().flat_map(|member| &member.errors))
    }
}

type Subject = (Rc<Program>, Option<Endpoint>);

#[derive(Default)]
struct Answers {
    subject: Option<Subject>,
    check: Check,
}

impl Reducible for Answers {
    type Action = (Subject, Update);

    fn reduce(self: Rc<Self>, (subject, update): Self::Action) -> Rc<Self> {
        let mut check = self.about(&subject);
        match (update, &mut check.progress) {
            (Update::Parsed(errors), _) => check.syntax_errors = errors.into(),
            (Update::Verdict(verdict), Progress::Waiting(so_far)) => so_far.push(verdict.into()),
            (Update::Checked(findings), progress) => *progress = Progress::Done(findings.into()),
            (Update::Ended(Err(error)), progress) => {
                *progress = Progress::Failed(error);
                check.failed_attempts += 1;
            }
            _ => return self,
        }
        Rc::new(Self { subject: Some(subject), check })
    }
}

impl Answers {
    fn about(&self, subject: &Subject) -> Check {
        if self.subject.as_ref() == Some(subject) { self.check.clone() } else { Check::default() }
    }
}

/// Keeps the workspace's program checked. With no endpoint it is only parsed.
#[hook]
pub(crate) fn use_check(workspace: &Workspace, endpoint: Option<Endpoint>) -> Check {
    let subject: Subject = (workspace.program.clone(), endpoint);
    let answers = use_reducer(Answers::default);
    let attempt = use_state(|| 0_u32);
    let check = answers.about(&subject);

    let revision = workspace.revision;
    let last_start = use_mut_ref(|| None);
    use_effect_with((subject, *attempt), move |(subject, _)| {
        let (program, endpoint) = subject.clone();
        let this_start = Some((revision, endpoint.clone()));
        let typed = last_start.replace(this_start.clone()) == this_start;
        let (subject, answers) = (subject.clone(), answers.dispatcher());
        let listen = move |update| answers.dispatch((subject.clone(), update));

        let parsing = engine::start(Task::Parse(program.clone()), listen.clone());
        let checking = Rc::new(RefCell::new(None));
        let pause = endpoint.filter(|_| !program.is_blank()).map(|endpoint| {
            let checking = checking.clone();
            Timeout::new(if typed { TYPING_PAUSE_MS } else { 0 }, move || {
                checking.replace(Some(engine::start(Task::Check(endpoint, program), listen)));
            })
        });
        move || drop((parsing, pause, checking))
    });

    let worth_retrying = matches!(
        check.progress,
        Progress::Failed(VerifierError::Unavailable(_) | VerifierError::Busy(_))
    );
    use_effect_with(worth_retrying.then_some(check.failed_attempts), move |failures| {
        let next = *attempt + 1;
        let retry = failures.map(|_| Timeout::new(RETRY_MS, move || attempt.set(next)));
        move || drop(retry)
    });
    check
}
