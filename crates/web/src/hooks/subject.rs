//! The failing member that a view other than the playground is about.

use std::rc::Rc;

use laurel_core::model::Variant;
use laurel_core::verify::MemberVerdict;
use laurel_share::Snapshot;
use yew::prelude::*;

use super::check::{Check, use_check};
use super::proxy::use_proxy;
use crate::state::workspace::Workspace;
use crate::worker::protocol::{Effort, Endpoint, Search};

pub(crate) struct Subject {
    pub(crate) check: Check,
    /// The member that the repair button would repair, once Dafny has answered.
    pub(crate) target: Option<MemberVerdict>,
    /// A search for its hint that asks no model.
    pub(crate) request: Option<(Endpoint, Search)>,
    /// The program with that member and the Dafny that checks it here.
    pub(crate) snapshot: Snapshot,
}

#[hook]
pub(crate) fn use_subject(workspace: &Workspace) -> Subject {
    let program = &workspace.program;
    let endpoint = use_proxy().endpoint(program.dafny);
    let check = use_check(workspace, endpoint.clone());
    let findings = check.findings();
    let target = findings.and_then(|found| found.target(workspace.target.as_deref())).cloned();
    let name = target.as_ref().map(|target| target.name.clone());

    let dafny = endpoint.as_ref().map(|endpoint| endpoint.dafny).or(program.dafny);
    let snapshot =
        Snapshot { dafny, ..program.snapshot(name.clone().or(workspace.target.clone())) };
    let search = name.map(|member| Search {
        program: program.clone(),
        member,
        report: findings.map(|findings| findings.report.clone()),
        examples: Rc::default(),
        variant: Variant::default(),
        synthesise: true,
        effort: Effort::Usual,
        model: None,
    });
    Subject { check, target, request: endpoint.zip(search), snapshot }
}
