//! The paper's own path: the placeholder, the examples, the prompt, and a check of each reply. Where
//! that fails, the replies are tried at the other places, and the model is told why they failed.

use std::rc::Rc;

use super::confirm::{Confirmation, Confirmer};
use super::scheduler::{Progress, Search};
use super::session::{Attempt, Session, Stop};
use super::sketch::{Tried, Workbench, has_no_proof};
use super::state::SearchState;
use crate::event::{Event, Judgement, Origin, Proposal};
use crate::gate::Candidate;
use crate::model::{Model, Prompt, Variant};
use crate::place::{Place, after_line, locate};
use crate::prompt::{self, has_placeholder};
use crate::proof::Sketch;
use crate::propose::{ProofKind, Proposer, Site, Suggestion};
use crate::source::on_one_line;
use crate::verify::Verifier;
use crate::{mend, reply};

/// Enough to screen one round of replies at the other places.
const CHECKS_ELSEWHERE: usize = 8;
/// Enough to probe a whole proof, shorten it a little and confirm it.
const CHECKS_FOR_A_PROOF: usize = 12;

/// Announces the places, the examples and the prompt. `None` if there is no place for a hint.
pub(super) fn present<V: Verifier>(
    session: &Session<'_, V>,
    start: &SearchState,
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
    let prompt = first_prompt(session, start, settings.variant)?;
    session.emit(Event::Prompted { variant: settings.variant, prompt: prompt.clone(), sent });
    Some(prompt)
}

fn first_prompt<V>(
    session: &Session<'_, V>,
    start: &SearchState,
    variant: Variant,
) -> Option<Prompt> {
    let Session { program, member, pool, job, .. } = session;
    prompt::build(program, *member, pool, &start.error, variant, job.settings.seed)
}

/// `prompt` has been announced. Further ones are sent only while the member is not repaired.
pub(super) async fn run<V: Verifier, M: Model>(
    confirmer: &Confirmer<'_, '_, V>,
    model: &M,
    mut prompt: Prompt,
    proposer: &dyn Proposer,
    start: &SearchState,
) -> Result<(), Stop> {
    let session = confirmer.session;
    let settings = &session.job.settings;
    let mut consultation = Consultation {
        session,
        confirmer,
        start,
        proposer,
        samples: 0,
        known: Vec::new(),
        failures: Vec::new(),
    };
    let (mut variant, mut variants) = (settings.variant, settings.more_variants.iter());
    let mut follow_ups_left = settings.follow_ups;
    loop {
        let replies = match model.sample(&prompt, settings.samples).await {
            Ok(replies) => replies,
            Err(error) => {
                session.emit(Event::ModelFailed(error.0));
                return Ok(());
            }
        };
        if replies.iter().all(|reply| reply.trim().is_empty()) {
            session.emit(Event::ModelFailed("The model's replies were empty.".to_owned()));
            return Ok(());
        }
        consultation.check(&replies, variant).await?;
        if session.is_repaired() {
            return Ok(());
        }
        let failures = &consultation.failures;
        if let Some(&next_variant) = variants.next() {
            variant = next_variant;
            let Some(next_prompt) = first_prompt(session, start, variant) else { return Ok(()) };
            prompt = next_prompt;
        } else if follow_ups_left > 0 && !failures.is_empty() {
            follow_ups_left -= 1;
            prompt = prompt::follow_up(&prompt, session.program, session.member, failures);
        } else {
            return Ok(());
        }
        session.emit(Event::Prompted { variant, prompt: prompt.clone(), sent: true });
    }
}

struct Consultation<'a, 's, V> {
    session: &'a Session<'s, V>,
    confirmer: &'a Confirmer<'a, 's, V>,
    start: &'a SearchState,
    proposer: &'a dyn Proposer,
    /// How many replies have come so far.
    samples: usize,
    known: Vec<KnownStatement>,
    /// The statements that failed, each with the reason, the latest first.
    failures: Vec<(String, String)>,
}

