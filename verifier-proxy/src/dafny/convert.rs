//! One Dafny process that translates a program to JavaScript, or formats a file.
//!
//! Nothing that it writes is run on this machine.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use laurel_api::Conversion;
use laurel_core::source::SourceFile;
use laurel_core::verify::VerifierError;
use laurel_syntax::lex;
use tokio::io::AsyncReadExt;
use tokio::time::Instant;

use super::admission::refusal;
use super::config::Limits;
use super::job::unavailable;
use super::launch::Launcher;
use super::output::{Item, Places, TextReader};
use super::process::workspace;
use super::sandbox::OUTPUT;
use super::scratch::Scratch;
use super::settings::Settings;
use super::version::since;

/// The options that decide how a program is read, as against how it is proved.
const READING: [&str; 3] = ["function-syntax", "unicode-char", "standard-libraries"];
const BOM: char = '\u{feff}';

pub(super) async fn convert(
    launcher: &Launcher,
    settings: &Settings,
    limits: &Limits,
    files: &[SourceFile],
    into: Conversion,
) -> Result<String, VerifierError> {
    let workspace = workspace().map_err(unavailable)?;
    let scratch = Scratch::new(workspace.path(), 0, files, settings).map_err(unavailable)?;
    let output = workspace.path().join(OUTPUT);
    let script = output.join("program.js");
    let arguments = if into == Conversion::Formatted {
        let file = scratch.path(&files[0]).into();
        let syntax = settings.flag("function-syntax").map(OsString::from);
        ["format".into(), file, "--print".into()].into_iter().chain(syntax).collect()
    } else {
        fs::create_dir(&output).map_err(unavailable)?;
        translation_arguments(settings, &scratch, files, into, &script)
    };

    let (mut process, _, stdout) = launcher.start(workspace, &arguments).map_err(unavailable)?;
    let (mut printed, mut stdout) = (Vec::new(), stdout.take(limits.output_bytes as u64));
    tokio::select! {
        read = stdout.read_to_end(&mut printed) => read.map_err(unavailable)?,
        why = process.watch(limits, Instant::now() + limits.deadline, None) => {
            return Err(VerifierError::Refused(format!("Dafny was stopped: {why}.")));
        }
    };
    let printed = within(limits, printed)?;
    let exit = process.exit().await;

    let places = Places::new(&scratch.name, files, settings.version);
    let failure = || failure(&places, files, &format!("{printed}\n{}", exit.stderr));
    match into {
        Conversion::Formatted => formatted(&files[0].text, &printed).ok_or_else(failure),
        _ if exit.code != Some(0) => Err(failure()),
        _ => {
            let bytes = read_plain_file(&script, limits.output_bytes).map_err(unavailable)?;
            // The message of each `expect` has its file's path in it.
            Ok(places.shorten_paths(&within(limits, bytes)?))
        }
    }
}

fn translation_arguments(
    settings: &Settings,
    scratch: &Scratch,
    files: &[SourceFile],
    into: Conversion,
    script: &Path,
) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = vec!["translate".into(), "js".into()];
    arguments.extend(files.iter().map(|file| scratch.path(file).into()));
    arguments.extend(["--no-verify", "--include-runtime", "--show-snippets=false"].map(Into::into));
    arguments.extend(["--output".into(), script.into()]);
    let chosen = READING.iter().chain(&["solver-path"]).filter_map(|name| settings.flag(name));
    arguments.extend(chosen.map(Into::into));
    if since(settings.version, 4, 5) {
        arguments.push("--allow-warnings".into());
    }
    if into == Conversion::Tests {
        arguments.push("--include-test-runner".into());
    }
    arguments
}

/// What the formatter printed, if it is the same program. It prints its errors in the same place.
fn formatted(original: &str, printed: &str) -> Option<String> {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        lex(text).into_iter().map(|token| &text[token.span])
    }
    let mark = if original.starts_with(BOM) { BOM.to_string() } else { String::new() };
    words(original).eq(words(printed)).then(|| mark + printed)
}

/// Dafny's first error, in the names that the user knows.
fn failure(places: &Places<'_>, files: &[SourceFile], printed: &str) -> VerifierError {
    let mut reader = TextReader::new(places);
    let mut items: Vec<Item> = printed.lines().flat_map(|line| reader.read(line)).collect();
    items.extend(reader.finish());
    for item in items {
        if let Item::Diagnostic(error) = item
            && error.is_error()
        {
            return match error.location {
                Some(at) => {
                    refusal(&files[at.file], at.span.start, error.message.trim_end_matches('.'))
                }
                None => VerifierError::Refused(error.message),
            };
        }
    }
    let opening: Vec<&str> = printed.lines().filter(|line| !line.is_empty()).take(3).collect();
    let words = places.shorten_paths(&opening.join(" "));
    VerifierError::Refused(format!("Dafny could not do that. It says: {words}"))
}

/// Whatever ran in the sandbox could have left a link here, to a file that it cannot read itself.
fn read_plain_file(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    if !path.symlink_metadata()?.is_file() {
        return Err(io::Error::other("its translation is not a plain file"));
    }
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// `bytes` were read up to the limit on output, so that many means that there were more.
fn within(limits: &Limits, bytes: Vec<u8>) -> Result<String, VerifierError> {
    if bytes.len() >= limits.output_bytes {
        let message = format!("Dafny wrote more than the limit of {} bytes.", limits.output_bytes);
        return Err(VerifierError::Refused(message));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
