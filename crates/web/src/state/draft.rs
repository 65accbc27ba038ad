//! A workspace as the browser stores it.

use laurel_core::source::SourceFile;
use laurel_core::verify::{DafnyVersion, Options};
use serde::{Deserialize, Serialize};

use super::encoding::{DiskFile, Encoding};
use super::workspace::{Change, Program, Workspace};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Draft {
    /// When it was last edited, in milliseconds since 1970.
    pub(crate) saved_at: u64,
    pub(crate) workspace: Workspace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("it was saved by a newer version of the playground")]
    Newer,
    #[error("it is damaged")]
    Damaged,
}

#[derive(Deserialize)]
struct Header {
    format: u32,
}

#[derive(Serialize, Deserialize)]
struct Format1 {
    format: u32,
    saved_at: u64,
    files: Vec<SourceFile>,
    active: usize,
    target: Option<String>,
    origin: Option<String>,
    dafny: Option<DafnyVersion>,
    options: Options,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    removed: Vec<DiskFile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    encodings: Vec<(String, Encoding)>,
}

impl Draft {
    pub(crate) fn encode(&self) -> String {
        let Workspace { program, removed, encodings, target, origin, active, .. } =
            self.workspace.clone();
        let Program { files, dafny, options } = Program::clone(&program);
        let (saved_at, removed) = (self.saved_at, removed.to_vec());
        let stored = Format1 {
            format: FORMAT,
            saved_at,
            files,
            active,
            target,
            origin,
            dafny,
            options,
            removed,
            encodings,
        };
        serde_json::to_string(&stored).expect("a draft is plain data")
    }

    pub(crate) fn decode(stored: &str) -> Result<Self, Unreadable> {
        let Header { format } = serde_json::from_str(stored).map_err(|_| Unreadable::Damaged)?;
        if format > FORMAT {
            return Err(Unreadable::Newer);
        }
        let Format1 {
            saved_at,
            files,
            active,
            target,
            origin,
            dafny,
            options,
            removed,
            encodings,
            ..
        } = serde_json::from_str(stored).map_err(|_| Unreadable::Damaged)?;
        let opened = Workspace::new(Program { files, dafny, options });
        let workspace = Workspace { removed: removed.into(), encodings, target, origin, ..opened }
            .changed(Change::Activate(active));
        Ok(Self { saved_at, workspace })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Browsers hold drafts like this one. It never changes.
    const SAMPLE: &str = include_str!("../../samples/draft-1.json");

    #[test]
    fn format_1_is_read_and_written_unchanged() {
        let draft = Draft::decode(SAMPLE).unwrap();
        assert_eq!(draft.workspace.file().name, "lib/sums.dfy");
        assert!(draft.workspace.program.files[0].text.ends_with("// café\r\n"));
        assert_eq!(draft.encode(), SAMPLE.trim_end());
    }

    #[test]
    fn newer_and_damaged_drafts_are_told_apart() {
        assert_eq!(Draft::decode(r#"{"format":2,"text":""}"#), Err(Unreadable::Newer));
        assert_eq!(Draft::decode(&SAMPLE[..60]), Err(Unreadable::Damaged));
    }

    #[test]
    fn an_active_file_that_is_missing_becomes_the_last() {
        let draft = Draft::decode(&SAMPLE.replace(r#""active":1"#, r#""active":9"#)).unwrap();
        assert_eq!(draft.workspace.active, 1);
    }
}
