//! Unified diffs that `git apply` and `patch -p1` accept.

use std::io::{self, IsTerminal};
use std::path::Path;

use console::Style;
use laurel_project::{save, shown};
use serde::{Serialize, Serializer};
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops, udiff};

const CONTEXT_LINES: usize = 3;

/// The change to one file. It quotes the file's own bytes, which need not be valid UTF-8.
#[derive(Clone, Debug, Default)]
pub(crate) struct Diff(Vec<u8>);

impl Diff {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Diff {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&String::from_utf8_lossy(&self.0))
    }
}

/// Prints a run on standard output: as JSON, or else its diffs.
pub(crate) fn print_result<'a>(
    run: &impl Serialize,
    as_json: bool,
    diffs: impl Iterator<Item = &'a Diff>,
) -> anyhow::Result<()> {
    let output = match as_json {
        true => (serde_json::to_string_pretty(run)? + "\n").into_bytes(),
        false => diffs.flat_map(printable).collect(),
    };
    Ok(laurel_terminal::stdout::print(output)?)
}

/// The change from the text `old` to `new` in a file that has not been written yet.
pub(crate) fn unified(path: &Path, old: &str, new: &str) -> Diff {
    if old == new {
        return Diff::default();
    }
    match save::preview(path, old, new) {
        Ok(change) if !change.before.contains(&0) => {
            of_bytes(&shown(path), &change.before, &change.after)
        }
        // A link's file is not on disk, and the tools take UTF-16, with its zero bytes, for
        // binary data. The change in the text is still worth reading.
        _ => of_bytes(&shown(path), old.as_bytes(), new.as_bytes()),
    }
}

fn of_bytes(name: &str, old: &[u8], new: &[u8]) -> Diff {
    // Only LF ends a line for the tools that apply a diff. To them a CR is part of the text.
    let [old, new] =
        [old, new].map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let name = name.replace(std::path::MAIN_SEPARATOR, "/");
    let name = name.trim_start_matches('/');
    let mut diff = format!("--- {}\n+++ {}\n", header("a", name), header("b", name)).into_bytes();
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        diff.extend(format!("{}\n", udiff::UnifiedHunkHeader::new(&hunk)).bytes());
        for change in hunk.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            diff.push(match change.tag() {
                ChangeTag::Equal => b' ',
                ChangeTag::Delete => b'-',
                ChangeTag::Insert => b'+',
            });
            diff.extend(change.value());
            if !change.value().ends_with(b"\n") {
                diff.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    Diff(diff)
}

/// A name with a space ends at a tab, and one that would break the line is quoted.
fn header(side: &str, name: &str) -> String {
    let path = format!("{side}/{name}");
    if name.contains(['\n', '\t', '"', '\\']) {
        format!("{path:?}")
    } else if name.contains(' ') {
        path + "\t"
    } else {
        path
    }
}

/// One file's diff for standard output. A stranger's file may hold anything, so a terminal is
/// spared its control characters.
fn printable(diff: &Diff) -> Vec<u8> {
    let mut text = String::from_utf8_lossy(&diff.0).into_owned();
    if io::stdout().is_terminal() {
        text.retain(|c| !c.is_control() || c == '\n' || c == '\t');
    } else if !console::colors_enabled() {
        return diff.0.clone();
    }
    coloured(&text).into_bytes()
}

fn coloured(diff: &str) -> String {
    let paint = |(number, line): (usize, &str)| {
        let style = match line.chars().next() {
            _ if number < 2 => Style::new().bold(),
            Some('@') => Style::new().cyan(),
            Some('+') => Style::new().green(),
            Some('-') => Style::new().red(),
            _ => Style::new(),
        };
        format!("{}\n", style.apply_to(line))
    };
    diff.split_terminator('\n').enumerate().map(paint).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    #[test]
    fn git_applies_the_diff_byte_for_byte() {
        let folder = tempfile::tempdir().unwrap();
        let cases: [(&str, &[u8], &[u8]); 5] = [
            ("plain.dfy", b"a\n{\n}\n", b"a\n{\n  b;\n}\n"),
            ("é space.dfy", b"\xef\xbb\xbfa {\r\n}\r\n", b"\xef\xbb\xbfa {\r\n\tb;\r\n}\r\n"),
            ("unended.dfy", b"a { }", b"a { b; }"),
            ("lone-cr.dfy", b"a\r{\r}\nc\n", b"a\r{\r  b;\r}\nc\n"),
            ("stray.dfy", b"{ // caf\xe9\n}\n", b"{ // caf\xe9\n  b;\n}\n"),
        ];
        for (name, old, new) in cases {
            fs::write(folder.path().join(name), old).unwrap();
            fs::write(folder.path().join("change.diff"), of_bytes(name, old, new).0).unwrap();
            let mut git = Command::new("git");
            git.args(["apply", "--whitespace=nowarn", "change.diff"]).current_dir(&folder);
            assert!(git.status().unwrap().success(), "{name}");
            assert_eq!(fs::read(folder.path().join(name)).unwrap(), new);
        }
    }
}
