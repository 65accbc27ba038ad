//! Contracts for methods that have none: derived from the Java where that can be done, and
//! otherwise from the engine that finds them for Dafny.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use laurel_contract::{Proposal, Subject, propose};
use laurel_core::repair::NoModel;
use laurel_core::verify::{Options, Verifier, VerifierError};
use laurel_java::{
    Annotator, Edits, Lowered, LoweredMember, LoweringOptions, MethodId, Position, Project,
};
use laurel_syntax::{Expr, parse_expression};
use laurel_workspace::{Clock, until};

use crate::hints::additions;
use crate::{Prover, Request};

/// The search for one method's contract, when the run has no limit.
const PROPOSAL_TIME: Duration = Duration::from_secs(40);

/// A project with the contracts that have been found so far, and their loops' invariants.
pub struct Draft {
    pub project: Project,
    /// Each of these was proved when it was written. A later contract may still break one.
    pub contracts: HashMap<MethodId, Vec<String>>,
}

impl Draft {
    pub fn new(project: &Project) -> Self {
        Self { project: project.clone(), contracts: HashMap::new() }
    }
}

impl<V: Verifier, C: Clock> Prover<'_, V, C> {
    /// Finds what contracts it can for `methods`, each after those of the methods that it calls.
    pub async fn propose(
        &self,
        draft: &mut Draft,
        methods: &[MethodId],
        end: Option<Duration>,
    ) -> Result<(), VerifierError> {
        let order = worth_a_search(&draft.project, methods);
        for (position, &id) in order.iter().enumerate() {
            let turn = self.end_of_turn(end, position + 1 == order.len(), PROPOSAL_TIME);
            if turn <= self.clock.now() {
                break;
            }
            (self.on_search)(&draft.project.title(id));
            match until(self.clock, Some(turn), self.contract_for(&draft.project, id, turn)).await {
                Some(Ok(Some((project, clauses)))) => {
                    draft.project = project;
                    draft.contracts.insert(id, clauses);
                }
                Some(Err(error @ VerifierError::Unavailable(_))) => return Err(error),
                Some(_) | None => {}
            }
        }
        Ok(())
    }

    /// The project with a proved contract for the method, and its clauses.
    async fn contract_for(
        &self,
        project: &Project,
        id: MethodId,
        turn: Duration,
    ) -> Result<Option<(Project, Vec<String>)>, VerifierError> {
        for derived in project.derive(id) {
            let mut edits = Edits::default();
            derived.write(project, id, &mut edits);
            let project = project.edited(&edits);
            // One that the solver cannot settle must leave time for the next.
            let end = Some(self.end_of_turn(Some(turn), false, PROPOSAL_TIME));
            let request = Request { project: &project, methods: &[id], searched: &[], end };
            if self.prove(&request, &mut Edits::default()).await?[0].holds() {
                return Ok(Some((project, derived.clauses)));
            }
        }
        self.searched_contract(project, id).await
    }

    /// The same, from the engine's search on the translation.
    async fn searched_contract(
        &self,
        project: &Project,
        id: MethodId,
    ) -> Result<Option<(Project, Vec<String>)>, VerifierError> {
        let lowered = project
            .lower(&[id], &LoweringOptions { assumes_loops_fit: true, ..Default::default() });
        let Some(member) = lowered.method(id) else { return Ok(None) };
        let files = std::slice::from_ref(&lowered.file);
        let Ok(subject) = Subject::new(files, &member.name, &Options::default()) else {
            return Ok(None);
        };
        let Ok(proposal) = propose(self.verifier, None::<&NoModel>, &subject).await?.proposal
        else {
            return Ok(None);
        };
        let Some(plain) = in_jml(&lowered, member, &proposal, &[]) else { return Ok(None) };
        let bounds = if member.loops.is_empty() {
            Vec::new()
        } else {
            member.result_bounds(&postconditions(&proposal))
        };
        let bounded =
            in_jml(&lowered, member, &proposal, &bounds).filter(|bounded| *bounded != plain);
        let invariants = additions(&lowered, &proposal.files);
        let choices: Vec<Vec<String>> = [plain].into_iter().chain(bounded).collect();
        for (position, clauses) in choices.iter().enumerate() {
            let mut annotator = Annotator::new(project, false);
            if !annotator.adopt(id, clauses) {
                continue;
            }
            invariants.iter().for_each(|addition| addition.write(&mut annotator.edits));
            let (project, mut more) = (&project.edited(&annotator.edits), Edits::default());
            let searched: &[MethodId] = if position + 1 == choices.len() { &[id] } else { &[] };
            let request = Request { project, methods: &[id], searched, end: None };
            if self.prove(&request, &mut more).await?[0].holds() {
                return Ok(Some((project.edited(&more), clauses.clone())));
            }
        }
        Ok(None)
    }
}

fn postconditions(proposal: &Proposal) -> Vec<Expr> {
    proposal.added.ensures.iter().filter_map(|clause| parse_expression(clause).ok()).collect()
}

/// With `more` preconditions. A postcondition that JML cannot say is left out, but no precondition is.
fn in_jml(
    lowered: &Lowered,
    member: &LoweredMember,
    proposal: &Proposal,
    more: &[Expr],
) -> Option<Vec<String>> {
    let written = |keyword: &str, clause: &Expr| {
        Some(format!("{keyword} {};", lowered.in_jml(member, Position::Contract, clause)?))
    };
    let mut clauses = Vec::new();
    for clause in &proposal.added.requires {
        clauses.push(written("requires", &parse_expression(clause).ok()?)?);
    }
    clauses.extend(more.iter().filter_map(|clause| written("requires", clause)));
    clauses.extend(postconditions(proposal).iter().filter_map(|clause| written("ensures", clause)));
    (!clauses.is_empty()).then_some(clauses)
}

/// The methods of which the engine may say more than the generator does, callees first.
fn worth_a_search(project: &Project, methods: &[MethodId]) -> Vec<MethodId> {
    let generator = Annotator::new(project, true);
    let mut open: HashSet<MethodId> = methods.iter().copied().collect();
    let mut order = Vec::new();
    for &id in methods {
        for member in project.lower(&[id], &LoweringOptions::default()).members {
            let outline = || project.outline(member.id);
            if member.trusted.is_none()
                && open.remove(&member.id)
                && !outline().is_specified
                && !outline().is_constructor
                && generator.stands_alone(member.id)
                && (!member.is_straightforward
                    || !generator.has_a_postcondition(member.id)
                    || project.derive(member.id).next().is_some())
            {
                order.push(member.id);
            }
        }
    }
    order
}
