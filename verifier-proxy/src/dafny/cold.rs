//! One Dafny process for one query.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;

use super::output::{Item, Places, TextReader, is_solver_lost};
use laurel_core::diagnostic::Diagnostic;
use laurel_core::verify::{Query, Report, Scope, VerifierError};
use laurel_syntax::lex;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStdout;

use super::job::{Job, unavailable};
use super::launch::Launcher;
use super::ledger::{Ledger, MemberId};
use super::legacy;
use super::process::{Interruption, Overrun, workspace};
use super::scratch::Scratch;
use super::settings::Settings;
use super::version::since;

/// How often a query is run before the death of its solver is taken to be no accident.
const ATTEMPTS: usize = 3;

pub(super) async fn check(launcher: &Launcher, job: &Job<'_>) -> Result<Report, VerifierError> {
    for _ in 0..ATTEMPTS {
        if let Some(report) = attempt(launcher, job).await? {
            return Ok(report);
        }
        tracing::warn!("Z3 died in the middle of a proof");
    }
    Err(VerifierError::Crashed(format!(
        "Dafny's solver, Z3, died in each of {ATTEMPTS} attempts, so there is no verdict. \
         The machine may be short of memory."
    )))
}

/// `None` if the solver died.
async fn attempt(launcher: &Launcher, job: &Job<'_>) -> Result<Option<Report>, VerifierError> {
    let Job { query, settings, limits, .. } = job;
    let workspace = workspace().map_err(unavailable)?;
    let scratch = Scratch::new(workspace.path(), 0, &query.files, settings).map_err(unavailable)?;
    let arguments = arguments(settings, query, &scratch).map_err(unavailable)?;
    let (mut process, _, stdout) = launcher.start(workspace, &arguments).map_err(unavailable)?;
    let places = Places::new(&scratch.name, &query.files, settings.version);
    let mut run = Run::new(job);
    let interruption = tokio::select! {
        ended = run.read(stdout, &places, limits.output_bytes) => ended.map_err(unavailable)?,
        interruption = job.watch(&process) => Some(interruption),
    };
    let report = match interruption {
        Some(Interruption::SolverLost) => return Ok(None),
        Some(Interruption::Overrun(overrun)) => run.ledger.cut_short(settings.version, overrun)?,
        None if run.has_every_answer() => run.ledger.report(settings.version),
        None => {
            let exit = process.exit().await;
            run.conclude(settings, exit.code, &places.shorten_paths(&exit.stderr))?
        }
    };
    Ok(Some(report))
}

pub(super) fn arguments(
    settings: &Settings,
    query: &Query,
    scratch: &Scratch,
) -> io::Result<Vec<OsString>> {
    let is_legacy = settings.version.major < 4;
    let own = if is_legacy {
        legacy::arguments(settings, &query.scope)
    } else {
        [modern_arguments(settings, &query.scope), seed_arguments(query.budget.seed)].concat()
    };
    let mut arguments: Vec<OsString> = own.iter().chain(&settings.flags).map(Into::into).collect();
    // The files go first, where a flag that takes several values cannot swallow them.
    let files: Vec<OsString> = if settings.project.is_empty() || !since(settings.version, 4, 1) {
        query.files.iter().map(|file| scratch.path(file).into()).collect()
    } else {
        vec![scratch.write_project(&query.files, settings.project.clone())?.into()]
    };
    arguments.splice(1..1, files);
    Ok(arguments)
}

fn modern_arguments(settings: &Settings, scope: &Scope) -> Vec<String> {
    let has = |minor| since(settings.version, 4, minor);
    // `resolve` takes neither the verifier's flags nor the user's; a filter that no name can match
    // has the same effect.
    let nothing = ["no-member".to_owned()];
    let names = match scope {
        Scope::Resolve => Some(&nothing[..]),
        Scope::Everything => None,
        Scope::Members(names) if names.is_empty() => Some(&nothing[..]),
        Scope::Members(names) => Some(&names[..]),
    };
    let mut arguments = vec!["verify".to_owned(), "--show-snippets=false".to_owned()];
    arguments.extend(settings.options.keys().filter_map(|name| settings.flag(name)));
    if has(5) {
        arguments.push("--allow-warnings".to_owned());
        let prefix = names.map_or("", common_prefix);
        if !prefix.is_empty() {
            arguments.push(format!("--filter-symbol={prefix}"));
        }
    } else {
        let filters = legacy::procedure_filters(names.unwrap_or_default());
        let boogie = filters.chain(["/trace".to_owned()]);
        arguments.extend(boogie.map(|flag| format!("--boogie={flag}")));
    }
    if has(6) {
        arguments.push(if has(9) { "--progress=Symbol" } else { "--progress" }.to_owned());
    }
    arguments
}

