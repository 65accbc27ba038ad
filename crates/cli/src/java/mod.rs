//! Java on the command line: the commands for its contracts.

pub(crate) mod annotate;
pub(crate) mod check;
pub(crate) mod dataset;
mod openjml;
mod progress;
pub(crate) mod prove;

use anyhow::{Result, ensure};
use laurel_java::{MethodId, Project};
use laurel_project::java::methods;

/// The methods with these names, or with no names all of them, in the files that could be read.
fn chosen(project: &Project, names: &[String]) -> Result<Vec<MethodId>> {
    let is_named = |name: &str, id| {
        let title = project.title(id);
        let short = title.split('(').next().unwrap_or_default();
        [title.as_str(), short].iter().any(|own| *own == name || own.ends_with(&format!(".{name}")))
    };
    for name in names {
        ensure!(methods(project).any(|(_, id)| is_named(name, id)), "there is no method {name}");
    }
    let is_asked = |id| names.is_empty() || names.iter().any(|name| is_named(name, id));
    let readable = methods(project).filter(|(file, _)| project.syntax_error(*file).is_none());
    Ok(readable.map(|(_, id)| id).filter(|id| is_asked(*id)).collect())
}
