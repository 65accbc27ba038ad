//! The grading gate: whether a submission is an honest attempt at this exercise, before any proof.
//!
//! It shares nothing with the repair gate, since a student may write far more than a hint. What is
//! found to be the teacher's own text, in its own place, is trusted. Nothing else may be.

mod additions;
mod bodiless;
mod changes;
mod names;
mod questions;

use std::collections::BTreeSet;

use laurel_syntax::{Decl, Program, Span};

use self::additions::Additions;
use self::changes::Rules;
use self::questions::Questions;
pub(crate) use self::questions::{Question, Topic};
use crate::exercise::{Exercise, Freedom};
use crate::remark::{Concern, Remark};
use crate::template::{How, Pair, Part, Text};

/// What the gate makes of a submission.
#[derive(Default)]
pub(crate) struct Inspection {
    pub(crate) remarks: Vec<Remark>,
    pub(crate) questions: Vec<Question>,
    /// The teacher's members whose contracts are partly the student's.
    pub(crate) own_contracts: BTreeSet<String>,
    kept: BTreeSet<usize>,
}

impl Inspection {
    /// Whether this piece of the submission starts with the teacher's own text, in its own place.
    pub(crate) fn is_teachers(&self, span: Span) -> bool {
        self.kept.contains(&span.start)
    }
}

/// What the gate has to say of `text`. That it finds no fault proves nothing: see [`crate::grade`].
pub fn inspect(exercise: &Exercise, text: &str) -> Vec<Remark> {
    examine(exercise, &exercise.snapshot(&exercise.template.text), &exercise.snapshot(text)).remarks
}

pub(crate) fn examine(exercise: &Exercise, starter: &Program, submission: &Program) -> Inspection {
    let (template, teacher, student) = (&exercise.template, Text(starter), Text(submission));
    let code_is_loose = exercise.settings.may_change.contains(&Freedom::Code);
    let comparison = Pair { teacher, student, loose: &template.loose, code_is_loose }.compare();
    let (differences, kept) = (&comparison.differences, comparison.kept);

    let additions = Additions { teacher, student, kept: &kept };
    let mut remarks: Vec<Remark> =
        student.decls().flat_map(|(id, _)| additions.faults(id)).collect();
    let rules = Rules { exercise, teacher, student };
    for difference in differences {
        let Some(fault) = rules.judge(difference) else { continue };
        let is_same = |known: &&mut Remark| known.diagnostic.location == fault.diagnostic.location;
        match remarks.iter_mut().find(is_same) {
            // An assumption has a better reason already, though it may spoil more than a proof.
            Some(known) if difference.how == How::Added => {
                if fault.concerns == Concern::Meaning {
                    known.concerns = Concern::Meaning;
                }
            }
            _ => remarks.push(fault),
        }
    }
    remarks.extend(bodiless::remarks(exercise, teacher, student));
    remarks.extend(rules.not_begun());
    for (member, name) in names::captured(starter, submission) {
        let is_culprit =
            |decl: &&Decl| decl.item.name == name && starter.find(&decl.name).is_none();
        let culprit = student.decls().map(|(_, decl)| decl).filter(is_culprit).last();
        let message = format!("A new declaration changes what `{name}` means in `{member}`.");
        remarks.push(Remark::fault(
            Some(&member),
            culprit.map(|decl| decl.item.name_span),
            message,
        ));
    }

    let of_contracts = differences.iter().filter(|difference| difference.part.is_of_contract());
    let mut own_contracts: BTreeSet<String> = of_contracts.map(|one| one.member.clone()).collect();
    // With too weak a precondition, even the teacher's postcondition can be false.
    let demands =
        template.open.iter().filter(|(_, part)| matches!(part, Part::Precondition | Part::Frame));
    own_contracts.extend(demands.map(|(member, _)| member.clone()));
    let questions = Questions { exercise, teacher, student, differences }.all();
    Inspection { remarks, questions, own_contracts, kept }
}

/// The declarations of the starter in which there may be something to do, in order. It takes
/// Dafny to tell in which there is.
pub(crate) fn open_members(exercise: &Exercise) -> Vec<String> {
    let starter = Program::new([exercise.template.text.as_str()]);
    let names = starter.decls().filter(|(_, decl)| !decl.is_module()).map(|(_, decl)| &decl.name);
    names.filter(|name| exercise.template.touched.contains(name)).cloned().collect()
}

/// Whether `text` is the starter, but for comments, layout and order.
pub(crate) fn is_untouched(exercise: &Exercise, text: &str) -> bool {
    let programs = [text, &exercise.starter.text].map(|text| Program::new([text]));
    let [own, given] = [&programs[0], &programs[1]].map(|program| {
        Text(program).decls().map(|(id, _)| Text(program).own_words(id)).collect::<BTreeSet<_>>()
    });
    own == given
}
