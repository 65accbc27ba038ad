//! The files of an exported site, and the folder that they go in.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::page;

const INDEX: &str = "index.html";
/// static/script/offline.ts
const SERVICE_WORKER: &str = "offline.js";
/// Tells the page that it has no proxy, and a later export that the folder is its own.
const MARK: &str = r#"<meta name="laurel-static" />"#;

/// Each file's path, relative and with `/`, and its bytes.
pub(super) struct Site(BTreeMap<String, Vec<u8>>);

impl Site {
    /// The page in `folder`, or the embedded one.
    pub(super) fn of_page(folder: Option<&Path>) -> Result<Self> {
        ensure!(folder.is_some() || !page::FILES.is_empty(), page::MISSING);
        let mut files = match folder {
            Some(folder) => {
                read(folder).with_context(|| format!("cannot read {}", folder.display()))?
            }
            None => page::FILES.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect(),
        };
        ensure!(files.contains_key(SERVICE_WORKER), "the page has no {SERVICE_WORKER}");
        let index = files.get_mut(INDEX).with_context(|| format!("the page has no {INDEX}"))?;
        let html = str::from_utf8(index)?;
        ensure!(!html.contains(MARK), "--page names an export, where it needs a built page");
        let (head, rest) = html.split_once("</head>").context("the page has no head")?;
        *index = format!("{head}{MARK}</head>{rest}").into();
        Ok(Self(files))
    }

    pub(super) fn add(&mut self, path: String, text: String) {
        self.0.insert(path, text.into());
    }

    /// Files of the user's own in an earlier export's folder, such as a CNAME, are left alone.
    pub(super) fn write(mut self, folder: &Path) -> Result<()> {
        ensure_free(folder)?;
        self.brief_service_worker();
        // The marked file goes first, so that an interrupted export can be run again.
        let (index, others): (Vec<_>, Vec<_>) = self.0.iter().partition(|(name, _)| *name == INDEX);
        for (name, bytes) in index.into_iter().chain(others) {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&path, bytes))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    /// Tells it which files to store. The version changes its bytes whenever any file changes,
    /// which is how a browser learns of a new export.
    fn brief_service_worker(&mut self) {
        let script = self.0.remove(SERVICE_WORKER).unwrap_or_default();
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        let files: Vec<&String> = self.0.keys().collect();
        let site = json!({ "version": format!("{:x}", hasher.finish()), "files": files });
        let briefed = [format!("const site = {site};\n").into_bytes(), script].concat();
        self.0.insert(SERVICE_WORKER.into(), briefed);
    }
}

/// Refuses a folder that holds anything but an earlier export and hidden files, such as `.git`.
pub(super) fn ensure_free(folder: &Path) -> Result<()> {
    let mut entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        entries => {
            entries.with_context(|| format!("cannot use {} as a folder", folder.display()))?
        }
    };
    let is_export = fs::read_to_string(folder.join(INDEX)).is_ok_and(|html| html.contains(MARK));
    ensure!(
        is_export || entries.all(|entry| entry.is_ok_and(|entry| is_hidden(&entry))),
        "{} has other files in it; name a new or empty folder",
        folder.display()
    );
    Ok(())
}

/// A built page has no folders in it.
fn read(folder: &Path) -> std::io::Result<BTreeMap<String, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.path().is_file() && !is_hidden(&entry) {
            files.insert(entry.file_name().to_string_lossy().into(), fs::read(entry.path())?);
        }
    }
    Ok(files)
}

fn is_hidden(entry: &fs::DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}
