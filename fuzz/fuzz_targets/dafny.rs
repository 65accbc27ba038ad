//! The Dafny parser, and all that walks its tree before Dafny has seen the text.

#![no_main]

use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_core::examples::Codebase;
use laurel_core::place::placeholders;
use laurel_core::source::{Location, SourceFile};
use laurel_core::trust::{assumptions, not_verified};
use laurel_syntax::{LineIndex, Scope, Snapshot, lex, parse, parse_expression};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (tokens, file, lines) = (lex(text), parse(text), LineIndex::new(text));
    assert!(tokens.is_sorted_by(|a, b| a.span.end <= b.span.start));
    for span in tokens.iter().map(|part| part.span).chain(file.errors.iter().map(|part| part.span))
    {
        assert!(text.get(span.range()).is_some());
        assert!(text.is_char_boundary(lines.offset(lines.position(span.start))));
    }
    text.lines().for_each(prints_as_it_reads);

    let program = Snapshot::new([SourceFile::new("a.dfy", text)]);
    not_verified(&program);
    for (id, _) in program.decls() {
        assumptions(&program, id);
        program.uses().cycle(id);
    }
    Codebase::new(program.clone());
    for (id, decl) in program.decls().filter(|(_, decl)| decl.callable().is_some()) {
        let own = program.tokens(0, decl.item.span);
        for token in own.iter().step_by(own.len() / 3 + 1).chain(own.last()) {
            Scope::at(&program, id, token.span.start);
            let error = Diagnostic {
                severity: Severity::Error,
                location: Some(Location { file: 0, span: token.span }),
                message: ["assertion", "a postcondition", "on entry"][token.span.start % 3].into(),
                related: Vec::new(),
            };
            for place in placeholders(&program, &decl.name, &error) {
                assert!(text.get(place.location.span.range()).is_some());
            }
        }
    }
});

/// Hints are printed from trees, so printing must not change how an expression groups.
fn prints_as_it_reads(line: &str) {
    let line = line.trim_start().split_once(' ').map_or(line, |(_keyword, rest)| rest);
    let Ok(expr) = parse_expression(line.trim_end_matches(';')) else { return };
    let printed = expr.to_string();
    assert_eq!(
        parse_expression(&printed).map(|expr| expr.to_string()).as_ref(),
        Ok(&printed),
        "{line}"
    );
}
