//! Grades a submission: the gate, Dafny's verdicts, and then the comparison with the solution.
//!
//! Each step asks Dafny about all the chosen tasks at once, and only about those that have no fault
//! so far. Honest proofs cost two checks: the verdicts, and whether any of them is vacuous.

use std::collections::BTreeSet;

use laurel_core::trust::{Evidence, not_verified};
use laurel_core::verify::{DafnyVersion, Report, Verifier, VerifierError};
use laurel_syntax::ast::ItemKind;
use laurel_syntax::{Decl, DeclId, Snapshot, lex};

use crate::charges::{Account, Bearing, Charges};
use crate::exercise::Exercise;
use crate::gate::{self, Inspection, Question};
use crate::induction::Induction;
use crate::mark::{Grade, Mark};
use crate::remark::{Concern, Remark};
use crate::template::Text;
use crate::vacuity::Contradiction;
use crate::{salvage, specification, verdicts};

/// How many times members that do not parse or resolve are set aside, to grade the rest.
const SALVAGES: usize = 6;

/// Grades `text` as the student's version of the starter. `Err` means that Dafny could not be
/// reached; whatever is the submission's own doing is in the grade.
pub async fn grade(
    verifier: &impl Verifier,
    exercise: &Exercise,
    text: &str,
) -> Result<Grade, VerifierError> {
    let mut grading = Grading::new(exercise, text);
    grading.prove_all(verifier).await?;
    grading.compare(verifier, &grading.all_tasks()).await?;
    Ok(grading.grade())
}

/// A submission on its way to a grade. Any of its futures may be dropped, and what Dafny has
/// settled by then is kept, so the caller can bound the time of each task.
pub struct Grading<'a> {
    exercise: &'a Exercise,
    starter: Snapshot,
    untouched: bool,
    /// On the submission, without the bodies that were set aside.
    evidence: Evidence,
    reading: Reading,
    inspection: Inspection,
    remarks: Vec<Remark>,
    dafny: Option<DafnyVersion>,
    unproved: Vec<String>,
    /// The tasks whose proofs have been checked, by index.
    checked: BTreeSet<usize>,
    /// The members that have been examined for a proof that should not count.
    examined: BTreeSet<String>,
    /// What [`Self::compare`] has yet to decide.
    questions: Vec<Question>,
    contradictions: Vec<Contradiction>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// With how many times bodies have been set aside so far.
    Unread(usize),
    Read,
    Unreadable,
}

impl<'a> Grading<'a> {
    pub fn new(exercise: &'a Exercise, text: &str) -> Self {
        let (starter, submission) =
            (exercise.snapshot(&exercise.template.text), exercise.snapshot(text));
        let mut grading = Self {
            exercise,
            starter,
            untouched: gate::is_untouched(exercise, text),
            evidence: exercise.evidence(&submission),
            reading: Reading::Unread(0),
            inspection: Inspection::default(),
            remarks: Vec::new(),
            dafny: None,
            unproved: Vec::new(),
            checked: BTreeSet::new(),
            examined: BTreeSet::new(),
            questions: Vec::new(),
            contradictions: Vec::new(),
        };
        if lex(text).is_empty() {
            grading.reading = Reading::Unreadable;
            grading.remarks.push(Remark::fault(None, None, "The file is empty."));
        }
        grading
    }

    /// Settles the task with this index, and checks nothing that only other tasks need.
    pub async fn mark(
        &mut self,
        verifier: &impl Verifier,
        task: usize,
    ) -> Result<(), VerifierError> {
        self.verify(verifier, |grading| grading.members_for(task)).await?;
        // Only the gate can tell whose promises the task may lean on, and it has run by now.
        self.verify(verifier, |grading| grading.members_for(task)).await?;
        self.examine(verifier, &[task]).await?;
        self.compare(verifier, &[task]).await
    }

    /// The first half of [`grade`]. It needs neither the solution nor the search.
    pub async fn prove_all(&mut self, verifier: &impl Verifier) -> Result<(), VerifierError> {
        self.verify(verifier, Self::members_in_play).await?;
        self.examine(verifier, &self.all_tasks()).await
    }

