//! Finding and installing Dafny.

use std::ffi::OsString;
use std::path::PathBuf;

use laurel_core::verify::DafnyVersion;

/// A Dafny that was found and answered with its version.
#[derive(Clone, Debug)]
pub struct Installation {
    pub version: DafnyVersion,
    /// The executable: Dafny itself, a wrapper script, or the .NET runtime.
    pub program: PathBuf,
    /// Arguments that come before Dafny's own, such as the path of `Dafny.dll`.
    pub arguments: Vec<OsString>,
    /// Variables that the program needs.
    pub environment: Vec<(OsString, OsString)>,
    /// The Z3 to name on the command line, or `None` if Dafny finds its own.
    pub z3: Option<PathBuf>,
    /// The folders that hold the program, its runtime and Z3, as far as they are known. Empty for
    /// a Dafny that someone else installed.
    pub folders: Vec<PathBuf>,
}
