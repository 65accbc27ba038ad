//! The only source of text that may be saved.
//!
//! Each change was confirmed on the text of its time. Here Dafny gets the final text, and must prove
//! every member that the job changed or called proved. Nor may any member that a change can reach,
//! in any file, have stopped verifying.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use laurel_core::verify::{Verifier, VerifierError};
use laurel_syntax::ast::CallableKind;
use laurel_syntax::{DeclId, FileId, Snapshot};

use crate::clock::Clock;
use crate::files::{ChangedMember, Part, TARGET, Workspace};
use crate::job::{Job, Step};
use crate::selection::Selection;

/// What became of a file that the job has changed.
#[derive(Debug)]
pub struct Change {
    pub file: FileId,
    pub verdict: Result<Checked, Withheld>,
}

/// A file's new text, which has passed the final check. It cannot be built from outside.
#[derive(Debug)]
pub struct Checked {
    old_text: String,
    new_text: String,
    needs: Vec<FileId>,
}

impl Checked {
    pub fn old_text(&self) -> &str {
        &self.old_text
    }

    pub fn new_text(&self) -> &str {
        &self.new_text
    }

    /// The other changed files of its program. It was checked with their new texts.
    pub fn needs(&self) -> &[FileId] {
        &self.needs
    }
}

/// Why a file's new text must not be saved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Withheld {
    /// These members do not verify with it.
    Breaks(Vec<String>),
    OutOfTime,
    /// Dafny crashed on it, or refused it.
    NoAnswer(String),
}

impl fmt::Display for Withheld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Breaks(members) => write!(f, "{} would not verify", members.join(" and ")),
            Self::OutOfTime => {
                f.write_str("the time ran out before Dafny had checked the final text")
            }
            Self::NoAnswer(why) => write!(f, "Dafny did not check the final text: {why}"),
        }
    }
}

impl<V: Verifier, C: Clock> Job<'_, V, C> {
    /// Ends the job. An `Err` means that Dafny cannot be run at all.
    pub async fn final_check(
        &mut self,
        workspace: &Workspace<'_>,
    ) -> Result<Vec<Change>, VerifierError> {
        let changed: BTreeSet<FileId> =
            workspace.changed_members.iter().map(|member| member.file).collect();
        // The changed files of each program that was checked: they stand or fall together.
        let mut groups: BTreeMap<FileId, Vec<FileId>> = BTreeMap::new();
        let mut withheld: BTreeMap<FileId, Withheld> = BTreeMap::new();
        for file in workspace.files_within_reach() {
            let Ok(program) = workspace.layout.program(file) else { continue };
            let group: Vec<FileId> =
                program.iter().copied().filter(|id| changed.contains(id)).collect();
            if group.is_empty() {
                continue;
            }
            let fault = match self.fault_in(workspace, &program).await {
                Err(error @ VerifierError::Unavailable(_)) => return Err(error),
                Err(error) => Some(Withheld::NoAnswer(error.to_string())),
                Ok(fault) => fault,
            };
            if let Some(fault) = fault {
                withheld.extend(group.iter().map(|&id| (id, fault.clone())));
            }
            groups.insert(file, group);
        }
        spread(&mut withheld, &groups);

        let change = |&file: &FileId| {
            let checked = || Checked {
                old_text: workspace.original.sources()[file].text.clone(),
                new_text: workspace.proposed_text(file).to_owned(),
                needs: groups[&file].iter().copied().filter(|&other| other != file).collect(),
            };
            Change {
                file,
                verdict: withheld.get(&file).cloned().map_or_else(|| Ok(checked()), Err),
            }
        };
        Ok(changed.iter().map(change).collect())
    }

    /// What is wrong with the first file of a program, in the final text.
    async fn fault_in(
        &mut self,
        workspace: &Workspace<'_>,
        program: &[FileId],
    ) -> Result<Option<Withheld>, VerifierError> {
        let (file, snapshot) = (program[TARGET], workspace.current.select(program));
        let mut evidence = self.no_evidence(&snapshot);
        let own_changes = workspace.changed_members.iter().filter(|member| member.file == file);
        let mut claimed: Vec<String> = own_changes.map(|member| member.name.clone()).collect();
        if let Some(claims) = workspace.claims.get(&file) {
            evidence.absorb(&claims.evidence);
            claimed.extend(claims.members.iter().cloned());
        }
        let reached = workspace.members_within_reach(program, &snapshot);
        let all = [&claimed[..], &reached].concat();
        if !evidence.unasked(&all).is_empty() {
            self.observer.step(Step::Rechecking(&workspace.layout.path(file)));
        }
        if !self.check_until(self.end_of_grace(), &mut evidence, &all).await? {
            return Ok(Some(Withheld::OutOfTime));
        }

        // A member that failed before is no fault of the change.
        let mut failing = reached;
        failing.retain(|name| !evidence.is_proved(name) && !claimed.contains(name));
        let mut before = self.no_evidence(&workspace.original.select(program));
        if !self.check_until(self.end_of_grace(), &mut before, &failing).await? {
            return Ok(Some(Withheld::OutOfTime));
        }
        let mut broken: BTreeSet<String> =
            failing.into_iter().filter(|name| before.is_proved(name)).collect();
        broken.extend(claimed.into_iter().filter(|name| !evidence.is_proved(name)));
        Ok(if broken.is_empty() {
            None
        } else {
            Some(Withheld::Breaks(broken.into_iter().collect()))
        })
    }
}

