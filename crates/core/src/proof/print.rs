//! Writes a proof row by row. Each level is indented by two spaces, which the place that takes the
//! rows turns into the file's own indentation.

use super::{Lemma, Path, Step, StepKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub text: String,
    /// The step that it writes, or the branch that it opens. Empty for a lemma's own rows.
    pub path: Path,
}

pub fn rows(steps: &[Step]) -> Vec<Row> {
    let mut printer = Printer::default();
    printer.block(steps, &[], 0);
    printer.rows
}

pub fn text_of(rows: &[Row]) -> String {
    rows.iter().map(|row| row.text.as_str()).collect::<Vec<_>>().join("\n")
}

impl Lemma {
    /// What it says, without its proof.
    pub fn statement(&self) -> Vec<Row> {
        let modifier = if self.is_static { "static " } else { "" };
        let attribute = if self.has_automatic_induction { "" } else { "{:induction false} " };
        let mut printer = Printer::default();
        printer.row(0, &[], format!("{modifier}lemma {attribute}{}{}", self.name, self.signature));
        for clause in &self.clauses {
            printer.row(1, &[], clause);
        }
        printer.rows
    }

    pub fn rows(&self) -> Vec<Row> {
        let mut printer = Printer { rows: self.statement() };
        if let Some(measure) = &self.body.measure {
            printer.row(1, &[], format!("decreases {measure}"));
        }
        printer.row(0, &[], "{");
        printer.block(&self.body.steps, &[], 1);
        printer.row(0, &[], "}");
        printer.rows
    }
}

#[derive(Default)]
struct Printer {
    rows: Vec<Row>,
}

impl Printer {
    fn row(&mut self, depth: usize, path: &[usize], text: impl AsRef<str>) {
        let text = format!("{}{}", "  ".repeat(depth), text.as_ref());
        self.rows.push(Row { text, path: path.to_vec() });
    }

    fn block(&mut self, steps: &[Step], within: &[usize], depth: usize) {
        for (index, step) in steps.iter().enumerate() {
            self.step(step, &[within, &[index]].concat(), depth);
        }
    }

    /// The row that opens a branch, and the steps in it.
    fn branch(&mut self, step: &Step, path: &[usize], which: usize, depth: usize, opening: &str) {
        let path = [path, &[which]].concat();
        self.row(depth, &path, opening);
        self.block(&step.branches[which], &path, depth + 1);
    }

    fn step(&mut self, step: &Step, path: &[usize], depth: usize) {
        match &step.kind {
            StepKind::Statement(text) => return self.row(depth, path, text),
            StepKind::If { .. } => self.chain_of_ifs(step, path, depth, ""),
            StepKind::Match { subject, patterns } => {
                self.row(depth, path, format!("match {subject} {{"));
                for (which, pattern) in patterns.iter().enumerate() {
                    self.branch(step, path, which, depth + 1, &format!("case {pattern} =>"));
                }
            }
            StepKind::Forall { domain, ensures } => {
                self.row(depth, path, format!("forall {domain}"));
                for claim in ensures {
                    self.row(depth + 1, &[path, &[0]].concat(), format!("ensures {claim}"));
                }
                self.branch(step, path, 0, depth, "{");
            }
            StepKind::AssertBy(claim) => {
                self.branch(step, path, 0, depth, &format!("assert {claim} by {{"));
            }
        }
        self.row(depth, path, "}");
    }

    /// Leaves the last brace open. `lead` is what stands before the `if`.
    fn chain_of_ifs(&mut self, step: &Step, path: &[usize], depth: usize, lead: &str) {
        let StepKind::If { guard, denial } = &step.kind else { return };
        if let Some(denial) = denial
            && step.branches[0].is_empty()
            && !step.branches[1].is_empty()
        {
            return self.branch(step, path, 1, depth, &format!("{lead}if {denial} {{"));
        }
        self.branch(step, path, 0, depth, &format!("{lead}if {guard} {{"));
        match step.branches[1].as_slice() {
            [] => {}
            [next @ Step { kind: StepKind::If { .. }, .. }] => {
                self.chain_of_ifs(next, &[path, &[1, 0]].concat(), depth, "} else ");
            }
            _ => self.branch(step, path, 1, depth, "} else {"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proof::{read_lemmas, read_steps};

    #[test]
    fn a_lemma_is_printed_as_it_was_read() {
        let text = "\
lemma {:induction false} Sizes<T(==)>(t: Tree<T>, n: nat)
  requires n > 0
  ensures Size(t) >= 0
  decreases t
{
  match t {
    case Leaf =>
    case Node(left, _) =>
      if n == 1 {
        Sizes(left, n);
      } else if x :| x in Keys(t) {
        assert P(x) by {
          reveal P();
        }
      } else {
        forall i | 0 <= i < n
          ensures Q(i)
        {
        }
      }
  }
}";
        assert_eq!(text_of(&read_lemmas(text).unwrap()[0].rows()), text);
    }

    #[test]
    fn an_if_with_only_an_else_is_turned_round() {
        let mut steps = read_steps("if n == 0 { } else { L(n - 1); }").unwrap();
        steps[0].kind = StepKind::If { guard: "n == 0".into(), denial: Some("n > 0".into()) };
        assert_eq!(text_of(&rows(&steps)), "if n > 0 {\n  L(n - 1);\n}");
    }
}