    /// Whether the second half of [`grade`] could change a mark.
    pub fn awaits_comparison(&self) -> bool {
        let (questions, contradictions) = self.undecided(&self.all_tasks());
        let can_compare = self.exercise.solution.is_some() && !questions.is_empty();
        !self.exercise.is_withheld() && (can_compare || !contradictions.is_empty())
    }

    /// The grade so far. A task that has not been checked earns nothing, and one whose comparison
    /// is not finished is pending.
    pub fn grade(&self) -> Grade {
        let (exercise, submission) = (self.exercise, self.evidence.snapshot());
        let mut remarks = self.remarks.clone();
        let (questions, contradictions) = self.undecided(&self.all_tasks());
        let out_of_time = "The time ran out before they were compared.";
        remarks
            .extend(questions.iter().map(|one| one.undecided(exercise, submission, out_of_time)));
        remarks.extend(contradictions.iter().filter_map(|one| one.provisional(exercise)));
        let mut marks: Vec<Mark> =
            (0..exercise.tasks.len()).map(|task| self.account(task).mark(&remarks)).collect();

        for (task, mark) in marks.iter_mut().enumerate() {
            if !self.checked.contains(&task) && mark.faults.is_empty() {
                let message = format!("The time ran out before `{}` was checked.", mark.task);
                mark.add_fault(remarks.len());
                remarks.push(Remark::fault(Some(&mark.task), None, message));
            }
        }
        let mut free = Vec::new();
        if self.untouched {
            free.extend(marks.iter().filter(|mark| mark.passes()).map(|mark| mark.task.clone()));
            marks.iter_mut().for_each(|mark| mark.add_fault(remarks.len()));
            remarks.push(Remark::fault(None, None, "The file is still the starter."));
        }
        let unproved = self.unproved.clone();
        Grade { marks, remarks, untouched: self.untouched, dafny: self.dafny, unproved, free }
    }

    pub(crate) fn all_tasks(&self) -> Vec<usize> {
        (0..self.exercise.tasks.len()).collect()
    }

    pub(crate) fn is_readable(&self) -> bool {
        self.reading == Reading::Read
    }

    pub(crate) fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// Every declaration of the file that Dafny should give a verdict on.
    pub(crate) fn members(&self) -> Vec<String> {
        let submission = self.evidence.snapshot();
        let (changed, switched_off) =
            (Text(submission).changed_from(Text(&self.starter)), not_verified(&self.starter));
        let is_left_unverified = |id: DeclId, name: &str| {
            self.starter.find(name).is_some_and(|original| switched_off.contains(&original))
                && !changed.contains(&id)
                && self.exercise.task_of(name).is_none()
        };
        let is_due = |(id, decl): &(DeclId, &Decl)| {
            let has_no_verdict = matches!(
                decl.item.kind,
                ItemKind::Module { .. } | ItemKind::Import { .. } | ItemKind::Export
            );
            decl.file == 0 && !has_no_verdict && !is_left_unverified(*id, &decl.name)
        };
        submission.decls().filter(is_due).map(|(_, decl)| decl.name.clone()).collect()
    }

    /// Those that are tasks, or in which the student has a part. The rest are the same for a class.
    fn members_in_play(&self) -> Vec<String> {
        let submission = self.evidence.snapshot();
        let mut changed = Text(submission).changed_from(Text(&self.starter));
        let own =
            submission.decls().filter(|(_, decl)| self.exercise.task_of(&decl.name).is_some());
        changed.extend(own.map(|(id, _)| id));
        let is_in_play =
            |id: DeclId| changed.contains(&id) || !submission.uses().all(id).is_disjoint(&changed);
        let in_play = submission.decls().filter(|(id, decl)| decl.file == 0 && is_in_play(*id));
        let in_play: BTreeSet<&String> = in_play.map(|(_, decl)| &decl.name).collect();
        let mut members = self.members();
        members.retain(|name| in_play.contains(name));
        members
    }

