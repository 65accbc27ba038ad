//! The paper's Algorithm 1, as written: the reference for the tests and for the benchmark.

use laurel_syntax::{Token, TokenKind, lex};

/// Lines of token classes.
pub(crate) type Code = Vec<Vec<u32>>;

pub(crate) fn tokenise(text: &str) -> Code {
    let class = |token: &Token| match token.kind {
        TokenKind::Keyword | TokenKind::Symbol => text[token.span]
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '?')
            .bytes()
            .fold(7, |hash: u32, byte| hash.wrapping_mul(257) ^ u32::from(byte)),
        kind => kind as u32,
    };
    let tokens = lex(text);
    let lines = tokens.chunk_by(|a, b| !text[a.span.start..b.span.start].contains('\n'));
    lines.map(|line| line.iter().map(class).collect()).collect()
}

fn seq_sim<T>(a: &[T], b: &[T], score: impl Fn(&T, &T) -> f64) -> f64 {
    let (n, m) = (a.len(), b.len());
    let mut table = vec![vec![0.0_f64; m + 1]; n + 1];
    for i in 1..=n {
        for j in 1..=m {
            table[i][j] = table[i - 1][j]
                .max(table[i][j - 1])
                .max(table[i - 1][j - 1] + score(&a[i - 1], &b[j - 1]));
        }
    }
    table[n][m] / n.max(m).max(1) as f64
}

pub(crate) fn nearest(target: &str, examples: &[Code], count: usize) -> Vec<(usize, f64)> {
    let target = tokenise(target);
    let code_sim =
        |example: &Code| seq_sim(&target, example, |a, b| seq_sim(a, b, |x, y| f64::from(x == y)));
    let mut ranked: Vec<(usize, f64)> = examples.iter().map(code_sim).enumerate().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.truncate(count);
    ranked
}
