//! From the names after `--member` to the members that they stand for.

use anyhow::{Result, bail};
use laurel_project::Project;
use laurel_syntax::{outline, parse};
use laurel_workspace::Selection;

/// Each of `names` is a qualified name or, failing that, the end of any number of them.
pub(crate) fn select(projects: &[Project], names: &[String]) -> Result<Selection> {
    if names.is_empty() {
        return Ok(Selection::everything());
    }
    let (mut known, mut unreadable) = (Vec::new(), None);
    for project in projects {
        for target in &project.targets {
            match project.index(target) {
                Ok(file) => known.extend(outline(&parse(&project.files[file].text))),
                Err(error) => unreadable = Some(error),
            }
        }
    }
    let known: Vec<&str> = known.iter().map(|declaration| &*declaration.name).collect();
    let mut chosen = Vec::new();
    for name in names {
        let found = matching(&known, name);
        if found.is_empty() {
            match unreadable {
                Some(error) => return Err(error),
                None => bail!("there is no member named {name}{}", suggestion(&known, name)),
            }
        }
        chosen.extend(found);
    }
    Ok(Selection::of(chosen))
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
