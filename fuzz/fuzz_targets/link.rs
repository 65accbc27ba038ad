//! The decoder of links and recordings, and what is made of whatever it lets through.

#![no_main]

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use laurel_core::source::insert;
use laurel_share::{Snapshot, link, markdown};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A mutated link seldom gets past its checksum, so the text is also tried as a link's content.
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 0);
    let payload = BASE64_URL_SAFE_NO_PAD.encode(packed);
    let wrapped = format!("#laurel1.{}.{payload}", payload.len());
    let decoded = [link::decode(text), link::decode(&wrapped), Snapshot::from_json(text)];
    decoded.iter().flatten().for_each(is_usable);
});

fn is_usable(snapshot: &Snapshot) {
    for repair in snapshot.recording.iter().flat_map(|recording| recording.repairs()) {
        assert!(insert(&snapshot.files, &repair.insertions).is_ok());
    }
    let address = "https://example.org/".parse().expect("it is an address");
    markdown::report(snapshot, &[], &address);
    if let Ok(fragment) = link::encode(snapshot) {
        assert_eq!(
            link::decode(&fragment).map(|decoded| decoded.files).as_ref(),
            Ok(&snapshot.files)
        );
    }
}