/// A statement from some reply so far.
struct KnownStatement {
    /// `None` if the reply does not say where it goes.
    placeholder: Option<usize>,
    text: String,
    /// `None` if the gate refused it.
    attempt: Option<Attempt>,
}

impl<V: Verifier> Consultation<'_, '_, V> {
    /// Confirms the new statements of `replies`. If they are no repair, searches on from them.
    async fn check(&mut self, replies: &[String], variant: Variant) -> Result<(), Stop> {
        let (session, start, settings) = (self.session, self.start, &self.session.job.settings);
        let checked = self.known.len();
        let mut groups: Vec<Vec<Attempt>> = Vec::new();
        let mut proofs: Vec<Sketch> = Vec::new();
        for reply in replies {
            if let Some(proof) = self.whole_proof(reply) {
                if proofs
                    .iter()
                    .all(|known| known.body != proof.body || known.lemmas != proof.lemmas)
                {
                    proofs.push(proof);
                }
                continue;
            }
            let statements = self.admit(reply, variant);
            if statements.len() > 1 {
                groups.push(statements);
            }
        }
        let new: Vec<Attempt> =
            self.known[checked..].iter().filter_map(|known| known.attempt.clone()).collect();
        // The replies have been paid for, so they are checked whatever the synthesiser has spent.
        session.grant(new.len() + groups.len());
        let mut progress = None;
        // Each statement is tried alone, and then those of one reply together.
        for hints in new.chunks(1).chain(groups.iter().map(Vec::as_slice)) {
            let judgement = match self.confirmer.confirm(hints).await? {
                Confirmation::Proved(proof) => {
                    self.confirmer.accept(proof).await?;
                    if settings.alternatives == 0 {
                        return Ok(());
                    }
                    continue;
                }
                Confirmation::Incomplete(finding) if finding.clears(&start.error) => {
                    if progress.is_none() {
                        progress = Some(SearchState::new(session, hints.to_vec(), &finding));
                    }
                    Judgement::Progress
                }
                Confirmation::Incomplete(finding) => Judgement::Failed(finding.why_unproved()),
                Confirmation::Rejected(reason) => Judgement::Failed(reason),
            };
            if let [hint] = hints {
                self.judge(hint.index, judgement);
            }
        }
        match self.try_whole_proofs(proofs).await {
            Ok(advanced) => progress = progress.or(advanced),
            Err(Stop::OutOfChecks) => {}
            Err(failed) => return Err(failed),
        }
        let searched = match progress {
            Some(state) => Search::new(self.confirmer, self.proposer).run(&state).await,
            None if settings.follow_ups > 0 => {
                session.grant(CHECKS_ELSEWHERE);
                Search::new(self.confirmer, &Elsewhere::new(session, &new)).run(start).await
            }
            None => Ok(()),
        };
        match searched {
            // The next round has checks of its own.
            Err(Stop::OutOfChecks) => Ok(()),
            other => other,
        }
    }

    /// The proof in a reply that is more than single hints. The paper's experiment, which has no
    /// follow-ups, takes only those.
    fn whole_proof(&mut self, reply: &str) -> Option<Sketch> {
        let session = self.session;
        if session.job.settings.follow_ups == 0 {
            return None;
        }
        let is_empty = has_no_proof(session, self.start);
        let (body, lemmas) = reply::whole_proof(reply, session.program, session.member, is_empty)?;
        self.samples += 1;
        let approach = "The model wrote this proof.".to_owned();
        Some(Sketch { origin: Origin::Model(self.samples), approach, before: None, body, lemmas })
    }

