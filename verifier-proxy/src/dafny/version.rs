//! Telling the versions of Dafny apart.

use laurel_core::verify::DafnyVersion;

/// Whether `version` is `major.minor` or later.
pub(super) fn since(version: DafnyVersion, major: u32, minor: u32) -> bool {
    (version.major, version.minor) >= (major, minor)
}
