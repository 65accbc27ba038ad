//! Proofs that verify, but fail under other seeds of the solver or come near their resource limit.
//!
//! Hints are searched for on a copy, under the strain that breaks the proof. They are kept only if
//! the real text then verifies, with room to spare, under every seed.

mod strain;

use std::time::Duration;

use laurel_core::event::Stability;
use laurel_core::model::Model;
use laurel_core::verify::{
    Budget, Priority, Query, Report, Scope, Verdict, Verifier, VerifierError,
};
use laurel_syntax::{Edit, FileId, LineIndex, Location, Position, Snapshot, Span};

use self::strain::{Focused, Limit, Strained};
use super::member::Search;
use super::outcome::{Brittleness, FileOutcome, HintOutcome, MemberOutcome, Status};
use crate::clock::{Clock, until};
use crate::files::{OneProgram, Part, TARGET, View, Workspace};
use crate::job::{FileError, Job, Observer, Step};
use crate::selection::Selection;

/// A hint that mends one seed may leave another failing. So many searches follow each other.
const ROUNDS: usize = 3;

/// What a proof must stand in order to be stable.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// How many seeds, of which the first is Dafny's own.
    pub seeds: u32,
    /// That of the project or the flags.
    pub resource_limit: Option<u64>,
}

/// Dafny's reports on one text, by seed.
struct Runs {
    snapshot: Snapshot,
    reports: Vec<Report>,
}

/// Hints with which a member is stable.
struct Cure {
    /// To be made in turn.
    edits: Vec<Edit>,
    /// Each with its offset in the view's present text.
    hints: Vec<(HintOutcome, usize)>,
    new_lemmas: Vec<String>,
    stability: Stability,
}

