//! One round on the Java as it stands: lowering, checking, and searching for what fails.

use std::time::Duration;

use laurel_core::diagnostic::Kind;
use laurel_core::event::Cause;
use laurel_core::repair::{NoModel, Outcome, Settings, Tools};
use laurel_core::trust::Evidence;
use laurel_core::verify::{
    MemberVerdict, Options, Priority, Report, Scope, Verdict, Verifier, VerifierError,
};
use laurel_java::{Lowered, LoweredMember, LoweringOptions, MethodId, Project, Refusal, Role};
use laurel_syntax::{Edit, Location, Snapshot, SourceFile};
use laurel_synth::Synthesiser;
use laurel_workspace::check::{self, repair_member};
use laurel_workspace::{Clock, MEMBER_TIME, until};

use crate::carried::carry_inward;
use crate::hints::{Addition, additions};
use crate::proof::Proof;
use crate::{Prover, Request};

/// How far past the end a check may run that decides on what a search has found.
pub(crate) const GRACE: Duration = Duration::from_secs(3);

pub(crate) struct Attempt {
    pub(crate) proofs: Vec<Proof>,
    pub(crate) additions: Vec<Addition>,
    /// Whether the program has an `assume`, or an `old` variable that is taken to fit its type.
    pub(crate) has_assumptions: bool,
}

/// A lowered program, with the hints that have been found and what Dafny says of it.
pub(crate) struct Work<'a> {
    pub(crate) project: &'a Project,
    pub(crate) lowered: Lowered,
    /// Of the program with no hints.
    pub(crate) first: Check,
    /// Of the program with the hints, if it has any.
    pub(crate) last: Option<Check>,
    files: Vec<SourceFile>,
    edits: Vec<Edit>,
    /// By member, with their places in the program with no hints.
    pub(crate) causes: Vec<(String, Cause)>,
    pub(crate) out_of_time: Vec<String>,
}

/// What Dafny said of one text, in the time that it had.
pub(crate) struct Check {
    pub(crate) evidence: Evidence,
    pub(crate) verdicts: Vec<MemberVerdict>,
    /// `None` if the time ran out.
    pub(crate) report: Option<Report>,
}

impl<V: Verifier, C: Clock> Prover<'_, V, C> {
    pub(crate) async fn attempt(
        &self,
        request: &Request<'_>,
        options: LoweringOptions,
    ) -> Result<Attempt, VerifierError> {
        let (lowered, first) = self.first_check(request, options).await?;
        let files = vec![lowered.file.clone()];
        let (last, edits, causes, out_of_time) = Default::default();
        let mut work = Work {
            project: request.project,
            lowered,
            first,
            last,
            files,
            edits,
            causes,
            out_of_time,
        };
        self.search(request, &mut work).await?;
        let end = request.end.map(|end| end + GRACE);
        if !work.edits.is_empty() {
            work.last = Some(self.check(&work.files, end).await?);
        }
        let members = &work.lowered.members;
        let behind_functions =
            members.iter().filter(|own| own.stands_for_method).map(|own| &own.id);
        let asked = request
            .methods
            .iter()
            .chain(behind_functions)
            .filter_map(|id| work.lowered.method(*id));
        let has_assumptions = members.iter().any(|own| own.assumes || !own.readings.is_empty());
        let asked: Vec<String> = asked.map(|member| member.name.clone()).collect();
        let evidence = &mut work.last.as_mut().unwrap_or(&mut work.first).evidence;
        until(self.clock, end, evidence.complete(self.verifier, &asked)).await.transpose()?;
        Ok(Attempt {
            proofs: request.methods.iter().map(|id| work.proof(*id)).collect(),
            additions: additions(&work.lowered, &work.files),
            has_assumptions,
        })
    }

    async fn check(
        &self,
        files: &[SourceFile],
        end: Option<Duration>,
    ) -> Result<Check, VerifierError> {
        let mut evidence =
            Evidence::new(&Snapshot::new(files), &Options::default(), Priority::Interactive);
        let (mut verdicts, mut report) = (Vec::new(), None);
        if !files[0].text.is_empty() {
            let mut note = |verdict: &MemberVerdict| verdicts.push(verdict.clone());
            report =
                until(self.clock, end, evidence.check(self.verifier, Scope::Everything, &mut note))
                    .await
                    .transpose()?;
        }
        let verdicts = report.as_ref().map_or(verdicts, |report| report.members.clone());
        Ok(Check { evidence, verdicts, report })
    }

    /// Lowers and checks, and does so again for as long as Dafny's errors call for another lowering.
    async fn first_check(
        &self,
        request: &Request<'_>,
        mut options: LoweringOptions,
    ) -> Result<(Lowered, Check), VerifierError> {
        loop {
            let lowered = request.project.lower(request.methods, &options);
            let check = self.check(std::slice::from_ref(&lowered.file), request.end).await?;
            if !check
                .report
                .as_ref()
                .is_some_and(|report| adapt(request, &lowered, report, &mut options))
            {
                return Ok((lowered, check));
            }
        }
    }

    async fn search(
        &self,
        request: &Request<'_>,
        work: &mut Work<'_>,
    ) -> Result<(), VerifierError> {
        let failing: Vec<(String, MethodId)> = work
            .searched(request.searched)
            .map(|member| (member.name.clone(), member.id))
            .collect();
        for (position, (member, id)) in failing.iter().enumerate() {
            (self.on_search)(&request.project.title(*id));
            let end = self.end_of_turn(request.end, position + 1 == failing.len(), MEMBER_TIME);
            let carried =
                until(self.clock, Some(end), carry_inward(self.verifier, &work.files, member));
            if let Some(Ok(Some((files, edit)))) = carried.await {
                work.files = files;
                work.edits.push(edit);
                continue;
            }
            let report = work.first.report.as_ref().filter(|_| work.edits.is_empty());
            let job = check::Request {
                files: &work.files,
                member,
                report,
                examples: &[],
                // A suggested edit would be to the Dafny, which the user never sees.
                settings: Settings { suggest_changes: false, ..Settings::default() },
            };
            let tools =
                Tools { verifier: self.verifier, model: None::<&NoModel>, proposer: &Synthesiser };
            match until(self.clock, Some(end), repair_member(job, tools, &mut |_| {})).await {
                Some(Ok(Outcome::Repaired(patch))) => {
                    work.files = patch.files().to_vec();
                    work.edits.push(patch.edit().clone());
                }
                Some(Ok(Outcome::Explained(cause))) => {
                    let location = work.without_hints(cause.location);
                    work.causes.push((member.clone(), Cause { location, ..cause }));
                }
                Some(Err(error @ VerifierError::Unavailable(_))) => return Err(error),
                Some(_) => {}
                None => work.out_of_time.push(member.clone()),
            }
        }
        Ok(())
    }

    /// While other work waits, a search gets half of what is left. The last leaves some for checks.
    pub(crate) fn end_of_turn(
        &self,
        end: Option<Duration>,
        is_last: bool,
        unlimited: Duration,
    ) -> Duration {
        let now = self.clock.now();
        let share = |left: Duration| if is_last { left / 5 * 4 } else { left / 2 };
        now + end.map_or(unlimited, |end| share(end.saturating_sub(now)))
    }
}

