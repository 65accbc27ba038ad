//! `laurel contracts` on Java: writes JML above the methods that have none.

use std::collections::HashMap;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use laurel_contract::Comparison;
use laurel_core::verify::VerifierError;
use laurel_java::{Annotation, Annotator, Cases, Edits, MethodId, Project, Verdict};
use laurel_java_proof::{self as proof, Draft, Note, Prover};
use laurel_project::java::{Sources, methods};
use laurel_proxy::dafny::{Checker, Config};
use laurel_proxy::install::{InstallError, locate};
use laurel_proxy::model::Client;
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::{installation, plain, signal};
use laurel_workspace::{Clock, until};
use serde::Serialize;

use super::chosen;
use super::progress::{Ticker, forewarn};
use super::prove::{can_prove, end_of_file};
use crate::contracts::output::Run;
use crate::contracts::{MEMBER_TIME, Request};

#[derive(Serialize)]
struct Finding {
    #[serde(skip)]
    id: MethodId,
    name: String,
    line: usize,
    status: Status,
    #[serde(flatten)]
    added: Annotation,
    /// Unless this is empty, a proof is conditional.
    leans_on: Vec<String>,
    /// Why clauses that are well formed are not proved, if Dafny was asked.
    not_proved: Option<String>,
    comparison: Option<Comparison>,
    /// Why there is no comparison with a reference that has the method.
    reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    /// It got clauses, and Dafny proved them all in the text with every contract in it.
    Proved,
    /// It got clauses. They are not proved.
    WellFormed,
    /// It has a specification of its own, which is left as it is.
    Specified,
    NoContract,
    OutOfTime,
}

/// What the steps of one run share.
struct Work<'a> {
    /// As it was read.
    project: &'a Project,
    methods: Vec<MethodId>,
    clock: Stopwatch,
    limit: Option<Duration>,
    model: Option<Client>,
    checker: Option<Checker>,
    reference: Option<HashMap<String, Cases>>,
}

pub(crate) async fn run(request: Request) -> Result<ExitCode> {
    ensure!(request.flags.is_empty(), "Dafny's flags have no bearing on Java");
    let sources = Sources::load(&request.paths)?;
    let reference = request.reference.clone().map(|path| Sources::load(&[path])).transpose()?;
    let work = Work {
        project: &sources.project,
        methods: chosen(&sources.project, &request.member)?,
        model: request.model.client()?,
        checker: checker(&request).await?,
        reference: reference.map(|sources| contracts_by_title(&sources.project)),
        clock: Stopwatch::start(),
        limit: request.time_limit,
    };
    let mut run = Run::of_java(&sources);
    run.dafny = work.checker.as_ref().map(|checker| checker.version().to_string());
    let files: HashMap<String, usize> =
        work.methods.iter().map(|id| (work.project.title(*id), id.file() + 1)).collect();
    let on_search = &|title: &str| {
        let all = work.project.files().len();
        let place =
            files.get(title).filter(|_| all > 1).map(|own| format!(" (file {own} of {all})"));
        eprintln!("Looking for a contract for {}{}", plain(title), place.unwrap_or_default());
    };
    let usable =
        work.checker.as_ref().filter(|checker| can_prove(checker.version()) && !request.no_proof);
    let prover = usable.map(|verifier| Prover { verifier, clock: &work.clock, on_search });

    let mut stop = std::pin::pin!(signal::stop()?);
    let mut stopped = None;
    let mut draft = Draft::new(work.project);
    // A model is asked about every method, so then the engine takes none of them away.
    if let (Some(prover), None) = (&prover, &work.model) {
        forewarn(&work.methods, work.limit, "--no-proof");
        let end = work.limit.map(|limit| limit / 5 * 4);
        tokio::select! {
            outcome = prover.propose(&mut draft, &work.methods, end) => outcome?,
            code = &mut stop => stopped = Some(code),
        }
    }
    let mut annotator = Annotator::new(&draft.project, true);
    if stopped.is_none() {
        tokio::select! {
            () = work.annotate(&draft, &mut annotator, &mut run) => {}
            code = &mut stop => stopped = Some(code),
        }
    }
    let annotated = draft.project.edited(&annotator.edits);
    if let (Some(prover), None) = (&prover, stopped) {
        tokio::select! {
            outcome = work.label(prover, &draft, &annotated, &mut run) => outcome?,
            code = &mut stop => stopped = Some(code),
        }
    }
    run.propose_java(&sources, annotated.files().to_vec());
    let is_settled = |finding: &Finding| match finding.status {
        Status::OutOfTime => false,
        // Of many a method there is nothing to say.
        Status::NoContract => request.member.is_empty(),
        Status::Proved | Status::WellFormed | Status::Specified => true,
    };
    let summary = summary(&run, prover.is_some(), request.no_proof);
    run.conclude(request.output(), stopped, &summary, is_settled)
}

