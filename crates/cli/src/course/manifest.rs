//! `course.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use laurel_core::verify::{DafnyVersion, Options};
use laurel_course::{Freedom, Rung, Settings};
use serde::{Deserialize, Serialize};

pub(super) const NAME: &str = "course.toml";
pub(super) const FORMAT: u32 = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    pub(super) format: u32,
    pub(super) title: String,
    pub(super) id: Option<String>,
    pub(super) assessed: Option<bool>,
    pub(super) dafny: Option<String>,
    pub(super) resources: Option<u32>,
    pub(super) seconds: Option<u32>,
    pub(super) seed: Option<u32>,
    pub(super) ladder: Option<Rung>,
    pub(super) may_change: Option<Vec<Freedom>>,
    pub(super) options: Option<Options>,
    #[serde(default, rename = "exercise")]
    pub(super) exercises: Vec<Entry>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub(super) file: String,
    pub(super) solution: Option<String>,
    pub(super) title: Option<String>,
    pub(super) resources: Option<u32>,
    pub(super) ladder: Option<Rung>,
    pub(super) may_change: Option<Vec<Freedom>>,
    /// Each task's points, by its qualified name.
    pub(super) points: Option<BTreeMap<String, f64>>,
    /// Each task's written hints.
    pub(super) hints: Option<BTreeMap<String, Vec<String>>>,
    /// The tasks for which any true contract or definition earns the points.
    pub(super) any_contract: Option<Vec<String>>,
}

impl Manifest {
    pub(super) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let text = laurel_project::read(path)?;
        let Version { format } = toml::from_str(&text)?;
        ensure!(
            format <= FORMAT,
            "it is of format {format}, which needs a later version of Laurel"
        );
        Ok(toml::from_str(&text)?)
    }

    pub(super) fn settings(&self, entry: &Entry) -> Result<Settings> {
        let mut settings = Settings::default();
        let may_change = entry.may_change.as_ref().or(self.may_change.as_ref());
        settings.may_change = may_change.cloned().unwrap_or(settings.may_change);
        settings.ladder = entry.ladder.or(self.ladder).unwrap_or(settings.ladder);
        settings.dafny = self.dafny.as_deref().map(version).transpose()?;
        settings.options = self.options.clone().unwrap_or_default();
        let budget = &mut settings.budget;
        budget.resources = entry.resources.or(self.resources).or(budget.resources);
        (budget.seconds, budget.seed) = (self.seconds.or(budget.seconds), self.seed);
        ensure!(budget.resources != Some(0) && budget.seconds != Some(0), "a limit cannot be 0");
        Ok(settings)
    }
}

fn version(text: &str) -> Result<DafnyVersion> {
    let parts: Result<Vec<u32>, _> = text.split('.').map(str::parse).collect();
    match parts.as_deref() {
        Ok(&[major, minor, patch]) => Ok(DafnyVersion { major, minor, patch }),
        _ => Err(anyhow!("expected three numbers, such as 4.11.0")),
    }
    .with_context(|| format!("{text:?} is no version of Dafny"))
}
