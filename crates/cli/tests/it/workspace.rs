//! Jobs on whole files when Dafny is slow. It is the real Dafny, but chosen queries never end, and
//! time passes only while one of those is waited for.

use std::cell::Cell;
use std::future::{pending, poll_fn};
use std::task::Poll;
use std::time::Duration;

use laurel_core::repair::{NoModel, Settings};
use laurel_core::verify::{MemberVerdict, Options, Query, Report, Scope, Verifier, VerifierError};
use laurel_syntax::{Snapshot, SourceFile};
use laurel_synth::Synthesiser;
use laurel_testing::SharedDafny;
use laurel_workspace::contracts::Request;
use laurel_workspace::fix::{FileOutcome, Search, Status};
use laurel_workspace::{
    Change, Clock, Job, Observer, OneProgram, Selection, Step, Withheld, Workspace,
};

const LIMIT: Duration = Duration::from_secs(100);
const F: &str = "function F(s: seq<int>): int\n";

fn needs_a_hint(name: &str, body: &str) -> String {
    format!("lemma {name}(s: seq<int>)\n  ensures F(s + []) == F(s)\n{{\n  {body}\n}}\n")
}

struct Slow<'a> {
    /// For a query that never ends, the members whose verdicts still arrive.
    stalls: &'a dyn Fn(&Query) -> Option<Vec<String>>,
    is_stalled: Cell<bool>,
    now: Cell<Duration>,
}

impl Slow<'_> {
    fn job<'a>(&'a self, selection: &'a Selection, observer: &'a mut Steps) -> Job<'a, Self, Self> {
        Job {
            verifier: self,
            clock: self,
            limit: Some(LIMIT),
            options: Options::default(),
            selection,
            has_more_files: false,
            observer,
        }
    }
}

impl Verifier for Slow<'_> {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let Some(first) = (self.stalls)(query) else {
            return SharedDafny::best().check(query, on_verdict).await;
        };
        let query = Query { scope: Scope::Members(first), ..query.clone() };
        SharedDafny::best().check(&query, &mut |_| {}).await?.members.iter().for_each(on_verdict);
        self.is_stalled.set(true);
        pending().await
    }
}

impl Clock for Slow<'_> {
    fn now(&self) -> Duration {
        self.now.get()
    }

    async fn sleep_until(&self, moment: Duration) {
        poll_fn(|_| if self.is_stalled.take() { Poll::Ready(()) } else { Poll::Pending }).await;
        self.now.set(moment);
    }
}

#[derive(Default)]
struct Steps(Vec<String>);

impl Observer for Steps {
    fn step(&mut self, step: Step<'_>) {
        self.0.push(format!("{step:?}"));
    }
}

struct Fixed {
    outcome: FileOutcome,
    changes: Vec<Change>,
    steps: Vec<String>,
    elapsed: Duration,
}

async fn fix(
    text: &str,
    selection: Selection,
    stalls: &dyn Fn(&Query) -> Option<Vec<String>>,
) -> Fixed {
    let slow = &Slow { stalls, is_stalled: Cell::new(false), now: Cell::default() };
    let layout = OneProgram { names: vec!["a.dfy".into()], program_files: 1 };
    let mut workspace = Workspace::new(Snapshot::new([SourceFile::new("a.dfy", text)]), &layout);
    let (mut steps, mut outcome) = (Steps::default(), FileOutcome::default());
    let mut job = slow.job(&selection, &mut steps);
    let search =
        Search { proposer: &Synthesiser, model: None::<&NoModel>, settings: &Settings::default };
    job.repair_file(&mut workspace, 0, &search, &mut outcome).await.unwrap();
    job.establish_repairs(&mut workspace, 0, &mut outcome).await.unwrap();
    let changes = job.final_check(&workspace).await.unwrap();
    Fixed { outcome, changes, steps: steps.0, elapsed: slow.now() }
}

fn asks_about(query: &Query, member: &str) -> bool {
    match &query.scope {
        Scope::Members(names) => names.iter().any(|name| name == member),
        _ => true,
    }
}

#[tokio::test]
async fn needs_dafny_4_a_named_member_is_repaired_though_what_it_uses_cannot_be_checked_in_time() {
    let text =
        format!("{F}lemma Endless() ensures true {{}}\n{}", needs_a_hint("Target", "Endless();"));
    let stalls = |query: &Query| asks_about(query, "Endless").then(Vec::new);
    let Fixed { outcome, changes, elapsed, steps } =
        fix(&text, Selection::of(["Target".into()]), &stalls).await;
    let [member] = &outcome.members[..] else { panic!("{outcome:#?}") };
    assert_eq!(member.status, Status::Repaired);
    let reasons: Vec<&str> = member.leans_on.iter().map(|remark| &*remark.message).collect();
    assert_eq!(reasons, ["`Endless`, which has not been checked yet"]);
    assert!(changes[0].verdict.as_ref().unwrap().new_text().contains("assert s + [] == s;"));
    assert!(elapsed < LIMIT);
    assert!(
        steps.iter().any(|step| step.starts_with("Awaiting { member: \"Endless\"")),
        "{steps:?}"
    );
}

