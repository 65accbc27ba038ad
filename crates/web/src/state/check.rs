//! What Dafny says of a whole program.

use laurel_core::event::Reliance;
use laurel_core::verify::{MemberVerdict, Report, Verdict};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Findings {
    pub(crate) report: Report,
    /// For each of the report's members, in order, what its proof takes on trust.
    pub(crate) leans_on: Vec<Vec<Reliance>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing<'a> {
    Verified,
    Conditional(&'a [Reliance]),
    NotProved,
    OutOfResources,
}

impl Findings {
    /// The members that fail come first, since those are the ones to choose from.
    pub(crate) fn members(&self) -> impl Iterator<Item = (&MemberVerdict, Standing<'_>)> {
        let all = self.report.members.iter().zip(&self.leans_on);
        let (proved, failing): (Vec<_>, Vec<_>) =
            all.partition(|(member, _)| member.verdict == Verdict::Proved);
        failing.into_iter().chain(proved).map(|(member, leans_on)| {
            let standing = match member.verdict {
                Verdict::Proved if leans_on.is_empty() => Standing::Verified,
                Verdict::Proved => Standing::Conditional(leans_on),
                Verdict::NotProved => Standing::NotProved,
                Verdict::OutOfResources => Standing::OutOfResources,
            };
            (member, standing)
        })
    }

    pub(crate) fn failing(&self) -> impl Iterator<Item = &MemberVerdict> {
        self.report.members.iter().filter(|member| member.verdict != Verdict::Proved)
    }

    /// The member to repair: the one chosen if it still fails, else the first that does.
    pub(crate) fn target(&self, chosen: Option<&str>) -> Option<&MemberVerdict> {
        let chosen = self.failing().find(|member| Some(member.name.as_str()) == chosen);
        chosen.or_else(|| self.failing().next())
    }
}
