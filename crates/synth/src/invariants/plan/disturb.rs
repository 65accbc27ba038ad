//! Changes a state at a loop's head a little, in the parts that Dafny forgets there.

use laurel_eval::{Outcome, Point, Stepper};
use laurel_symbolic::make::{add, display, field, int, not, single, slice, sub};
use laurel_symbolic::simplify::length;
use laurel_syntax::{Collection, Expr, ExprKind, Op, Type};

use super::head::Head;
use crate::runs::assignment;

/// Holds a value that has no literal, while it is put into the state.
const SPARE: &str = "spare'";

impl Head<'_, '_> {
    /// Makes one change. Where that cannot be done, the state stays as it is.
    pub(super) fn disturb(&mut self, stepper: &mut Stepper<'_>, point: &mut Point) {
        let (changed, written) = (&self.found.changed, &self.found.written);
        // An array has many places that can change, and so it gets two lots.
        let lots = changed.len() + 2 * written.len();
        if lots == 0 {
            return;
        }
        let lot = stepper.below(lots);
        let (target, ty) = changed.get(lot).cloned().unwrap_or_else(|| {
            let array = &written[(lot - changed.len()) / 2];
            (array.clone(), self.found.terms.context.type_of(array))
        });
        let is_element = lot >= changed.len();
        let mut change = Change { head: self, stepper, point };
        let planned =
            if is_element { change.elements(&target, &ty) } else { change.variable(&target, &ty) };
        if let Ok((targets, values)) = planned {
            // A change that cannot be made leaves a state like any other.
            let _ = stepper.execute(point, &assignment(targets, values));
        }
        point.forget(SPARE);
    }

    /// If an invariant gives a variable's value, assigns that. Hardly any change would otherwise
    /// get past the invariant.
    pub(super) fn restore(&self, stepper: &mut Stepper<'_>, point: &mut Point, invariant: &Expr) {
        let ExprKind::Binary(Op::Eq | Op::Iff, left, right) = invariant.kind() else { return };
        let is_changed =
            |side: &Expr| self.found.changed.iter().any(|(variable, _)| variable == side);
        let mut ways = [(left, right), (right, left)].into_iter();
        if let Some((variable, value)) = ways.find(|(variable, _)| is_changed(variable)) {
            let _ =
                stepper.execute(point, &assignment(vec![variable.clone()], vec![value.clone()]));
        }
    }
}

/// Targets, and the values to give them.
type Planned = Outcome<(Vec<Expr>, Vec<Expr>)>;

struct Change<'c, 'a, 'p, 's> {
    head: &'c mut Head<'a, 'p>,
    stepper: &'c mut Stepper<'s>,
    point: &'c mut Point,
}

impl Change<'_, '_, '_, '_> {
    fn variable(&mut self, target: &Expr, ty: &Type) -> Planned {
        let value = match (ty.collection(), self.stepper.below(6)) {
            _ if ty.is("bool") => not(target),
            (None, 0..=2) if ty.is("int") => self.neighbour(target),
            (None, 3) if ty.is("int") => {
                let landmarks = &self.head.vocabulary.landmarks;
                landmarks[self.stepper.below(landmarks.len())].0.clone()
            }
            (Some(Collection::Seq), 0) => add(target, &single(&self.made_up(&ty.argument(0))?)),
            (Some(Collection::Seq), 1) => {
                let at = self.position(&self.length(target))?;
                add(&slice(target, None, Some(&at)), &slice(target, Some(&add(&at, &int(1))), None))
            }
            (Some(Collection::Seq), 2..=4) => {
                let (places, values) = self.elements(target, ty)?;
                places.iter().zip(values).fold(target.clone(), |whole, (place, value)| {
                    ExprKind::Update(whole, place.children()[1].clone(), value).into()
                })
            }
            (Some(kind @ (Collection::Set | Collection::Multiset)), way @ 0..=4) => {
                let one = display(kind, [&self.made_up(&ty.argument(0))?]);
                if way < 3 { add(target, &one) } else { sub(target, &one) }
            }
            (_, 5) if ty.is("int") || ty.collection().is_some() => self.borrowed(target)?,
            _ => self.made_up(ty)?,
        };
        Ok((vec![target.clone()], vec![value]))
    }

    /// A swap, which keeps the elements, or a change of one of them.
    fn elements(&mut self, sequence: &Expr, ty: &Type) -> Planned {
        let (one, other) = (self.element(sequence, ty)?, self.element(sequence, ty)?);
        let value = match self.stepper.below(6) {
            0..=2 => return Ok((vec![one.clone(), other.clone()], vec![other, one])),
            3 => other,
            4 if ty.argument(0).is("int") => self.neighbour(&one),
            _ => self.made_up(&ty.argument(0))?,
        };
        Ok((vec![one], vec![value]))
    }

    fn element(&mut self, sequence: &Expr, ty: &Type) -> Outcome<Expr> {
        let lengths = if ty.is("array2") {
            vec![field(sequence, "Length0"), field(sequence, "Length1")]
        } else {
            vec![self.length(sequence)]
        };
        let at = lengths.iter().map(|length| self.position(length)).collect::<Outcome<_>>()?;
        Ok(ExprKind::Index(sequence.clone(), at).into())
    }

    fn length(&self, sequence: &Expr) -> Expr {
        length(&self.head.found.terms.context, sequence)
    }

    fn position(&mut self, length: &Expr) -> Outcome<Expr> {
        let length = self.stepper.integer(self.point, length)?;
        Ok(int(self.stepper.below(length.max(1) as usize) as i128))
    }

    fn neighbour(&mut self, number: &Expr) -> Expr {
        add(number, &int([-1, 1, -1, 1, -2, 2, -5, 5][self.stepper.below(8)]))
    }

    fn made_up(&mut self, ty: &Type) -> Outcome<Expr> {
        // An empty display leaves the type of its elements open.
        let ty = if *ty == Type::Unknown { &Type::simple("int") } else { ty };
        let value = self.stepper.make_up(self.point, ty)?;
        self.point.declare(SPARE, value);
        Ok(Expr::name(SPARE))
    }

    /// The value that the target has in some real state.
    fn borrowed(&mut self, target: &Expr) -> Outcome<Expr> {
        let other = self.stepper.below(self.head.states.len());
        let value = self.stepper.value(&mut self.head.states[other], target)?;
        self.point.declare(SPARE, value);
        Ok(Expr::name(SPARE))
    }
}
