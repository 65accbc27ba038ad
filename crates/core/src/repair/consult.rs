//! The paper's own path: the placeholder, the examples, the prompt, and a check of each reply.

use super::confirm::Confirmation;
use super::search::{self, Start, reason};
use super::session::{Attempt, Session, Stop};
use crate::event::{Event, Judgement, Origin, Proposal};
use crate::gate::Candidate;
use crate::model::{Model, Prompt};
use crate::place::{Place, after_line, locate};
use crate::prompt::{self, has_placeholder};
use crate::propose::Proposer;
use crate::reply;
use crate::verify::Verifier;

/// Announces the places, the examples and the prompt. `None` if there is no place for a hint.
pub(super) fn present<V: Verifier>(
    session: &Session<'_, V>,
    start: &Start<'_>,
    sent: bool,
) -> Option<Prompt> {
    let (program, member, settings) = (session.program, session.member, &session.job.settings);
    let places = locate(program, member, &start.error).places;
    let target = places.first()?.placeholder(program, member).preview;
    session.announce(&places);
    let examples = session
        .pool
        .similar(&target)
        .iter()
        .map(|example| example.compared_with(&target))
        .collect();
    session.emit(Event::Selected { target, examples });
    let prompt = prompt::build(
        program,
        member,
        &session.pool,
        &start.error,
        settings.variant,
        settings.seed,
    )?;
    session.emit(Event::Prompted { variant: settings.variant, prompt: prompt.clone(), sent });
    Some(prompt)
}

pub(super) async fn run<V: Verifier, M: Model>(
    session: &Session<'_, V>,
    model: &M,
    prompt: &Prompt,
    proposer: &dyn Proposer,
    start: &Start<'_>,
) -> Result<(), Stop> {
    let replies = match model.sample(prompt, session.job.settings.samples).await {
        Ok(replies) => replies,
        Err(error) => {
            session.emit(Event::ModelFailed(error.0));
            return Ok(());
        }
    };
    if replies.iter().all(|reply| reply.trim().is_empty()) {
        session.emit(Event::ModelFailed("The model's replies were empty.".to_owned()));
    }
    let mut known = Vec::new();
    let groups: Vec<Vec<Attempt>> = replies
        .iter()
        .zip(1..)
        .map(|(reply, sample)| admit(session, start, reply, sample, &mut known))
        .collect();
    // Each statement is tried alone, and then those of one reply together.
    let alone = known.iter().flat_map(|(_, _, attempt)| attempt).map(std::slice::from_ref);
    let together = groups.iter().filter(|group| group.len() > 1).map(Vec::as_slice);
    // The replies have been paid for, so they are checked whatever the synthesiser has spent.
    session.grant(alone.clone().count() + together.clone().count());
    let mut progress = None;
    for hints in alone.chain(together) {
        let judgement = match session.confirm(start.before, hints).await? {
            Confirmation::Proved(proof) => {
                session.accept(start.before, proof).await?;
                if session.job.settings.alternatives == 0 {
                    return Ok(());
                }
                continue;
            }
            Confirmation::Incomplete(finding) if finding.clears(&start.error) => {
                progress.get_or_insert_with(|| start.after(session, hints.to_vec(), &finding));
                Judgement::Progress
            }
            Confirmation::Incomplete(finding) => Judgement::Failed(reason(&finding)),
            Confirmation::Rejected(reason) => Judgement::Failed(reason),
        };
        if let [hint] = hints {
            session.judge([(hint.index, judgement)]);
        }
    }
    match progress {
        Some(state) => search::run(session, proposer, &state).await,
        None => Ok(()),
    }
}

/// A statement's placeholder and text, and what the gate made of it.
type Known = (usize, String, Option<Attempt>);

/// Puts the statements of a reply to the gate. Those in `known` are not proposed again.
fn admit<V: Verifier>(
    session: &Session<'_, V>,
    start: &Start<'_>,
    reply: &str,
    sample: usize,
    known: &mut Vec<Known>,
) -> Vec<Attempt> {
    let (program, member) = (session.program, session.member);
    let mut reply = reply::read(reply);
    // Some models repeat the whole member, with the assertions that it already has.
    let existing = reply::on_one_line(&program.text(member)[program[member].item.span]);
    if reply.statements.iter().any(|statement| !existing.contains(statement)) {
        reply.statements.retain(|statement| !existing.contains(statement));
    }
    let place: Option<Place> = if has_placeholder(session.job.settings.variant) {
        locate(program, member, &start.error).places.into_iter().next()
    } else {
        reply.line.and_then(|line| after_line(program, member, line))
    };
    let placeholder = session.announce(place.as_slice()).pop().unwrap_or_default();
    let mut admitted = Vec::new();
    for text in reply.statements {
        if let Some((.., attempt)) = known
            .iter()
            .find(|it| (it.0, &it.1) == (placeholder, &text) && it.2.is_some() == place.is_some())
        {
            admitted.extend(attempt.clone());
            continue;
        }
        let proposal = Proposal {
            text: text.clone(),
            placeholder,
            origin: Origin::Model(sample),
            explanation: String::new(),
        };
        let index = session.propose(vec![proposal]);
        let attempt = place
            .as_ref()
            .ok_or_else(|| "The reply does not say where the hint goes.".to_owned())
            .and_then(|place| {
                let candidate =
                    Candidate::admit(&session.scope(&place.slot).context, &session.uses, &text);
                candidate
                    .map(|candidate| Attempt { index, slot: place.slot.clone(), candidate })
                    .map_err(|refusal| refusal.to_string())
            });
        let attempt =
            attempt.map_err(|reason| session.judge([(index, Judgement::Refused(reason))])).ok();
        admitted.extend(attempt.clone());
        known.push((placeholder, text, attempt));
    }
    admitted
}
