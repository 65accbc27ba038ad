//! What a job is doing: a bar on a terminal, and elsewhere a line for each step.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use laurel_core::event::Event;
use laurel_terminal::plain;
use laurel_workspace::{Observer, Step};
use tokio::task::AbortHandle;

/// Without a terminal, a member gets a line of its own once Dafny has spent this long on it.
const SLOW: Duration = Duration::from_secs(5);

pub(super) struct Progress {
    bar: ProgressBar,
    step: String,
    proposed: usize,
    judged: usize,
    /// The line that will name a slow member, unless something else happens first.
    slow_notice: Option<AbortHandle>,
}

impl Progress {
    pub(super) fn new(files: usize) -> Self {
        let template = match files {
            1 => "{spinner} {elapsed} {wide_msg}",
            _ => "{spinner} {elapsed} {bar:20} {pos}/{len} {wide_msg}",
        };
        let style = ProgressStyle::with_template(template).expect("the templates are well formed");
        let bar = ProgressBar::new(files as u64).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(120));
        Self { bar, step: String::new(), proposed: 0, judged: 0, slow_notice: None }
    }

    pub(super) fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    fn begin(&mut self, step: &str) {
        (self.step, self.proposed, self.judged) = (plain(step), 0, 0);
        if self.bar.is_hidden() {
            eprintln!("{}", self.step);
        }
        self.bar.set_message(self.step.clone());
    }

    fn await_verdict(&mut self, member: &str, done: usize, total: usize) {
        let detail = format!("{} ({} of {total})", plain(member), done + 1);
        self.bar.set_message(format!("{}: {detail}", self.step));
        if self.bar.is_hidden() {
            let notice = tokio::spawn(async move {
                tokio::time::sleep(SLOW).await;
                eprintln!("Dafny is checking {detail}");
            });
            self.slow_notice = Some(notice.abort_handle());
        }
    }

    fn cancel_notice(&mut self) {
        if let Some(notice) = self.slow_notice.take() {
            notice.abort();
        }
    }
}

impl Observer for Progress {
    fn step(&mut self, step: Step<'_>) {
        self.cancel_notice();
        match step {
            Step::Checking(path) => self.begin(&format!("Checking {path}")),
            Step::Awaiting { member, done, total } => self.await_verdict(member, done, total),
            Step::Searching(member) => self.begin(&format!("Looking for a hint for {member}")),
            Step::Working(member) => self.begin(&format!("Working on {member}")),
            Step::Rechecking(path) => self.begin(&format!("Checking {path} with the changes")),
            Step::Establishing(path) => self.begin(&format!(
                "Checking what the proofs in {path} use; Ctrl-C prints what has been found"
            )),
            Step::Seeding { done, total } => {
                self.begin(&format!("Checking under solver seed {} of {total}", done + 1));
            }
            Step::Checked => {}
        }
    }

    fn event(&mut self, event: &Event) {
        match event {
            Event::Proposed(proposals) => self.proposed += proposals.len(),
            Event::Judged(judged) => self.judged += judged.len(),
            _ => return,
        }
        let (tried, of) = (self.judged.min(self.proposed), self.proposed);
        self.bar.set_message(format!("{}: {tried} of {of} candidates tried", self.step));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.cancel_notice();
        self.bar.finish_and_clear();
    }
}
