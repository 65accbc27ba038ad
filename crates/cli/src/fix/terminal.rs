//! What `fix` tells a person, all of it on standard error.

use std::time::Duration;

use console::{Style, StyledObject};
use indicatif::{ProgressBar, ProgressStyle};
use laurel_core::event::Event;
use laurel_core::verify::DafnyVersion;

use super::driver::Observer;
use super::outcome::{FileOutcome, MemberOutcome, Place, Remark, Run, Standing, Status};

const GOOD: Style = Style::new().for_stderr().bold().green();
const DOUBTFUL: Style = Style::new().for_stderr().bold().yellow();
const BAD: Style = Style::new().for_stderr().bold().red();

/// A bar on a terminal, and elsewhere a line for each step.
pub(super) struct Progress {
    bar: ProgressBar,
    step: String,
    proposed: usize,
    judged: usize,
}

impl Progress {
    pub(super) fn new(files: usize) -> Self {
        let template = match files {
            1 => "{spinner} {elapsed} {wide_msg}",
            _ => "{spinner} {elapsed} {bar:20} {pos}/{len} {wide_msg}",
        };
        let style = ProgressStyle::with_template(template).expect("the templates are well formed");
        let bar = ProgressBar::new(files as u64).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(120));
        Self { bar, step: String::new(), proposed: 0, judged: 0 }
    }

    pub(super) fn file_done(&mut self, file: &FileOutcome, dafny: DafnyVersion) {
        self.bar.suspend(|| print_file(file, dafny));
        self.bar.inc(1);
    }
}

impl Observer for Progress {
    fn step(&mut self, step: &str) {
        (self.step, self.proposed, self.judged) = (plain(step), 0, 0);
        if self.bar.is_hidden() {
            eprintln!("{}", self.step);
        }
        self.bar.set_message(self.step.clone());
    }

    fn event(&mut self, event: &Event) {
        match event {
            Event::Proposed(proposals) => self.proposed += proposals.len(),
            Event::Judged(judged) => self.judged += judged.len(),
            _ => return,
        }
        let (tried, of) = (self.judged.min(self.proposed), self.proposed);
        self.bar.set_message(format!("{}: {tried} of {of} candidates tried", self.step));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn print_file(file: &FileOutcome, dafny: DafnyVersion) {
    print_problems(file);
    for remark in &file.errors {
        print_remark(0, BAD.apply_to("error"), remark);
    }
    for remark in &file.warnings {
        print_remark(0, DOUBTFUL.apply_to("warning"), remark);
    }
    if !file.checked && file.problems.is_empty() {
        eprintln!("{}: {}", plain(&file.path), BAD.apply_to("stopped before Dafny had checked it"));
    }
    let remarkable = |m: &&MemberOutcome| m.status != Status::Verified || !m.leans_on.is_empty();
    file.members.iter().filter(remarkable).for_each(|member| print_member(member, dafny));
}

fn print_member(member: &MemberOutcome, dafny: DafnyVersion) {
    let verdict = match (member.status, member.leans_on.is_empty()) {
        (Status::Verified, true) => GOOD.apply_to("verified"),
        (Status::Repaired, true) => GOOD.apply_to("repaired and verified"),
        (Status::Verified, false) => DOUBTFUL.apply_to("conditional"),
        (Status::Repaired, false) => DOUBTFUL.apply_to("repaired, but conditional"),
        (Status::Skipped, _) => BAD.apply_to("not checked"),
        _ => BAD.apply_to("not proved"),
    };
    eprintln!("{}{}: {verdict} (Dafny {dafny})", at(Some(&member.place)), plain(&member.name));
    for hint in &member.hints {
        eprintln!("  line {}, from the {}: {}", hint.place.line, hint.origin, plain(&hint.text));
        if !hint.explanation.is_empty() {
            eprintln!("    {}", plain(&hint.explanation));
        }
    }
    member.stability.iter().for_each(|stability| eprintln!("  {stability}"));
    for reliance in &member.leans_on {
        print_remark(2, DOUBTFUL.apply_to("leans on"), reliance);
    }
    for error in member.errors.iter().filter(|_| !member.holds()) {
        print_remark(2, BAD.apply_to("error"), error);
    }
    for hint in &member.progress {
        let partial = DOUBTFUL.apply_to("partial");
        eprintln!(
            "  {partial}: at line {}, this removes one error: {}",
            hint.place.line,
            plain(&hint.text)
        );
    }
    if let Some(cause) = &member.cause {
        eprintln!("  {}{}", at(Some(&cause.place)), BAD.apply_to(cause.kind.headline()));
        eprintln!("    {} Dafny confirmed this.", plain(&cause.message));
    }
    let ending = match member.status {
        Status::NoHint => Some("No hint found; the claim may be false."),
        Status::OutOfTime => Some("No hint found in the time allowed; --time-limit gives more."),
        Status::Unstable => Some("It fails once all the hints are in, so the file is not written."),
        _ => None,
    };
    for line in [member.model_failure.as_deref(), member.reason.as_deref(), ending] {
        line.into_iter().for_each(|line| eprintln!("  {}", plain(line)));
    }
}

fn print_remark(indent: usize, kind: StyledObject<&str>, remark: &Remark) {
    eprintln!("{:indent$}{}{kind}: {}", "", at(remark.place.as_ref()), plain(&remark.message));
    for related in &remark.related {
        eprintln!("{:indent$}  {}{}", "", at(related.place.as_ref()), plain(&related.message));
    }
}

pub(super) fn print_problems(file: &FileOutcome) {
    file.problems.iter().for_each(|problem| print_remark(0, BAD.apply_to("error"), problem));
}

pub(super) fn print_summary(run: &Run, asked_to_write: bool) {
    if let Some(error) = &run.error {
        return eprintln!("{}: {}", BAD.apply_to("error"), plain(error));
    }
    eprintln!("Dafny {}: {}.", run.dafny.as_deref().unwrap_or_default(), tally(&run.files));
    for file in run.files.iter().filter(|file| file.written) {
        eprintln!("Wrote {}.", plain(&file.path));
    }
    if run.outcome == Standing::Interrupted {
        eprintln!("Interrupted. No file was changed.");
    } else if !asked_to_write && run.files.iter().any(|file| !file.diff.is_empty()) {
        eprintln!("No file was changed; --write puts the hints in.");
    }
}

fn tally(files: &[FileOutcome]) -> String {
    let members = || files.iter().flat_map(|file| &file.members);
    let plainly =
        |status| members().filter(|m| m.status == status && m.leans_on.is_empty()).count();
    let unchecked = files.iter().filter(|file| !file.checked).count();
    let loose_errors: usize = files.iter().map(|file| file.errors.len()).sum();
    let counts = [
        (plainly(Status::Verified), "already verified"),
        (plainly(Status::Repaired), "repaired"),
        (members().filter(|m| m.holds() && !m.leans_on.is_empty()).count(), "conditional"),
        (members().filter(|m| !m.holds()).count() + loose_errors, "not proved"),
        (unchecked, if unchecked == 1 { "file not checked" } else { "files not checked" }),
    ];
    let parts: Vec<String> =
        counts.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")).collect();
    if parts.is_empty() { "nothing to prove".to_owned() } else { parts.join(", ") }
}

fn at(place: Option<&Place>) -> String {
    let written = |at: &Place| format!("{}:{}:{}: ", plain(&at.path), at.line, at.column);
    place.map(written).unwrap_or_default()
}

/// Text from a file or a model, with nothing left in it that a terminal would act on.
pub(crate) fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}
