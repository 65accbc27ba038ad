//! The repair loop and the synthesiser as libraries, against a real Dafny or its recorded answers.

mod causes;
mod cheating;
mod gallery;
mod mistakes;
mod needs_dafny_4_loops;
mod places;
mod proofs;
mod replayed_search;

use laurel_core::event::{Event, Judgement, Proposal, Repair};
use laurel_core::model::{Model, ModelError, Prompt};
use laurel_core::propose::{Proposer, Site, Suggestion};
use laurel_core::repair::{Job, Outcome, Settings, Tools, repair};
use laurel_core::source::SourceFile;
use laurel_core::verify::{Budget, Options, Priority, Query, Report, Scope, Verifier};
use laurel_testing::{Replay, SharedDafny};

struct Dafny<V = SharedDafny>(V);

/// A model that gives these replies, or fails if there are none.
struct Scripted<'a>(&'a [&'a str]);

/// A proposer that offers these hints at every place.
struct Listed(Vec<String>);

struct Run {
    outcome: Outcome,
    events: Vec<Event>,
}

impl Dafny {
    fn named_by(variable: &str) -> Self {
        Self(SharedDafny::named_by(variable))
    }

    fn best() -> Self {
        Self(SharedDafny::best())
    }
}

impl Dafny<Replay> {
    fn replayed(transcript: &str) -> Self {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/repair/transcripts");
        Self(Replay::open(format!("{folder}/{transcript}.txt")))
    }
}

impl<V: Verifier> Dafny<V> {
    async fn check(&self, text: &str, budget: Budget) -> Report {
        let files = vec![SourceFile::new("a.dfy", text)];
        let query = Query {
            files,
            scope: Scope::Everything,
            options: Options::default(),
            budget,
            priority: Priority::Interactive,
        };
        let report = self.0.check(&query, &mut |_| {}).await.unwrap();
        assert!(report.resolved, "{:?}\n{text}", report.diagnostics);
        report
    }

    async fn run(
        &self,
        text: &str,
        member: &str,
        model: Option<&Scripted<'_>>,
        proposer: &dyn Proposer,
        settings: Settings,
    ) -> Run {
        let job = Job {
            snapshot: &laurel_syntax::Snapshot::new([SourceFile::new("a.dfy", text)]),
            member,
            report: None,
            examples: Default::default(),
            settings,
        };
        let mut events = Vec::new();
        let tools = Tools { verifier: &self.0, model, proposer };
        let outcome = repair(job, tools, &mut |event| events.push(event)).await.unwrap();
        Run { outcome, events }
    }

    async fn synthesise(&self, text: &str, member: &str) -> Run {
        self.run(text, member, None, &laurel_synth::Synthesiser, Settings::default()).await
    }
}

impl Model for Scripted<'_> {
    async fn sample(&self, _: &Prompt, _: usize) -> Result<Vec<String>, ModelError> {
        let replies: Vec<String> = self.0.iter().map(|reply| reply.to_string()).collect();
        if replies.is_empty() { Err(ModelError("The model is down.".into())) } else { Ok(replies) }
    }
}

impl Proposer for Listed {
    fn suggest<'a>(&'a self, _: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        Box::new(self.0.iter().map(|hint| Suggestion::new(hint, "listed", "")))
    }
}

impl Run {
    #[track_caller]
    fn patch(&self) -> (&Repair, &str) {
        let Outcome::Repaired(patch) = &self.outcome else {
            panic!("{:?} after {:#?}", self.outcome, self.judged())
        };
        (patch.repair(), &patch.files()[0].text)
    }

    #[track_caller]
    fn hints(&self) -> Vec<&str> {
        self.patch().0.hints.iter().map(|hint| hint.proposal.text.as_str()).collect()
    }

    /// Each candidate with the last judgement of it.
    fn judged(&self) -> Vec<(&Proposal, Option<&Judgement>)> {
        let mut judged = Vec::new();
        for event in &self.events {
            match event {
                Event::Proposed(proposals) => {
                    judged.extend(proposals.iter().map(|proposal| (proposal, None)))
                }
                Event::Judged(all) => {
                    all.iter().for_each(|(index, judgement)| judged[*index].1 = Some(judgement))
                }
                _ => {}
            }
        }
        judged
    }
}
