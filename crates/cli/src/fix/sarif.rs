//! `--format sarif`: a log in SARIF 2.1.0.

use std::path::{MAIN_SEPARATOR, Path};

use laurel_project::Hunk;
use laurel_workspace::Place;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use url::Url;

use super::annotations::{self, Annotation, Level, RULES, Rule};
use super::report::{Conclusion, Run};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn log(run: &Run) -> Value {
    let describe = |rule: Rule| {
        json!({
            "id": rule.id,
            "shortDescription": { "text": rule.title },
            "defaultConfiguration": { "level": level(rule) },
        })
    };
    let failures =
        run.error.iter().map(|error| json!({ "level": "error", "message": message(error) }));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Laurel",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": RULES.map(describe),
            } },
            "columnKind": "utf16CodeUnits",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "invocations": [{
                "executionSuccessful": run.outcome < Conclusion::Error,
                "toolExecutionNotifications": failures.collect::<Vec<_>>(),
            }],
            "results": annotations::of_run(run).map(result).collect::<Vec<_>>(),
            "properties": { "dafny": run.dafny },
        }],
    })
}

fn result(Annotation { rule, remark, fix }: Annotation<'_>) -> Value {
    // The schema wants related locations to differ, which their ids see to.
    let related = remark.related.iter().enumerate().map(|(id, other)| {
        let mut related = other.place.as_ref().map_or_else(|| json!({}), location);
        (related["id"], related["message"]) = (id.into(), message(&other.message));
        related
    });
    let mut result = json!({
        "ruleId": rule.id,
        "level": level(rule),
        "message": message(&remark.message),
        "locations": remark.place.iter().map(location).collect::<Vec<_>>(),
        "relatedLocations": related.collect::<Vec<_>>(),
    });
    if let (Some(place), [_, ..]) = (&remark.place, fix) {
        result["fixes"] = json!([{
            "description": { "text": "Add all of this file's hints" },
            "artifactChanges": [{
                "artifactLocation": artifact(&place.path),
                "replacements": fix.iter().map(replacement).collect::<Vec<_>>(),
            }],
        }]);
    }
    result
}

fn level(rule: Rule) -> &'static str {
    match rule.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    }
}

/// In a message, braces would mark a placeholder, and brackets a link.
fn message(text: &str) -> Value {
    let unlinked = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({ "text": unlinked.replace('{', "{{").replace('}', "}}") })
}

fn location(place: &Place) -> Value {
    let region = json!({ "startLine": place.line, "startColumn": place.column });
    json!({ "physicalLocation": { "artifactLocation": artifact(&place.path), "region": region } })
}

/// A path under the working folder stays relative, which is how GitHub finds it in a repository.
fn artifact(path: &str) -> Value {
    let relative =
        |()| utf8_percent_encode(&path.replace(MAIN_SEPARATOR, "/"), ESCAPED_IN_PATHS).to_string();
    json!({ "uri": Url::from_file_path(Path::new(path)).map_or_else(relative, String::from) })
}

fn replacement(Hunk { start, end, text }: &Hunk) -> Value {
    json!({
        "deletedRegion": {
            "startLine": start.line + 1,
            "startColumn": start.column + 1,
            "endLine": end.line + 1,
            "endColumn": end.column + 1,
        },
        "insertedContent": { "text": text },
    })
}

#[test]
fn no_text_can_make_a_link_or_a_placeholder() {
    assert_eq!(message(r"f[i](0) in {0} \[")["text"], r"f\[i\](0) in {{0}} \\\[");
    assert_eq!(artifact("c:/é #1.dfy")["uri"], "c%3A/%C3%A9%20%231.dfy");
}
