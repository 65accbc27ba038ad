//! Checking a program as it stands, and repairing one member of it: the jobs of the page.

use laurel_core::event::Event;
use laurel_core::examples::Codebase;
use laurel_core::model::Model;
use laurel_core::repair::{self, Settings, Tools};
use laurel_core::trust::{Evidence, Reliance, Standing};
use laurel_core::verify::{
    MemberVerdict, Options, Priority, Report, Scope, Verdict, Verifier, VerifierError,
};
use laurel_syntax::{Snapshot, SourceFile};
use serde::{Deserialize, Serialize};

/// What Dafny says of a whole program. It is plain data for showing, and never evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub report: Report,
    /// One for each of the report's members, in order.
    labels: Vec<Label>,
}

/// A member's [`Standing`], in a form that can be sent to the page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Label {
    Verified,
    Conditional(Vec<Reliance>),
    Vacuous(Vec<Reliance>),
    NotProved,
    OutOfResources,
}

/// Checks every member, passing on each verdict as it arrives, and then establishes each standing.
pub async fn check(
    verifier: &impl Verifier,
    snapshot: &Snapshot,
    options: &Options,
    on_verdict: &mut dyn FnMut(&MemberVerdict),
) -> Result<Findings, VerifierError> {
    let mut evidence = Evidence::new(snapshot, options, Priority::Interactive);
    let report = evidence.check(verifier, Scope::Everything, on_verdict).await?;
    let members: Vec<String> = report.members.iter().map(|member| member.name.clone()).collect();
    evidence.complete(verifier, &members).await?;
    let labels = members.iter().map(|name| evidence.standing(name).into()).collect();
    Ok(Findings { report, labels })
}

/// One member to repair, in a program that is left as it is.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    pub files: &'a [SourceFile],
    pub member: &'a str,
    /// What Dafny has said of exactly these files, if a check has ended. The search need not wait.
    pub report: Option<&'a Report>,
    /// Files that are no part of the program, to take examples from.
    pub examples: &'a [SourceFile],
    pub settings: Settings,
}

/// Searches for a member's hints. Each repair is announced as soon as Dafny has proved it on the
/// exact text, and again if more is learnt of what it rests on.
pub async fn repair_member<V: Verifier, M: Model>(
    Request { files, member, report, examples, settings }: Request<'_>,
    tools: Tools<'_, V, M>,
    on_event: &mut dyn FnMut(Event),
) -> Result<repair::Outcome, VerifierError> {
    let (snapshot, codebase) = (&Snapshot::new(files), Codebase::new(Snapshot::new(examples)));
    let settings = Settings { establish: true, ..settings };
    let job = repair::Job { snapshot, member, report, examples: codebase.except(&[]), settings };
    repair::repair(job, tools, on_event).await
}

impl Findings {
    /// The members that fail come first, since those are the ones to choose from.
    pub fn members(&self) -> impl Iterator<Item = (&MemberVerdict, &Label)> {
        let all = || self.report.members.iter().zip(&self.labels);
        all()
            .filter(|(_, label)| label.is_failure())
            .chain(all().filter(|(_, label)| !label.is_failure()))
    }

    pub fn failing(&self) -> impl Iterator<Item = &MemberVerdict> {
        self.members().take_while(|(_, label)| label.is_failure()).map(|(member, _)| member)
    }

    /// The member to repair: the one chosen if it still fails, else the first that does.
    pub fn target(&self, chosen: Option<&str>) -> Option<&MemberVerdict> {
        let chosen = self.failing().find(|member| Some(member.name.as_str()) == chosen);
        chosen.or_else(|| self.failing().next())
    }
}

impl Label {
    /// The label that a verdict gives by itself. A failure is final, but a proof has no label until
    /// it is known what it rests on.
    pub fn of_failure(verdict: &MemberVerdict) -> Option<Self> {
        match verdict.verdict {
            Verdict::Proved => None,
            Verdict::NotProved => Some(Self::NotProved),
            Verdict::OutOfResources => Some(Self::OutOfResources),
        }
    }

    /// The label of a proof that an event or a proposal reports, with what it leans on.
    pub fn of_proof(leans_on: &[Reliance]) -> Self {
        if leans_on.is_empty() { Self::Verified } else { Self::Conditional(leans_on.to_vec()) }
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::NotProved | Self::OutOfResources)
    }

    pub fn leans_on(&self) -> &[Reliance] {
        match self {
            Self::Conditional(reliances) | Self::Vacuous(reliances) => reliances,
            _ => &[],
        }
    }
}

impl From<Standing> for Label {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Verified(_) => Self::Verified,
            Standing::Conditional(reliances) => Self::Conditional(reliances),
            Standing::Vacuous(reliances) => Self::Vacuous(reliances),
            Standing::NotProved | Standing::Unchecked => Self::NotProved,
            Standing::OutOfResources => Self::OutOfResources,
        }
    }
}