    /// A case that such a proof leaves failing is a goal for the built-in strategies.
    async fn try_whole_proofs(&self, proofs: Vec<Sketch>) -> Result<Option<SearchState>, Stop> {
        let session = self.session;
        let places = locate(session.program, session.member, &self.start.error).places;
        let Some(place) = places.first() else { return Ok(None) };
        let (search, state) =
            (Search::new(self.confirmer, self.proposer), Rc::new(self.start.clone()));
        let mut unfinished = Vec::new();
        for proof in proofs {
            if session.is_repaired() {
                return Ok(None);
            }
            session.grant(CHECKS_FOR_A_PROOF);
            let mut workbench = Workbench::new(search, Rc::clone(&state), place, proof);
            match workbench.try_as_it_is(ProofKind::Plan).await? {
                Tried::Confirmed(Progress::Advanced(next)) => return Ok(Some(next)),
                Tried::HasOpenCases => unfinished.push(workbench),
                Tried::Confirmed(_) | Tried::Useless => {}
            }
        }
        for workbench in &mut unfinished {
            if !session.is_repaired()
                && let Progress::Advanced(next) = workbench.close_open_cases().await?
            {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }

    fn judge(&mut self, index: usize, judgement: Judgement) {
        if let Judgement::Refused(reason) | Judgement::Failed(reason) = &judgement {
            self.failures.insert(0, (self.session.proposal(index).text, reason.clone()));
        }
        self.session.judge([(index, judgement)]);
    }

    /// Puts the statements of a reply to the gate. Those already known are not proposed again.
    fn admit(&mut self, reply: &str, variant: Variant) -> Vec<Attempt> {
        let (program, member) = (self.session.program, self.session.member);
        self.samples += 1;
        let mut reply = reply::read(reply);
        // Some models repeat the whole member, with the assertions that it already has.
        let existing = on_one_line(&program.text(member)[program[member].item.span]);
        if reply.statements.iter().any(|statement| !existing.contains(statement)) {
            reply.statements.retain(|statement| !existing.contains(statement));
        }
        let place = if has_placeholder(variant) {
            locate(program, member, &self.start.error).places.into_iter().next()
        } else {
            reply.line.and_then(|line| after_line(program, member, line))
        };
        let statements = reply.statements.into_iter();
        statements.filter_map(|text| self.admit_statement(text, place.as_ref())).collect()
    }

    fn admit_statement(&mut self, text: String, place: Option<&Place>) -> Option<Attempt> {
        let session = self.session;
        let placeholder = place.map(|place| session.announce_one(place));
        let is_same =
            |known: &&KnownStatement| known.placeholder == placeholder && known.text == text;
        if let Some(known) = self.known.iter().find(is_same) {
            return known.attempt.clone();
        }
        let context = place.map(|place| session.scope(&place.slot).context);
        let mended = match &context {
            Some(context) => mend::names(context, &text),
            None => text.clone(),
        };
        let explanation = if mended == text {
            String::new()
        } else {
            format!("The model wrote `{text}`, with a name that means nothing here.")
        };
        let index = session.propose(vec![Proposal {
            text: mended.clone(),
            placeholder: placeholder.unwrap_or_default(),
            origin: Origin::Model(self.samples),
            explanation,
        }]);
        let admitted = match place.zip(context) {
            Some((place, context)) => Candidate::admit(&context, &mended)
                .map(|candidate| Attempt { index, slot: place.slot.clone(), candidate })
                .map_err(|refusal| refusal.to_string()),
            None => Err("The reply does not say where the hint goes.".to_owned()),
        };
        if let Err(reason) = &admitted {
            self.judge(index, Judgement::Refused(reason.clone()));
        }
        let attempt = admitted.ok();
        self.known.push(KnownStatement { placeholder, text, attempt: attempt.clone() });
        attempt
    }
}

/// Offers a model's hints at every place but the one where each has failed.
struct Elsewhere(Vec<(usize, Suggestion)>);

impl Elsewhere {
    fn new<V: Verifier>(session: &Session<'_, V>, attempts: &[Attempt]) -> Self {
        let moved = attempts.iter().map(|attempt| {
            let Proposal { text, origin, explanation, .. } = session.proposal(attempt.index);
            (attempt.slot.scope, Suggestion { origin, ..Suggestion::new(text, "", explanation) })
        });
        Self(moved.collect())
    }
}

impl Proposer for Elsewhere {
    fn suggest<'a>(&'a self, site: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        let others = self.0.iter().filter(move |(tried_at, _)| *tried_at != site.offset);
        Box::new(others.map(|(_, suggestion)| suggestion.clone()))
    }
}
