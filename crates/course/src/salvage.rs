//! Sets aside the bodies that Dafny cannot read, so that the rest of a file can be graded.

use laurel_core::diagnostic::Diagnostic;
use laurel_syntax::{DeclId, Program, Span};

use crate::remark::Remark;

/// The text without the bodies that hold these errors, and a fault for each. Every other byte keeps
/// its offset. `None` if no error is in a body.
pub(crate) fn set_aside(
    program: &Program,
    errors: &[&Diagnostic],
) -> Option<(String, Vec<Remark>)> {
    let (mut text, mut faults) = (program.files()[0].text.clone(), Vec::new());
    for error in errors {
        let Some(at) = error.location.filter(|at| at.file == 0) else { continue };
        let Some((id, body)) = body_at(program, at.span.start) else { continue };
        faults.push(Remark::from_dafny(Some(&program[id].name), error));
        let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
        let spaces: String = text[body].bytes().map(blank).collect();
        text.replace_range(body.range(), &spaces);
    }
    if faults.is_empty() { None } else { Some((text, faults)) }
}

/// The body to blame for an error: the one that holds it, or one before it that is never closed.
fn body_at(program: &Program, offset: usize) -> Option<(DeclId, Span)> {
    let is_unclosed = |body: Span| {
        let words =
            program.tokens(0, body).iter().map(|token| &program.files()[0].text[token.span]);
        let depth = |word| i32::from(matches!(word, "{" | "{:")) - i32::from(word == "}");
        words.map(depth).sum::<i32>() > 0
    };
    let own = program.decls().filter(|(_, decl)| decl.file == 0);
    let mut bodies = own.filter_map(|(id, _)| Some((id, program.body(id)?)));
    bodies.find(|(_, body)| body.contains(offset) || (body.start < offset && is_unclosed(*body)))
}