impl Workspace<'_> {
    /// The files that spell the name of a changed member, as its own does.
    fn files_within_reach(&self) -> Vec<FileId> {
        let mut names = HashSet::new();
        for ChangedMember { name, .. } in &self.changed_members {
            names.extend(name.rsplit('.').next());
        }
        let mut files: Vec<FileId> = (0..self.current.files().len()).collect();
        files.retain(|&file| {
            let parsed = &self.current.files()[file];
            self.changed_members.iter().any(|member| member.file == file)
                || (!names.is_empty()
                    && parsed.tokens.iter().any(|token| names.contains(&parsed.text[token.span])))
        });
        files
    }

    /// The members of a program's first file whose proofs a change may have broken.
    pub(crate) fn members_within_reach(
        &self,
        program: &[FileId],
        snapshot: &Snapshot,
    ) -> Vec<String> {
        let (mut changed, mut seen_by_users) = (BTreeSet::new(), BTreeSet::new());
        for ChangedMember { file, name, part } in &self.changed_members {
            let (true, Some(id)) = (program.contains(file), snapshot.find(name)) else { continue };
            changed.insert(id);
            // A function's body is given to the solver with the proofs beside it, hints and all.
            let is_function = snapshot[id]
                .callable()
                .is_some_and(|callable| callable.kind == CallableKind::Function);
            if *part == Part::Specification || (is_function && *file == program[TARGET]) {
                seen_by_users.insert(id);
            }
        }
        let is_reached = |&id: &DeclId| {
            snapshot.overridden(id).iter().any(|base| changed.contains(base))
                || (!seen_by_users.is_empty()
                    && !snapshot.uses().direct(id).is_disjoint(&seen_by_users))
        };
        let members = Selection::everything().members_of(snapshot, TARGET).into_iter();
        members.filter(is_reached).map(|id| snapshot[id].name.clone()).collect()
    }
}

/// A file that was checked together with one that is withheld is withheld too.
fn spread(withheld: &mut BTreeMap<FileId, Withheld>, groups: &BTreeMap<FileId, Vec<FileId>>) {
    loop {
        let count = withheld.len();
        for group in groups.values() {
            if let Some(why) = group.iter().find_map(|file| withheld.get(file)).cloned() {
                for &file in group {
                    withheld.entry(file).or_insert_with(|| why.clone());
                }
            }
        }
        if withheld.len() == count {
            return;
        }
    }
}
