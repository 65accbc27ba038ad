//! Running a command on files in a folder of their own.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{laurel, warm_laurel};

/// One of `tests/cases`, without its hints.
pub(crate) fn case(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/cases/{name}.dfy"));
    let text = fs::read_to_string(path).unwrap();
    text.split_inclusive('\n').filter(|line| !line.contains("// HINT")).collect()
}

pub(crate) struct Folder(pub(crate) TempDir);

#[derive(Debug)]
pub(crate) struct Ran {
    code: Option<i32>,
    pub(crate) stdout: String,
    stderr: String,
}

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = laurel();
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    #[track_caller]
    pub(crate) fn fix(&self, arguments: &str, code: i32) -> Ran {
        self.run(&format!("fix {arguments}"), code)
    }

    #[track_caller]
    pub(crate) fn run(&self, arguments: &str, code: i32) -> Ran {
        let output =
            warm_laurel().current_dir(&self.0).args(arguments.split(' ')).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        let ran = Ran { code: output.status.code(), stdout, stderr };
        assert_eq!(ran.code, Some(code), "{ran:#?}");
        ran
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn says(&self, words: &str) -> &Self {
        assert!(self.stderr.contains(words), "no {words:?} in:\n{}", self.stderr);
        self
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Each member as `name status`, and then what it leans on.
    pub(crate) fn members(&self) -> Vec<String> {
        let list = |value: &Value| value.as_array().unwrap().clone();
        let describe = |member: Value| {
            let reliances = list(&member["leans_on"]).into_iter().map(|it| it["message"].clone());
            let words =
                [member["name"].clone(), member["status"].clone()].into_iter().chain(reliances);
            words.map(|word| word.as_str().unwrap().to_owned()).collect::<Vec<_>>().join(" ")
        };
        let files = list(&self.json()["files"]);
        files.iter().flat_map(|file| list(&file["members"])).map(describe).collect()
    }
}
