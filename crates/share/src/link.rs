//! A snapshot as the fragment of an address: `laurel<format>.<length>.<payload>`.
//!
//! The payload is the snapshot's JSON, compressed with zlib and written in URL-safe base 64. No
//! character of a fragment needs escaping. The length tells a link that was cut off from a damaged
//! one, and a link from the prose that follows it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use crate::bounds;
pub use crate::error::MOST_CHARACTERS;
use crate::error::{Error, LATEST_FORMAT, MOST_BYTES};
use crate::snapshot::Snapshot;

const PREFIX: &str = "laurel";
const BEST_COMPRESSION: u8 = 9;

/// The part of a link after `#`. A recording is abridged.
pub fn encode(snapshot: &Snapshot) -> Result<String, Error> {
    bounds::check(snapshot).map_err(Error::Invalid)?;
    let mut snapshot = snapshot.clone();
    if let Some(recording) = &mut snapshot.recording {
        recording.abridge();
    }
    let mut packed = compress_to_vec_zlib(snapshot.to_json()?.as_bytes(), BEST_COMPRESSION);
    // Only a whole group of three bytes can end in `-` or `_`, which chat and Markdown would leave
    // out of the link. zlib ignores what follows its checksum.
    if packed.len().is_multiple_of(3) {
        packed.push(0);
    }
    let payload = URL_SAFE_NO_PAD.encode(packed);
    match payload.len() {
        length if length > MOST_CHARACTERS => Err(Error::TooLong(length)),
        length => Ok(format!("{PREFIX}{}.{length}.{payload}", snapshot.format())),
    }
}

/// Reads the first link in `text`, whatever its host, whatever is around it, and however a mail
/// program has wrapped and quoted its lines.
pub fn decode(text: &str) -> Result<Snapshot, Error> {
    let unwrapped: String = text.chars().filter(|&c| !c.is_whitespace() && c != '>').collect();
    let (format, rest) = number(after_prefix(&unwrapped).ok_or(Error::NotALink)?)?;
    match u32::try_from(format) {
        Ok(1..=LATEST_FORMAT) => {}
        Ok(newer) if newer > LATEST_FORMAT => return Err(Error::Newer(newer)),
        _ => return Err(Error::Damaged),
    }
    let (length, rest) = number(rest)?;
    if length > MOST_CHARACTERS {
        return Err(Error::TooLong(length));
    }
    let present = rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"-_".contains(b));
    match present.count() {
        present if present < length => Err(Error::CutOff(Some((present, length)))),
        _ => unpack(&rest[..length]),
    }
}

/// Whether `text` is meant as a link, even if it is a broken one.
pub fn is_in(text: &str) -> bool {
    after_prefix(text).is_some()
}

/// A link that was put inside another, as mail scanners do, has its `#` escaped.
fn after_prefix(text: &str) -> Option<&str> {
    text.match_indices(PREFIX).find_map(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + PREFIX.len()..]);
        let starts_fragment = before.ends_with('#') || before.ends_with("%23");
        let has_format = after.is_empty() || after.starts_with(|c: char| c.is_ascii_digit());
        let is_bare = at == 0 && number(after).and_then(|(_, rest)| number(rest)).is_ok();
        (starts_fragment && has_format || is_bare).then_some(after)
    })
}

/// A number, and what follows the full stop after it.
fn number(text: &str) -> Result<(usize, &str), Error> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    match (digits.parse(), rest.strip_prefix('.')) {
        (Ok(number), Some(rest)) => Ok((number, rest)),
        _ if rest.is_empty() => Err(Error::CutOff(None)),
        _ => Err(Error::Damaged),
    }
}

fn unpack(payload: &str) -> Result<Snapshot, Error> {
    let packed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| Error::Damaged)?;
    let json = decompress_to_vec_zlib_with_limit(&packed, MOST_BYTES).map_err(|error| {
        if error.status == TINFLStatus::HasMoreOutput { Error::TooLarge } else { Error::Damaged }
    })?;
    let json = String::from_utf8(json).map_err(|_| Error::Damaged)?;
    let mut snapshot = Snapshot::from_json(&json)
        .map_err(|error| if error == Error::NotARecording { Error::Damaged } else { error })?;
    if let Some(recording) = &mut snapshot.recording {
        recording.restore();
    }
    Ok(snapshot)
}
