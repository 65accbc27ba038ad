//! The texts that lie between a starter and its solution.

use fastrand::Rng;
use similar::{DiffTag, TextDiff};

/// One line of the solution, and the text around it at the time when it is typed.
pub(super) struct Line {
    before: String,
    typed: String,
    after: String,
}

/// The lines that the solution adds or changes, from the top down.
pub(super) fn lines(starter: &str, solution: &str) -> Vec<Line> {
    let diff = TextDiff::from_lines(starter, solution);
    let (old, new) = (diff.old_slices(), diff.new_slices());
    let changes = diff.ops().iter().filter(|change| change.tag() != DiffTag::Equal);
    let added =
        changes.flat_map(|change| change.new_range().map(|at| (at, change.old_range().end)));
    let line = |(at, rest): (usize, usize)| {
        let (indent, typed) = new[at].split_at(new[at].len() - new[at].trim_start().len());
        let (typed, ending) = typed.split_at(typed.trim_end().len());
        Line {
            before: new[..at].concat() + indent,
            typed: typed.to_owned(),
            after: ending.to_owned() + &old[rest..].concat(),
        }
    };
    added.map(line).filter(|line| !line.typed.is_empty()).collect()
}

impl Line {
    pub(super) fn finished(&self) -> String {
        self.up_to(self.typed.len())
    }

    /// The length of each word, with the whole text once that word is typed.
    pub(super) fn words(&self) -> impl Iterator<Item = (usize, String)> {
        self.typed.split_inclusive(' ').scan(0, |end, word| {
            *end += word.len();
            Some((word.chars().count(), self.up_to(*end)))
        })
    }

    /// The line with one word wrong: a near miss of an operator or a number, or a letter too many.
    pub(super) fn with_slip(&self, random: &mut Rng) -> Self {
        let mut words: Vec<String> = self.typed.split(' ').map(str::to_owned).collect();
        let chosen = random.usize(..words.len());
        let word = &mut words[chosen];
        *word = match (word.as_str(), word.parse::<u32>()) {
            ("<=" | "==", _) => "<".to_owned(),
            ("<", _) => "<=".to_owned(),
            ("+" | "*", _) => "-".to_owned(),
            ("-", _) => "+".to_owned(),
            (_, Ok(number)) => (u64::from(number) + 1).to_string(),
            _ => format!("x{word}"),
        };
        Self { before: self.before.clone(), typed: words.join(" "), after: self.after.clone() }
    }

    /// The line with a number of the student's own added to one side of a comparison, or else with a
    /// slip. Unlike most slips, this resolves, so a hint can be asked for.
    pub(super) fn with_near_miss(&self, random: &mut Rng) -> Self {
        let places: Vec<usize> = [" == ", " <= ", " < "]
            .into_iter()
            .flat_map(|comparison| self.typed.match_indices(comparison).map(|(at, _)| at))
            .collect();
        let Some(at) = random.choice(places) else { return self.with_slip(random) };
        let mut typed = self.typed.clone();
        typed.insert_str(at, &format!(" {} {}", ["+", "-"][random.usize(..2)], random.u8(1..100)));
        Self { before: self.before.clone(), typed, after: self.after.clone() }
    }

    fn up_to(&self, end: usize) -> String {
        [&self.before, &self.typed[..end], &self.after].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_every_line_gives_the_solution() {
        let (starter, solution) = ("{\r\n  \r\n}\r\nend", "{\r\n  a é;\r\n  b;\r\n}\r\nthe end");
        let lines = lines(starter, solution);
        let first: Vec<_> = lines[0].words().collect();
        let drafts = ["{\r\n  a \r\n}\r\nend", "{\r\n  a é;\r\n}\r\nend"].map(str::to_owned);
        assert_eq!(first, drafts.map(|draft| (2, draft)));
        assert_eq!((lines.len(), lines[2].finished().as_str()), (3, solution));
        assert_eq!(lines[1].with_slip(&mut Rng::new()).typed, "xb;");
    }
}
