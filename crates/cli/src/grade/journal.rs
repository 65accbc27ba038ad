//! The grades of a run that is under way, from which the next run goes on if this one is stopped.
//!
//! Each line is one grade, under a digest of all that decides it. So a changed file, course, Dafny
//! or Laurel is graded again, and a line that a crash cut short is passed over.

use std::collections::HashMap;
use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use laurel_core::verify::DafnyVersion;
use laurel_course::{Exercise, Grade};
use ring::digest::{SHA256, digest};

pub(super) struct Journal {
    /// Without one, nothing is remembered.
    path: Option<PathBuf>,
    earlier: HashMap<String, Grade>,
    /// Stands for this build of Laurel and its Dafny.
    grader: String,
}

impl Journal {
    pub(super) fn open(path: Option<PathBuf>, dafny: DafnyVersion) -> Self {
        let bytes = path.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n');
        let earlier = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        let size = env::current_exe().and_then(fs::metadata).map_or(0, |program| program.len());
        Self { path, earlier, grader: format!("{} {size} {dafny}", env!("CARGO_PKG_VERSION")) }
    }

    pub(super) fn key(&self, exercise: &Exercise, text: &str) -> String {
        let all =
            serde_json::to_vec(&(&self.grader, exercise, text)).expect("an exercise is plain data");
        digest(&SHA256, &all).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub(super) fn earlier(&self, key: &str) -> Option<&Grade> {
        self.earlier.get(key)
    }

    pub(super) fn has_earlier_grades(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub(super) fn record(&self, key: &str, grade: &Grade) -> io::Result<()> {
        match &self.path {
            // The line break comes first, to end any line that was cut short.
            Some(path) => append(path, &format!("\n{}", serde_json::to_string(&(key, grade))?)),
            None => Ok(()),
        }
    }
}

fn append(path: &Path, text: &str) -> io::Result<()> {
    File::options().create(true).append(true).open(path)?.write_all(text.as_bytes())
}
