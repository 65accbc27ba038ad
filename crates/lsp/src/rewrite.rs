//! Trimming and contracts. They take seconds and change more than a proof, so they run only once the
//! user has chosen them: each is a command, which ends by asking the editor to make its edit.

use anyhow::Result;
use laurel_core::trim::{Reach, count_hints};
use laurel_project::Hunk;
use laurel_proxy::model;
use laurel_workspace::{contracts, trim};

use crate::document::Document;
use crate::work::Work;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rewrite {
    Trim(Reach),
    Contract,
}

pub(crate) struct Rewritten {
    /// Empty unless the change has passed the final check.
    pub(crate) hunks: Vec<Hunk>,
    /// What was done, or why nothing was.
    pub(crate) message: String,
}

impl Rewrite {
    pub(crate) const ALL: [Self; 3] =
        [Self::Contract, Self::Trim(Reach::Assertions), Self::Trim(Reach::All)];

    pub(crate) fn command(self) -> &'static str {
        match self {
            Self::Trim(Reach::Assertions) => "laurel.trim",
            Self::Trim(Reach::All) => "laurel.trimAll",
            Self::Contract => "laurel.proposeContract",
        }
    }

    pub(crate) fn title(self, member: &str) -> String {
        match self {
            Self::Trim(Reach::Assertions) => {
                format!("Remove the assertions that {member} does not need")
            }
            Self::Trim(Reach::All) => {
                format!(
                    "Remove the assertions, lemma calls and invariants that {member} does not need"
                )
            }
            Self::Contract => format!("Propose a contract for {member}"),
        }
    }

    /// Whether it is worth offering, as far as can be told without Dafny.
    pub(crate) fn suits(self, document: &Document, member: &str) -> bool {
        let Some(id) = document.program.find(member) else { return false };
        let count = |reach| count_hints(&document.program, id, reach);
        match self {
            Self::Trim(_) if !document.findings.holds(member) => false,
            Self::Trim(Reach::Assertions) => count(Reach::Assertions) > 0,
            Self::Trim(Reach::All) => count(Reach::All) > count(Reach::Assertions),
            Self::Contract => document.lacks_contract(member),
        }
    }

    pub(crate) async fn perform(
        self,
        work: &mut Work<'_>,
        member: &str,
        model: Option<&model::Client>,
    ) -> Result<Rewritten> {
        let Work { job, workspace, target } = &mut *work;
        let message = match self {
            Self::Trim(reach) => {
                let mut outcome = trim::FileOutcome::default();
                job.trim_file(workspace, *target, reach, &mut outcome).await?;
                describe_trimming(member, &outcome)
            }
            Self::Contract => {
                let (request, mut found) =
                    (contracts::Request { model, reference: None }, Vec::new());
                job.find_contracts(workspace, *target, &request, &mut found).await?;
                found.iter().map(describe_contract).collect()
            }
        };
        Ok(match work.checked_change().await? {
            Ok(hunks) => Rewritten { hunks, message },
            Err(why) => {
                let message = format!("{member} is left as it is, because {why}.");
                Rewritten { hunks: Vec::new(), message }
            }
        })
    }
}

fn describe_trimming(member: &str, outcome: &trim::FileOutcome) -> String {
    match outcome.members.first().map(|trimmed| trimmed.removed.len()) {
        Some(count) => format!("{member} did not need {count} of its hints."),
        None if outcome.unproved.is_empty() => format!("Nothing can go from {member}."),
        None => format!("{member} is not proved, so it is left as it is."),
    }
}

fn describe_contract(finding: &contracts::Finding) -> String {
    let name = &finding.name;
    if finding.status != contracts::Status::Proposed {
        let why = finding.reason.as_deref().unwrap_or_default();
        return format!("No contract was found for {name}. {why}");
    }
    let mut sentences = vec![format!("Dafny proves this contract of {name}.")];
    sentences.extend(finding.leans_on.iter().map(|what| format!("That is conditional on {what}.")));
    sentences.push("It says what the code does, so see that it is what you meant.".to_owned());
    sentences.join(" ")
}
