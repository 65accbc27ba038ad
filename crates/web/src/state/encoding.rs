//! How a file was stored on disk, so that a download has the bytes that were opened.
//!
//! Nothing here reads a file: the browser has turned the bytes into text already.

use laurel_core::source::SourceFile;
use serde::{Deserialize, Serialize};

/// What a decoder puts where the bytes are no character.
const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Encoding {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
    /// UTF-8 but for some bytes. These are the words that hold them, in order.
    StrayBytes(Vec<Vec<u8>>),
}

/// A file with the way to write it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DiskFile {
    pub(crate) file: SourceFile,
    pub(crate) encoding: Encoding,
}

impl From<SourceFile> for DiskFile {
    fn from(file: SourceFile) -> Self {
        Self { file, encoding: Encoding::Utf8 }
    }
}

impl Encoding {
    /// The encoding in which `text` is written as `bytes` again.
    pub(crate) fn restoring(text: &str, bytes: &[u8]) -> Self {
        for encoding in [Self::Utf8, Self::Utf16Le, Self::Utf16Be] {
            if encoding.encode(text) == bytes {
                return encoding;
            }
        }
        let words = bytes.split(u8::is_ascii_whitespace);
        let stray = words.filter(|word| String::from_utf8_lossy(word).contains(REPLACEMENT));
        Self::StrayBytes(stray.map(Vec::from).collect())
    }

    pub(crate) fn encode(&self, text: &str) -> Vec<u8> {
        let utf16 = |bytes_of: fn(u16) -> [u8; 2]| {
            "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes_of).collect()
        };
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Le => utf16(u16::to_le_bytes),
            Self::Utf16Be => utf16(u16::to_be_bytes),
            Self::StrayBytes(words) => with_stray_words(text, words),
        }
    }
}

/// A word that still reads as it did gets its bytes back. Several words may read alike, so each is
/// used once, in order.
fn with_stray_words(text: &str, stray: &[Vec<u8>]) -> Vec<u8> {
    let is_space = |c: char| c.is_ascii_whitespace();
    let mut unused: Vec<&Vec<u8>> = stray.iter().collect();
    let mut bytes = Vec::new();
    for piece in text.split_inclusive(is_space) {
        let word = piece.trim_end_matches(is_space);
        if word.contains(REPLACEMENT)
            && let Some(index) = unused.iter().position(|old| String::from_utf8_lossy(old) == word)
        {
            bytes.extend_from_slice(unused.remove(index));
            bytes.extend_from_slice(&piece.as_bytes()[word.len()..]);
        } else {
            bytes.extend_from_slice(piece.as_bytes());
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stray_bytes_survive_an_edit_even_on_their_own_line() {
        let bytes = b"// d\xe9j\xe0 \xc3\xa9\r\nlemma L() { } // \x93a\x94 \x91a\x92";
        let text = String::from_utf8_lossy(bytes);
        let encoding = Encoding::restoring(&text, bytes);
        assert_eq!(encoding.encode(&text), bytes);
        assert_eq!(
            encoding.encode(&text.replace("{ }", "{ assert true; }")),
            b"// d\xe9j\xe0 \xc3\xa9\r\nlemma L() { assert true; } // \x93a\x94 \x91a\x92"
        );
    }

    #[test]
    fn utf_16_keeps_its_byte_order() {
        assert_eq!(Encoding::restoring("é", b"\xff\xfe\xe9\0").encode("a"), b"\xff\xfea\0");
        assert_eq!(Encoding::restoring("é", b"\xfe\xff\0\xe9").encode("a"), b"\xfe\xff\0a");
        assert_eq!(Encoding::restoring("\u{feff}é", "\u{feff}é".as_bytes()), Encoding::Utf8);
    }
}
