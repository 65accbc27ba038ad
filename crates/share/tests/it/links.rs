use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use laurel_core::source::SourceFile;
use laurel_share::link::{MOST_CHARACTERS, decode, encode, is_in};
use laurel_share::{Address, Error, Snapshot};
use miniz_oxide::deflate::compress_to_vec_zlib;
use proptest::prelude::*;

use crate::support::{TEXT, everything, program, seeded};

/// A link with any bytes in it, as `encode` would refuse to make.
fn forged(json: &[u8]) -> String {
    let payload = URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(json, 1));
    format!("#laurel1.{}.{payload}", payload.len())
}

#[test]
fn a_link_is_found_in_whatever_surrounds_it() {
    let fragment = encode(&program(TEXT)).unwrap();
    let link = format!("https://laurel1.example/laurel/?view=embed#{fragment}");
    let lines: Vec<&str> =
        link.as_bytes().chunks(7).map(|line| str::from_utf8(line).unwrap()).collect();
    for text in [
        fragment.clone(),
        format!("  <{link}>\n"),
        format!("See #laurels and [this]({link})."),
        format!("{link} thanks"),
        format!("{link}?utm_source=mail"),
        format!("> > {}", lines.join("\r\n> > ")),
        format!("https://scanner.example/?url=http%3A%2F%2Flocalhost%2F%23{fragment}&data=1"),
    ] {
        assert_eq!(decode(&text), Ok(program(TEXT)), "{text}");
    }
}

#[test]
fn paths_and_other_addresses_are_not_links() {
    for text in ["", "laurel1.dfy", "laurel", "a#laurel.dfy", "https://example.org/#top"] {
        assert!(!is_in(text), "{text}");
        assert_eq!(decode(text), Err(Error::NotALink));
    }
}

#[test]
fn a_link_cut_anywhere_is_said_to_be_cut_off() {
    let link = format!("#{}", encode(&everything()).unwrap());
    for end in "#laurel".len()..link.len() {
        assert!(matches!(decode(&link[..end]), Err(Error::CutOff(_))), "{end}");
    }
    assert_eq!(
        decode("#laurel1.300.abcd…").unwrap_err().to_string(),
        "The link is cut off: 4 of its 300 characters are here. Copy all of it, or ask for it again."
    );
}

#[test]
fn a_newer_format_is_named_whatever_follows_it() {
    assert_eq!(decode("#laurel3.~new~"), Err(Error::Newer(3)));
    assert_eq!(Snapshot::from_json(r#"{"laurel":3,"files":7}"#), Err(Error::Newer(3)));
}

#[test]
fn an_oversized_link_is_neither_made_nor_opened() {
    let noise =
        (0..20_000_u64).map(|n| format!("{:x}", n.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let made = encode(&program(&noise.collect::<String>()));
    assert!(matches!(made, Err(Error::TooLong(length)) if length > MOST_CHARACTERS));
    assert_eq!(decode("#laurel1.64001.abc"), Err(Error::TooLong(64_001)));
}

#[test]
fn a_short_link_cannot_unpack_to_much() {
    let spaces = " ".repeat(5 << 20);
    assert_eq!(decode(&forged(spaces.as_bytes())), Err(Error::TooLarge));
    assert_eq!(encode(&program(&spaces)), Err(Error::TooLarge));
}

#[test]
fn file_names_stay_inside_a_folder_and_are_never_project_files() {
    let json = program("").to_json().unwrap();
    let names = ["../a.dfy", "/a.dfy", "c:a.dfy", r"b\\a.dfy", r"\u001b[2J.dfy", "dfyconfig.toml"];
    for name in names {
        let error = decode(&forged(json.replace("a.dfy", name).as_bytes())).unwrap_err();
        assert!(error.to_string().contains("is not a relative path"), "{name}: {error}");
        assert!(!error.to_string().contains('\u{1b}'));
    }
    let twins = vec![SourceFile::new("a.dfy", ""), SourceFile::new("A.dfy", "")];
    let mixed = vec![SourceFile::new("A.java", ""), SourceFile::new("a.dfy", "")];
    for files in [twins, mixed, Vec::new()] {
        assert!(matches!(encode(&Snapshot::new(files)), Err(Error::Invalid(_))));
    }
}

#[test]
fn only_the_typed_options_can_be_set() {
    let json = program("").to_json().unwrap();
    let json = json.replace(r#""options":{"#, r#""options":{"solver_path":"z3","#);
    assert!(matches!(decode(&forged(json.as_bytes())), Err(Error::Invalid(_))));
}

#[test]
fn addresses_are_tidied_and_localhost_is_known_by_all_its_names() {
    let parse = str::parse::<Address>;
    for (text, link) in [
        (" https://example.org/course?view=embed#old", "https://example.org/course/#f"),
        ("http://example.org/a/index.html", "http://example.org/a/index.html#f"),
        ("https://example.org/index.php?page=2", "https://example.org/index.php#f"),
        ("https://example.org/Default.ASPX", "https://example.org/Default.ASPX#f"),
        ("https://example.org/v1.2", "https://example.org/v1.2/#f"),
        ("https://example.php", "https://example.php/#f"),
    ] {
        assert_eq!(parse(text).unwrap().link("f"), link);
    }
    for text in ["http://a:80/b", "http://a:80/b/", "http://a:80/b/index.html?view=course#c"] {
        assert_eq!(parse(text).unwrap().folder(), "http://a:80/b/");
    }
    for text in ["example.org", "javascript://x", "http://", "http://a b", "http://a/\"><b>"] {
        assert!(parse(text).is_err(), "{text}");
    }
    let is_localhost = |host: &str| parse(&format!("http://{host}/x")).unwrap().is_localhost();
    for host in ["localhost:8080", "LOCALHOST.", "a.localhost", "127.0.1.1", "[::1]:80", "0.0.0.0"]
    {
        assert!(is_localhost(host), "{host}");
    }
    for host in ["localhost.example", "127.example", "192.168.0.7:8080", "localhost@example.org"] {
        assert!(!is_localhost(host), "{host}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_comes_back_exactly_from_a_link_that_needs_no_escaping(text in any::<String>()) {
        let fragment = encode(&program(&text)).unwrap();
        prop_assert!(fragment.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)));
        prop_assert!(fragment.ends_with(|c: char| c.is_ascii_alphanumeric()));
        prop_assert_eq!(decode(&fragment), Ok(program(&text)));
    }

    #[test]
    fn a_changed_character_never_gives_another_program(at: prop::sample::Index, new in ".") {
        let mut link = format!("#{}", encode(&everything()).unwrap());
        let at = at.index(link.len());
        link.replace_range(at..=at, &new);
        if let Ok(snapshot) = decode(&link) {
            prop_assert_eq!(snapshot, everything());
        }
    }

    #[test]
    fn noise_is_refused(text in "#laurel[0-2]{0,2}\\.?[0-9]{0,22}\\.?.{0,40}", bytes: Vec<u8>) {
        prop_assert!(decode(&text).is_err());
        prop_assert!(decode(&forged(&bytes)).is_err());
    }
}
