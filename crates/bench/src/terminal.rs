//! What `bench` prints: results on standard output, and progress on standard error.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use console::Style;
use indicatif::{ProgressBar, ProgressStyle};
use laurel_core::event::{Event, Judgement, Origin, Proposal};
use laurel_syntax::LineIndex;

use crate::list::Entry;
use crate::record::{PAPER_ATTEMPTS, Record, Status};
use crate::task::Task;

/// How many of a batch of candidates a trace shows.
const SHOWN: usize = 12;

pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn new(left: usize, done_before: usize) -> Self {
        if done_before > 0 {
            eprintln!("Resuming: {done_before} done, {left} left.");
        }
        let style =
            ProgressStyle::with_template("{elapsed_precise} {bar:20} {pos}/{len} {wide_msg}");
        let bar = ProgressBar::new(left as u64);
        bar.set_style(style.expect("the template is well formed"));
        bar.enable_steady_tick(Duration::from_secs(1));
        Self(bar)
    }

    pub(crate) fn begin(&self, step: &str) {
        self.0.set_message(one_line(step));
    }

    pub(crate) fn advance(&self) {
        self.0.inc(1);
    }

    pub(crate) fn print(&self, line: &str) {
        self.0.suspend(|| say(line));
    }

    pub(crate) fn finish(&self, record: &Record, name_setup: bool) {
        self.advance();
        let result = &record.result;
        let style = match result.status {
            Status::Solved => Style::new().green(),
            Status::Unconfirmed | Status::Error => Style::new().red(),
            _ => Style::new().yellow(),
        };
        let subject = record.member.as_ref().and_then(|name| name.rsplit('.').next());
        let setup = if name_setup { format!("  [{}]", record.setup) } else { String::new() };
        self.print(&format!(
            "{}/{}  {:<4} {:<14} {:>6.1} s {:>4} checks {:>5} candidates  {}",
            self.0.position(),
            self.0.length().unwrap_or_default(),
            one_line(&record.id),
            style.apply_to(result.status.name()),
            result.seconds,
            result.checks,
            result.candidates,
            one_line(&format!("{}{setup}", subject.unwrap_or(&record.file))),
        ));
        let hints = result.hints.iter();
        let hints = hints.map(|hint| format!("{} #{}: {}", hint.source(), hint.rank, hint.text));
        for line in hints.chain(result.error.clone()) {
            self.print(&format!("        {}", one_line(&line)));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// A line for each list and set-up, and under it one for each codebase.
pub(crate) fn print_summary(records: &[Record]) {
    let mut groups = BTreeMap::<String, BTreeMap<&str, Vec<&Record>>>::new();
    for record in records {
        let group = groups.entry(format!("{} ({})", record.list, record.setup)).or_default();
        group.entry(&record.codebase).or_default().push(record);
    }
    let counts = |records: &[&Record]| {
        let solved = records.iter().filter(|record| record.is_solved()).count();
        let early = records
            .iter()
            .filter(|record| record.result.rank.is_some_and(|rank| rank <= PAPER_ATTEMPTS));
        let (all, early) = (records.len(), early.count());
        let unaided = match records.iter().filter(|record| record.result.unaided).count() {
            0 => String::new(),
            count => format!(", {count} by Dafny alone"),
        };
        format!("{solved} of {all} solved{unaided}, {early} within {PAPER_ATTEMPTS} candidates")
    };
    for (name, codebases) in groups {
        let all: Vec<&Record> = codebases.values().flatten().copied().collect();
        say(&format!("{}: {}", one_line(&name), counts(&all)));
        for (name, records) in codebases.iter().filter(|_| codebases.len() > 1) {
            say(&format!("  {}: {}", one_line(name), counts(records)));
        }
    }
}

/// The events of one search, in a few lines each.
pub(crate) struct Trace<'a> {
    progress: &'a Progress,
    lines: LineIndex<'a>,
    places: usize,
    proposals: Vec<Proposal>,
}

impl<'a> Trace<'a> {
    pub(crate) fn new(progress: &'a Progress, entry: &Entry, task: &'a Task) -> Self {
        let (files, examples) = (task.files.len(), task.examples.len());
        let (id, file) = (one_line(&entry.id), one_line(&entry.file));
        progress.print(&format!("{id}: {file} ({files} files for Dafny, {examples} for examples)"));
        let lines = LineIndex::new(&task.files[0].text);
        Self { progress, lines, places: 0, proposals: Vec::new() }
    }

    pub(crate) fn event(&mut self, event: &Event, seconds: f64, checks: usize) {
        for line in self.describe(event) {
            self.progress.print(&format!("  {seconds:>5.1}s {checks:>3}  {}", one_line(&line)));
        }
    }

    fn describe(&mut self, event: &Event) -> Vec<String> {
        match event {
            Event::Diagnosed { member, .. } => {
                (self.places, self.proposals) = (0, Vec::new());
                let errors = member.errors.iter().map(|error| {
                    let own = error.location.filter(|at| at.file == 0);
                    let line = own.map(|at| format!(", line {}", self.line(at.span.start)));
                    format!("{}{}: {}", member.name, line.unwrap_or_default(), error.message)
                });
                errors.collect()
            }
            Event::Placed(places) => {
                let numbered = places.iter().zip(self.places..);
                self.places += places.len();
                let lines = numbered.map(|(place, number)| {
                    let line = self.line(place.location.span.start);
                    format!("place @{number}, line {line}: {}", place.reason)
                });
                lines.collect()
            }
            Event::Selected { examples, .. } => {
                let scores = examples
                    .iter()
                    .map(|example| format!("{} {:.2}", example.name, example.alignment.score));
                vec![format!("examples: [{}]", scores.collect::<Vec<_>>().join(", "))]
            }
            Event::Proposed(proposals) => {
                let first = self.proposals.len();
                self.proposals.extend(proposals.iter().cloned());
                let shown = (first..self.proposals.len()).take(SHOWN).map(|at| self.candidate(at));
                let heading = format!("proposed: {}", tally(proposals.iter().map(source)));
                [heading].into_iter().chain(shown).collect()
            }
            Event::Judged(judgements) if judgements.len() > 3 => {
                vec![format!(
                    "judged: {}",
                    tally(judgements.iter().map(|judged| verdict(&judged.1)))
                )]
            }
            Event::Judged(judgements) => judgements
                .iter()
                .map(|(at, judgement)| format!("{} => {}", self.candidate(*at), verdict(judgement)))
                .collect(),
            Event::ModelFailed(error) => vec![format!("the model failed: {error}")],
            _ => Vec::new(),
        }
    }

    fn line(&self, offset: usize) -> usize {
        self.lines.line(offset) + 1
    }

    fn candidate(&self, index: usize) -> String {
        let proposal = &self.proposals[index];
        format!("#{} @{} {}: {}", index + 1, proposal.placeholder, source(proposal), proposal.text)
    }
}

fn source(proposal: &Proposal) -> String {
    match &proposal.origin {
        Origin::Synthesiser(generator) => generator.clone(),
        Origin::Model(sample) => format!("sample {sample}"),
    }
}

fn verdict(judgement: &Judgement) -> String {
    match judgement {
        Judgement::Refused(reason) => format!("refused ({reason})"),
        Judgement::Screened(reason) => format!("screened ({reason})"),
        Judgement::Failed(reason) => format!("failed ({reason})"),
        Judgement::Progress => "progress".to_owned(),
        Judgement::Verified => "verified".to_owned(),
    }
}

fn tally(names: impl Iterator<Item = String>) -> String {
    let mut counts = BTreeMap::<String, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}

/// A reader that has gone, such as `head`, is no reason to lose a run.
fn say(line: &str) {
    let _ = writeln!(io::stdout(), "{line}");
}

/// Text from a file or a model, with nothing left in it that a terminal would act on.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