/// Only a comparison is worth setting up a Dafny for. Proofs make do with one that is there.
async fn checker(request: &Request) -> Result<Option<Checker>> {
    let installation = match request.reference {
        Some(_) => installation::find(request.dafny.clone()).await?,
        None if request.no_proof => return Ok(None),
        None => match locate(request.dafny.as_deref()) {
            Err(InstallError::NotFound) => return Ok(None),
            located => located?,
        },
    };
    Ok(Some(Checker::new(installation, Config::trusted())?))
}

fn summary(run: &Run<Finding>, has_prover: bool, is_proof_declined: bool) -> String {
    let count = |status| run.members().filter(|finding| finding.status == status).count();
    let (proved, well_formed) = (count(Status::Proved), count(Status::WellFormed));
    let standing = match (has_prover, is_proof_declined) {
        (true, _) => format!("{proved} are proved, and {well_formed} are well formed and not proved."),
        (false, true) => "They are well formed, and are not proved.".to_owned(),
        (false, false) => "They are well formed, and nothing was proved, since there is no Dafny 4. `laurel setup` installs one.".to_owned(),
    };
    let (all, specified) = (run.members().count(), count(Status::Specified));
    format!(
        "Contracts proposed for {} of {all} methods; {specified} had their own. {standing}",
        proved + well_formed
    )
}

