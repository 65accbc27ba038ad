//! States that are a little off from those that arise. A good invariant rules some of them out.

use std::rc::Rc;

use laurel_syntax::Expr;

use crate::machine::{CLAIM_FUEL, CLAIMS_WORK, Machine};
use crate::samples::Samples;
use crate::state::{Cell, State};
use crate::value::Value;

const DISTURBED: usize = 200;

impl Samples<'_> {
    /// Replaces the states with copies in which one or two of `targets` are changed. A target is a
    /// variable, a field of `this`, or an array whose elements may change.
    pub fn disturb(&mut self, targets: &[Expr]) {
        let Self { machine, states, .. } = self;
        let originals = std::mem::take(states);
        // Had the claims on the originals used up the work, no claim could rule out a copy.
        machine.work = CLAIMS_WORK;
        if targets.is_empty() {
            return;
        }
        for (turn, (state, world)) in originals.iter().cycle().take(DISTURBED).enumerate() {
            let mut state = state.clone();
            let changes = if turn % 4 == 3 { 2 } else { 1 };
            for _ in 0..changes {
                let target = &targets[machine.random.below(targets.len())];
                let mut other = originals[machine.random.below(originals.len())].0.clone();
                machine.fuel = CLAIM_FUEL;
                let foreign = machine.evaluate(&mut other, target).ok();
                machine.change(&mut state, target, foreign);
            }
            states.push((state, *world));
        }
    }

    /// Drops the states in which `claim` is false, and tells whether there were any.
    pub fn rule_out(&mut self, claim: &Expr) -> bool {
        let refuted: Vec<bool> =
            self.values(claim).map(|value| value == Ok(Value::Bool(false))).collect();
        let mut in_turn = refuted.iter();
        self.states.retain(|_| in_turn.next() != Some(&true));
        refuted.contains(&true)
    }
}

impl Machine<'_> {
    /// `foreign` is the value that the target has in some other state.
    fn change(&mut self, state: &mut State, target: &Expr, foreign: Option<Value>) -> Option<()> {
        let value = self.evaluate(state, target).ok()?;
        if let Value::Reference(address) = value {
            let Cell::Array(elements) = Rc::make_mut(&mut state.heap).get_mut(address)? else {
                return None;
            };
            let at = self.random.below(elements.len().max(1));
            let element = elements.get_mut(at)?;
            *element = self.near(element.as_ref()?);
            return Some(());
        }
        let changed = match self.near(&value) {
            Some(near) if self.random.below(4) > 0 => near,
            _ => foreign?,
        };
        let name = target.as_name()?;
        if let Some(variable) = state.variable(name) {
            *variable = Some(changed);
        } else if let Some(Value::Reference(this)) = *state.variable("this")?
            && let Cell::Object(_, fields) = Rc::make_mut(&mut state.heap).get_mut(this)?
        {
            fields.insert(name.to_owned(), changed);
        }
        Some(())
    }

    pub(crate) fn near(&mut self, value: &Value) -> Option<Value> {
        let step = [-1, 1, -1, 1, -3, 3][self.random.below(6)];
        Some(match value {
            Value::Bool(truth) => Value::Bool(!truth),
            Value::Int(number) => Value::Int(number.checked_add(step)?),
            Value::Real(number) => Value::Real(number.shifted(step).ok()?),
            Value::Char(letter) => Value::Char(char::from_u32(u32::from(*letter) + 1)?),
            Value::Bits(width, number) => {
                Value::Bits(*width, (number + step).rem_euclid(1 << width))
            }
            Value::Token(ty, number) => Value::Token(ty.clone(), usize::from(*number == 0)),
            Value::Seq(elements) if !elements.is_empty() => {
                let (mut elements, at) = (elements.to_vec(), self.random.below(elements.len()));
                match step {
                    -3 => drop(elements.remove(at)),
                    3 => elements.push(elements[at].clone()),
                    _ => elements[at] = self.near(&elements[at])?,
                }
                Value::Seq(elements.into())
            }
            _ => return None,
        })
    }
}
