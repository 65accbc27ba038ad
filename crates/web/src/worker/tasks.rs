//! What each [`Task`] does.

use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_core::similarity::align;
use laurel_core::source::{Location, SourceFile};
use laurel_core::verify::{MemberVerdict, VerifierError};
use laurel_syntax::{Snapshot, SyntaxError};
use laurel_workspace::check::check;

use super::protocol::{Task, Update};
use super::proxy::{connect, convert};

pub(crate) async fn perform(task: Task, send: &dyn Fn(Update)) -> Result<(), VerifierError> {
    match task {
        Task::Connect(base) => {
            let (info, token) = connect(&base).await?;
            send(Update::Connected { info, token: token.token });
        }
        Task::Parse(program) => send(Update::Parsed(syntax_errors(&program.files))),
        Task::Check(endpoint, program) => {
            let snapshot = Snapshot::new(program.files.clone());
            let mut tell = |member: &MemberVerdict| send(Update::Verdict(member.clone()));
            send(Update::Checked(check(&endpoint, &snapshot, &program.options, &mut tell).await?));
        }
        Task::Convert(endpoint, program, into) => {
            send(Update::Converted(convert(&endpoint, &program, into).await?));
        }
        Task::Align(left, right) => send(Update::Aligned(align(&left, &right))),
    }
    Ok(())
}

fn syntax_errors(files: &[SourceFile]) -> Vec<Diagnostic> {
    let of_file = |(file, source): (usize, &SourceFile)| {
        let errors = laurel_syntax::parse(&source.text).errors;
        errors.into_iter().map(move |SyntaxError { span, message }| Diagnostic {
            severity: Severity::Error,
            location: Some(Location { file, span }),
            message,
            related: Vec::new(),
        })
    };
    files.iter().enumerate().flat_map(of_file).collect()
}
