//! Laying a query out on disk, as a project for Dafny.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use laurel_core::source::SourceFile;
use laurel_core::verify::DafnyVersion;
use laurel_syntax::parse;
use serde::Serialize;
use tempfile::TempDir;
use toml::Table;

use super::output::name_on_disk;
use super::settings::Settings;

/// The files of one query in a folder of their own, which is removed when this is dropped.
///
/// No two queries share a path. That is what keeps a language server's word about one text from
/// being taken for its word about another.
pub(super) struct Scratch {
    folder: TempDir,
    dafny: DafnyVersion,
    has_libraries: bool,
    pub(super) name: String,
}

#[derive(Serialize)]
struct ProjectFile {
    includes: Vec<String>,
    options: Table,
}

impl Scratch {
    pub(super) fn new(
        parent: &Path,
        serial: usize,
        files: &[SourceFile],
        settings: &Settings,
    ) -> io::Result<Self> {
        let name = format!("laurel-program-{serial:08}");
        let folder = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir_in(parent)?;
        let has_libraries = settings.has_libraries();
        let scratch = Self { folder, dafny: settings.version, has_libraries, name };
        for file in files {
            let path = scratch.path(file);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, &*scratch.text(file, files))?;
        }
        Ok(scratch)
    }

    pub(super) fn path(&self, file: &SourceFile) -> PathBuf {
        self.folder.path().join(name_on_disk(file, self.dafny))
    }

    /// What Dafny is given of one of `files`.
    pub(super) fn text<'a>(&self, file: &'a SourceFile, files: &[SourceFile]) -> Cow<'a, str> {
        // Not every version of Dafny steps over a byte order mark.
        let text = file.text.strip_prefix('\u{feff}').unwrap_or(&file.text);
        if self.has_libraries {
            Cow::Owned(without_library_includes(&file.name, text, files))
        } else {
            Cow::Borrowed(text)
        }
    }

    /// Writes the project file that makes `files` one program with these options.
    pub(super) fn write_project(
        &self,
        files: &[SourceFile],
        options: Table,
    ) -> io::Result<PathBuf> {
        let includes = files.iter().map(|file| file.name.clone()).collect();
        let project = ProjectFile { includes, options };
        let path = self.folder.path().join("dfyconfig.toml");
        fs::write(&path, toml::to_string(&project).map_err(io::Error::other)?)?;
        Ok(path)
    }
}

/// Puts spaces for each relative `include` that names none of `files`, and so names a library's
/// file. That is not in the scratch folder, and Dafny has it already. No line or column moves.
fn without_library_includes(name: &str, text: &str, files: &[SourceFile]) -> String {
    let mut result = text.to_owned();
    for include in parse(text).includes.iter().rev() {
        let written = Path::new(&include.path);
        let target = inside_folder(&Path::new(name).with_file_name(written));
        let is_own = files.iter().any(|file| target.as_deref() == Some(Path::new(&file.name)));
        if written.is_absolute() || is_own {
            continue;
        }
        let mut blank = String::new();
        for character in text[include.span].chars() {
            match character {
                '\r' | '\n' => blank.push(character),
                _ => blank.push_str(&" ".repeat(character.len_utf16())),
            }
        }
        result.replace_range(include.span.range(), &blank);
    }
    result
}

/// A relative path without its `.` and `..`, unless it leaves the folder that it starts from.
fn inside_folder(path: &Path) -> Option<PathBuf> {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::ParentDir => {
                parts.pop()?;
            }
            Component::CurDir => {}
            _ => parts.push(part),
        }
    }
    Some(parts.into_iter().collect())
}

#[test]
fn only_includes_from_outside_the_query_are_blanked_and_nothing_moves() {
    let files = ["src/a.dfy", "b.dfy"].map(|name| SourceFile::new(name, ""));
    let text = "include \"../b.dfy\" include\r\n\"é.dfy\" lemma L() {}";
    assert_eq!(
        without_library_includes("src/a.dfy", text, &files),
        "include \"../b.dfy\"        \r\n        lemma L() {}"
    );
}
