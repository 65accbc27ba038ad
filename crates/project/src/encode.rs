//! From changed text back to bytes, with every byte outside the change as it was.

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::source::decode;

/// The bytes of a file that held `original`, once its text is `text`.
pub(crate) fn with_text(original: &[u8], text: &str) -> Result<Vec<u8>> {
    let (old, encoding, is_malformed) = UTF_8.decode(original);
    let (mark, body) = original.split_at(mark_length(original));
    let mut bytes = mark.to_vec();
    if is_malformed {
        // The text no longer says what the malformed bytes were, so they are copied.
        let old: Vec<char> = old.chars().collect();
        let new: Vec<char> = text.chars().collect();
        let starts = character_starts(encoding, body, &old);
        for step in capture_diff_slices(Algorithm::Myers, &old, &new) {
            let (tag, in_old, in_new) = step.as_tag_tuple();
            if tag == DiffTag::Equal {
                bytes.extend(&body[starts[in_old.start]..starts[in_old.end]]);
            } else {
                bytes.extend(encode(encoding, &String::from_iter(&new[in_new])));
            }
        }
    } else {
        bytes.extend(encode(encoding, text));
    }
    ensure!(
        decode(&bytes) == text,
        "the change would give another meaning to bytes that are not valid {}; \
         save the file as UTF-8 first",
        encoding.name()
    );
    Ok(bytes)
}

/// How many bytes the byte order mark takes, if there is one.
fn mark_length(bytes: &[u8]) -> usize {
    Encoding::for_bom(bytes).map_or(0, |(_, length)| length)
}

/// `encoding_rs` reads UTF-16, but by design does not write it.
fn encode(encoding: &'static Encoding, text: &str) -> Vec<u8> {
    if encoding == UTF_8 {
        text.as_bytes().to_vec()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }
}

/// Where each of the characters decoded from `body` starts in it, and then where it ends.
fn character_starts(encoding: &'static Encoding, body: &[u8], characters: &[char]) -> Vec<usize> {
    let mut starts = Vec::with_capacity(characters.len() + 1);
    let mut offset = 0;
    if encoding == UTF_8 {
        for chunk in body.utf8_chunks() {
            starts.extend(chunk.valid().char_indices().map(|(start, _)| offset + start));
            offset += chunk.valid().len();
            if !chunk.invalid().is_empty() {
                starts.push(offset);
                offset += chunk.invalid().len();
            }
        }
    } else {
        // A lone surrogate is one unit long, like the U+FFFD that stands for it.
        for character in characters {
            starts.push(offset);
            offset += 2 * character.len_utf16();
        }
    }
    starts.push(body.len());
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf8_keeps_its_mark_and_stray_bytes() {
        let cases: [(&[u8], &str, &[u8]); 5] = [
            (b"\xef\xbb\xbfa\r\n", "b a\r\n", b"\xef\xbb\xbfb a\r\n"),
            (b"{} // caf\xe9\n", "{ \u{e9} } // caf\u{fffd}\n", b"{ \xc3\xa9 } // caf\xe9\n"),
            (b"a // \x93\nb // \x94\n", "b // \u{fffd}\n", b"b // \x94\n"),
            (b"\xef\xbf\xbd \xe2\x82 x", "\u{fffd} y \u{fffd} x", b"\xef\xbf\xbd y \xe2\x82 x"),
            (b"a \xe9", "a \u{fffd}\nb", b"a \xe9\nb"),
        ];
        for (original, text, expected) in cases {
            assert_eq!(with_text(original, text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn utf16_keeps_its_byte_order_and_lone_surrogates() {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let file = |units: &[u16]| units.iter().copied().flat_map(to_bytes).collect::<Vec<_>>();
            assert_eq!(
                with_text(&file(&[0xfeff, 0x61]), "😀a").unwrap(),
                file(&[0xfeff, 0xd83d, 0xde00, 0x61])
            );
            assert_eq!(
                with_text(&file(&[0xfeff, 0xd83d, 0xde00, 0xd800, 0x61]), "😀b\u{fffd}a").unwrap(),
                file(&[0xfeff, 0xd83d, 0xde00, 0x62, 0xd800, 0x61])
            );
        }
    }

    #[test]
    fn a_change_that_would_join_stray_bytes_is_refused() {
        let error = with_text(b"\xc3 \xa9", "\u{fffd}\u{fffd}").unwrap_err();
        assert!(error.to_string().contains("not valid UTF-8"), "{error}");
    }
}
