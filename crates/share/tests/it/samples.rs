//! People have stored links and files like those in `samples/`. Never change them: add a format.

use laurel_core::source::SourceFile;
use laurel_share::{Snapshot, link};

use crate::support::{TEXT, everything};

const FILE: &str = include_str!("../../samples/recording-1.json");
const LINK_WITH_RUN: &str = include_str!("../../samples/link-with-run-1.txt");
const LINK: &str = include_str!("../../samples/link-1.txt");
const JAVA_LINK: &str = include_str!("../../samples/link-2.txt");

#[test]
fn a_file_of_format_1_is_read_and_written_unchanged() {
    assert_eq!(Snapshot::from_json(FILE), Ok(everything()));
    assert_eq!(everything().to_json().unwrap(), FILE.trim_end());
}

#[test]
fn links_of_format_1_open() {
    assert_eq!(link::decode(LINK).unwrap().files, [SourceFile::new("a.dfy", TEXT)]);
    assert_eq!(link::decode(LINK_WITH_RUN), Ok(everything()));
}

#[test]
fn a_link_of_format_2_opens_and_only_java_needs_that_format() {
    let till = "// café\r\nclass Till {\r\n\t//@ ensures \\result == 1;\r\n\tint one() { return 1; }\r\n}\r\n";
    let java = Snapshot::new(vec![
        SourceFile::new("Till.java", till),
        SourceFile::new("shop/Coin.java", "package shop;\nclass Coin {}\n"),
    ]);
    assert_eq!(link::decode(JAVA_LINK).as_ref(), Ok(&java));
    assert!(link::encode(&java).unwrap().starts_with("laurel2."));
    assert!(link::encode(&everything()).unwrap().starts_with("laurel1."));
}
