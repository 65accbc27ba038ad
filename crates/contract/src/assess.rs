//! Whether what one version of a program specifies is as good as what a reference version does.
//!
//! Unlike [`crate::compare`], this asks each question in one direction only, and asks those about
//! all members together.

use std::collections::BTreeSet;

use laurel_core::source::SourceFile;
use laurel_core::verify::{Options, Verifier, VerifierError};
use laurel_syntax::Variable;

use crate::contract::Contract;
use crate::decide::{decide, is_refuted};
use crate::implication::{Answer, Implication, functions_behind, words};
use crate::logic::Logic;
use crate::merge::{Merged, Needed};
use crate::scratch::{Claim, Extras, Scratch};
use crate::subject::Subject;

/// What is compared of a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    /// It allows every input that the reference allows.
    Precondition,
    /// It changes, or reads, nothing that the reference may not.
    Frame,
    /// On the reference's inputs, it promises all that the reference does.
    Postcondition,
    /// On the reference's inputs, the function has the reference's value.
    Definition,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assessment {
    AsGood,
    /// What shows that it is not: the values or, for a frame, the part that is too much.
    Refuted(String),
    /// Dafny proves the postcondition with no word of the member, and not the reference's.
    SaysNothing,
    /// With the reason, if there is more to say than that Dafny found no answer.
    Undecided(Option<String>),
}

/// Two versions of one program, in each of which the file that differs comes first.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub own: &'a [SourceFile],
    pub reference: &'a [SourceFile],
    pub options: &'a Options,
}

/// An assessment for each of the `questions`, which name a member and an aspect of it. They take
/// both versions' helpers as they stand: whether those are proved is for the caller to ask.
pub async fn assess(
    verifier: &impl Verifier,
    versions: Versions<'_>,
    questions: &[(String, Aspect)],
) -> Result<Vec<Assessment>, VerifierError> {
    let unreadable = match read(versions, questions) {
        Ok(readings) => return answer(verifier, &readings).await,
        Err(why) => why,
    };
    if questions.len() == 1 {
        return Ok(vec![Assessment::Undecided(Some(unreadable))]);
    }
    let mut assessments = Vec::new();
    for question in questions.chunks(1) {
        match read(versions, question) {
            Ok(reading) => assessments.extend(answer(verifier, &reading).await?),
            Err(why) => assessments.push(Assessment::Undecided(Some(why))),
        }
    }
    Ok(assessments)
}

/// Whether Dafny confirms that some input meets the member's precondition.
pub async fn has_an_input(
    verifier: &impl Verifier,
    files: &[SourceFile],
    options: &Options,
    member: &str,
) -> Result<bool, VerifierError> {
    let Some(subject) = Subject::of_any_callable(files, member, options) else { return Ok(false) };
    is_refuted(verifier, impossibility(&subject)).await
}

/// Whether Dafny proves that none does.
pub async fn has_no_input(
    verifier: &impl Verifier,
    files: &[SourceFile],
    options: &Options,
    member: &str,
) -> Result<bool, VerifierError> {
    let Some(subject) = Subject::of_any_callable(files, member, options) else { return Ok(false) };
    Logic { verifier, subject: &subject }.proves(impossibility(&subject).claim()).await
}

fn impossibility(subject: &Subject) -> Implication<'_> {
    Implication::of_inputs(subject, &subject.contract().requires, &["false".to_owned()])
}

/// One question, on the program that holds both sides.
struct Reading {
    aspect: Aspect,
    subject: Subject,
    own: Contract,
    reference: Contract,
    /// What the reference's version of the member is called there.
    counterpart: String,
}

fn read(versions: Versions<'_>, questions: &[(String, Aspect)]) -> Result<Vec<Reading>, String> {
    let find = |files: &[SourceFile], member: &str| {
        Subject::of_any_callable(files, member, versions.options)
            .ok_or_else(|| format!("`{member}` is not a method, lemma or function in both"))
    };
    let Some((first, _)) = questions.first() else { return Ok(Vec::new()) };
    let mut references = Vec::new();
    for (member, _) in questions {
        references.push(find(versions.reference, member)?);
    }
    let needed = references.iter().zip(questions).map(|(member, (_, aspect))| Needed {
        member,
        with_definition: *aspect == Aspect::Definition,
    });
    let merged = Merged::new(&find(versions.own, first)?, &needed.collect::<Vec<_>>())?;

    let mut readings = Vec::new();
    for ((member, aspect), reference) in questions.iter().zip(&references) {
        let subject = find(&merged.files, member)?;
        if !takes_the_same(&subject, reference) {
            return Err(format!("the two give `{member}` different parameters or results"));
        }
        readings.push(Reading {
            aspect: *aspect,
            own: subject.contract(),
            reference: merged.contract(&subject, reference),
            counterpart: merged.name_of(&reference.decl().item.name).to_owned(),
            subject,
        });
    }
    Ok(readings)
}

/// The names of the parameters do not matter, nor whether a function is said to give a `nat`.
fn takes_the_same(own: &Subject, reference: &Subject) -> bool {
    let types = |all: &[Variable]| all.iter().map(|one| one.ty.clone()).collect::<Vec<_>>();
    let (ours, theirs) = (own.callable(), reference.callable());
    ours.kind == theirs.kind
        && types(&ours.parameters) == types(&theirs.parameters)
        && (own.is_function() || types(&ours.results) == types(&theirs.results))
}

