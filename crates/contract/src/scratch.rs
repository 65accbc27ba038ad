//! Claims about clauses, written as scratch methods beside the member and checked together.
//!
//! To ask whether postconditions imply others, one method promises the first with no body, and
//! another calls it and promises the second. So `old`, `fresh` and frames mean what they always do.

use std::collections::BTreeSet;

use laurel_core::source::{Insertion, SourceFile, insert};
use laurel_core::verify::{
    Budget, Options, Priority, Query, Report, Scope, Verdict, Verifier, VerifierError,
};
use laurel_syntax::ast::{CallableKind, ItemKind};
use laurel_syntax::lex;

use crate::signature::Signature;
use crate::subject::Subject;

/// Enough for the implications between small contracts, and little enough to fail quickly.
const RESOURCES: u32 = 4_000_000;

/// That `goal` holds where `requires` does, after a call that promises `given`, if there is one.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub(crate) requires: &'a [String],
    pub(crate) given: Option<&'a [String]>,
    pub(crate) goal: &'a [String],
}

/// What a claim's method has besides the claim.
#[derive(Clone, Default)]
pub(crate) struct Extras {
    /// Each type parameter is `int`, as it is in a counterexample.
    pub(crate) is_concrete: bool,
    pub(crate) attributes: String,
    /// Proof text for the state before the call, and for the state after it.
    pub(crate) before: String,
    pub(crate) after: String,
    /// What the call may change and what the goal may, where that is not the member's own frame.
    pub(crate) frames: Option<[Vec<String>; 2]>,
}

/// The qualified names of a claim's methods.
pub(crate) struct Posed {
    pub(crate) given: String,
    pub(crate) goal: String,
}

/// A program with scratch declarations added.
#[derive(Clone)]
pub(crate) struct Scratch {
    files: Vec<SourceFile>,
    options: Options,
    insertions: Vec<Insertion>,
}

impl Scratch {
    pub(crate) fn of(subject: &Subject) -> Self {
        let (files, options) = (subject.files.clone(), subject.options.clone());
        Self { files, options, insertions: Vec::new() }
    }

    pub(crate) fn files(&self) -> Vec<SourceFile> {
        insert(&self.files, &self.insertions).expect("each place is the end of a token")
    }

    /// A name that no other scratch declaration has.
    pub(crate) fn new_name(&self, stem: &str) -> String {
        format!("{stem}'{}", self.insertions.len())
    }

    pub(crate) fn insert(&mut self, subject: &Subject, offset: usize, text: String) {
        self.insertions.push(Insertion { file: subject.decl().file, offset, text });
    }

    pub(crate) fn declare_beside(&mut self, subject: &Subject, declaration: &str) {
        self.insert(subject, subject.decl().item.span.end, format!("\n{declaration}\n"));
    }

    pub(crate) fn pose(&mut self, subject: &Subject, claim: Claim<'_>, extras: &Extras) -> Posed {
        let (given, goal) = (self.new_name("Given"), self.new_name("Goal"));
        let signature = Signature::of(subject, extras.is_concrete);
        let own_frame = if subject.is_function() { Vec::new() } else { subject.frame() };
        let [given_frame, goal_frame] =
            extras.frames.clone().unwrap_or([own_frame.clone(), own_frame]);
        let Extras { attributes, before, after, .. } = extras;
        let requires = clauses("requires", claim.requires);
        let ensures = clauses("ensures", claim.goal);

        let mut text = match claim.given {
            None => {
                let head = signature.head("ghost method", attributes, &goal);
                format!("{head}{requires}{ensures}\n{{\n{before}}}")
            }
            Some(promises) => {
                let results = signature.returns();
                // Dafny knows that a ghost method leaves every field alone that is not a ghost.
                let keywords = if subject.callable().kind == CallableKind::Method {
                    "method"
                } else {
                    "ghost method"
                };
                // A trait's classes would have to implement a method with no body.
                let body = if subject.is_in_trait() { "\n{ assume false; }" } else { "" };
                let callee = format!(
                    "{}{results}{requires}{}{}{body}",
                    signature.head(keywords, "", &given),
                    clauses("modifies", &given_frame),
                    clauses("ensures", promises),
                );
                format!(
                    "{callee}\n{}{results}{requires}{}{ensures}\n{{\n{before}  {}\n{after}}}",
                    signature.head(keywords, attributes, &goal),
                    clauses("modifies", &goal_frame),
                    signature.call_statement(&given),
                )
            }
        };
        if subject.is_constructor() {
            // A method stands in for it, whose `this` is not fresh. To say so would prove anything.
            let fresh = self.new_name("Fresh");
            text =
                format!("{}\nstatic predicate {fresh}<T>(x: T)", respell(&text, "fresh", &fresh));
        }
        if extras.is_concrete {
            for parameter in &subject.decl().item.type_parameters {
                text = respell(&text, parameter, "int");
            }
        }
        self.declare_beside(subject, &text);
        Posed { given: subject.sibling(&given), goal: subject.sibling(&goal) }
    }

    pub(crate) async fn check(
        &self,
        verifier: &impl Verifier,
        members: Vec<String>,
    ) -> Result<Report, VerifierError> {
        let query = Query {
            files: self.files(),
            scope: Scope::Members(members),
            options: self.options.clone(),
            budget: Budget { resources: Some(RESOURCES), ..Budget::default() },
            priority: Priority::Search,
        };
        verifier.check(&query, &mut |_| {}).await
    }

    /// Those of the scratch `members` that Dafny proves, or `None` if it cannot read the program.
    /// What the program's own declarations take on trust is for the caller to ask.
    pub(crate) async fn proved(
        &self,
        verifier: &impl Verifier,
        members: Vec<String>,
    ) -> Result<Option<BTreeSet<String>>, VerifierError> {
        if members.is_empty() {
            return Ok(Some(BTreeSet::new()));
        }
        let report = self.check(verifier, members).await?;
        if !report.resolved {
            return Ok(None);
        }
        let proved = report.members.into_iter().filter(|member| member.verdict == Verdict::Proved);
        Ok(Some(proved.map(|member| member.name).collect()))
    }
}

pub(crate) fn clauses(keyword: &str, all: &[String]) -> String {
    all.iter().map(|clause| format!("\n  {keyword} {clause}")).collect()
}

/// `text` with each token that is `old` replaced.
fn respell(text: &str, old: &str, new: &str) -> String {
    let mut changed = text.to_owned();
    for token in lex(text).iter().rev().filter(|token| &text[token.span] == old) {
        changed.replace_range(token.span.range(), new);
    }
    changed
}

impl Subject {
    /// The qualified name of a declaration beside the member.
    pub(crate) fn sibling(&self, name: &str) -> String {
        match self.name().rsplit_once('.') {
            Some((owner, _)) => format!("{owner}.{name}"),
            None => name.to_owned(),
        }
    }

    /// What a method may change, which for a constructor includes its object.
    pub(crate) fn frame(&self) -> Vec<String> {
        let mut frame = self.contract().frame;
        if self.is_constructor() {
            frame.push("this".to_owned());
        }
        frame
    }

    pub(crate) fn is_constructor(&self) -> bool {
        let item = &self.decl().item;
        let opening = self.tokens(item.span).iter();
        opening
            .take_while(|token| token.span.start <= item.name_span.start)
            .any(|token| &self.text()[token.span] == "constructor")
    }

    fn is_in_trait(&self) -> bool {
        matches!(self.program[self.decl().parent].item.kind, ItemKind::Class { is_trait: true, .. })
    }
}