#[tokio::test]
async fn needs_dafny_4_the_search_does_not_wait_for_the_rest_of_the_file() {
    let text = format!("{F}{}lemma Later() ensures true {{}}\n", needs_a_hint("Broken", ""));
    let stalls =
        |query: &Query| (query.scope == Scope::Everything).then(|| vec!["Broken".to_owned()]);
    let Fixed { outcome, changes, elapsed, .. } =
        fix(&text, Selection::everything(), &stalls).await;
    let statuses: Vec<_> =
        outcome.members.iter().map(|member| (member.status, member.leans_on.len())).collect();
    assert_eq!(statuses, [(Status::Repaired, 0), (Status::Verified, 0)]);
    assert!(outcome.holds() && changes[0].verdict.is_ok());
    assert!(elapsed < LIMIT / 10);
}

#[tokio::test]
async fn needs_dafny_4_a_final_text_that_dafny_has_not_checked_cannot_be_saved() {
    let text = format!("{F}{}{}", needs_a_hint("First", ""), needs_a_hint("Second", ""));
    let has_both_hints = |query: &Query| query.files[0].text.matches("assert").count() == 2;
    let stalls =
        |query: &Query| (has_both_hints(query) && asks_about(query, "First")).then(Vec::new);
    let Fixed { outcome, changes, .. } = fix(&text, Selection::everything(), &stalls).await;
    assert_eq!(changes[0].verdict.as_ref().unwrap_err(), &Withheld::OutOfTime);
    assert!(!outcome.holds());
    assert!(outcome.members[0].leans_on[0].message.contains("which Dafny has not checked"));
}

#[tokio::test]
async fn needs_dafny_4_a_member_whose_first_check_never_ends_is_named_and_holds_up_no_other() {
    let text = format!(
        "{F}lemma Endless() ensures true {{}}\nlemma Wrong(n: int) ensures n > 0 {{}}\n{}",
        needs_a_hint("Broken", "")
    );
    let stalls = |query: &Query| {
        let is_slow = asks_about(query, "Endless") || asks_about(query, "Wrong");
        (is_slow && query.budget.resources.is_none()).then(Vec::new)
    };
    let Fixed { outcome, .. } = fix(&text, Selection::everything(), &stalls).await;
    let statuses: Vec<_> = outcome.members.iter().map(|member| member.status).collect();
    assert_eq!(statuses, [Status::OutOfTime, Status::Explained, Status::Repaired]);
    assert!(outcome.members[0].reason.as_ref().unwrap().contains("first check"));
    assert!(!outcome.checked);
}

#[tokio::test]
async fn needs_dafny_4_a_slow_member_is_checked_again_after_the_others() {
    let text = "lemma Slow() ensures true {}\nlemma Quick() ensures true {}\n";
    let stalls = |query: &Query| (query.scope == Scope::Everything).then(Vec::new);
    let Fixed { outcome, elapsed, .. } = fix(text, Selection::everything(), &stalls).await;
    assert!(outcome.holds() && outcome.members.len() == 2, "{outcome:#?}");
    assert_eq!(elapsed, LIMIT / 4);
}

#[tokio::test]
async fn needs_dafny_4_a_contract_that_runs_out_of_time_keeps_the_clauses_that_are_proved() {
    let text = "method Double(n: nat) returns (twice: int, next: int) {
        twice, next := 0, n + 1;
        for i := 0 to n { twice := twice + 2; }
    }";
    let stalls = |query: &Query| query.files[0].text.contains("invariant").then(Vec::new);
    let slow = &Slow { stalls: &stalls, is_stalled: Cell::new(false), now: Cell::default() };
    let layout = OneProgram { names: vec!["a.dfy".into()], program_files: 1 };
    let mut workspace = Workspace::new(Snapshot::new([SourceFile::new("a.dfy", text)]), &layout);
    let (selection, mut steps, mut findings) =
        (Selection::everything(), Steps::default(), Vec::new());
    let mut job = slow.job(&selection, &mut steps);
    let request = Request { model: None::<&NoModel>, reference: None };
    job.find_contracts(&mut workspace, 0, &request, &mut findings).await.unwrap();
    assert!(findings[0].is_settled() && slow.now() > LIMIT / 2, "{findings:#?}");
    assert_eq!(findings[0].added.ensures, ["next == n + 1"]);
    assert!(job.final_check(&workspace).await.unwrap()[0].verdict.is_ok());
}