async fn answer(
    verifier: &impl Verifier,
    readings: &[Reading],
) -> Result<Vec<Assessment>, VerifierError> {
    let implications: Vec<Implication<'_>> = readings.iter().map(Reading::implication).collect();
    let answers = decide(verifier, &implications).await?;
    let mut assessments = Vec::new();
    for ((reading, implication), answer) in readings.iter().zip(&implications).zip(answers) {
        assessments.push(match (reading.aspect, answer) {
            (Aspect::Frame, _) => reading.assess_frame(verifier).await?,
            (_, Answer::Refuted(values)) => Assessment::Refuted(values),
            (Aspect::Postcondition, answer) => {
                reading.assess_promise(verifier, implication, answer == Answer::Proved).await?
            }
            (_, Answer::Proved) => Assessment::AsGood,
            (_, Answer::Unknown) => Assessment::Undecided(None),
        });
    }
    Ok(assessments)
}

impl Reading {
    fn implication(&self) -> Implication<'_> {
        let Self { subject, own, reference, .. } = self;
        let allowed = [&reference.requires[..], &own.requires].concat();
        match self.aspect {
            Aspect::Precondition => {
                Implication::of_inputs(subject, &reference.requires, &own.requires)
            }
            // A frame is no clause to imply, and is put to Dafny apart.
            Aspect::Frame => Implication::of_inputs(subject, &[], &[]),
            Aspect::Postcondition => {
                Implication::of_outcomes(subject, &allowed, &own.ensures, &reference.ensures)
            }
            Aspect::Definition => Implication::of_values(subject, &allowed, &self.counterpart),
        }
    }

    async fn proves(
        &self,
        verifier: &impl Verifier,
        claim: Claim<'_>,
        extras: &Extras,
    ) -> Result<bool, VerifierError> {
        let mut scratch = Scratch::of(&self.subject);
        let goal = scratch.pose(&self.subject, claim, extras).goal;
        Ok(scratch.proved(verifier, vec![goal]).await?.is_some_and(|proved| !proved.is_empty()))
    }

    /// Judges a postcondition for which there is no counterexample.
    async fn assess_promise(
        &self,
        verifier: &impl Verifier,
        implication: &Implication<'_>,
        is_proved: bool,
    ) -> Result<Assessment, VerifierError> {
        let has_outcome =
            !self.subject.callable().results.is_empty() || !self.subject.frame().is_empty();
        // What a lemma states is true, and so follows from anything. To be the same statement, it
        // has at least to speak of the same things.
        let own_topics = self.topics(&self.own.ensures);
        let is_on_topic =
            has_outcome || own_topics.is_superset(&self.topics(&self.reference.ensures));
        if is_proved && is_on_topic {
            return Ok(Assessment::AsGood);
        }
        let promises = implication.given.as_deref().unwrap_or_default();
        let unpromised = Claim { given: Some(&[]), goal: promises, ..implication.claim() };
        let may_be_a_theorem = !has_outcome && !own_topics.is_empty() && is_on_topic;
        if !may_be_a_theorem && self.proves(verifier, unpromised, &Extras::default()).await? {
            return Ok(Assessment::SaysNothing);
        }
        Ok(Assessment::Undecided(None))
    }

    /// The parameters that clauses name, and the functions that they come to call, which both
    /// sides declare alike.
    fn topics(&self, clauses: &[String]) -> BTreeSet<String> {
        let (program, callable) = (&self.subject.program, self.subject.callable());
        let named: Vec<&str> = clauses.iter().flat_map(|clause| words(clause)).collect();
        let parameters = callable.parameters.iter().map(|parameter| parameter.name.as_str());
        let parameters = parameters.filter(|name| named.contains(name));
        let functions = functions_behind(program, named.iter().copied()).into_iter();
        let functions = functions.map(|id| program[id].name.as_str());
        let shared = functions.filter(|name| !Merged::is_copy(name));
        parameters.chain(shared).map(str::to_owned).collect()
    }

    async fn assess_frame(&self, verifier: &impl Verifier) -> Result<Assessment, VerifierError> {
        let (own, allowed) = (&self.own.frame, &self.reference.frame);
        let is_extra = |part: &&String| !allowed.iter().any(|other| words(other) == words(part));
        let extra: Vec<&String> = own.iter().filter(is_extra).collect();
        if extra.is_empty() || allowed.iter().any(|part| part == "*") {
            return Ok(Assessment::AsGood);
        }
        let requires = [&self.reference.requires[..], &self.own.requires].concat();
        let extras = Extras { frames: Some([own.clone(), allowed.clone()]), ..Extras::default() };
        let call = Claim { requires: &requires, given: Some(&[]), goal: &[] };
        if self.proves(verifier, call, &extras).await? {
            return Ok(Assessment::AsGood);
        }
        // A postcondition can take back what the frame gives.
        let is_taken_back = |part: &str| {
            let object = words(part)[0];
            self.own.ensures.iter().map(|clause| words(clause)).any(|clause| {
                (clause.contains(&"old") || clause.contains(&"unchanged"))
                    && (object == "this" || clause.contains(&object))
            })
        };
        Ok(match extra.into_iter().find(|part| !is_taken_back(part)) {
            Some(part) => Assessment::Refuted(format!("`{}`", part.replace('`', "."))),
            None => Assessment::Undecided(None),
        })
    }
}
