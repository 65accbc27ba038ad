use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_core::model::{Prompt, Role, Variant};
use laurel_core::place::MARKER;
use laurel_core::prompt::preview;
use laurel_core::source::{Location, SourceFile};
use laurel_syntax::Span;

const TEXT: &str = "\
lemma Twin(a: seq<int>, b: seq<int>)
  ensures F(a + b) == F(b)
{
  assert a + b == b;
}

lemma Target(s: seq<int>, t: seq<int>)
  ensures G(s + t) == G(t)
{
}
";

fn prompt_for(text: &str, variant: Variant, seed: u64) -> Prompt {
    let location = Some(Location { file: 0, span: Span::empty(text.rfind('{').unwrap()) });
    let message = "a postcondition could not be proved on this return path".to_owned();
    let error = Diagnostic { severity: Severity::Error, location, message, related: Vec::new() };
    preview(
        &laurel_syntax::Snapshot::new([SourceFile::new("a.dfy", text)]),
        "Target",
        &error,
        variant,
        seed,
    )
    .unwrap()
}

#[test]
fn each_variant_has_its_own_ingredients() {
    for (variant, placeholder, error, examples) in [
        (Variant::Baseline, false, false, false),
        (Variant::Error, false, true, false),
        (Variant::Placeholder, true, false, false),
        (Variant::PlaceholderError, true, true, false),
        (Variant::RandomExamples, true, false, true),
        (Variant::SimilarExamples, true, false, true),
    ] {
        let prompt = prompt_for(TEXT, variant, 0);
        let question = &prompt.messages.last().unwrap().content;
        assert!(question.contains("<method>") && question.contains("lemma Target"), "{question}");
        assert_eq!(question.contains(MARKER), placeholder, "{variant:?}");
        assert_eq!(
            question.contains("  3 | {") && prompt.system.contains("After line"),
            !placeholder,
            "{variant:?}"
        );
        assert_eq!(question.contains("could not be proved"), error, "{variant:?}");
        assert_eq!(prompt.messages.len(), if examples { 13 } else { 1 }, "{variant:?}");
    }
}

#[test]
fn the_nearest_example_comes_first_as_a_question_and_its_answer() {
    let prompt = prompt_for(TEXT, Variant::SimilarExamples, 0);
    let (question, answer) = (&prompt.messages[0], &prompt.messages[1]);
    assert!(
        question.content.ends_with(&format!("ensures F(a + b) == F(b)\n{{\n  {MARKER}\n}}")),
        "{question:?}"
    );
    assert_eq!(
        (question.role, answer.role, answer.content.as_str()),
        (Role::User, Role::Assistant, "assert a + b == b;")
    );
}

#[test]
fn an_example_that_is_too_far_away_is_left_out() {
    let long = format!("lemma Target()\n{}{{\n}}", "  requires true\n".repeat(60));
    assert_eq!(prompt_for(&long, Variant::SimilarExamples, 0).messages.len(), 1);
}

#[test]
fn the_seed_decides_the_random_examples() {
    let random = |seed| prompt_for(TEXT, Variant::RandomExamples, seed);
    assert!(random(1) == random(1) && random(1) != random(2));
}

#[test]
fn how_the_file_was_saved_does_not_show() {
    let saved = format!("\u{feff}// déjà vu\r\n{}", TEXT.replace('\n', "\r\n"));
    for variant in Variant::ALL {
        assert_eq!(prompt_for(&saved, variant, 0), prompt_for(TEXT, variant, 0));
    }
}