impl<V: Verifier, C: Clock> Job<'_, V, C> {
    /// Follows [`Self::repair_file`]. Tries each proof that holds under other seeds, and adds the
    /// hints that make a brittle one stable.
    pub async fn stabilise_file<M: Model>(
        &mut self,
        workspace: &mut Workspace<'_>,
        target: FileId,
        (search, trial): (&Search<'_, M>, Trial),
        outcome: &mut FileOutcome,
    ) -> Result<(), FileError> {
        let Some(claims) = workspace.claims.get(&target) else { return Ok(()) };
        let evidence = claims.evidence.clone();
        let mut view = View { evidence, ..self.open(workspace, target)? };
        let proved = super::holding(outcome);
        if proved.is_empty() {
            return Ok(());
        }
        // Until every proof has been tried, the file is not known to be stable.
        let was_checked = std::mem::replace(&mut outcome.checked, false);
        let (clock, limit) = (self.clock, self.limit);
        let trying = self.find_brittle(view.snapshot(), &proved, trial, &mut outcome.members);
        let Some(weak_seeds) = until(clock, limit, trying).await.transpose()? else {
            return Ok(());
        };
        outcome.checked = was_checked;

        for (turn, &(index, seed)) in weak_seeds.iter().enumerate() {
            let (member, end) =
                (&mut outcome.members[index], self.end_of_turn(turn + 1 == weak_seeds.len()));
            let curing = self.find_cure(&view, &member.name, seed, (search, trial), end);
            if let Some(cure) = until(clock, limit, curing).await.transpose()?.flatten() {
                cure.apply(&mut view, member);
                super::update_standings(&mut view, outcome);
            }
        }
        Ok(self.recheck(&mut view, outcome).await?)
    }

    /// Marks the brittle ones among `members`, and gives the index and a weak seed of each.
    async fn find_brittle(
        &mut self,
        snapshot: &Snapshot,
        proved: &[String],
        trial: Trial,
        members: &mut [MemberOutcome],
    ) -> Result<Vec<(usize, u32)>, VerifierError> {
        let runs = self.under_each_seed(snapshot, proved, trial).await?;
        let mut found = Vec::new();
        for (index, member) in members.iter_mut().enumerate() {
            // Dafny says nothing of a member that has nothing to prove.
            if !member.holds() || runs.reports.iter().all(|run| run.member(&member.name).is_none())
            {
                continue;
            }
            if let Some(seed) = self.weak_seed(&runs, &member.name, trial).await? {
                member.brittle = Some(Brittleness {
                    before: runs.stability(&member.name),
                    after: None,
                    resource_limit: Limit::of(snapshot, &member.name, trial.resource_limit).units,
                });
                found.push((index, seed));
            }
        }
        Ok(found)
    }

    async fn under_each_seed(
        &mut self,
        snapshot: &Snapshot,
        members: &[String],
        trial: Trial,
    ) -> Result<Runs, VerifierError> {
        let mut reports = Vec::new();
        for seed in 0..trial.seeds {
            self.observer.step(Step::Seeding { done: seed, total: trial.seeds });
            let dafny = Strained { verifier: self.verifier, seed: Some(seed), resources: None };
            reports.push(dafny.check(&self.query(snapshot, members), &mut |_| {}).await?);
        }
        Ok(Runs { snapshot: snapshot.clone(), reports })
    }

    /// A seed under which the member fails, or takes more than half of its limit.
    async fn weak_seed(
        &self,
        runs: &Runs,
        member: &str,
        trial: Trial,
    ) -> Result<Option<u32>, VerifierError> {
        let seeds = || (0..).zip(&runs.reports);
        if let Some((seed, _)) = seeds().find(|(_, report)| !proves(report, member)) {
            return Ok(Some(seed));
        }
        let limit = Limit::of(&runs.snapshot, member, trial.resource_limit);
        let costs =
            seeds().filter_map(|(seed, report)| Some((report.member(member)?.resources?, seed)));
        let Some(((cost, seed), comfortable)) = costs.max().zip(limit.comfortable()) else {
            return Ok(None);
        };
        if cost <= comfortable {
            return Ok(None);
        }
        // The cost is that of all the member's batches together, but the limit is on each.
        let dafny =
            Strained { verifier: self.verifier, seed: Some(seed), resources: Some(comfortable) };
        let query = self.query(&limit.lifted_from(&runs.snapshot), &[member.to_owned()]);
        Ok((!proves(&dafny.check(&query, &mut |_| {}).await?, member)).then_some(seed))
    }

    async fn find_cure<M: Model>(
        &mut self,
        view: &View<'_, '_>,
        member: &str,
        mut seed: u32,
        (search, trial): (&Search<'_, M>, Trial),
        end: Duration,
    ) -> Result<Option<Cure>, FileError> {
        let limit = Limit::of(view.snapshot(), member, trial.resource_limit);
        let lifted = limit.lifted_from(view.snapshot());
        let names: Vec<String> = lifted.sources().iter().map(|file| file.name.clone()).collect();
        let layout = OneProgram { program_files: names.len(), names };
        let mut copy = Workspace::new(lifted.clone(), &layout);
        let mut hints = Vec::new();
        for _ in 0..ROUNDS {
            self.observer.step(Step::Searching(member));
            let dafny = Strained {
                verifier: self.verifier,
                seed: Some(seed),
                resources: limit.comfortable(),
            };
            let found = self.repair_strained(&mut copy, member, dafny, search, end).await?;
            if found.is_empty() {
                break;
            }
            hints.extend(found);

            let edited =
                |text: Snapshot, edit| text.edited(edit).expect("the copy has the same offsets");
            let cured = copy.edits.iter().fold(view.snapshot().clone(), edited);
            let mut new_lemmas = Selection::everything().names_in(&cured, TARGET);
            new_lemmas.retain(|name| lifted.find(name).is_none());
            let members = [&[member.to_owned()], &new_lemmas[..]].concat();
            let runs = self.under_each_seed(&cured, &members, trial).await?;
            let mut weak = None;
            for name in &members {
                weak = weak.or(self.weak_seed(&runs, name, trial).await?);
            }
            let Some(next) = weak else {
                let lines = LineIndex::new(&lifted.sources()[TARGET].text);
                let with_offset = |hint: HintOutcome| {
                    let (line, column) = (hint.place.line - 1, hint.place.column - 1);
                    (hint, lines.offset(Position { line, column }))
                };
                let hints = hints.into_iter().map(with_offset).collect();
                let stability = runs.stability(member);
                return Ok(Some(Cure { edits: copy.edits, hints, new_lemmas, stability }));
            };
            seed = next;
        }
        Ok(None)
    }

    /// Adds to `copy` the hints with which the member verifies under strain, and returns them.
    async fn repair_strained<M: Model>(
        &self,
        copy: &mut Workspace<'_>,
        member: &str,
        dafny: Strained<'_, V>,
        search: &Search<'_, M>,
        end: Duration,
    ) -> Result<Vec<HintOutcome>, FileError> {
        // A check with a seed starts Dafny afresh. Often the lower limit is strain enough.
        for strained in [&Strained { seed: None, ..dafny }, &dafny] {
            let mut job = Job {
                verifier: &Focused { strained, snapshot: &copy.original.clone(), member },
                clock: self.clock,
                limit: Some(end),
                options: self.options.clone(),
                selection: &Selection::of([member.to_owned()]),
                has_more_files: false,
                observer: &mut Unobserved,
            };
            let mut outcome = FileOutcome::default();
            job.repair_file(copy, TARGET, search, &mut outcome).await?;
            match outcome.members.into_iter().find(|found| found.name == member) {
                Some(found) if found.status == Status::Verified => {}
                Some(found) if found.status == Status::Repaired => return Ok(found.hints),
                _ => break,
            }
        }
        Ok(Vec::new())
    }

    fn query(&self, snapshot: &Snapshot, members: &[String]) -> Query {
        Query {
            files: snapshot.sources().to_vec(),
            scope: Scope::Members(members.to_vec()),
            options: self.options.clone(),
            budget: Budget::default(),
            priority: Priority::Search,
        }
    }
}

impl Runs {
    fn stability(&self, member: &str) -> Stability {
        let costs = self.reports.iter().filter_map(|report| report.member(member)?.resources);
        Stability {
            seeds: self.reports.len() as u32,
            proved: self.reports.iter().filter(|report| proves(report, member)).count() as u32,
            resources: costs.max(),
        }
    }
}

impl Cure {
    fn apply(self, view: &mut View<'_, '_>, member: &mut MemberOutcome) {
        for (hint, offset) in self.hints {
            let place = view.place(Location { file: TARGET, span: Span::empty(offset) });
            member.hints.push(HintOutcome { place, ..hint });
        }
        for edit in &self.edits {
            let snapshot = view.snapshot().edited(edit).expect("the copy has the same offsets");
            let evidence = view.evidence.after_new_proof(&member.name, &snapshot);
            view.apply(&member.name, Part::Proof, edit, evidence);
        }
        view.note_new_lemmas(&self.new_lemmas);
        member.status = Status::Repaired;
        if let Some(brittle) = &mut member.brittle {
            brittle.after = Some(self.stability);
        }
    }
}

fn proves(report: &Report, member: &str) -> bool {
    report.member(member).is_some_and(|member| member.verdict == Verdict::Proved)
}

struct Unobserved;

impl Observer for Unobserved {
    fn step(&mut self, _: Step<'_>) {}
}
