//! Exercises in which the student writes the contract, and learns how it differs from the teacher's.

use laurel_contract::{Comparison, Subject, compare, members};
use laurel_core::verify::{Verifier, VerifierError};

use crate::exercise::Exercise;

impl Exercise {
    /// The tasks whose contract the solution has and the starter does not.
    pub fn specifications(&self) -> Vec<String> {
        let Some(solution) = &self.solution else { return Vec::new() };
        let clauses = |text: &str, name: &str| {
            let contract = self.subject(text, name).ok()?.contract();
            Some((contract.requires, contract.ensures))
        };
        let names = members(solution).into_iter().map(|it| it.name);
        names
            .filter(|name| self.tasks.iter().any(|task| task.name == *name))
            .filter(|name| clauses(solution, name) != clauses(&self.template.text, name))
            .collect()
    }

    /// How the contract that `text` gives a task stands to the solution's.
    pub async fn compare_specification(
        &self,
        verifier: &impl Verifier,
        text: &str,
        task: &str,
    ) -> Result<Comparison, VerifierError> {
        let subject = |text| self.subject(text, task).map_err(VerifierError::Refused);
        let (own, teachers) = (subject(text)?, subject(self.solution.as_deref().unwrap_or(""))?);
        compare(verifier, &own, &own.contract(), &teachers.contract()).await
    }

    fn subject(&self, text: &str, task: &str) -> Result<Subject, String> {
        Subject::new(&self.files_with(text), task, &self.settings.options)
    }
}