/// Changes the options to meet Dafny's objections. Tells whether that changed anything.
fn adapt(
    request: &Request<'_>,
    lowered: &Lowered,
    report: &Report,
    options: &mut LoweringOptions,
) -> bool {
    let mut is_changed = false;
    for error in report.diagnostics.iter().filter(|error| error.is_error() && !report.resolved) {
        let offset = error.location.map(|at| at.span.start);
        let owner = offset.and_then(|offset| lowered.owner(offset));
        for id in owner.map_or(request.methods.to_vec(), |owner| vec![owner]) {
            if options.refused.iter().all(|(other, _)| *other != id) {
                let place = offset.and_then(|offset| lowered.origin(offset)?.place);
                let (file, line) = place.unwrap_or((id.file(), request.project.outline(id).line));
                let message = format!("Dafny does not accept its translation ({}).", error.message);
                options.refused.push((id, Refusal { file, line, message }));
                is_changed = true;
            }
        }
    }
    for error in report.members.iter().flat_map(|member| &member.errors) {
        let Some(offset) = error.location.map(|at| at.span.start) else { continue };
        let is_in_clause =
            lowered.origin(offset).is_some_and(|origin| matches!(origin.role, Role::Clause(_)));
        let is_index = error.kind() == Kind::WellFormedness && error.message.contains("range");
        if let Some(id) = lowered
            .owner(offset)
            .filter(|id| is_in_clause && is_index && !options.claim_indices.contains(id))
        {
            options.claim_indices.push(id);
            is_changed = true;
        }
    }
    is_changed
}

impl Work<'_> {
    pub(crate) fn without_hints(&self, location: Location) -> Location {
        self.edits.iter().rev().fold(location, |at, edit| edit.back(at))
    }

    /// The members that fail, among these methods and what they use.
    fn searched<'s>(&'s self, methods: &'s [MethodId]) -> impl Iterator<Item = &'s LoweredMember> {
        let program = self.first.evidence.snapshot();
        let roots = methods.iter().filter_map(|id| program.find(&self.lowered.method(*id)?.name));
        let reached: Vec<String> = roots
            .flat_map(|root| program.uses().all(root).into_iter().chain([root]))
            .map(|id| program[id].name.clone())
            .collect();
        // A function with no body holds only if its method does.
        let is_reached = move |member: &LoweredMember| {
            let mut versions = self.lowered.members.iter().filter(|own| own.id == member.id);
            versions.any(|own| {
                reached.contains(&own.name) && (own.stands_for_method || own.name == member.name)
            })
        };
        let fails = |name: &str| {
            self.first.verdicts.iter().any(|own| own.name == name && own.verdict != Verdict::Proved)
        };
        self.lowered.members.iter().filter(move |member| fails(&member.name) && is_reached(member))
    }
}
