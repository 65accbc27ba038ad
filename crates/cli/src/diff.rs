//! Unified diffs that `git apply` and `patch -p1` accept.

use std::io::{self, IsTerminal};

use console::Style;
use similar::{ChangeTag, TextDiff};

use crate::fix::terminal::plain;

/// The change from `old` to `new` in the file `name`. Empty if there is none.
pub(crate) fn unified(name: &str, old: &str, new: &str) -> String {
    if old == new {
        return String::new();
    }
    // Only LF ends a line for the tools that apply a diff. To them a CR is part of the text.
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let name = name.replace(std::path::MAIN_SEPARATOR, "/");
    let name = name.trim_start_matches('/');
    let mut diff = format!("--- {}\n+++ {}\n", header("a", name), header("b", name));
    for hunk in TextDiff::from_slices(&old, &new).unified_diff().iter_hunks() {
        diff += &format!("{}\n", hunk.header());
        for change in hunk.iter_changes() {
            diff.push(match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            });
            diff += change.value();
            if !change.value().ends_with('\n') {
                diff += "\n\\ No newline at end of file\n";
            }
        }
    }
    diff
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
pub(crate) fn printable(diff: &str) -> String {
    if io::stdout().is_terminal() { coloured(&plain(diff)) } else { coloured(diff) }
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
        for (name, old, new) in [
            ("plain.dfy", "a\n{\n}\n", "a\n{\n  b;\n}\n"),
            ("é space.dfy", "\u{feff}a {\r\n}\r\n", "\u{feff}a {\r\n\tb;\r\n}\r\n"),
            ("unended.dfy", "a { }", "a { b; }"),
            ("lone-cr.dfy", "a\r{\r}\nc\n", "a\r{\r  b;\r}\nc\n"),
        ] {
            fs::write(folder.path().join(name), old).unwrap();
            fs::write(folder.path().join("change.diff"), unified(name, old, new)).unwrap();
            let mut git = Command::new("git");
            git.args(["apply", "--whitespace=nowarn", "change.diff"]).current_dir(&folder);
            assert!(git.status().unwrap().success(), "{name}");
            assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), new);
        }
    }
}
