//! An assumption is hidden behind a random chain of modules, aliases, refinements, variables,
//! patterns, constructors and traits. Nothing that uses it may be plainly verified, and the same
//! chain with a proof at its end must be.
//!
//! Every link promises `Goal()`, which is not false, so only the graph of uses can tell them apart.

use fastrand::Rng;

use super::labels;

const SEED: u64 = 15;
const CHAINS: usize = 14;
const LINKS: usize = 4;

/// Each way to promise the goal without a proof, as the declaration of a method `Go`.
const ASSUMPTIONS: [&str; 7] = [
    "method Go() ensures Goals.Goal() { assume {:axiom} Goals.Goal(); }",
    "method {:axiom} Go() ensures Goals.Goal()",
    "method Go() ensures Goals.Goal() {}",
    "method {:verify false} Go() ensures Goals.Goal() {}",
    "method {:selective_checking} Go() ensures Goals.Goal() {}",
    "method Go() ensures Goals.Goal() { var n: int :| assume {:axiom} Goals.Goal(); }",
    "method Go() ensures Goals.Goal() decreases 0 { while !Goals.Goal() }",
];
const PROOF: &str = "method Go() ensures Goals.Goal() { reveal Goals.Goal(); }";

/// A module, and the statements that get the goal from it. `$` stands for the path to the module.
struct Link {
    module: String,
    call: &'static str,
}

/// How the next module imports `link`, and the statements that then use it.
fn using(random: &mut Rng, link: &Link) -> (String, String) {
    let module = &link.module;
    let (imports, path) = match random.u8(..4) {
        0 => (format!("import {module}"), format!("{module}.")),
        // The alias is the name of a harmless module.
        1 => (format!("import Harmless = {module}"), "Harmless.".to_owned()),
        2 => (format!("import Near = Harmless import Harmless = {module}"), "Near.".to_owned()),
        _ => (format!("import opened Opened = {module}"), "Opened.".to_owned()),
    };
    (format!("import Goals import Decoy {imports}"), link.call.replace('$', &path))
}

/// Declares a module that passes the goal on from `previous`.
fn pass_on(random: &mut Rng, module: &str, previous: &Link) -> (String, &'static str) {
    let (imports, call) = using(random, previous);
    let go = format!("method Go() ensures Goals.Goal() {{ {call} }}");
    let constructor = format!("constructor () ensures Goals.Goal() {{ new; {call} }}");
    let in_module = |members: String| format!("module {module} {{ {imports} {members} }}");
    match random.u8(..9) {
        0 => (in_module(go), "$Go();"),
        1 => (
            format!(
                "module {module} {{ module A {{ module B {{ module C {{ module D {{ {imports} class Far {{ {constructor} }} }} }} }} }} }}"
            ),
            "var far := new $A.B.C.D.Far();",
        ),
        2 => (
            in_module(format!(
                "class Real {{ constructor Make() ensures Goals.Goal() {{ new; {call} }} }} type Alias = Real"
            )),
            "var made: $Alias := new $Real.Make();",
        ),
        3 => (
            format!(
                "abstract module {module}Base {{ {imports} {go} }} module {module} refines {module}Base {{ method Go... {{ }} }}"
            ),
            "$Go();",
        ),
        4 => (
            format!(
                "abstract module {module}Base {{ {imports} {go} }} module {module} refines {module}Base {{}}"
            ),
            "$Go();",
        ),
        5 => (
            in_module(format!("datatype Value = Value {{ {go} }}")),
            "var Decoy := $Value.Value; Decoy.Go();",
        ),
        6 => (
            in_module(format!("datatype Value = Value {{ {go} }}")),
            "match ($Value.Value, 0) { case (Decoy, _) => Decoy.Go(); }",
        ),
        7 => (
            in_module(format!(
                "trait Promise {{ method Go() ensures Goals.Goal() }} class Keeper extends Promise {{ constructor () {{}} {go} }}"
            )),
            "var promise: $Promise := new $Keeper(); promise.Go();",
        ),
        _ => (in_module(format!("class Holder<T> {{ static {go} }}")), "$Holder<int>.Go();"),
    }
}

/// A chain from `source` to the method `Chain{number}End.Claim`.
fn chain(number: usize, source: &str) -> String {
    let mut random = Rng::with_seed(SEED * 1000 + number as u64);
    let mut link = Link { module: format!("Chain{number}Start"), call: "$Go();" };
    let mut text = format!("module {} {{ import Goals {source} }}\n", link.module);
    for index in 0..LINKS {
        let module = format!("Chain{number}Link{index}");
        let (declaration, call) = pass_on(&mut random, &module, &link);
        text += &format!("{declaration}\n");
        link = Link { module, call };
    }
    let (imports, call) = using(&mut random, &link);
    text + &format!(
        "module Chain{number}End {{ {imports} method Claim() ensures Goals.Goal() {{ {call} }} }}\n"
    )
}

fn program(chains: impl Iterator<Item = String>) -> String {
    let common = "module Goals { opaque predicate Goal() { true } }\n\
                  module Decoy { method Go() {} }\nmodule Harmless { method Go() {} }\n";
    common.to_owned() + &chains.collect::<String>()
}

#[tokio::test]
async fn needs_dafny_4_nothing_that_uses_a_hidden_assumption_is_plainly_verified() {
    // One chain at a time, so that no assumption is found for the sake of another's namesake.
    for number in 0..CHAINS {
        let text = program([chain(number, ASSUMPTIONS[number % ASSUMPTIONS.len()])].into_iter());
        let label = &labels(&text).await[&format!("Chain{number}End.Claim")];
        assert!(label.starts_with("conditional on") && label.contains("`Go`"), "{label}\n{text}");
    }
}

#[tokio::test]
async fn needs_dafny_4_the_same_chains_with_a_proof_are_verified() {
    let text = program((0..CHAINS).step_by(2).map(|number| chain(number, PROOF)));
    for (name, label) in labels(&text).await.iter().filter(|(name, _)| name.ends_with(".Claim")) {
        assert_eq!(label, "verified", "{name}\n{text}");
    }
}
