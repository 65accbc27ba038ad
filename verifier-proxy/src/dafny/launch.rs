//! The command that starts Dafny, in the sandbox or not.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use tempfile::TempDir;
use tokio::process::{ChildStdin, ChildStdout, Command};

use super::config::Limits;
use super::jit::JitProfiles;
use super::process::Process;
use super::sandbox::Sandbox;
use crate::install::Installation;

/// Settings of the runtimes under Dafny and Z3; see `docs/speed.md`. .NET reads its numbers as
/// hexadecimal.
const TUNING: [(&str, &str); 11] = [
    ("DOTNET_TieredPGO", "0"),
    ("DOTNET_gcConcurrent", "0"),
    ("DOTNET_GCgen0size", "4000000"),
    ("DOTNET_EnableWriteXorExecute", "0"),
    ("DOTNET_EnableDiagnostics", "0"),
    // Preparing to optimise costs a young process more than it gains. So calls are counted only
    // after a second in which nothing new was compiled, and a method is hot after 4,096, not 30.
    ("DOTNET_TC_CallCountingDelayMs", "3E8"),
    ("DOTNET_TC_CallCountThreshold", "1000"),
    // An idle thread that spins takes a core from Z3.
    ("DOTNET_ThreadPool_UnfairSemaphoreSpinLimit", "0"),
    // The language server of 4.3 blocks threads, and stalls for seconds when they run out.
    ("DOTNET_ThreadPool_ForceMinWorkerThreads", "10"),
    // Dafny 2 runs on Mono, which spends longer on inlining than one check gains by it.
    ("MONO_ENV_OPTIONS", "-O=-inline"),
    // A new Z3 otherwise spends most of a small proof in page faults.
    (
        "GLIBC_TUNABLES",
        "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x1000000:\
         glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x4000000",
    ),
];

pub(super) struct Launcher {
    installation: Installation,
    sandbox: Option<Sandbox>,
    heap_bytes: Option<usize>,
    profiles: JitProfiles,
}

impl Launcher {
    pub(super) fn new(
        installation: Installation,
        sandbox: Option<Sandbox>,
        limits: &Limits,
    ) -> Self {
        let heap_bytes = Some(limits.memory_bytes).filter(|&bytes| bytes != usize::MAX);
        Self { profiles: JitProfiles::of(&installation), installation, sandbox, heap_bytes }
    }

    pub(super) fn recording_into(self, folder: &Path) -> Self {
        Self { profiles: JitProfiles::Record(folder.to_owned()), ..self }
    }

    pub(super) fn z3(&self) -> Option<&Path> {
        self.installation.z3.as_deref()
    }

    /// Where a language server may write its log, which would otherwise go beside its binaries.
    pub(super) fn log_folder<'a>(&self, workspace: &'a Path) -> &'a Path {
        if self.sandbox.is_some() { Path::new("/tmp") } else { workspace }
    }

    pub(super) fn start(
        &self,
        workspace: TempDir,
        arguments: &[OsString],
    ) -> io::Result<(Process, ChildStdin, ChildStdout)> {
        let Installation { program, arguments: leading, environment, .. } = &self.installation;
        let mut command = match &self.sandbox {
            Some(sandbox) => sandbox.command(program, workspace.path()),
            None => Command::new(program),
        };
        command.args(leading).args(arguments).envs(environment.iter().cloned()).envs(TUNING);
        if let Some(dafny_command) = arguments.first() {
            self.profiles.apply(&mut command, dafny_command);
        }
        if let Some(bytes) = self.heap_bytes {
            command.env("DOTNET_GCHeapHardLimit", format!("{bytes:X}"));
        }
        Process::start(command, workspace).map_err(|error| {
            io::Error::new(error.kind(), format!("{} does not start: {error}", program.display()))
        })
    }
}
