//! The values of a recursive function of one small number.
//!
//! That such a function does not overflow is seldom inductive: it just happens to be so up to the
//! bound in its precondition. Dafny works a call out in full when the argument is a literal, so
//! naming each of those calls lets the solver go through the cases.

use laurel_symbolic::make::{as_int, equal, implies, int, under};
use laurel_syntax::{Expr, Op, Substitution};

use super::contract::Contract;
use super::routine::Signature;
use super::types::call;

const LARGEST_BOUND: i128 = 100;

/// Claims that are trivially true, one for each argument. In the function's own body they are only
/// for the arguments below its parameter, so that it still ends.
pub(super) fn table(
    name: &str,
    signature: &Signature,
    contract: &Contract,
    is_inside: bool,
) -> Vec<Expr> {
    let ([(parameter, slot)], false) = (&signature.parameters[..], signature.has_receiver) else {
        return Vec::new();
    };
    let required = Expr::all(contract.requires.iter().map(|clause| clause.claim.clone()));
    let literals = required.iter().flat_map(Expr::descendants).filter_map(as_int);
    let Some(bound) = literals
        .max()
        .filter(|bound| (2..=LARGEST_BOUND).contains(bound) && slot.ty.width().is_some())
    else {
        return Vec::new();
    };
    let row = |argument: i128| {
        let (value, actual) =
            (call(name, [int(argument)]), Substitution::from([(parameter.clone(), int(argument))]));
        let claim = under(
            required.as_ref().map(|required| required.substitute(&actual)),
            equal(&value, &value),
        );
        if is_inside {
            implies(&Expr::binary(Op::Lt, &int(argument), &Expr::name(parameter)), &claim)
        } else {
            claim
        }
    };
    (0..=bound).map(row).collect()
}
