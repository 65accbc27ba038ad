//! The solver's model of an error, as inputs for the interpreter. A model is often wrong, but it
//! finds the one value among millions that chance does not.

use laurel_syntax::{Expr, parse_expression};

use super::{BUDGET, Finding, Inquest};
use crate::repair::session::Stop;
use crate::suspicion::Detours;
use crate::verify::{Budget, Verdict, Verifier};

/// Of one model. It may describe hundreds of elements that do not matter.
const MAX_CLAIMS: usize = 120;

impl<V: Verifier> Inquest<'_, '_, V> {
    pub(super) async fn find_from_models(&self) -> Result<Option<Finding>, Stop> {
        let (program, member) = (self.session.program, self.session.member);
        let has_inputs = program.receiver_of(member).is_some()
            || program[member].callable().is_some_and(|it| !it.parameters.is_empty());
        // In a large program the check would take much of the search's time.
        if !has_inputs
            || (self.dafny.major, self.dafny.minor) < (4, 5)
            || self.verdict.verdict != Verdict::NotProved
            || self.session.probe_settings.is_large
            || !self.tests.borrow().suspicions.is_empty()
        {
            return Ok(None);
        }
        let budget = Budget { counterexample: true, every_error: false, ..BUDGET };
        let name = std::slice::from_ref(&self.verdict.name);
        let report = self.ask_about(program.sources().to_vec(), name, budget).await?;
        let errors = report.iter().flat_map(|it| &it.members).flat_map(|it| &it.errors);
        let models: Vec<Vec<Expr>> = errors.filter_map(|it| initial_state(&it.message)).collect();
        if models.is_empty() {
            return Ok(None);
        }
        self.models.replace(models);
        self.first_confirmed(&self.survey(Detours::None).await).await
    }
}

/// Dafny writes each state of a model as one `assume`, on the line after its heading. A conjunct
/// that cannot be read is left out.
fn initial_state(message: &str) -> Option<Vec<Expr>> {
    let line = message.split_once("initial state:")?.1.trim_start().lines().next()?;
    let claim = line.trim_end().strip_prefix("assume ")?.strip_suffix(';')?;
    // It binds a variable for each object that has no other name.
    let claim = claim.split_once(" :: ").map_or(claim, |(_, body)| body);
    let conjuncts = claim.split(" && ").filter_map(|text| parse_expression(text).ok());
    Some(conjuncts.take(MAX_CLAIMS).collect())
}
