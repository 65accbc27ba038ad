//! The Laurel paper's code similarity (its section 3.1).
//!
//! SeqSim is the best total score of an order-keeping matching of two sequences, divided by the
//! longer length. LineSim is SeqSim over token classes, and CodeSim is SeqSim over lines, scored
//! by LineSim. Blank lines and comments count for nothing.

use std::collections::HashMap;

use laurel_syntax::{LineIndex, Span, Token, TokenKind, lex};

use crate::event::{Alignment, LineMatch};

/// The CodeSim of two texts, with the lines and tokens that it matches.
pub fn align(left: &str, right: &str) -> Alignment {
    let mut classes = Classes::default();
    let (left, right) = (classes.lines(left), classes.lines(right));
    let patterns: Vec<Pattern> = left.iter().map(|line| Pattern::new(&line.classes)).collect();
    let (score, pairs) =
        matching(left.len(), right.len(), |i, j| patterns[i].similarity(&right[j].classes));
    let line_match = |(i, j): (usize, usize)| {
        let (a, b) = (&left[i], &right[j]);
        let (score, pairs) =
            matching(a.spans.len(), b.spans.len(), |x, y| f64::from(a.classes[x] == b.classes[y]));
        let tokens = pairs.into_iter().map(|(x, y)| (a.spans[x], b.spans[y])).collect();
        LineMatch { left: a.span(), right: b.span(), score, tokens }
    };
    Alignment { score, lines: pairs.into_iter().map(line_match).collect() }
}

/// Texts made ready to be ranked against a target.
///
/// Code repeats the same few shapes of line, so each distinct one is stored, and compared with
/// the target's lines, only once.
#[derive(Debug, Default)]
pub struct Index {
    classes: Classes,
    shapes: Vec<Vec<Class>>,
    shape_ids: HashMap<Vec<Class>, usize>,
    texts: Vec<Vec<usize>>,
}

impl Index {
    /// Adds a text, which is known from then on by its position.
    pub fn push(&mut self, text: &str) {
        let lines = self.classes.lines(text).into_iter().map(|line| {
            *self.shape_ids.entry(line.classes).or_insert_with_key(|classes| {
                self.shapes.push(classes.clone());
                self.shapes.len() - 1
            })
        });
        let lines = lines.collect();
        self.texts.push(lines);
    }

    /// The `count` texts most similar to `target` with their CodeSim, best first, and earlier
    /// texts first among equals.
    pub fn nearest(&self, target: &str, count: usize) -> Vec<(usize, f64)> {
        self.nearest_among(target, count, &|_| true)
    }

    pub(crate) fn nearest_among(
        &self,
        target: &str,
        count: usize,
        wanted: &dyn Fn(usize) -> bool,
    ) -> Vec<(usize, f64)> {
        let lines = self.classes.clone().lines(target);
        let patterns: Vec<Pattern> = lines.iter().map(|line| Pattern::new(&line.classes)).collect();
        let width = patterns.len();
        let mut line_scores = vec![f64::NAN; self.shapes.len() * width];
        let mut row = vec![0.0_f64; width];
        let mut best: Vec<(usize, f64)> = Vec::new();
        for (index, text) in self.texts.iter().enumerate() {
            let longer = width.max(text.len()).max(1) as f64;
            let to_beat =
                count.checked_sub(1).and_then(|last| best.get(last)).map_or(-1.0, |last| last.1);
            if width.min(text.len()) as f64 / longer <= to_beat || !wanted(index) {
                continue;
            }
            row.fill(0.0);
            for &shape in text {
                let scores = &mut line_scores[shape * width..][..width];
                if scores.first().is_some_and(|score| score.is_nan()) {
                    for (score, pattern) in scores.iter_mut().zip(&patterns) {
                        *score = pattern.similarity(&self.shapes[shape]);
                    }
                }
                let (mut diagonal, mut left) = (0.0, 0.0);
                for (cell, score) in row.iter_mut().zip(scores) {
                    left = larger(left, larger(*cell, diagonal + *score));
                    diagonal = std::mem::replace(cell, left);
                }
            }
            let score = row.last().map_or(0.0, |total| total / longer);
            if score > to_beat {
                best.insert(best.partition_point(|(_, other)| *other >= score), (index, score));
                best.truncate(count);
            }
        }
        best
    }
}

