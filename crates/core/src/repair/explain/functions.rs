//! A function that has no value for some arguments. Little can be proved about it until it is
//! mended, and no run of a member that comes upon such arguments gets to a claim of its own.

use laurel_syntax::{DeclId, Edit};

use super::Inquest;
use crate::cause::{Cause, CauseKind};
use crate::examples::{Pool, Shelf};
use crate::repair::job::Job;
use crate::repair::session::{Session, Stop};
use crate::suspicion::{Detours, spoken_name};
use crate::verify::{MemberVerdict, Verdict, Verifier};

const MAX_FUNCTIONS: usize = 6;

impl<V: Verifier> Inquest<'_, '_, V> {
    /// The functions that the member uses, and that are not known to be proved.
    pub(super) fn doubtful_functions(&self) -> Vec<DeclId> {
        let (program, member) = (self.session.program, self.session.member);
        let is_doubtful = |id: &DeclId| {
            *id != member
                && program[*id].callable().is_some_and(|it| it.value.is_some())
                && !self.session.evidence.borrow().is_proved(&program[*id].name)
        };
        program.uses().all(member).into_iter().filter(is_doubtful).collect()
    }

    /// Only for a member whose own tests were kept from their end.
    pub(super) async fn find_faulty_function(&self) -> Result<Option<Cause>, Stop> {
        let program = self.session.program;
        let is_hindered =
            self.tests.borrow().went_wrong_elsewhere || self.tests.borrow().passed == 0;
        let functions = self.doubtful_functions().into_iter().take(MAX_FUNCTIONS);
        let names: Vec<String> = functions.map(|id| program[id].name.clone()).collect();
        if !is_hindered || names.is_empty() || self.session.probe_settings.is_large {
            return Ok(None);
        }
        let Some(report) = self.ask(&Edit::default(), &names).await? else { return Ok(None) };
        for verdict in report.members.iter().filter(|it| it.verdict == Verdict::NotProved) {
            if let Some(fault) = self.fault_of(verdict).await? {
                let name = spoken_name(program, &verdict.name);
                let message = format!("{name} has to be mended first. {}", fault.message);
                // The run is the function's, and the member's steps would be looked for in it.
                return Ok(Some(Cause {
                    kind: CauseKind::FaultyFunction,
                    message,
                    run: None,
                    ..fault
                }));
            }
        }
        Ok(None)
    }

    /// A confirmed run in which a function is ill formed, or comes no nearer to its end.
    async fn fault_of(&self, verdict: &MemberVerdict) -> Result<Option<Cause>, Stop> {
        let outer = self.session;
        let Some(function) = outer.program.find(&verdict.name) else { return Ok(None) };
        let job = Job { member: &verdict.name, report: None, ..outer.job.clone() };
        let shelf = Shelf::new(outer.program, |_| false);
        let pool = Pool::new(outer.program, &shelf, job.examples);
        let mut keep_quiet = |_| {};
        let session = Session::new(&job, function, pool, outer.verifier, &mut keep_quiet);
        let inquest = Inquest::new(&session, self.proposer, self.dafny, verdict);
        let mut survey = inquest.survey(Detours::None).await;
        survey.suspicions.retain(|suspicion| suspicion.breach.needs.is_some());
        Ok(inquest.first_confirmed(&survey).await?.map(|finding| finding.cause))
    }
}
