//! Two JML contracts for one method as Dafny contracts, so that Dafny can compare them.
//!
//! The body is not translated. Each thing that the clauses name becomes a parameter of a method
//! with no body to speak of, and a result too if the Java method may change it.

mod notation;
mod nullability;
mod terms;

use laurel_contract::{Answer, Comparison, Contract, Subject, compare_clauses};
use laurel_core::source::SourceFile;
use laurel_core::verify::{Options, Verifier, VerifierError};
use serde::{Deserialize, Serialize};

use self::notation::in_java;
use self::nullability::{Nullability, Origin};
use self::terms::{Symbol, Terms};
use crate::annotate::{Annotation, clauses_in};
use crate::check::Checker;
use crate::expr::{Expr, Kind, RESULT};
use crate::generate::may_write;
use crate::mend::mend;
use crate::parser::{Condition, parse_clause};
use crate::project::{MethodId, Project};
use crate::review::Finding;

/// Java's division rounds towards zero.
const PRELUDE: &str = "\
function Quotient(a: int, b: int): int { if b == 0 then 0 else if a >= 0 then a / b else -(-a / b) }
function Remainder(a: int, b: int): int { if b == 0 then 0 else if a >= 0 then a % b else -(-a % b) }
";

/// A contract as the clauses of each of its cases.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cases {
    clauses: Vec<Vec<String>>,
    /// `None` for clauses that come with no declaration, and so go by the method's.
    nullability: Option<Nullability>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Translation {
    program: String,
    own: Contract,
    reference: Contract,
    symbols: Vec<Symbol>,
}

impl Cases {
    /// The `requires` and `ensures` clauses of a text, with or without their `//@`, as one case.
    pub fn read(text: &str) -> Self {
        Self { clauses: vec![clauses_in(text)], nullability: None }
    }

    pub fn is_empty(&self) -> bool {
        self.clauses.iter().all(Vec::is_empty)
    }
}

impl Project {
    /// The contract that the method has.
    pub fn cases(&self, id: MethodId) -> Cases {
        let clauses = self.outline(id).clauses;
        let case =
            |indices: &Vec<usize>| indices.iter().map(|index| clauses[*index].clone()).collect();
        Cases {
            clauses: self.method(id).specification.cases.iter().map(case).collect(),
            nullability: Some(Nullability::declared(self, id)),
        }
    }

    /// The contract that the method will have once the annotation is written.
    pub fn proposed_cases(&self, id: MethodId, annotation: &Annotation) -> Cases {
        Cases {
            clauses: vec![annotation.clauses.clone()],
            nullability: Some(Nullability::annotated(self, id, annotation)),
        }
    }

