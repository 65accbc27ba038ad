//! The readers of Dafny's output, which quotes the program and so is partly the user's text.

#![no_main]

use laurel_core::diagnostic::Diagnostic;
use laurel_core::source::SourceFile;
use laurel_core::verify::DafnyVersion;
use laurel_proxy::dafny::output::{Item, Places, TextReader, published};

libfuzzer_sys::fuzz_target!(|output: &str| {
    let files = [
        SourceFile::new("a.dfy", "\u{feff}lemma É() // 🂡\r\n\tensures false {}\rend\n"),
        SourceFile::new("b/c.dfy", output),
    ];
    let assert_in_bounds = |diagnostic: Diagnostic| {
        diagnostic.kind();
        let related = diagnostic.related.iter().map(|related| related.location);
        for at in related.chain([diagnostic.location]).flatten() {
            assert!(files[at.file].text.get(at.span.range()).is_some(), "{diagnostic:?}");
        }
    };
    for major in [2, 4] {
        let places = Places::new("query", &files, DafnyVersion { major, minor: 3, patch: 0 });
        let mut reader = TextReader::new(&places);
        let items: Vec<Item> = output.lines().flat_map(|line| reader.read(line)).collect();
        for item in items.into_iter().chain(reader.finish()) {
            if let Item::Diagnostic(diagnostic) = item {
                assert_in_bounds(diagnostic);
            }
        }
        let diagnostics = serde_json::from_str(output).and_then(|json| published(&places, &json));
        diagnostics.into_iter().flatten().for_each(assert_in_bounds);
    }
});
