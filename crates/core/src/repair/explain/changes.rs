//! Changes to a specification or to code. One is suggested only once Dafny has proved the member,
//! and whatever the change is in, with it made.

use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{DeclId, Edit, Location, Program, Replacement, Span};

use super::Inquest;
use crate::cause::{Cause, CauseKind, ChangeKind, SuggestedChange, TextEdit};
use crate::event::Event;
use crate::place::{Slot, header};
use crate::propose::{Amendment, Trouble};
use crate::repair::session::{Stop, pause};
use crate::source::{on_one_line, removing};
use crate::suspicion::{Claim, Detours, Suspicion, spoken_name};
use crate::trust::has_obligations;
use crate::verify::{Report, Verdict, Verifier};

/// How many amendments of one kind Dafny is asked about.
const MAX_TRIED: usize = 3;

/// A change that Dafny has yet to see.
pub(super) struct Draft {
    pub(super) title: String,
    pub(super) replacements: Vec<Replacement>,
    /// The members whose text it changes.
    pub(super) targets: Vec<DeclId>,
}

impl<V: Verifier> Inquest<'_, '_, V> {
    /// Announces the first of the proposer's amendments that works, and gives it.
    pub(super) async fn suggest(
        &self,
        kind: ChangeKind,
        suspicion: Option<&Suspicion>,
    ) -> Result<Option<Draft>, Stop> {
        let (program, member) = (self.session.program, self.session.member);
        pause().await;
        for amendment in self.amendments(kind, suspicion).into_iter().take(MAX_TRIED) {
            let Some(draft) = draft(program, member, amendment, suspicion) else { continue };
            if self.proves(&draft).await? && self.offer(kind, &draft).await? {
                return Ok(Some(draft));
            }
        }
        Ok(None)
    }

    pub(super) fn amendments(
        &self,
        kind: ChangeKind,
        suspicion: Option<&Suspicion>,
    ) -> Vec<Amendment> {
        let (program, member, inquiry) =
            (self.session.program, self.session.member, self.inquiry(Detours::None));
        self.proposer.suggest_amendments(&Trouble { program, member, inquiry, suspicion }, kind)
    }

    /// No finite run shows that a recursion goes on for ever, a run that goes wrong inside a function
    /// breaks no claim of its caller's, and Dafny cannot follow every run. An edit may show what is
    /// wrong all the same.
    pub(super) async fn find_small_edit(&self) -> Result<Option<Cause>, Stop> {
        let (program, member) = (self.session.program, self.session.member);
        let unconfirmed = self.tests.borrow().suspicions.first().cloned();
        let is_promising = unconfirmed.is_some()
            || self.inquiry(Detours::None).doubts_termination
            || !self.doubtful_functions().is_empty();
        if !is_promising || !self.session.job.settings.suggest_changes {
            return Ok(None);
        }
        let mut draft = self.suggest(ChangeKind::Code, unconfirmed.as_ref()).await?;
        if draft.is_none() && unconfirmed.is_some() {
            draft = self.suggest(ChangeKind::Precondition, unconfirmed.as_ref()).await?;
        }
        let Some(draft) = draft else { return Ok(None) };
        let opening = match draft.targets[..] {
            [other] if other != member => {
                let name = spoken_name(program, &program[other].name);
                format!("It depends on {name}. Both verify after one edit to that.")
            }
            _ if unconfirmed.is_some() => {
                "Dafny proves it after one edit, which also mends a failing test.".to_owned()
            }
            _ => "Dafny cannot show that it ends, but can after one edit.".to_owned(),
        };
        let message = format!("{opening} {}", draft.title);
        Ok(Some(Cause {
            kind: CauseKind::SmallEdit,
            location: self.place_of_failure(),
            message,
            run: None,
        }))
    }

    /// What Dafny says of the member and of the draft's targets.
    pub(super) async fn try_draft(&self, draft: &Draft) -> Result<Option<Report>, Stop> {
        self.ask(&draft.edit(), &self.names_in(draft)).await
    }

    pub(super) fn is_success(&self, draft: &Draft, report: &Report) -> bool {
        self.names_in(draft).iter().all(|name| is_proved(report, name))
    }

    pub(super) async fn proves(&self, draft: &Draft) -> Result<bool, Stop> {
        Ok(self.try_draft(draft).await?.is_some_and(|report| self.is_success(draft, &report)))
    }

    fn names_in(&self, draft: &Draft) -> Vec<String> {
        let mut members = [&[self.session.member], &draft.targets[..]].concat();
        members.sort_unstable();
        members.dedup();
        members.into_iter().map(|id| self.session.program[id].name.clone()).collect()
    }

    /// Announces a draft that Dafny has proved, with the members that it breaks. An edit to code
    /// that breaks any is no correction, and is not announced.
    pub(super) async fn offer(&self, kind: ChangeKind, draft: &Draft) -> Result<bool, Stop> {
        let program = self.session.program;
        let is_seen_outside = |id: &&DeclId| {
            let is_function = program[**id].callable().is_some_and(|it| it.value.is_some());
            is_function
                || matches!(
                    kind,
                    ChangeKind::Precondition | ChangeKind::Postcondition | ChangeKind::Frame
                )
        };
        let changed: Vec<&DeclId> = draft.targets.iter().filter(is_seen_outside).collect();
        let own = self.names_in(draft);
        let mut users = Vec::new();
        for (id, decl) in
            program.decls().filter(|(_, decl)| !changed.is_empty() && !own.contains(&decl.name))
        {
            let used = if kind == ChangeKind::Code {
                program.uses().all(id)
            } else {
                program.uses().direct(id)
            };
            if decl.file == program[self.session.member].file
                && has_obligations(program, id)
                && changed.iter().any(|it| used.contains(it))
            {
                users.push(decl.name.clone());
            }
        }
        let failing = self.unproved(&draft.edit(), users).await?;
        let failing_before = self.unproved(&Edit::default(), failing.clone()).await?;
        let breaks: Vec<String> =
            failing.into_iter().filter(|name| !failing_before.contains(name)).collect();
        if kind == ChangeKind::Code && !breaks.is_empty() {
            return Ok(false);
        }
        let edit = draft.edit();
        let edits = edit.replacements().iter().map(|Replacement { file, span, text }| TextEdit {
            location: Location { file: *file, span: *span },
            text: text.clone(),
        });
        let change =
            SuggestedChange { kind, title: draft.title.clone(), edits: edits.collect(), breaks };
        self.session.emit(Event::Suggested(change));
        Ok(true)
    }

