//! The members that the user asked for.

use std::collections::HashSet;

use anyhow::{Result, bail};
use laurel_project::Project;
use laurel_syntax::{Declaration, outline, parse};

/// Qualified names, or `None` for every member.
pub(crate) struct Selection(Option<HashSet<String>>);

impl Selection {
    /// Each of `names` is a qualified name or, failing that, the end of any number of them.
    pub(crate) fn new(projects: &[Project], names: &[String]) -> Result<Self> {
        if names.is_empty() {
            return Ok(Self(None));
        }
        let (mut known, mut unreadable) = (Vec::new(), None);
        for (project, target) in projects.iter().flat_map(|p| p.targets.iter().map(move |t| (p, t)))
        {
            match project.index(target) {
                Ok(file) => known.extend(outline(&parse(&project.files[file].text))),
                Err(error) => unreadable = Some(error),
            }
        }
        let known: Vec<&str> = known.iter().map(|declaration| &*declaration.name).collect();
        let mut chosen = HashSet::new();
        for name in names {
            match (matching(&known, name), unreadable.take()) {
                (found, _) if !found.is_empty() => chosen.extend(found),
                (_, Some(error)) => return Err(error),
                (_, None) => bail!("there is no member named {name}{}", suggestion(&known, name)),
            }
        }
        Ok(Self(Some(chosen)))
    }

    pub(super) fn is_everything(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn members_of(&self, text: &str) -> Vec<Declaration> {
        let mut members = outline(&parse(text));
        members.retain(|member| self.0.as_ref().is_none_or(|names| names.contains(&member.name)));
        members
    }
}

fn matching(known: &[&str], name: &str) -> Vec<String> {
    if known.contains(&name) {
        return vec![name.to_owned()];
    }
    let ending = format!(".{name}");
    known.iter().filter(|known| known.ends_with(&ending)).map(|&known| known.to_owned()).collect()
}

fn suggestion(known: &[&str], name: &str) -> String {
    match similar::get_close_matches(name, known, 5, 0.0).join(", ") {
        nearest if nearest.is_empty() => nearest,
        nearest => format!("; the nearest names are {nearest}"),
    }
}

#[test]
fn a_full_name_wins_over_the_end_of_one() {
    let known = ["Sum", "Lists.Sum", "Lists.Max", "Trees.Max", "Trees.OnMax"];
    assert_eq!(matching(&known, "Sum"), ["Sum"]);
    assert_eq!(matching(&known, "Max"), ["Lists.Max", "Trees.Max"]);
    assert!(matching(&known, "Lists").is_empty());
}
