//! The invariants and measures that a search has added to a lowered program, as JML.

use laurel_java::{Edits, Lowered, LoweredMember, MethodId, Position, Project};
use laurel_syntax::ast::{Clause, ClauseKind, Stmt, StmtKind};
use laurel_syntax::{Program, SourceFile};

use crate::proof::Note;

/// Clauses for one loop.
pub(crate) struct Addition {
    pub(crate) method: MethodId,
    /// Where the Java loop begins.
    start: usize,
    clauses: Vec<String>,
}

impl Addition {
    pub(crate) fn write(&self, edits: &mut Edits) {
        edits.add_to_loop(self.method.file(), self.start, &self.clauses);
    }

    pub(crate) fn notes(&self, project: &Project) -> Vec<Note> {
        let place = (self.method.file(), project.line(self.method.file(), self.start));
        self.clauses.iter().map(|clause| Note::new(project, place, clause.clone())).collect()
    }
}

/// What `hinted` has that the lowered program lacks. What JML cannot say is left out.
pub(crate) fn additions(lowered: &Lowered, hinted: &[SourceFile]) -> Vec<Addition> {
    let [before, after] =
        [&lowered.file, &hinted[0]].map(|file| Program::new([file.text.as_str()]));
    let mut found = Vec::new();
    for member in &lowered.members {
        let loops = loop_clauses(&before, member).into_iter().zip(loop_clauses(&after, member));
        for ((old, new), &start) in loops.zip(&member.loops) {
            let is_new = |clause: &&Clause| {
                old.iter().all(|other| other.kind != clause.kind || other.exprs != clause.exprs)
            };
            let written = |clause: &Clause| {
                let (keyword, claim) = match (clause.kind, &clause.exprs[..]) {
                    (ClauseKind::Invariant, [claim]) => ("maintaining", claim),
                    (ClauseKind::Decreases, [measure]) => ("decreases", measure),
                    _ => return None,
                };
                Some(format!("{keyword} {};", lowered.in_jml(member, Position::Body, claim)?))
            };
            let clauses: Vec<String> = new.iter().filter(is_new).filter_map(written).collect();
            if !clauses.is_empty() {
                found.push(Addition { method: member.id, start, clauses });
            }
        }
    }
    found
}

/// For each loop, in the order of the text.
fn loop_clauses<'p>(program: &'p Program, member: &LoweredMember) -> Vec<&'p [Clause]> {
    let callable = program.find(&member.name).and_then(|id| program[id].callable());
    let mut statements: Vec<&Stmt> =
        callable.into_iter().flat_map(|callable| callable.statements()).collect();
    statements.sort_by_key(|statement| statement.span.start);
    let clauses = |statement: &'p Stmt| match &statement.kind {
        StmtKind::Loop { clauses, .. } => Some(&clauses[..]),
        _ => None,
    };
    statements.into_iter().filter_map(clauses).collect()
}
