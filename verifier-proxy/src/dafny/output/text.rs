//! The output of `dafny verify`, `dafny resolve` and the command line of Dafny 2.

use laurel_syntax::Position;

use super::places::Places;
use laurel_core::diagnostic::{Diagnostic, Related, Severity};
use laurel_core::source::Location;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Diagnostic(Diagnostic),
    /// What follows is about the declaration with this qualified name. One declaration may begin
    /// several times: for its specification, for its body, and so on.
    Began(String),
    /// What last began was not verified. Dafny 4.5 and later say this only by their errors.
    Failed {
        resources_used: Option<u64>,
    },
    /// In the log that follows the closing line: the solver's resource units for a part of the
    /// declaration with this qualified name.
    Spent(String, u64),
    /// The closing line of a program that resolved, with its count of errors, time-outs and the
    /// like.
    Finished {
        failures: usize,
    },
}

/// Reads output a line at a time, so that results can be passed on while Dafny is still running.
#[derive(Debug)]
pub struct TextReader<'a> {
    places: &'a Places<'a>,
    /// The diagnostic that further lines may still add to.
    open: Option<Diagnostic>,
    /// Whether the closing line has come, with no sign of work since.
    has_closed: bool,
    /// The declaration that the log is about, once that has begun.
    logged: Option<String>,
}

impl<'a> TextReader<'a> {
    pub fn new(places: &'a Places<'a>) -> Self {
        Self { places, open: None, has_closed: false, logged: None }
    }

    /// Takes the next line and returns whatever it completes.
    pub fn read(&mut self, line: &str) -> Vec<Item> {
        let line = line.trim_end();
        if let Some(item) = progress(line) {
            (self.has_closed, self.logged) = (matches!(item, Item::Finished { .. }), None);
            return self.finish().into_iter().chain([item]).collect();
        }
        if self.has_closed
            && let Some(title) = line.strip_prefix("Results for ")
        {
            self.logged = title.split(' ').next().map(str::to_owned);
        }
        if let Some(name) = &self.logged
            && line.starts_with("  ")
        {
            return match line.strip_prefix("  Overall resource count: ").map(str::parse) {
                Some(Ok(count)) => vec![Item::Spent(name.clone(), count)],
                _ => Vec::new(),
            };
        }
        if is_chatter(line) {
            return self.finish().into_iter().collect();
        }
        let (location, text) = match place(line) {
            Some((path, position, text)) => (self.places.locate(path, position, position), text),
            None if is_placeless_diagnostic(line) => (None, line),
            None => {
                self.continue_with(line);
                return Vec::new();
            }
        };
        let text = self.places.shorten_paths(text);
        if let Some(message) = related(&text) {
            self.relate(location, message);
            return Vec::new();
        }
        let closed = self.finish();
        self.open = severity(&text).map(|(severity, message)| Diagnostic {
            severity,
            location,
            message: message.to_owned(),
            related: Vec::new(),
        });
        closed.into_iter().collect()
    }

    /// Returns the last diagnostic, once there are no more lines.
    pub fn finish(&mut self) -> Option<Item> {
        self.open.take().map(Item::Diagnostic)
    }

    fn relate(&mut self, location: Option<Location>, message: &str) {
        if let Some(open) = &mut self.open {
            open.related.push(Related { location, message: message.to_owned() });
        }
    }

    fn continue_with(&mut self, line: &str) {
        let Some(open) = &mut self.open else { return };
        match related(line.trim_start()) {
            Some(message) => {
                open.related.push(Related { location: open.location, message: message.to_owned() });
            }
            None => {
                open.message.push('\n');
                open.message.push_str(&self.places.shorten_paths(line));
            }
        }
    }
}

fn progress(line: &str) -> Option<Item> {
    if let Some(rest) = line.strip_prefix("Dafny program verifier ") {
        return Some(Item::Finished { failures: failures(rest)? });
    }
    if line.starts_with("Verified ") {
        let name = line.split_once(" symbols. Waiting for ")?.1.strip_suffix(" to verify.")?;
        return Some(Item::Began(name.to_owned()));
    }
    if let Some(rest) = line.strip_prefix("Verifying ") {
        let procedure = rest.strip_suffix(" ...")?.split(' ').next()?;
        return Some(Item::Began(declaration_name(procedure)));
    }
    let (figures, outcome) = line.strip_prefix("  [")?.split_once("]  ")?;
    if outcome == "verified" {
        return None;
    }
    let count =
        figures.split(", ").find_map(|figure| figure.strip_prefix("solver resource count: "));
    Some(Item::Failed { resources_used: count.and_then(|count| count.parse().ok()) })
}