impl Work<'_> {
    /// Makes a finding for each method. Those with no contract yet get the generator's and the model's.
    async fn annotate(&self, draft: &Draft, annotator: &mut Annotator<'_>, run: &mut Run<Finding>) {
        let mut ticker = Ticker::new(&self.clock);
        for (done, &id) in self.methods.iter().enumerate() {
            ticker.tick(done, self.methods.len());
            // Without a model nothing here waits, and Ctrl-C would not be heard.
            tokio::task::yield_now().await;
            let (outline, end) =
                (self.project.outline(id), self.limit.unwrap_or(self.clock.now() + MEMBER_TIME));
            let (status, added) = match draft.contracts.get(&id).cloned() {
                Some(clauses) => {
                    (Status::WellFormed, Annotation { clauses, ..Annotation::default() })
                }
                None if outline.is_specified => (Status::Specified, Annotation::default()),
                None => {
                    match until(&self.clock, Some(end), annotator.annotate(id, self.model.as_ref()))
                        .await
                    {
                        Some(added) if added.clauses.is_empty() => (Status::NoContract, added),
                        Some(added) => (Status::WellFormed, added),
                        None => (Status::OutOfTime, Annotation::default()),
                    }
                }
            };
            let (name, line) = (outline.title, outline.line);
            let (leans_on, not_proved, comparison, reason) = Default::default();
            let mut finding =
                Finding { id, name, line, status, added, leans_on, not_proved, comparison, reason };
            self.compare(&mut finding, end).await;
            finding.print();
            run.files[id.file()].members.push(finding);
        }
    }

    async fn compare(&self, finding: &mut Finding, end: Duration) {
        let theirs = self.reference.as_ref().and_then(|reference| reference.get(&finding.name));
        let (Some(theirs), Some(checker)) = (theirs, &self.checker) else { return };
        let own = match finding.status {
            Status::Specified => self.project.cases(finding.id),
            _ => self.project.proposed_cases(finding.id, &finding.added),
        };
        let compared = async {
            let translation =
                self.project.translate(finding.id, &own, theirs).map_err(anyhow::Error::msg)?;
            let outcome = until(&self.clock, Some(end), translation.compare(checker)).await;
            anyhow::Ok(outcome.context("The time ran out.")??)
        };
        match compared.await {
            Ok(comparison) => finding.comparison = Some(comparison),
            Err(why) => finding.reason = Some(why.to_string()),
        }
    }

    /// Has Dafny prove the new contracts, in the text that has all of them.
    async fn label(
        &self,
        prover: &Prover<'_, Checker, Stopwatch>,
        draft: &Draft,
        project: &Project,
        run: &mut Run<Finding>,
    ) -> Result<()> {
        let is_new = |finding: &&mut Finding| finding.status == Status::WellFormed;
        let files = run
            .files
            .iter_mut()
            .map(|file| (&file.path, file.members.iter_mut().filter(is_new).collect()));
        let files: Vec<(&String, Vec<&mut Finding>)> =
            files.filter(|(_, new): &(_, Vec<_>)| !new.is_empty()).collect();
        let count = files.len();
        for (position, (path, findings)) in files.into_iter().enumerate() {
            eprintln!(
                "Checking {} with its new contracts ({} of {count})",
                plain(path),
                position + 1
            );
            let methods: Vec<MethodId> = findings.iter().map(|finding| finding.id).collect();
            let searched: Vec<MethodId> =
                methods.iter().copied().filter(|id| draft.contracts.contains_key(id)).collect();
            let end = end_of_file(&self.clock, self.limit, position + 1 == count);
            let request = proof::Request { project, methods: &methods, searched: &searched, end };
            let proofs = match prover.prove(&request, &mut Edits::default()).await {
                Err(error @ VerifierError::Unavailable(_)) => return Err(error.into()),
                outcome => outcome.unwrap_or_default(),
            };
            for (finding, proof) in findings.into_iter().zip(proofs) {
                finding.take(&proof);
            }
        }
        Ok(())
    }
}

fn contracts_by_title(reference: &Project) -> HashMap<String, Cases> {
    let mut contracts = HashMap::new();
    for (_, id) in methods(reference) {
        let cases = reference.cases(id);
        if !cases.is_empty() {
            contracts.entry(reference.title(id)).or_insert(cases);
        }
    }
    contracts
}

impl Finding {
    fn take(&mut self, proof: &proof::Proof) {
        let message = |note: &Note| note.message.clone();
        let name = plain(&self.name);
        if !proof.holds() {
            self.not_proved =
                Some(proof.errors.first().map_or("Dafny did not prove it.".to_owned(), message));
            let why = self.not_proved.as_deref().unwrap_or_default();
            return eprintln!("{name}: well formed, and not proved. {}", plain(why));
        }
        (self.status, self.leans_on) =
            (Status::Proved, proof.leans_on.iter().map(message).collect());
        match &self.leans_on[..] {
            [] => eprintln!("{name}: proved"),
            all => eprintln!(
                "{name}: conditionally proved. It leans on {}.",
                plain(&all.join(", and on "))
            ),
        }
    }

    /// Only where there is more to say than the diff does.
    fn print(&self) {
        let mut lines = Vec::new();
        if let Some(why) = &self.added.model_failure {
            lines.push(format!("The model failed: {why}"));
        }
        for offer in self.added.offered.iter().filter(|offer| offer.verdict != Verdict::Ok) {
            lines.push(offer.describe_offer());
        }
        if let Some(why) = &self.reason {
            lines.push(format!("Could not decide how it compares. {why}"));
        }
        if let Some(comparison) = &self.comparison {
            lines.extend(comparison.describe("the reference"));
        }
        if !lines.is_empty() {
            eprintln!("{}\n  {}", plain(&self.name), plain(&lines.join("\n  ")));
        }
    }
}
