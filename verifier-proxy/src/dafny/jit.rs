//! Profiles of what .NET compiles while Dafny starts.
//!
//! Dafny ships as bytecode, and compiling that is most of a small run. Given the profile of an
//! earlier run, .NET compiles the same methods ahead of need, on another core.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use crate::install::Installation;

#[derive(Clone)]
pub(super) enum JitProfiles {
    None,
    Play(PathBuf),
    /// A process writes its profile when it exits, and not if it is killed.
    Record(PathBuf),
}

impl JitProfiles {
    /// The profiles that were recorded for this Dafny, if there are any.
    pub(super) fn of(installation: &Installation) -> Self {
        folder(installation).filter(|folder| folder.is_dir()).map_or(Self::None, Self::Play)
    }

    /// Each of Dafny's commands has a profile of its own.
    pub(super) fn apply(&self, command: &mut Command, dafny_command: &OsStr) {
        if let Self::Play(folder) | Self::Record(folder) = self {
            command.env("DOTNET_MultiCoreJitProfile", folder.join(dafny_command));
        }
        if let Self::Play(_) = self {
            command.env("DOTNET_MultiCoreJitNoProfileGather", "1");
        }
    }
}

/// Has `run` fill the folder of profiles, unless that has been done or the Dafny is someone else's.
///
/// Profiles only save time, so a failure is no error, and is not tried again.
pub(super) async fn record_once(installation: &Installation, run: impl AsyncFnOnce(&Path)) {
    let Some(folder) = folder(installation).filter(|folder| !folder.exists()) else { return };
    let Some(Ok(draft)) = folder.parent().map(tempfile::tempdir_in) else { return };
    run(draft.path()).await;
    // Of two processes that race, one loses here.
    fs::rename(draft.path(), folder).ok();
}

fn folder(installation: &Installation) -> Option<PathBuf> {
    Some(installation.folders.first()?.join("jit-profiles"))
}
