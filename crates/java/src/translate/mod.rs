//! Two JML contracts for one method as Dafny contracts, so that Dafny can compare them.
//!
//! The body is not translated. Each thing that the clauses name becomes a parameter of a method
//! with no body to speak of, and a result too if the Java method may change it.

mod terms;

use laurel_contract::{Answer, Comparison, Contract, Subject, compare_clauses};
use laurel_core::source::SourceFile;
use laurel_core::verify::{Options, Verifier, VerifierError};
use serde::{Deserialize, Serialize};

use self::terms::{Sort, Symbol, Terms};
use crate::annotate::clauses_in;
use crate::check::Checker;
use crate::expr::{Expr, Kind};
use crate::generate::Generator;
use crate::mend::mend;
use crate::parser::parse_clause;
use crate::project::{MethodId, Project};

/// Java's division rounds towards zero.
const PRELUDE: &str = "\
function Quotient(a: int, b: int): int { if b == 0 then 0 else if a >= 0 then a / b else -(-a / b) }
function Remainder(a: int, b: int): int { if b == 0 then 0 else if a >= 0 then a % b else -(-a % b) }
";

/// A contract as the clauses of each of its cases.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cases(Vec<Vec<String>>);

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
        Self(Some(clauses_in(text)).into_iter().filter(|it| !it.is_empty()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Project {
    /// The contract that the method has.
    pub fn cases(&self, id: MethodId) -> Cases {
        let clauses = self.outline(id).clauses;
        let case = |indices: &Vec<usize>| indices.iter().map(|it| clauses[*it].clone()).collect();
        Cases(self.method(id).specification.cases.iter().map(case).collect())
    }

    /// `Err` says which clause is ill formed, or outside the subset of JML that is translated.
    pub fn translate(
        &self,
        id: MethodId,
        own: &Cases,
        reference: &Cases,
    ) -> Result<Translation, String> {
        let checker = Checker::new(self, id);
        let mut terms = Terms::new(checker.clone(), Generator::new(self).may_write(id));
        let (own, reference) =
            (contract(&checker, &mut terms, own)?, contract(&checker, &mut terms, reference)?);
        let [own, reference] = [own, reference].map(|it| Contract {
            requires: [terms.background(false), it.requires].concat(),
            ensures: [terms.background(true), it.ensures].concat(),
            frame: Vec::new(),
        });
        let list = |is_outcome: bool| {
            let all = terms.symbols.iter().enumerate().filter(|it| it.1.is_outcome == is_outcome);
            all.map(|(index, it)| format!("v{index}: {}", it.sort.in_dafny()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let returns =
            Some(list(true)).filter(|it| !it.is_empty()).map(|it| format!(" returns ({it})"));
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
    let (mut contract, mut premises, mut exprs) = (Contract::default(), Vec::new(), Vec::new());
    for case in &cases.0 {
        let (mut requires, mut ensures) = (Vec::new(), Vec::new());
        for text in case {
            let condition = mend(checker, text, None)
                .filter(|it| it.text.trim_end_matches(';') == text.trim_end_matches(';'));
            let condition = condition.and_then(|_| parse_clause(text).ok()).ok_or_else(|| {
                let finding = crate::Finding::new(text, &checker.clone().check(text, None));
                format!("`{text}` is not known to be well formed. {}", finding.reason)
            })?;
            let term = terms
                .term(&condition.expr, condition.is_postcondition)
                .map_err(|what| format!("`{text}` has {what}, which is not translated."))?;
            if condition.is_postcondition { &mut ensures } else { &mut requires }.push(term);
            exprs.push(condition.expr);
        }
        let premise = format!(
            "({})",
            ["true".to_owned()].iter().chain(&requires).cloned().collect::<Vec<_>>().join(" && ")
        );
        if cases.0.len() == 1 {
            contract = Contract { requires, ensures, frame: Vec::new() };
        } else {
            contract.ensures.extend(ensures.iter().map(|it| format!("{premise} ==> {it}")));
            premises.push(premise);
        }
    }
    contract.requires.extend((!premises.is_empty()).then(|| premises.join(" || ")));
    // As in JML, what a contract looks into and never tests for null is taken not to be null.
    let parts: Vec<&Expr> = exprs.iter().flat_map(Expr::descendants).collect();
    let is_tested = |it: &Expr| {
        parts.iter().any(|test| test.operands.contains(it) && test.operands.contains(&Expr::null()))
    };
    for part in
        parts.iter().filter(|it| matches!(it.kind, Kind::Field(_) | Kind::Index | Kind::Send(_)))
    {
        let object = &part.operands[0];
        if let Some((is_outcome, claim)) = terms.is_object(object).filter(|_| !is_tested(object)) {
            let list = if is_outcome { &mut contract.ensures } else { &mut contract.requires };
            list.extend(Some(claim).filter(|it| !list.contains(it)));
        }
    }
    Ok(contract)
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
                    *case = case
                        .split('`')
                        .map(|it| self.in_java(it).unwrap_or(it.to_owned()))
                        .collect::<Vec<_>>()
                        .join("`");
                }
            }
        }
        Ok(comparison)
    }

    /// An equation such as `v2 == 0`, in the names of the clauses.
    fn in_java(&self, equation: &str) -> Option<String> {
        let (variable, value) = equation.split_once(" == ")?;
        let Symbol { text, sort, .. } =
            self.symbols.get(variable.strip_prefix('v')?.parse::<usize>().ok()?)?;
        Some(match sort {
            Sort::Identity if value == "0" => format!("{text} == null"),
            Sort::Identity => format!("{text} == object #{value}"),
            Sort::List(_) => format!("{text}[*] == {value}"),
            _ => format!("{text} == {value}"),
        })
    }
}