    /// `Err` says which clause is ill formed, or outside the subset of JML that is translated.
    pub fn translate(
        &self,
        id: MethodId,
        own: &Cases,
        reference: &Cases,
    ) -> Result<Translation, String> {
        let checker = Checker::new(self, id);
        let mut terms = Terms::new(checker.clone(), may_write(self, id));
        let declared = Nullability::declared(self, id);
        let marks = [own, reference].map(|cases| cases.nullability.as_ref().unwrap_or(&declared));
        let (mut own, mut reference) =
            (contract(&checker, &mut terms, own)?, contract(&checker, &mut terms, reference)?);
        add_defaults(&checker, &mut terms, [(&mut own, marks[0]), (&mut reference, marks[1])]);
        let [own, reference] = [own, reference].map(|contract| Contract {
            requires: [terms.background(false), contract.requires].concat(),
            ensures: [terms.background(true), contract.ensures].concat(),
            frame: Vec::new(),
        });
        let list = |is_outcome: bool| {
            let all = terms
                .symbols
                .iter()
                .enumerate()
                .filter(|(_, symbol)| symbol.is_outcome == is_outcome);
            all.map(|(index, symbol)| format!("v{index}: {}", symbol.sort.in_dafny()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let returns = Some(list(true))
            .filter(|outcomes| !outcomes.is_empty())
            .map(|outcomes| format!(" returns ({outcomes})"));
        let program = format!(
            "{PRELUDE}method Java({}){}\n{{\n}}\n",
            list(false),
            returns.unwrap_or_default()
        );
        Ok(Translation { program, own, reference, symbols: terms.symbols })
    }
}

/// The precondition is that of any case, and each case's postconditions hold where its own does.
fn contract(
    checker: &Checker<'_>,
    terms: &mut Terms<'_>,
    cases: &Cases,
) -> Result<Contract, String> {
    let (mut translated, mut exprs) = (Vec::new(), Vec::new());
    for clauses in &cases.clauses {
        let mut case = Contract::default();
        for text in clauses {
            let condition = well_formed(checker, text)?;
            let term = terms
                .term(&condition.expr, condition.is_postcondition)
                .map_err(|what| format!("`{text}` has {what}, which is not translated."))?;
            half(&mut case, condition.is_postcondition).push(term);
            exprs.push(condition.expr);
        }
        translated.push(case);
    }
    let mut contract = if translated.len() > 1 {
        joined(&translated)
    } else {
        translated.pop().unwrap_or_default()
    };
    // Even if it is nullable, what a contract looks into and never tests for null cannot be null.
    let parts: Vec<&Expr> = exprs.iter().flat_map(Expr::descendants).collect();
    for part in &parts {
        let (Kind::Field(_) | Kind::Index | Kind::Send(_)) = part.kind else { continue };
        let object = &part.operands[0];
        let is_tested = parts
            .iter()
            .any(|test| test.operands.contains(object) && test.operands.contains(&Expr::null()));
        if !is_tested && let Some((is_outcome, claim)) = terms.is_object(object) {
            put_first(half(&mut contract, is_outcome), claim);
        }
    }
    Ok(contract)
}

fn well_formed(checker: &Checker<'_>, text: &str) -> Result<Condition, String> {
    let needs_no_rewriting = mend(checker, text, None)
        .is_some_and(|mended| mended.text.trim_end_matches(';') == text.trim_end_matches(';'));
    match parse_clause(text) {
        Ok(condition) if needs_no_rewriting => Ok(condition),
        _ => {
            let finding = Finding::new(text, &checker.clone().check(text, None));
            Err(format!("`{text}` is not known to be well formed. {}", finding.reason))
        }
    }
}

/// One contract that says what several cases do.
fn joined(cases: &[Contract]) -> Contract {
    let (mut contract, mut premises) = (Contract::default(), Vec::new());
    for case in cases {
        let premise =
            format!("({})", [&["true".to_owned()], &case.requires[..]].concat().join(" && "));
        contract.ensures.extend(case.ensures.iter().map(|claim| format!("{premise} ==> {claim}")));
        premises.push(premise);
    }
    contract.requires.push(premises.join(" || "));
    contract
}

/// Adds to each contract that the references which it does not mark `nullable` are not null.
fn add_defaults(
    checker: &Checker<'_>,
    terms: &mut Terms<'_>,
    contracts: [(&mut Contract, &Nullability); 2],
) {
    let marks = [contracts[0].1, contracts[1].1];
    // Where only one of them allows null, they differ even if no clause names the reference.
    let parameters = checker.method().parameters.iter().enumerate();
    let names =
        parameters.map(|(index, parameter)| (Origin::Parameter(index), parameter.name.as_str()));
    for (origin, name) in names.chain([(Origin::Result, RESULT)]) {
        if marks[0].allows_null(&origin) != marks[1].allows_null(&origin) {
            terms.is_object(&Expr::name(name));
        }
    }
    for (contract, own) in contracts {
        for (origin, is_outcome, claim) in terms.non_null_claims() {
            // A field is no part of either contract, so it is assumed only as far as both agree.
            let allows_null = match origin {
                Origin::Member(_) => marks.iter().any(|marks| marks.allows_null(origin)),
                _ => own.allows_null(origin),
            };
            if !allows_null {
                put_first(half(contract, is_outcome), claim);
            }
        }
    }
}

fn half(contract: &mut Contract, is_postcondition: bool) -> &mut Vec<String> {
    if is_postcondition { &mut contract.ensures } else { &mut contract.requires }
}

fn put_first(clauses: &mut Vec<String>, claim: String) {
    if !clauses.contains(&claim) {
        clauses.insert(0, claim);
    }
}

impl Translation {
    /// A stronger half is neither valid nor invalid, since Dafny does not see the body.
    pub async fn compare(&self, verifier: &impl Verifier) -> Result<Comparison, VerifierError> {
        let files = [SourceFile::new("contracts.dfy", &self.program)];
        let subject =
            Subject::new(&files, "Java", &Options::default()).map_err(VerifierError::Refused)?;
        let mut comparison =
            compare_clauses(verifier, &subject, &self.own, &self.reference).await?;
        for half in [&mut comparison.precondition, &mut comparison.postcondition] {
            for answer in [&mut half.implies_reference, &mut half.follows_from_reference] {
                if let Answer::Refuted(case) = answer {
                    *case = in_java(&self.symbols, case);
                }
            }
        }
        Ok(comparison)
    }
}
