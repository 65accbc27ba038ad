//! Checks that a snapshot's names are safe and that its indices and spans point at something.

use laurel_core::event::{Ending, Event, Reliance, Repair, SelectedExample};
use laurel_core::source::{Location, SourceFile};
use laurel_core::verify::MemberVerdict;
use laurel_syntax::Span;

use crate::language::Language;
use crate::recording::Recording;
use crate::snapshot::Snapshot;

// Far above what a repair makes, and low enough for a page to draw.
const MOST_FILES: usize = 500;
const MOST_MOMENTS: usize = 5000;
const MOST_REPAIRS: usize = 20;
const MOST_HINTS: usize = 100;
/// Leaves room to add to the count in WebAssembly's 32 bits.
const MOST_OMITTED: usize = 1 << 30;

/// The error completes the sentence of [`crate::Error::Invalid`].
pub(crate) fn check(snapshot: &Snapshot) -> Result<(), String> {
    let files = &snapshot.files;
    if !(1..=MOST_FILES).contains(&files.len()) {
        return Err(format!("there must be from 1 to {MOST_FILES} files"));
    }
    let extension = snapshot.language().extension();
    for (index, SourceFile { name, .. }) in files.iter().enumerate() {
        let shown: String = name.chars().filter(|c| !c.is_control()).take(80).collect();
        if !is_relative_path(name, extension) {
            return Err(format!("\"{shown}\" is not a relative path that ends in {extension}"));
        }
        if files[..index].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(name)) {
            return Err(format!("two files are named \"{shown}\""));
        }
    }
    if snapshot.target.as_ref().is_some_and(|name| name.contains(char::is_control)) {
        return Err("the target is not the name of a member".into());
    }
    match (&snapshot.recording, snapshot.language()) {
        (None, _) => Ok(()),
        (Some(recording), Language::Dafny) => check_recording(files, recording),
        (Some(_), Language::Java) => Err("Java has no recorded runs".into()),
    }
}

fn is_relative_path(name: &str, extension: &str) -> bool {
    let is_odd = |c: char| c.is_control() || matches!(c, '\\' | ':');
    name.to_ascii_lowercase().ends_with(extension)
        && !name.contains(is_odd)
        && name.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

fn check_recording(files: &[SourceFile], recording: &Recording) -> Result<(), String> {
    if !recording.is_finished() {
        return Err("the recorded run has no end".into());
    }
    if recording.moments.len() > MOST_MOMENTS
        || recording.announced_repairs().count() > MOST_REPAIRS
    {
        return Err(format!(
            "the recorded run has over {MOST_MOMENTS} events or {MOST_REPAIRS} repairs"
        ));
    }
    if recording.omitted > MOST_OMITTED {
        return Err(format!("the recorded run leaves out over {MOST_OMITTED} candidates"));
    }
    let mut so_far = SoFar { files, placeholders: 0, proposals: 0 };
    if recording.events().all(|event| so_far.admits(event)) {
        Ok(())
    } else {
        Err("the recorded run points at places or candidates that do not exist".into())
    }
}

/// What the next event may refer to.
struct SoFar<'a> {
    files: &'a [SourceFile],
    placeholders: usize,
    proposals: usize,
}

impl SoFar<'_> {
    fn admits(&mut self, event: &Event) -> bool {
        match event {
            Event::Diagnosed { member, .. } => self.has_member(member),
            Event::Placed(places) => {
                self.placeholders += places.len();
                places
                    .iter()
                    .all(|place| self.has(place.location) && fits(&place.preview, place.marker))
            }
            Event::Selected { target, examples } => {
                examples.iter().all(|example| is_aligned(target, example))
            }
            Event::Proposed(proposals) => {
                self.proposals += proposals.len();
                proposals.iter().all(|proposal| proposal.placeholder < self.placeholders)
            }
            Event::Judged(all) => all.iter().all(|(index, _)| *index < self.proposals),
            Event::Repaired(repair) => self.has_repair(repair),
            Event::Sketched(outline) => outline.skeleton.iter().all(|insertion| {
                self.has(Location { file: insertion.file, span: Span::empty(insertion.offset) })
            }),
            Event::Finished(Ending::AlreadyProved { leans_on }) => self.has_reliances(leans_on),
            Event::Explained(cause) | Event::Finished(Ending::Explained(cause)) => {
                self.has(cause.location)
            }
            Event::Suggested(change) => {
                change.edits.len() <= MOST_HINTS
                    && change.edits.iter().all(|edit| self.has(edit.location))
            }
            Event::Prompted { .. }
            | Event::Learnt(_)
            | Event::Rechecked(..)
            | Event::ModelFailed(_)
            | Event::Finished(_) => true,
        }
    }

    fn has(&self, location: Location) -> bool {
        self.files.get(location.file).is_some_and(|file| fits(&file.text, location.span))
    }

    fn has_member(&self, member: &MemberVerdict) -> bool {
        let errors = member.errors.iter();
        let related = errors.clone().flat_map(|error| &error.related).map(|note| note.location);
        let mut places = errors.map(|error| error.location).chain(related).flatten();
        self.has(member.location) && places.all(|location| self.has(location))
    }

    fn has_repair(&self, Repair { hints, insertions, leans_on, .. }: &Repair) -> bool {
        let place = |file, offset| Location { file, span: Span::empty(offset) };
        hints.len().max(insertions.len()) <= MOST_HINTS
            && hints.iter().all(|hint| {
                hint.index < self.proposals
                    && hint.proposal.placeholder < self.placeholders
                    && self.has(hint.location)
            })
            && insertions.iter().all(|insertion| self.has(place(insertion.file, insertion.offset)))
            && self.has_reliances(leans_on)
    }

    fn has_reliances(&self, reliances: &[Reliance]) -> bool {
        reliances.iter().all(|reliance| self.has(reliance.location))
    }
}

fn is_aligned(target: &str, example: &SelectedExample) -> bool {
    let pair_fits = |&(left, right): &_| fits(target, left) && fits(&example.context, right);
    let mut lines = example.alignment.lines.iter();
    fits(&example.context, example.marker)
        && lines
            .all(|line| pair_fits(&(line.left, line.right)) && line.tokens.iter().all(pair_fits))
}

fn fits(text: &str, span: Span) -> bool {
    text.get(span.range()).is_some()
}
