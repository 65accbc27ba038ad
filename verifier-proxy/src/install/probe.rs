//! Learning the version of a Dafny that someone else installed.

use std::fs;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use laurel_core::verify::DafnyVersion;

const DEADLINE: Duration = Duration::from_secs(60);

/// The version of `program`, without starting it where its files tell.
///
/// An answer is never remembered: a wrapper script stays the same while what it starts is upgraded.
pub(super) fn version_of(program: &Path) -> Result<DafnyVersion> {
    version_of_release(program).map_or_else(|| ask(|| Command::new(program)), Ok)
}

/// Starts Dafny and reads its version. Dafny 2 knows only the old form of the flag.
pub(super) fn ask(command: impl Fn() -> Command) -> Result<DafnyVersion> {
    let reply = printed(command().arg("--version"))?;
    if let Some(version) = parse_reply(&reply) {
        return Ok(version);
    }
    if let Some(version) = parse_reply(&printed(command().arg("/version"))?) {
        return Ok(version);
    }
    match reply.lines().find(|line| !line.trim().is_empty()) {
        Some(line) => bail!("asked for its version, it printed: {line}"),
        None => bail!("asked for its version, it printed nothing"),
    }
}

/// Reads `4.11.0`, `4.11.0+commit` or `2.3.0.10506`.
pub(super) fn parse_version(text: &str) -> Option<DafnyVersion> {
    let mut numbers = text.split(['.', '+', '-']).map(|number| number.parse().ok());
    Some(DafnyVersion { major: numbers.next()??, minor: numbers.next()??, patch: numbers.next()?? })
}

/// The makers' release keeps a list of its assemblies beside its `dafny`.
fn version_of_release(program: &Path) -> Option<DafnyVersion> {
    let program = program.canonicalize().ok().filter(|program| program.ends_with("dafny"))?;
    let list: serde_json::Value =
        serde_json::from_slice(&fs::read(program.with_file_name("Dafny.deps.json")).ok()?).ok()?;
    list["libraries"]
        .as_object()?
        .keys()
        .find_map(|library| parse_version(library.strip_prefix("DafnyCore/")?))
}

fn parse_reply(reply: &str) -> Option<DafnyVersion> {
    reply
        .lines()
        .find_map(|line| parse_version(line.to_lowercase().trim().trim_start_matches("dafny ")))
}

/// All that the command prints, whatever its exit status. A file takes the output, since a pipe
/// would be held open by any child that the program leaves behind.
fn printed(command: &mut Command) -> Result<String> {
    let mut file = tempfile::tempfile()?;
    let mut child =
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file.try_clone()?).spawn()?;
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > DEADLINE {
            child.kill()?;
            child.wait()?;
            bail!("it did not tell its version within {} seconds", DEADLINE.as_secs());
        }
        thread::sleep(Duration::from_millis(5));
    }
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_of_each_version_are_read() {
        let read = |reply| parse_reply(reply).map(|version| version.to_string());
        assert_eq!(read("4.11.0+fcb2042d6d043a2634f0854338c08feeaaaf4ae2\n").unwrap(), "4.11.0");
        assert_eq!(read("a wrapper's greeting\r\n4.3.0\r\n").unwrap(), "4.3.0");
        assert_eq!(
            read("Dafny 2.3.0.10506\n*** Error: '/version': Filename extension").unwrap(),
            "2.3.0"
        );
        assert_eq!(read("Python 3.11.7"), None);
        assert_eq!(read("Dafny: Error: unknown switch: --version"), None);
    }

    #[test]
    fn a_release_is_not_started_to_learn_its_version() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("dafny"), "not a program").unwrap();
        let list = r#"{"libraries": {"Boogie/3.4.3": {}, "DafnyCore/4.10.0": {}}}"#;
        fs::write(folder.path().join("Dafny.deps.json"), list).unwrap();
        assert_eq!(version_of(&folder.path().join("dafny")).unwrap().to_string(), "4.10.0");
    }
}
