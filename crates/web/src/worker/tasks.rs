//! What each [`Task`] does.

use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_core::similarity::align;
use laurel_core::source::{Location, SourceFile};
use laurel_core::standing::leans_on;
use laurel_core::verify::{Budget, MemberVerdict, Priority, Query, Scope, Verifier, VerifierError};
use laurel_syntax::SyntaxError;

use super::protocol::{Endpoint, Task, Update};
use super::proxy::connect;
use crate::state::check::Findings;
use crate::state::workspace::Program;

pub(crate) async fn perform(task: Task, send: &dyn Fn(Update)) -> Result<(), VerifierError> {
    match task {
        Task::Connect(base) => {
            let (info, token) = connect(&base).await?;
            send(Update::Connected { info, token: token.token });
        }
        Task::Parse(program) => send(Update::Parsed(syntax_errors(&program.files))),
        Task::Check(endpoint, program) => {
            send(Update::Checked(check(&endpoint, &program, send).await?));
        }
        Task::Grade(endpoint, exercise, text) => {
            send(Update::Graded(laurel_course::grade(&endpoint, &exercise, &text).await?));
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

async fn check(
    endpoint: &Endpoint,
    program: &Program,
    send: &dyn Fn(Update),
) -> Result<Findings, VerifierError> {
    let query = Query {
        files: program.files.clone(),
        scope: Scope::Everything,
        options: program.options.clone(),
        budget: Budget::default(),
        priority: Priority::Interactive,
    };
    let report =
        endpoint.check(&query, &mut |member| send(Update::Verdict(member.clone()))).await?;
    let reliances = leans_on(&program.files, &report);
    let of = |member: &MemberVerdict| reliances.get(&member.name).cloned().unwrap_or_default();
    Ok(Findings { leans_on: report.members.iter().map(of).collect(), report })
}