    /// Those of `members` that Dafny does not prove once `edit` is made.
    async fn unproved(&self, edit: &Edit, mut members: Vec<String>) -> Result<Vec<String>, Stop> {
        if edit.replacements().is_empty() {
            members.retain(|name| !self.session.evidence.borrow().is_proved(name));
        }
        if !members.is_empty()
            && let Some(report) = self.ask(edit, &members).await?
        {
            members.retain(|name| {
                !report.resolved
                    || report.member(name).is_some_and(|it| it.verdict != Verdict::Proved)
            });
        }
        Ok(members)
    }
}

fn is_proved(report: &Report, name: &str) -> bool {
    report.member(name).is_some_and(|member| member.verdict == Verdict::Proved)
}

impl Draft {
    pub(super) fn edit(&self) -> Edit {
        self.replacements.iter().cloned().collect()
    }

    /// Adds whole clauses, each to the member beside it. `slot` is where those of a member go.
    pub(super) fn adding(
        program: &Program,
        clauses: &[(DeclId, String)],
        slot: impl Fn(DeclId) -> Option<Slot>,
    ) -> Option<Self> {
        let (mut replacements, mut targets, mut phrases) = (Vec::new(), Vec::new(), Vec::new());
        for group in clauses.chunk_by(|one, next| one.0 == next.0) {
            let (target, lines) = (group[0].0, group.iter().map(|(_, clause)| clause.as_str()));
            let slot = slot(target)?;
            replacements.push(Replacement::insert(
                program[target].file,
                slot.offset,
                slot.fill(lines.clone()).0,
            ));
            targets.push(target);
            let quoted = lines.collect::<Vec<_>>().join("` and `");
            phrases.push(format!("`{quoted}` to {}", spoken_name(program, &program[target].name)));
        }
        Some(Self { title: format!("Add {}.", phrases.join(", and ")), replacements, targets })
    }
}

/// Before the first of a member's clauses whose kind is not one of `earlier`.
pub(super) fn slot_after(
    program: &Program,
    member: DeclId,
    earlier: &[ClauseKind],
) -> Option<Slot> {
    let clauses = &program[member].callable()?.clauses;
    let next = clauses
        .iter()
        .rposition(|clause| earlier.contains(&clause.kind))
        .map_or(0, |last| last + 1);
    match clauses.get(next) {
        Some(clause) => Some(Slot::before(program.text(member), clause.span.start)),
        None => header(program, member),
    }
}

fn draft(
    program: &Program,
    member: DeclId,
    amendment: Amendment,
    suspicion: Option<&Suspicion>,
) -> Option<Draft> {
    let (file, text) = (program[member].file, program.text(member));
    let callable = program[member].callable()?;
    let own = |title: String, replacements: Vec<Replacement>| {
        Some(Draft { title, replacements, targets: vec![member] })
    };
    match amendment {
        Amendment::Clauses(target, clauses) => {
            let clauses: Vec<_> = clauses.into_iter().map(|clause| (target, clause)).collect();
            // A clause is well formed by those before it.
            let needy = suspicion
                .filter(|it| matches!(it.breach.kind, Claim::Precondition(_) | Claim::Contract(_)));
            let needy = needy.and_then(|it| {
                callable.clauses.iter().find(|clause| clause.span.covers(it.breach.span))
            });
            Draft::adding(program, &clauses, |target| match needy {
                Some(clause) => Some(Slot::before(text, clause.span.start)),
                None => slot_after(program, target, &[ClauseKind::Requires]),
            })
        }
        Amendment::Rewrite { target, within, span, text: new } => {
            let text = program.text(target);
            let after =
                [&text[within.start..span.start], &new, &text[span.end..within.end]].concat();
            let title =
                format!("Change `{}` to `{}`.", on_one_line(&text[within]), on_one_line(&after));
            let replacements = vec![Replacement { file: program[target].file, span, text: new }];
            Some(Draft { title, replacements, targets: vec![target] })
        }
        Amendment::Removal(span) => own(
            format!("Remove `{}`.", on_one_line(&text[span])),
            removing(file, text, &[span]).replacements().to_vec(),
        ),
        Amendment::Statement { block, text: statement } => {
            let inner = callable.statements().flat_map(|statement| statement.blocks());
            let slot =
                Slot::end_of(text, callable.body.iter().chain(inner).find(|it| it.span == block)?);
            let is_body = program.body(member).is_some_and(|body: Span| body == block);
            let title = format!(
                "Add `{statement}` at the end of the {}.",
                if is_body { "body" } else { "block" }
            );
            own(
                title,
                vec![Replacement::insert(file, slot.offset, slot.fill([statement.as_str()]).0)],
            )
        }
    }
}
