//! What each [`Question`] about a contract does.

use laurel_contract::{Contract, Subject, compare, propose, strength};
use laurel_core::verify::VerifierError;

use super::protocol::{NO_CLAUSE, Question, Topic, Update};
use super::proxy::ProxyModel;

pub(super) async fn answer(
    Topic { endpoint, program, member }: &Topic,
    question: Question,
) -> Result<Update, VerifierError> {
    let subject =
        Subject::new(&program.files, member, &program.options).map_err(VerifierError::Refused)?;
    Ok(match question {
        Question::Propose(model) => {
            let model = model.map(|access| ProxyModel { endpoint, access });
            Update::Proposed(propose(endpoint, model.as_ref(), &subject).await?.into())
        }
        Question::Score => Update::Scored(strength(&subject)),
        Question::Compare(text) => {
            let (reference, flaws) = Contract::read(&subject, &text);
            if reference.is_empty() && flaws.is_empty() {
                return Err(VerifierError::Refused(NO_CLAUSE.to_owned()));
            }
            // Without one of its clauses it would be another reference.
            if let Some(flaw) = flaws.iter().find(|flaw| flaw.mended.is_none()) {
                let why = format!("The reference has `{}`. {}", flaw.clause, flaw.explanation);
                return Err(VerifierError::Refused(why));
            }
            let comparison = compare(endpoint, &subject, &subject.contract(), &reference).await?;
            Update::Compared(comparison.into(), flaws)
        }
    })
}