/// Cheaper than `f64::max`, which also looks for NaN.
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// SeqSim, with the pairs that it matches.
fn matching(n: usize, m: usize, score: impl Fn(usize, usize) -> f64) -> (f64, Vec<(usize, usize)>) {
    let mut table = vec![vec![0.0_f64; m + 1]; n + 1];
    for i in 0..n {
        for j in 0..m {
            table[i + 1][j + 1] =
                larger(larger(table[i][j + 1], table[i + 1][j]), table[i][j] + score(i, j));
        }
    }
    let (mut i, mut j, mut pairs) = (n, m, Vec::new());
    while i > 0 && j > 0 {
        if table[i][j] == table[i - 1][j] {
            i -= 1;
        } else if table[i][j] == table[i][j - 1] {
            j -= 1;
        } else {
            (i, j) = (i - 1, j - 1);
            pairs.push((i, j));
        }
    }
    pairs.reverse();
    (table[n][m] / n.max(m).max(1) as f64, pairs)
}

type Class = u8;

/// All names share a class, as do all literals of a kind. Each keyword and symbol has its own.
#[derive(Clone, Debug, Default)]
struct Classes(HashMap<String, Class>);

#[derive(Default)]
struct Line {
    classes: Vec<Class>,
    spans: Vec<Span>,
}

impl Line {
    fn span(&self) -> Span {
        self.spans[0].to(self.spans[self.spans.len() - 1])
    }
}

impl Classes {
    fn lines(&mut self, text: &str) -> Vec<Line> {
        let index = LineIndex::new(text);
        let tokens = lex(text);
        let lines = tokens.chunk_by(|a, b| index.line(a.span.start) == index.line(b.span.start));
        lines
            .map(|line| {
                let (classes, spans) =
                    line.iter().map(|token| (self.of(text, token), token.span)).unzip();
                Line { classes, spans }
            })
            .collect()
    }

    fn of(&mut self, text: &str, token: &Token) -> Class {
        if !matches!(token.kind, TokenKind::Keyword | TokenKind::Symbol) {
            return token.kind as Class;
        }
        // As in Dafny's own scanner, `bv8` and `bv16` are one class, and so are the arrays.
        let word = text[token.span].trim_end_matches(|c: char| c.is_ascii_digit() || c == '?');
        let next = (TokenKind::Invalid as usize + 1 + self.0.len()) as Class;
        self.0.get(word).copied().unwrap_or_else(|| *self.0.entry(word.to_owned()).or_insert(next))
    }
}

/// A line made ready for the bit-parallel longest common subsequence of Allison and Dix.
struct Pattern {
    length: usize,
    /// For each 64 tokens of the line, the positions that hold each class.
    words: Vec<[u64; 256]>,
}

impl Pattern {
    fn new(line: &[Class]) -> Self {
        let word = |chunk: &[Class]| {
            let mut positions = [0; 256];
            for (bit, &class) in chunk.iter().enumerate() {
                positions[usize::from(class)] |= 1 << bit;
            }
            positions
        };
        Self { length: line.len(), words: line.chunks(64).map(word).collect() }
    }

    /// LineSim.
    fn similarity(&self, other: &[Class]) -> f64 {
        let common = match self.words.as_slice() {
            [_] => self.common(other, &mut [u64::MAX]),
            words => self.common(other, &mut vec![u64::MAX; words.len()]),
        };
        f64::from(common) / self.length.max(other.len()) as f64
    }

    #[inline(always)]
    fn common(&self, other: &[Class], state: &mut [u64]) -> u32 {
        for &class in other {
            let mut carry = 0;
            for (unmatched, positions) in state.iter_mut().zip(&self.words) {
                let hits = *unmatched & positions[usize::from(class)];
                let sum = u128::from(*unmatched) + u128::from(hits) + carry;
                (*unmatched, carry) = (sum as u64 | (*unmatched - hits), sum >> 64);
            }
        }
        state.iter().map(|unmatched| unmatched.count_zeros()).sum()
    }
}