/// Adds up all but the first count of `finished with 2 verified, 0 errors, 1 time out`.
fn failures(closing: &str) -> Option<usize> {
    if closing == "did not attempt verification" {
        return Some(0);
    }
    let mut counts = closing.strip_prefix("finished with ")?.split(", ").skip(1);
    counts.try_fold(0, |sum: usize, count| sum.checked_add(count.split(' ').next()?.parse().ok()?))
}

/// Dafny 2 prints Boogie's names: `Impl$$_0_M.__default.Sum__k` for `M.Sum_k`.
fn declaration_name(procedure: &str) -> String {
    let Some((_, path)) = procedure.split_once("$$") else {
        return procedure.trim_end_matches('#').to_owned();
    };
    let parts = path.split('.').filter(|part| !matches!(*part, "_module" | "__default"));
    parts.map(unescape).collect::<Vec<_>>().join(".")
}

fn unescape(part: &str) -> String {
    let numbered = part.strip_prefix('_').and_then(|rest| rest.split_once('_'));
    let part = match numbered {
        Some((number, module)) if number.parse::<u32>().is_ok() => module,
        _ => part,
    };
    let pieces = part.split("__").map(|piece| {
        piece.replace("_k", "'").replace("_q", "?").replace("_m", ".").replace("_h", "")
    });
    pieces.collect::<Vec<_>>().join("_")
}

/// Lines that say nothing about the program, and end the message before them.
fn is_chatter(line: &str) -> bool {
    const OPENINGS: [&str; 9] = [
        "  [",
        "[TRACE]",
        "Coalescing blocks",
        "Dafny 2.",
        "Execution trace:",
        "Inlining",
        "Parsing ",
        "Results File: ",
        "Running abstract interpretation",
    ];
    let is_count = line.starts_with(|c: char| c.is_ascii_digit()) && line.contains(" detected in ");
    line.is_empty() || is_count || OPENINGS.iter().any(|opening| line.starts_with(opening))
}

/// Splits `path(line,column): text`. In a refining module the path ends in `[Module]`.
fn place(line: &str) -> Option<(&str, Position, &str)> {
    if line.starts_with(' ') {
        return None;
    }
    line.match_indices("): ").find_map(|(at, separator)| {
        let (path, numbers) = line[..at].rsplit_once('(')?;
        let (row, column) = numbers.split_once(',')?;
        let position = Position {
            line: row.parse::<usize>().ok()?.saturating_sub(1),
            column: usize::try_from(column.parse::<isize>().ok()?).unwrap_or(0),
        };
        let refined = path.strip_suffix(']').and_then(|path| path.rsplit_once('['));
        Some((refined.map_or(path, |(path, _)| path), position, &line[at + separator.len()..]))
    })
}

fn is_placeless_diagnostic(line: &str) -> bool {
    const OPENINGS: [&str; 7] =
        ["CLI: ", "*** ", "Error", "Warning", "Fatal Error", "Prover error", "Advisory: "];
    OPENINGS.iter().any(|opening| line.starts_with(opening))
}

fn related(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("Related location").or(text.strip_prefix("Related message"))?;
    Some(rest.trim_start_matches(':').trim_start())
}

/// Takes the prefix off a message. `None` is for mere information. Words that are not known are
/// an error, since that is the reading under which nothing is wrongly called proved.
fn severity(text: &str) -> Option<(Severity, &str)> {
    let text = text.trim_start_matches("CLI: ").trim_start_matches("*** ");
    Some(match text.split_once(": ") {
        Some(("Info", _)) => return None,
        Some(("Warning", message)) => (Severity::Warning, message),
        Some(("Error" | "error", message)) => (Severity::Error, message),
        Some((code, message)) if code.starts_with("Error BP") => (Severity::Error, message),
        _ => (Severity::Error, text),
    })
}
