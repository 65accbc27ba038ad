//! What a job is doing, in the editor's status line.

use laurel_core::event::Event;
use laurel_workspace::{Observer, Step};
use lsp_types::request::WorkDoneProgressCreate;
use lsp_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport, notification,
};

use crate::client::Client;

/// Begins with the first search, so that a check of a proof that holds shows nothing. Dropping it
/// ends it, whether the task was finished or cancelled.
pub(crate) struct Progress<'a> {
    client: &'a Client,
    token: Option<ProgressToken>,
    step: String,
    judged: usize,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(client: &'a Client) -> Self {
        Self { client, token: None, step: String::new(), judged: 0 }
    }

    fn begin(&mut self, step: String) {
        (self.step, self.judged) = (step.clone(), 0);
        if self.token.is_some() || !self.client.shows_progress {
            return self.report(step);
        }
        let token = ProgressToken::String(format!("laurel/{}", self.client.fresh_number()));
        self.token = Some(token.clone());
        self.client.request::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token });
        self.send(WorkDoneProgress::Begin(WorkDoneProgressBegin {
            title: "Laurel".to_owned(),
            message: Some(step),
            ..WorkDoneProgressBegin::default()
        }));
    }

    fn report(&self, message: String) {
        let report = WorkDoneProgressReport { message: Some(message), ..Default::default() };
        self.send(WorkDoneProgress::Report(report));
    }

    fn send(&self, progress: WorkDoneProgress) {
        if let Some(token) = self.token.clone() {
            let value = ProgressParamsValue::WorkDone(progress);
            self.client.notify::<notification::Progress>(ProgressParams { token, value });
        }
    }
}

impl Observer for Progress<'_> {
    fn step(&mut self, step: Step<'_>) {
        match step {
            Step::Searching(member) => self.begin(format!("looking for a proof of {member}")),
            Step::Working(member) => self.begin(format!("working on {member}")),
            Step::Establishing(_) => self.report("checking what the proof uses".to_owned()),
            _ => {}
        }
    }

    fn event(&mut self, event: &Event) {
        if let Event::Judged(judgements) = event {
            self.judged += judgements.len();
            self.report(format!("{}: {} tried", self.step, self.judged));
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}
