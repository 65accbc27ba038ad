//! The Dafny that a command runs.

use std::path::PathBuf;

use laurel_proxy::dafny::record_jit_profiles;
use laurel_proxy::install::{self, Installation};

/// Finds Dafny, installing it if there is none, and tells the user if it is the last resort.
pub async fn find(named: Option<PathBuf>) -> anyhow::Result<Installation> {
    let ensure = move || install::ensure(named.as_deref(), &|step| eprintln!("{step}"));
    let installation = tokio::task::spawn_blocking(ensure).await??;
    record_jit_profiles(&installation).await;
    if let Some(notice) = installation.notice() {
        eprintln!("{} {notice}", console::style("note:").for_stderr().yellow().bold());
    }
    Ok(installation)
}
