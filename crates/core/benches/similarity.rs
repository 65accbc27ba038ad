//! Ranks 1,000 examples with the index and with the paper's algorithm, and prints the ratio.
//!
//! The examples are the members of the Dafny files named as arguments. Both sides start from
//! examples that are already split into tokens.

#![expect(clippy::print_stdout, reason = "the figures are the result")]
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a benchmark reads files and a clock"
)]

#[path = "../tests/it/plain_similarity.rs"]
mod plain_similarity;

use std::time::{Duration, Instant};

use laurel_core::similarity::Index;
use laurel_syntax::Program;

const EXAMPLES: usize = 1000;
const TARGETS: usize = 25;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let texts = paths.map(std::fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    let program = Program::new(texts.iter().map(String::as_str));
    let members = program.decls().filter(|(_, decl)| decl.callable().is_some());
    let members: Vec<&str> = members.map(|(id, decl)| &program.text(id)[decl.item.span]).collect();
    let Some((examples, targets)) =
        members.split_at_checked(EXAMPLES).filter(|(_, rest)| rest.len() >= TARGETS)
    else {
        return Err(format!(
            "name Dafny files with at least {} members in all",
            EXAMPLES + TARGETS
        )
        .into());
    };

    let mut index = Index::default();
    for example in examples {
        index.push(example);
    }
    let tokenised: Vec<_> =
        examples.iter().map(|example| plain_similarity::tokenise(example)).collect();
    let (mut plain, mut indexed) = (Duration::ZERO, Duration::ZERO);
    for target in targets.iter().step_by(targets.len() / TARGETS).take(TARGETS) {
        let start = Instant::now();
        let expected = plain_similarity::nearest(target, &tokenised, 6);
        let middle = Instant::now();
        let found = index.nearest(target, 6);
        (plain, indexed) = (plain + (middle - start), indexed + middle.elapsed());
        assert_eq!(found, expected);
    }
    let ratio = plain.as_secs_f64() / indexed.as_secs_f64();
    println!(
        "{TARGETS} rankings of {EXAMPLES} examples: plain {plain:.1?}, indexed {indexed:.1?}, ratio {ratio:.0}"
    );
    Ok(())
}
