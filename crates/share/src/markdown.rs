//! A bug report in Markdown. It stands by itself, so it outlives the host in its link.
//!
//! Whatever came from the user or from Dafny goes in a code span or a code block that it cannot end.

use laurel_core::diagnostic::Diagnostic;
use laurel_core::event::{Ending, Event};
use laurel_core::source::{Location, SourceFile};
use laurel_core::verify::Options;
use laurel_syntax::LineIndex;

use crate::address::Address;
use crate::language::Language;
use crate::link;
use crate::recording::Recording;
use crate::snapshot::Snapshot;

/// `problems` are what Dafny says of the snapshot's files. With none, a recording's are given.
pub fn report(snapshot: &Snapshot, problems: &[Diagnostic], playground: &Address) -> String {
    let files = &snapshot.files;
    let dafny = snapshot.dafny.map_or("Dafny".into(), |version| format!("Dafny {version}"));
    let recording = snapshot.recording.as_ref();
    let (source, problems) = match recording.and_then(Recording::diagnosis) {
        Some((_, member)) if problems.is_empty() => ("In the recorded run, ", &*member.errors),
        _ => ("", problems),
    };
    let subject = snapshot.target.as_deref().map_or("A program".into(), span);

    let (language, tag, command_for_links) = match snapshot.language() {
        Language::Dafny => (dafny.as_str(), "dafny", ", or give it to `laurel fix`"),
        Language::Java => ("Java", "java", ""),
    };
    let mut parts = vec![format!("### {subject} in {language}")];
    for SourceFile { name, text } in files {
        parts.extend([span(name), block(tag, text)]);
    }
    parts.extend(["To reproduce:".into(), block("sh", &command(snapshot))]);
    if !problems.is_empty() {
        let lines: String = problems.iter().map(|problem| describe(files, problem)).collect();
        parts.extend([format!("{source}{dafny} reports:"), block("text", &lines)]);
    }
    if let Some(recording) = recording {
        parts.extend(findings(files, recording));
    }
    if let Ok(fragment) = link::encode(snapshot) {
        parts.push(format!("[Open in Laurel Playground](<{}>)", playground.link(&fragment)));
        if playground.is_localhost() {
            parts.push(format!(
                "The link points at localhost. Paste it under **Open** in any \
                 playground{command_for_links}."
            ));
        }
    }
    parts.join("\n\n") + "\n"
}

fn command(Snapshot { files, options, .. }: &Snapshot) -> String {
    let mut words: Vec<String> = match Language::of(files) {
        Language::Dafny => {
            ["dafny verify"].into_iter().chain(flags(options)).map(String::from).collect()
        }
        Language::Java => vec!["laurel contracts prove".into()],
    };
    words.extend(files.iter().map(|file| argument(&file.name)));
    words.join(" ")
}

fn flags(options: &Options) -> impl Iterator<Item = &'static str> {
    let Options {
        function_syntax_3,
        unicode_char,
        standard_libraries,
        disable_nonlinear_arithmetic,
        relax_definite_assignment,
        isolate_assertions,
    } = *options;
    let all = [
        (function_syntax_3, "--function-syntax:3"),
        (unicode_char == Some(true), "--unicode-char:true"),
        (unicode_char == Some(false), "--unicode-char:false"),
        (standard_libraries, "--standard-libraries"),
        (disable_nonlinear_arithmetic, "--disable-nonlinear-arithmetic"),
        (relax_definite_assignment, "--relax-definite-assignment"),
        (isolate_assertions, "--isolate-assertions"),
    ];
    all.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag))
}

/// A file's name as one word of a shell command, which Dafny cannot take for an option.
fn argument(name: &str) -> String {
    let path = if name.starts_with(['-', '@']) { format!("./{name}") } else { name.into() };
    if path.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c)) {
        path
    } else {
        format!("'{}'", path.replace('\'', r"'\''"))
    }
}

fn describe(files: &[SourceFile], problem: &Diagnostic) -> String {
    let line = |location: Option<Location>, label: &str, message: &str| {
        let place = location.and_then(|at| place(files, at)).map(|place| place + ": ");
        format!("{}{label}: {message}\n", place.unwrap_or_default())
    };
    let label = if problem.is_error() { "Error" } else { "Warning" };
    let related = problem.related.iter().map(|note| line(note.location, "Related", &note.message));
    std::iter::once(line(problem.location, label, &problem.message)).chain(related).collect()
}

fn place(files: &[SourceFile], location: Location) -> Option<String> {
    let file = files.get(location.file)?;
    Some(format!("{}:{}", file.name, LineIndex::new(&file.text).line(location.span.start) + 1))
}

fn findings(files: &[SourceFile], recording: &Recording) -> Vec<String> {
    let Some(repair) = recording.repairs().next() else {
        return match recording.events().last() {
            Some(Event::Finished(Ending::NoHint)) => {
                vec!["A recorded search found no hint, and no cause.".into()]
            }
            Some(Event::Finished(Ending::Explained(cause))) => {
                let words = format!("{} {}", cause.kind.headline(), cause.message);
                vec!["A recorded search found that no hint can help:".into(), block("text", &words)]
            }
            _ => Vec::new(),
        };
    };
    let at = |location| place(files, location).unwrap_or_default();
    let mut lines = String::new();
    for hint in &repair.hints {
        lines += &format!("// {}\n{}\n", at(hint.location), hint.proposal.text);
    }
    for reliance in &repair.leans_on {
        lines +=
            &format!("// Conditional: leans on {} ({})\n", reliance.what, at(reliance.location));
    }
    vec!["A recorded search found this repair:".into(), block("dafny", &lines)]
}

fn block(language: &str, text: &str) -> String {
    let fence = backticks(text, 3);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

fn span(text: &str) -> String {
    let fence = backticks(text, 1);
    let gap = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{gap}{}{gap}{fence}", text.replace(['\r', '\n'], " "))
}

/// More backticks in a row than `text` has.
fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
