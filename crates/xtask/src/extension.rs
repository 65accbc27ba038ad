//! The extension for VS Code.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use laurel_provision::run;

use crate::page::npm::{self, Packages};
use crate::workspace::{root, step, target};

const FOLDER: &str = "editors/vscode";

/// Checks its types, bundles it, and packs it under the workspace's version.
pub(crate) fn build() -> Result<PathBuf> {
    npm::install_in(FOLDER, Packages::ToTest)?;
    step("Packing the extension for VS Code");
    let (packages, version) = (target()?.join("package"), env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(&packages)?;
    let vsix = packages.join(format!("laurel-{version}.vsix"));
    run(npm::script("package")
        .current_dir(root().join(FOLDER))
        .args([version, "--out"])
        .arg(&vsix))?;
    Ok(vsix)
}
