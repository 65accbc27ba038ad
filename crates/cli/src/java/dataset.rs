//! `laurel contracts dataset`: pairs of a method and its contract, for training a model.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use laurel_project::absolute;
use laurel_project::java::{Sources, methods};
use laurel_terminal::plain;
use laurel_terminal::stdout::print_or_save;
use serde::Serialize;

/// Collect the methods that have JML contracts, as JSON lines to train a model on
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder with a folder for each repository
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write the pairs here instead of printing them
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Leave this repository out; may be repeated
    #[arg(long, value_name = "NAME")]
    leave_out: Vec<String>,
    /// How many parts to split the repositories into
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    folds: u16,
}

#[derive(Serialize)]
struct Pair {
    format: u32,
    repository: String,
    file: String,
    name: String,
    method: String,
    contract: String,
    /// All of a repository's pairs have the same.
    fold: usize,
}

pub(crate) fn run(Arguments { folder, out, leave_out, folds }: Arguments) -> Result<ExitCode> {
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    let (sources, root) = (Sources::load(std::slice::from_ref(&folder))?, absolute(&folder)?);
    let inside =
        |file: usize| sources.paths[file].strip_prefix(&root).unwrap_or(&sources.paths[file]);
    for name in &leave_out {
        ensure!(
            (0..sources.paths.len()).any(|file| repository(inside(file)) == *name),
            "there is no repository {name} in {}",
            folder.display()
        );
    }
    let (project, mut seen, mut pairs, mut copies) =
        (&sources.project, HashSet::new(), Vec::new(), 0);
    for (file, id) in methods(project) {
        let (outline, repository) = (project.outline(id), repository(inside(file)));
        if !outline.has_body || outline.clauses.is_empty() || leave_out.contains(&repository) {
            continue;
        } else if !seen.insert(project.body_tokens(id)) {
            copies += 1;
            continue;
        }
        let lines: Vec<String> =
            outline.clauses.iter().map(|clause| format!("//@ {clause}")).collect();
        let file = inside(file).to_string_lossy().into_owned();
        pairs.push(Pair {
            format: 1,
            repository,
            file,
            name: outline.title,
            method: project.code(id),
            contract: lines.join("\n"),
            fold: 0,
        });
    }
    for problem in sources.problems() {
        eprintln!("warning: {}", plain(&problem));
    }
    ensure!(!pairs.is_empty(), "no method in {} has both a body and a contract", folder.display());
    let sizes = split(&mut pairs, folds.into());

    let lines: Vec<String> = pairs.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
    let text = lines.join("\n") + "\n";
    print_or_save(text, out.as_deref())?;
    eprintln!(
        "{} methods, after {copies} copies of a body were dropped. The folds hold {sizes:?}.\n",
        pairs.len()
    );
    print_statistics(&pairs);
    Ok(ExitCode::SUCCESS)
}

/// A file that is in no folder is in the repository `.`.
fn repository(file: &Path) -> String {
    let first = file.parent().and_then(|folder| folder.components().next());
    first.unwrap_or(Component::CurDir).as_os_str().to_string_lossy().into_owned()
}

/// Gives each repository, the largest first, to the fold that is smallest. Returns their sizes.
fn split(pairs: &mut [Pair], folds: usize) -> Vec<usize> {
    let mut repositories: BTreeMap<String, Vec<&mut Pair>> = BTreeMap::new();
    pairs
        .iter_mut()
        .for_each(|pair| repositories.entry(pair.repository.clone()).or_default().push(pair));
    let mut groups: Vec<_> = repositories.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut sizes = vec![0; folds];
    for group in groups {
        let fold = (0..folds).min_by_key(|fold| sizes[*fold]).expect("there is a fold");
        sizes[fold] += group.len();
        group.into_iter().for_each(|pair| pair.fold = fold);
    }
    sizes
}

/// Table 2 of the contracts paper, without the columns that only a code host knows.
fn print_statistics(pairs: &[Pair]) {
    let mut counts: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for pair in pairs {
        let [annotations, methods] = counts.entry(&pair.repository).or_default();
        (*annotations, *methods) = (*annotations + pair.contract.lines().count(), *methods + 1);
    }
    let columns =
        [0, 1].map(|column| summary(counts.values().map(|row| row[column] as f64).collect()));
    eprintln!(
        "{:<18}{:>16}{:>10}",
        format!("{} repositories", counts.len()),
        "JML annotations",
        "methods"
    );
    for (row, title) in [
        "Mean",
        "Std. deviation",
        "Minimum",
        "25th percentile",
        "Median",
        "75th percentile",
        "Maximum",
    ]
    .iter()
    .enumerate()
    {
        eprintln!("{title:<18}{:>16.1}{:>10.1}", columns[0][row], columns[1][row]);
    }
}

fn summary(mut values: Vec<f64>) -> [f64; 7] {
    values.sort_by(f64::total_cmp);
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance =
        values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
    let quantile = |share: f64| {
        let at = share * (count - 1.0);
        values[at as usize] + at.fract() * (values[at.ceil() as usize] - values[at as usize])
    };
    [
        mean,
        variance.sqrt(),
        quantile(0.0),
        quantile(0.25),
        quantile(0.5),
        quantile(0.75),
        quantile(1.0),
    ]
}