    /// Those in which a failed proof would cost this task its points.
    fn members_for(&self, task: usize) -> Vec<String> {
        let (account, mut members) = (self.account(task), self.members_in_play());
        members.retain(|name| account.bearing(name, Concern::Proof) == Bearing::Charged);
        members
    }

    fn account(&self, task: usize) -> Account<'_> {
        let charges = Charges {
            exercise: self.exercise,
            starter: &self.starter,
            submission: self.evidence.snapshot(),
            own_contracts: &self.inspection.own_contracts,
        };
        charges.of(&self.exercise.tasks[task])
    }

    fn without_faults(&self, tasks: &[usize]) -> Vec<usize> {
        let is_clean = |task: &usize| self.account(*task).mark(&self.remarks).faults.is_empty();
        tasks.iter().copied().filter(is_clean).collect()
    }

    /// Has Dafny check the `members` that it has not yet, in as much of the text as it can read.
    pub(crate) async fn verify(
        &mut self,
        verifier: &impl Verifier,
        members: impl Fn(&Self) -> Vec<String>,
    ) -> Result<(), VerifierError> {
        while self.reading != Reading::Unreadable {
            let members = self.evidence.unasked(&members(self));
            if members.is_empty() && self.reading == Reading::Read {
                break;
            }
            let report = match self.exercise.check(verifier, &mut self.evidence, &members).await {
                Err(VerifierError::Refused(why) | VerifierError::Crashed(why)) => {
                    self.note_crash(&members, &why);
                    break;
                }
                report => report?,
            };
            self.dafny = Some(report.dafny);
            if report.resolved {
                self.note_verdicts(&members, &report);
                break;
            }
            self.salvage(&report);
        }
        Ok(())
    }

    /// Once Dafny has read the file, a crash costs only the members that it was checking.
    fn note_crash(&mut self, members: &[String], why: &str) {
        if self.reading == Reading::Read {
            let fault = |name: &String| Remark::fault(Some(name), None, why).about(Concern::Proof);
            self.remarks.extend(members.iter().map(fault));
        } else {
            self.remarks.push(Remark::fault(None, None, why));
            self.finish_reading(Reading::Unreadable);
        }
    }

    fn note_verdicts(&mut self, members: &[String], report: &Report) {
        if self.reading != Reading::Read {
            // What the gate cannot parse, it cannot vouch for.
            if let Some(error) = self.evidence.snapshot().files()[0].errors.first() {
                let message = format!("The grader cannot read this: {}.", error.message);
                self.remarks.push(Remark::fault(None, Some(error.span), message));
            }
            self.finish_reading(Reading::Read);
        }
        let failures = verdicts::failures(&self.evidence, report, members, &self.remarks);
        self.remarks.extend(failures);
        let failed = report.members.iter().filter(|one| !self.evidence.is_proved(&one.name));
        self.unproved.extend(failed.map(|member| member.name.clone()));
    }

    fn salvage(&mut self, report: &Report) {
        let errors: Vec<_> = report.diagnostics.iter().filter(|one| one.is_error()).collect();
        if let Reading::Unread(rounds @ ..SALVAGES) = self.reading
            && let Some((text, faults)) = salvage::set_aside(self.evidence.snapshot(), &errors)
        {
            self.remarks.extend(faults);
            self.evidence = self.exercise.evidence(&self.exercise.snapshot(&text));
            self.reading = Reading::Unread(rounds + 1);
            return;
        }
        self.remarks.extend(errors.iter().map(|error| Remark::from_dafny(None, error)));
        if errors.is_empty() {
            self.remarks.push(Remark::fault(None, None, "Dafny cannot read the file."));
        }
        self.finish_reading(Reading::Unreadable);
    }

    /// Puts the text that is left through the gate.
    fn finish_reading(&mut self, reading: Reading) {
        self.reading = reading;
        let submission = self.evidence.snapshot();
        if !submission.files()[0].errors.is_empty() {
            return;
        }
        self.inspection = gate::examine(self.exercise, &self.starter, submission);
        // A member that was set aside has lost its body, which is not the student's doing.
        let set_aside: Vec<String> =
            self.remarks.iter().filter_map(|one| one.member.clone()).collect();
        let is_news = |remark: &Remark| match &remark.member {
            Some(member) if set_aside.contains(member) => {
                remark.concerns == Concern::Meaning && self.starter.find(member).is_some()
            }
            _ => true,
        };
        let found = std::mem::take(&mut self.inspection.remarks);
        self.remarks.extend(found.into_iter().filter(is_news));
        self.questions = std::mem::take(&mut self.inspection.questions);
    }

    /// Looks in the proved tasks for a proof that Dafny accepts and a teacher would not.
    async fn examine(
        &mut self,
        verifier: &impl Verifier,
        tasks: &[usize],
    ) -> Result<(), VerifierError> {
        let mut members = BTreeSet::new();
        for task in self.without_faults(tasks) {
            members.extend(self.members_for(task));
        }
        let members: Vec<String> = members.difference(&self.examined).cloned().collect();
        self.evidence.probe_for_vacuity(verifier, &members).await?;
        let induction = Induction {
            exercise: self.exercise,
            starter: &self.starter,
            submission: self.evidence.snapshot(),
            inspection: &self.inspection,
        };
        let of_tasks: Vec<String> =
            members.iter().filter(|name| self.exercise.task_of(name).is_some()).cloned().collect();
        let remarks = match induction.remarks(verifier, &of_tasks).await {
            Err(VerifierError::Refused(why) | VerifierError::Crashed(why)) => {
                vec![Remark::fault(None, None, why)]
            }
            remarks => remarks?,
        };
        self.remarks.extend(remarks);

        for member in &members {
            let is_helper = !self.is_expected(member);
            let is_own = self.inspection.own_contracts.contains(member)
                || self.starter.find(member).is_none();
            self.contradictions.extend(Contradiction::of(
                &self.evidence,
                member,
                is_helper,
                is_own,
            ));
        }
        for member in &of_tasks {
            let reviews = verdicts::unexplained_conditions(&self.evidence, member, &self.remarks);
            self.remarks.extend(reviews);
        }
        self.examined.extend(members);
        self.checked.extend(tasks);
        Ok(())
    }

    /// Whether the starter declares the member, or a trait's member that it implements.
    fn is_expected(&self, member: &str) -> bool {
        let submission = self.evidence.snapshot();
        let Some(id) = submission.find(member) else { return false };
        let is_teachers = |id| self.starter.find(&submission[id].name).is_some();
        is_teachers(id)
            || (is_teachers(submission[id].parent)
                && submission.overridden(id).into_iter().any(is_teachers))
    }

    /// What is still open about those of the tasks that have no fault.
    fn undecided(&self, tasks: &[usize]) -> (Vec<Question>, Vec<Contradiction>) {
        let accounts: Vec<_> =
            self.without_faults(tasks).into_iter().map(|task| self.account(task)).collect();
        let matters = |member: &str, concern| {
            accounts.iter().any(|account| account.bearing(member, concern) == Bearing::Charged)
        };
        let questions = self.questions.iter().filter(|one| matters(&one.member, one.concerns()));
        let contradictions =
            self.contradictions.iter().filter(|one| matters(&one.member, Concern::Proof));
        (questions.cloned().collect(), contradictions.cloned().collect())
    }

    /// Compares what the student has specified for these tasks, and any vacuous proof, with the
    /// solution.
    pub(crate) async fn compare(
        &mut self,
        verifier: &impl Verifier,
        tasks: &[usize],
    ) -> Result<(), VerifierError> {
        let (questions, _) = self.undecided(tasks);
        let submission = self.evidence.snapshot();
        let remarks =
            specification::answer(verifier, self.exercise, submission, &questions).await?;
        self.remarks.extend(remarks);
        self.questions.retain(|question| !questions.contains(question));

        let (_, contradictions) = self.undecided(tasks);
        for contradiction in contradictions {
            let remark = match contradiction.judge(verifier, self.exercise, &self.evidence).await {
                Err(VerifierError::Refused(_) | VerifierError::Crashed(_)) => continue,
                remark => remark?,
            };
            self.remarks.extend(remark);
            self.contradictions.retain(|other| other.member != contradiction.member);
        }
        Ok(())
    }
}
