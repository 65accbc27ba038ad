//! The diagnostics of `dafny server`. They stray from the protocol, with negative positions and
//! missing messages, so the types of `lsp-types` would refuse them.

use laurel_syntax::Position;
use lsp_types::DiagnosticSeverity;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use super::places::Places;
use laurel_core::diagnostic::{Diagnostic, Related, Severity};
use laurel_core::source::Location;

/// Reads the parameters of `textDocument/publishDiagnostics`: all that is now known of one file.
pub fn published(places: &Places, parameters: &Value) -> serde_json::Result<Vec<Diagnostic>> {
    let Published { uri, diagnostics } = Published::deserialize(parameters)?;
    Ok(diagnostics.into_iter().filter_map(|entry| entry.read(places, &uri)).collect())
}

/// A range as the Language Server Protocol writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Range {
    start: Point,
    end: Point,
}

impl Range {
    pub fn locate(self, places: &Places, uri: &str) -> Option<Location> {
        let path = percent_decode_str(uri).decode_utf8_lossy();
        places.locate(&path, self.start.into(), self.end.into())
    }

    /// The start, in the form that a request takes.
    pub fn start(self) -> lsp_types::Position {
        let Position { line, column } = self.start.into();
        lsp_types::Position::new(line as u32, column as u32)
    }
}

/// Signed, because Dafny gives -1 for places that are in no file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
struct Point {
    line: isize,
    character: isize,
}

impl From<Point> for Position {
    fn from(point: Point) -> Self {
        let index = |number| usize::try_from(number).unwrap_or(0);
        Self { line: index(point.line), column: index(point.character) }
    }
}

#[derive(Deserialize)]
struct Published {
    uri: String,
    diagnostics: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    range: Range,
    severity: Option<DiagnosticSeverity>,
    #[serde(default)]
    code: Value,
    source: Option<String>,
    message: String,
    related_information: Option<Vec<RelatedEntry>>,
}

#[derive(Deserialize)]
struct RelatedEntry {
    location: Place,
    message: Option<String>,
}

#[derive(Deserialize)]
struct Place {
    uri: String,
    range: Range,
}

impl Entry {
    fn read(self, places: &Places, uri: &str) -> Option<Diagnostic> {
        let severity = match self.severity {
            None | Some(DiagnosticSeverity::ERROR) => Severity::Error,
            // The command line stops at the same limit without a word.
            Some(DiagnosticSeverity::WARNING) if self.code != "errorLimitHit" => Severity::Warning,
            Some(_) => return None,
        };
        let location = self.range.locate(places, uri);
        let mut parts = self.message.split("Related message: ");
        let mut message = places.shorten_paths(parts.next()?.trim_end());
        // The server gives an exception as a bare message, such as "Broken pipe", at the name of a
        // member. Only the missing source tells it from a failed proof.
        if severity == Severity::Error && self.source.is_none() {
            message = format!("Internal error occurred during verification: {message}");
        }
        let remarks = parts.map(|part| Related { location, message: part.trim_end().to_owned() });
        let others = self.related_information.into_iter().flatten().map(|related| Related {
            location: related.location.range.locate(places, &related.location.uri),
            message: places.shorten_paths(&related.message.unwrap_or_default()),
        });
        Some(Diagnostic { severity, location, message, related: remarks.chain(others).collect() })
    }
}
