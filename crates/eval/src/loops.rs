//! Running loops.

use laurel_symbolic::make;
use laurel_syntax::ast::{Block, LoopHead, Stmt, StmtKind};
use laurel_syntax::{Expr, Op};

use crate::machine::Machine;
use crate::state::State;
use crate::statements::Flow;
use crate::value::{Outcome, Stuck, Value};

const MANY_PASSES: usize = 120;

impl Machine<'_> {
    /// Makes a few passes of a loop, and tells whether another one starts or, if that is enough, its guard ends it.
    pub(crate) fn enter_loop(
        &mut self,
        state: &mut State,
        statement: &Stmt,
        may_end: bool,
    ) -> Outcome<bool> {
        let passes = match self.random.below(if may_end { 6 } else { 4 }) {
            // A loop with a fixed count shows its last state only if it is run that far.
            5 => MANY_PASSES,
            few => few,
        };
        let outcome = self.repeat(state, statement, passes);
        if outcome == Err(Stuck::Unknown) {
            self.forget(state, statement);
        }
        Ok(outcome?.is_none_or(|flow| may_end && flow == Flow::Next))
    }

    /// Makes up to `passes` passes of a loop. Gives `None` if it is then about to start another.
    pub(crate) fn repeat(
        &mut self,
        state: &mut State,
        statement: &Stmt,
        passes: usize,
    ) -> Outcome<Option<Flow>> {
        let StmtKind::Loop { head, body: Some(body), .. } = &statement.kind else {
            return Err(Stuck::Unknown);
        };
        let (from, to) = self.bounds(state, head)?;
        let (outside, mut heads) = (state.variables.len(), Vec::new());
        for done in 0.. {
            let mut counter = from;
            if let LoopHead::For { variable, upwards, .. } = head {
                state.variables.truncate(outside);
                counter =
                    from.saturating_add(if *upwards { done as i128 } else { -(done as i128) });
                state.set(&variable.name, Value::Int(counter));
            }
            self.at_loop_head(state, statement, done, &mut heads)?;
            let goes_on = match head {
                LoopHead::For { upwards: true, .. } => counter < to,
                LoopHead::For { variable, .. } => {
                    state.set(&variable.name, Value::Int(counter.saturating_sub(1)));
                    counter > to
                }
                LoopHead::While(Some(guard)) => self.holds(state, guard)?,
                LoopHead::While(None) => self.goes_on_unguarded(state, body)?,
            };
            self.note_choice(usize::from(!goes_on));
            if !goes_on {
                break;
            } else if done == passes {
                return Ok(None);
            }
            match self.step(|machine| machine.block(state, body))? {
                flow @ (Flow::Break | Flow::Return) => return Ok(Some(flow)),
                Flow::Next | Flow::Continue => {}
            }
        }
        Ok(Some(Flow::Next))
    }

    /// Where a `for` loop starts and ends.
    fn bounds(&mut self, state: &mut State, head: &LoopHead) -> Outcome<(i128, i128)> {
        let LoopHead::For { from, to, upwards, .. } = head else { return Ok((0, 0)) };
        let first = self.evaluate(state, from)?.as_int()?;
        let last = self.evaluate(state, to)?.as_int()?;
        if self.is_strict && first != last && (first < last) != *upwards {
            let order = Expr::binary(if *upwards { Op::Le } else { Op::Ge }, from, to);
            let blamed = if make::as_int(to).is_some() { from } else { to };
            return self.fault(state, blamed.span, vec![order]);
        }
        Ok((first, last))
    }

    /// Whether a `while case` or a `while *` makes another pass.
    fn goes_on_unguarded(&mut self, state: &mut State, body: &Block) -> Outcome<bool> {
        match &body.statements[..] {
            [Stmt { kind: StmtKind::Alternatives(arms), .. }] if !body.braced => {
                Ok(self.open_arm(state, arms)?.is_some())
            }
            _ => Ok(self.random.below(3) > 0),
        }
    }
}
