//! Single questions about one member and its clauses.

use laurel_core::repair::{Job, NoModel, Outcome, Settings, Tools, repair};
use laurel_core::source::SourceFile;
use laurel_core::verify::{
    Budget, Options, Priority, Query, Report, Scope, Verifier, VerifierError,
};
use laurel_syntax::{Program, Snapshot};
use laurel_synth::Synthesiser;

pub(crate) use crate::scratch::Claim;
use crate::scratch::{Extras, Posed, Scratch};
use crate::subject::Subject;

pub(crate) struct Logic<'a, V> {
    pub(crate) verifier: &'a V,
    pub(crate) subject: &'a Subject,
}

impl<V: Verifier> Logic<'_, V> {
    pub(crate) async fn check(
        &self,
        files: &[SourceFile],
        members: Vec<String>,
        resources: Option<u32>,
    ) -> Result<Report, VerifierError> {
        let query = Query {
            files: files.to_vec(),
            scope: Scope::Members(members),
            options: self.subject.options.clone(),
            budget: Budget { resources, every_error: true, ..Budget::default() },
            priority: Priority::Search,
        };
        self.verifier.check(&query, &mut |_| {}).await
    }

    pub(crate) async fn repair(
        &self,
        files: &[SourceFile],
        member: &str,
        max_checks: usize,
    ) -> Result<Outcome, VerifierError> {
        let settings = Settings {
            options: self.subject.options.clone(),
            max_checks,
            establish: false,
            suggest_changes: false,
            ..Settings::default()
        };
        let snapshot = &Snapshot::new(files);
        let job = Job { snapshot, member, report: None, examples: Default::default(), settings };
        let tools =
            Tools { verifier: self.verifier, model: None::<&NoModel>, proposer: &Synthesiser };
        repair(job, tools, &mut |_| {}).await
    }

    /// Whether Dafny proves the claim unaided, and finds its clauses well formed.
    pub(crate) async fn proves(&self, claim: Claim<'_>) -> Result<bool, VerifierError> {
        let (scratch, Posed { given, goal }) = self.pose(claim);
        let members = if claim.given.is_some() { vec![given, goal] } else { vec![goal] };
        let proved = scratch.proved(self.verifier, members.clone()).await?.unwrap_or_default();
        Ok(members.iter().all(|member| proved.contains(member)))
    }

    /// Why Dafny cannot read these clauses on the member, if it cannot.
    pub(crate) async fn objection(
        &self,
        requires: &[String],
        ensures: &[String],
    ) -> Result<Option<String>, VerifierError> {
        let (scratch, _) = self.pose(Claim { requires, given: Some(ensures), goal: &[] });
        let report = scratch.check(self.verifier, Vec::new()).await?;
        if report.resolved {
            return Ok(None);
        }
        let error = report.diagnostics.into_iter().find(|diagnostic| diagnostic.is_error());
        Ok(error.map(|error| error.message))
    }

    fn pose(&self, claim: Claim<'_>) -> (Scratch, Posed) {
        let subject = self.subject;
        let given = claim.given.map(|given| subject.with_result_variable(given));
        let goal = subject.with_result_variable(claim.goal);
        let claim = Claim { requires: claim.requires, given: given.as_deref(), goal: &goal };
        let mut scratch = Scratch::of(subject);
        let posed = scratch.pose(subject, claim, &Extras::default());
        (scratch, posed)
    }
}

impl Subject {
    /// Postconditions in which a variable stands for a function's call of itself.
    pub(crate) fn with_result_variable(&self, clauses: &[String]) -> Vec<String> {
        let rewritten = |clause: &String| match self.inward(clause) {
            Some(expr) if self.is_function() => expr.to_string(),
            _ => clause.clone(),
        };
        clauses.iter().map(rewritten).collect()
    }

    /// Any lemma, method or function of the files, with or without a body.
    pub(crate) fn of_any_callable(
        files: &[SourceFile],
        member: &str,
        options: &Options,
    ) -> Option<Self> {
        let program = Program::new(files.iter().map(|file| &*file.text));
        let id = program.find(member)?;
        program[id].callable()?;
        Some(Self { files: files.to_vec(), options: options.clone(), program, id })
    }
}
