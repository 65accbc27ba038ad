//! SHA-256 digests of archives, and the lists of them that `sha256sum` writes.

use std::fs::File;
use std::io::{self, Read, Seek};

use ring::digest::{SHA256, digest};

/// The digests of the makers' archives, as far as public sources have them. `docs/installing.md`
/// says where they come from.
const PINNED: &str = include_str!("SHA256SUMS");

pub(super) fn pinned(name: &str) -> Option<&'static str> {
    listed(PINNED, name)
}

/// The digest that a list gives for the file `name`.
pub(super) fn listed<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    let mut entries =
        list.trim_start_matches('\u{feff}').lines().filter_map(|line| line.split_once(' '));
    let is_named =
        |file: &str| file.trim().trim_start_matches('*').trim_start_matches("./") == name;
    entries.find(|(_, file)| is_named(file)).map(|(digest, _)| digest)
}

/// The digest of a whole file, in lower-case hexadecimal.
pub(super) fn of(mut file: &File) -> io::Result<String> {
    file.rewind()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(digest(&SHA256, &bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_however_it_was_saved() {
        let list = "\u{feff}01  a.zip\r\n02 *b.zip\r\n\r\n03  ./c.zip\n04  old-d.zip";
        let found = ["a.zip", "b.zip", "c.zip", "d.zip"].map(|name| listed(list, name));
        assert_eq!(found, [Some("01"), Some("02"), Some("03"), None]);
    }
}