/// A query with a seed also asks for the log of what the solver spent. 0 is Dafny's own seed.
fn seed_arguments(seed: Option<u32>) -> Vec<String> {
    let log = "--log-format=text".to_owned();
    match seed {
        None => Vec::new(),
        Some(0) => vec![log],
        Some(seed) => vec![log, format!("--boogie=/randomSeed:{}", seed % (1 << 31))],
    }
}

/// Dafny takes one filter, and verifies every member whose name contains it.
fn common_prefix(names: &[String]) -> &str {
    let first = names.first().map_or("", String::as_str);
    let ends = first.char_indices().map(|(at, c)| at + c.len_utf8());
    let shared = ends.take_while(|&end| names.iter().all(|name| name.starts_with(&first[..end])));
    first[..shared.last().unwrap_or(0)].trim_end_matches('.')
}

/// What has been heard from a running Dafny.
struct Run<'a> {
    ledger: Ledger<'a>,
    /// The member that the output is now about.
    current: Option<MemberId>,
    begun: HashSet<MemberId>,
    /// Whether Dafny began on something whose name is that of no member.
    has_begun_unknown: bool,
    /// The members of which Dafny said that they failed.
    failed: HashSet<MemberId>,
    /// Diagnostics from before it was known whether the program resolves.
    early: Vec<Diagnostic>,
    /// The count of failures, if the last thing said was the closing line.
    closing: Option<usize>,
    errors: usize,
    /// The limit on a member's resource units, if it is one batch.
    resources: Option<u64>,
    /// The first error that is in none of the files, such as a solver that will not start.
    stray: Option<String>,
    /// Whether a message could imitate a line of output. It takes a string with a line break.
    forgeable: bool,
    /// Whether a member is finished when the next begins.
    in_order: bool,
    /// Whether the log at the end is wanted.
    awaits_log: bool,
}

impl<'a> Run<'a> {
    fn new(job: &Job<'a>) -> Self {
        let forgeable = job.query.files.iter().any(|file| {
            lex(&file.text).iter().any(|token| file.text[token.span.range()].contains(['\n', '\r']))
        });
        let version = job.settings.version;
        let is_one_batch = !job.settings.is_on("isolate-assertions");
        Self {
            ledger: Ledger::new(job.query, job.audience),
            current: None,
            begun: HashSet::new(),
            has_begun_unknown: false,
            failed: HashSet::new(),
            early: Vec::new(),
            closing: None,
            errors: 0,
            resources: if is_one_batch { job.settings.resources() } else { None },
            stray: None,
            awaits_log: job.query.budget.seed.is_some(),
            forgeable,
            in_order: !forgeable && (version.major < 4 || since(version, 4, 6)),
        }
    }

    async fn read(
        &mut self,
        stdout: ChildStdout,
        places: &Places<'_>,
        most: usize,
    ) -> io::Result<Option<Interruption>> {
        let mut lines = BufReader::new(stdout).take(most as u64).split(b'\n');
        let mut reader = TextReader::new(places);
        let mut total = 0;
        while let Some(line) = lines.next_segment().await? {
            total += line.len() + 1;
            if total >= most {
                return Ok(Some(Interruption::Overrun(Overrun::Output(most))));
            }
            let interruption = self.hear_all(reader.read(&String::from_utf8_lossy(&line)));
            if interruption.is_some() || self.has_every_answer() {
                return Ok(interruption);
            }
        }
        Ok(self.hear_all(reader.finish()))
    }

    /// Stops at the news of a dead solver, before that can become a member's error.
    fn hear_all(&mut self, items: impl IntoIterator<Item = Item>) -> Option<Interruption> {
        for item in items {
            if matches!(&item, Item::Diagnostic(diagnostic) if is_solver_lost(diagnostic)) {
                return Some(Interruption::SolverLost);
            }
            self.hear(item);
        }
        None
    }

    /// Whether Dafny has only members left that its filter let through by accident.
    fn has_every_answer(&self) -> bool {
        !self.awaits_log
            && !self.begun.is_empty()
            && self.stray.is_none()
            && !self.ledger.wants_everything()
            && self.ledger.unsettled().is_empty()
    }

    fn hear(&mut self, item: Item) {
        match item {
            Item::Diagnostic(diagnostic) => {
                if diagnostic.is_error() {
                    self.errors += 1;
                    self.closing = None;
                    if diagnostic.location.is_none() {
                        self.stray.get_or_insert_with(|| diagnostic.message.clone());
                    }
                }
                self.record(diagnostic);
            }
            Item::Began(name) => self.begin(self.ledger.named(&name)),
            Item::Failed { resources_used } => self.fail(resources_used),
            Item::Spent(name, resources) => self.ledger.charge(&name, resources),
            Item::Finished { failures } => {
                self.mark_resolved();
                self.closing = Some(failures);
            }
        }
    }

