//! Translating and formatting. The browser tests run what is translated.

use laurel_api::Conversion;
use laurel_proxy::dafny::{Backend, Checker, Config};

use crate::support::{BEST, DAFNY_2_3, DAFNY_4_3, checker, dafny, program, query};

const MAIN: &str = "method Main() { print 6 * 7; }";

#[tokio::test]
async fn needs_dafny_4_needs_sandbox_a_program_is_translated_or_its_fault_is_named() {
    let checker = Checker::new(dafny(BEST), Config::untrusted()).unwrap();
    let files = [
        ("main.dfy", "include \"lib/a.dfy\" method Main() { A(); }"),
        ("lib/a.dfy", "method A() { assert false; expect false; }"),
    ];
    let script = checker.convert(&program(&files), Conversion::Main).await.unwrap();
    assert!(script.contains("HandleHaltExceptions(() => _module.__default.Main("));
    assert!(script.contains("HaltException(\"lib/a.dfy(1,"), "{script}");

    for (text, into, cause) in [
        (
            "\nfunction F(): int",
            Conversion::Main,
            "main.dfy, line 2: Function _module._default.F has no body",
        ),
        ("method {:extern \"f\"} F()", Conversion::Main, "line 1: a program with {:extern}"),
        ("@Extern(\"f\") method F()", Conversion::Tests, "line 1: a program with {:extern}"),
        ("include \"../a.dfy\"", Conversion::Main, "names none of the files"),
        ("\nmethod M( {", Conversion::Formatted, "main.dfy, line 2: "),
    ] {
        let refusal = checker.convert(&query(text), into).await.unwrap_err().to_string();
        assert!(refusal.contains(cause), "{text}: {refusal}");
    }

    let crooked = query("\u{feff}// é\r\nmethod M() {\r\nprint 1;\r\n   }\r\n");
    let straight = checker.convert(&crooked, Conversion::Formatted).await.unwrap();
    assert_eq!(straight, "\u{feff}// é\r\nmethod M() {\r\n  print 1;\r\n}\r\n");
}

#[tokio::test]
async fn needs_dafny_4_3_a_main_is_translated_and_tests_are_refused() {
    let checker = checker(DAFNY_4_3, Backend::Cold);
    assert!(checker.convert(&query(MAIN), Conversion::Main).await.unwrap().contains("Main("));
    let formatted =
        checker.convert(&query("method M() {\nprint 1;\n}\n"), Conversion::Formatted).await;
    assert_eq!(formatted.unwrap(), "method M() {\n  print 1;\n}\n");
    let refusal = checker.convert(&query(MAIN), Conversion::Tests).await.unwrap_err();
    assert!(refusal.to_string().contains("needs Dafny 4.11"));
}

#[tokio::test]
async fn needs_dafny_2_the_last_resort_says_that_it_cannot_translate() {
    let refusal = checker(DAFNY_2_3, Backend::Cold).convert(&query(MAIN), Conversion::Main).await;
    assert!(refusal.unwrap_err().to_string().contains("needs Dafny 4.3"));
}