    fn record(&mut self, diagnostic: Diagnostic) {
        if !self.ledger.resolved {
            return self.early.push(diagnostic);
        }
        let located = self.ledger.at(diagnostic.location);
        if self.forgeable && located.is_some() {
            self.ledger.record(located, diagnostic.clone());
        }
        let member = self.current.or(located);
        if member.is_some() || self.ledger.wants_everything() || !diagnostic.is_error() {
            self.ledger.record(member, diagnostic);
        }
    }

    fn mark_resolved(&mut self) {
        self.ledger.resolved = true;
        for diagnostic in std::mem::take(&mut self.early) {
            self.ledger.record(self.ledger.at(diagnostic.location), diagnostic);
        }
    }

    fn begin(&mut self, member: Option<MemberId>) {
        self.mark_resolved();
        self.closing = None;
        if self.in_order
            && self.current != member
            && let Some(previous) = self.current
        {
            self.settle(previous);
        }
        self.current = member;
        self.begun.extend(member);
        self.has_begun_unknown |= member.is_none();
    }

    fn fail(&mut self, resources_used: Option<u64>) {
        let Some(member) = self.current else { return };
        self.failed.insert(member);
        // The command line of 4.3 reports this as it would a claim that might not hold.
        if resources_used.zip(self.resources).is_some_and(|(used, limit)| used >= limit) {
            self.ledger.give_up(member, "out of resource");
        }
    }

    fn settle(&mut self, member: MemberId) {
        if self.failed.contains(&member) && !self.ledger.has_errors(member) {
            self.ledger.give_up(member, "inconclusive");
        }
        self.ledger.settle(member);
    }

    /// Judges a run that ended by itself.
    fn conclude(
        mut self,
        settings: &Settings,
        code: Option<i32>,
        stderr: &str,
    ) -> Result<Report, VerifierError> {
        let complaint = self.stray.clone().unwrap_or_else(|| stderr.trim().to_owned());
        let early = self.early.iter().map(|diagnostic| diagnostic.message.as_str());
        if let Some(words) = early.chain([&*complaint]).find(|words| is_about_missing_z3(words)) {
            let message = format!("Dafny cannot start its solver, Z3. It says: {words}");
            return Err(VerifierError::Unavailable(message));
        }
        match (self.closing, code) {
            (Some(failures), Some(code @ (0 | 2 | 4)))
                if self.errors > 0 || (failures == 0 && code != 4) =>
            {
                self.settle_the_rest(settings);
            }
            (None, Some(1)) if !settings.flags.is_empty() => {
                let reason = complaint.lines().next().unwrap_or_default();
                let flags = settings.flags.join(" ");
                return Err(VerifierError::Refused(format!("Dafny rejects `{flags}`: {reason}")));
            }
            (None, Some(1 | 2 | 4)) if !self.ledger.resolved && self.errors > 0 => {
                for diagnostic in std::mem::take(&mut self.early) {
                    self.ledger.record(None, diagnostic);
                }
            }
            _ => return Err(crash(code, &complaint)),
        }
        Ok(self.ledger.report(settings.version))
    }

    /// Before 4.6, Dafny does not mention a member that has nothing to prove. Its closing line
    /// vouches for those, provided that every error has been traced to a declaration. It does not
    /// vouch for a claim that Dafny is known not to have begun on.
    fn settle_the_rest(&mut self, settings: &Settings) {
        let vouched = !since(settings.version, 4, 6) && self.stray.is_none();
        // Dafny 4.5 does not say what it begins on.
        let knows_all_begun = !since(settings.version, 4, 5) && !self.has_begun_unknown;
        for member in self.ledger.unsettled() {
            let is_missed = knows_all_begun && self.ledger.needs_solver(member);
            if self.begun.contains(&member)
                || self.ledger.has_errors(member)
                || (vouched && self.ledger.is_callable(member) && !is_missed)
            {
                self.settle(member);
            }
        }
    }
}

fn is_about_missing_z3(words: &str) -> bool {
    ["Z3 is not found", "Z3 not found", "ProverException: Cannot find", "Cannot find executable"]
        .iter()
        .any(|phrase| words.contains(phrase))
}

fn crash(code: Option<i32>, complaint: &str) -> VerifierError {
    let how = code.map_or("was killed".to_owned(), |code| format!("ended with code {code}"));
    let opening = complaint.lines().take(3).collect::<Vec<_>>().join(" ");
    VerifierError::Crashed(format!("Dafny {how} before it had finished. {opening}").trim().into())
}
