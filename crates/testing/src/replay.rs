//! Recording Dafny's answers in a transcript, and giving them again without Dafny.
//!
//! A transcript has a line for each query: a digest of the query, a space, and the report as JSON.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use laurel_core::verify::{MemberVerdict, Priority, Query, Report, Verifier, VerifierError};
use ring::digest::{SHA256, digest};

use crate::SharedDafny;

const ADVICE: &str = "If the search was meant to change, run `cargo xtask record`, \
    and commit the transcripts that it writes.";

/// Answers from a transcript, and fails the test on a query that is not in it.
///
/// `cargo xtask record` runs the tests that have `replayed` in their path with `LAUREL_RECORD` set.
/// This then asks the real Dafny, and writes the transcript anew.
pub struct Replay {
    transcript: PathBuf,
    reports: RefCell<BTreeMap<String, Report>>,
    /// Present while recording.
    dafny: Option<SharedDafny>,
}

impl Replay {
    /// Each test needs a transcript of its own.
    pub fn open(transcript: impl Into<PathBuf>) -> Self {
        if env::var_os("LAUREL_RECORD").is_some() {
            Self::record(transcript.into())
        } else {
            Self::read(transcript.into())
        }
    }

    fn record(transcript: PathBuf) -> Self {
        Self { transcript, reports: RefCell::default(), dafny: Some(SharedDafny::best()) }
    }

    fn read(transcript: PathBuf) -> Self {
        let shown = transcript.display();
        let text = fs::read_to_string(&transcript)
            .unwrap_or_else(|error| panic!("Cannot read {shown}: {error}. {ADVICE}"));
        let entry = |line: &str| {
            let (key, report) = line.split_once(' ')?;
            Some((key.to_owned(), serde_json::from_str(report).ok()?))
        };
        let Some(reports) = text.lines().map(entry).collect() else {
            panic!("{shown} has a line that is not a digest and a report. {ADVICE}")
        };
        Self { transcript, reports: RefCell::new(reports), dafny: None }
    }

    fn recall(&self, query: &Query) -> Report {
        // A panic, since a search may take an error for Dafny's and carry on.
        let Some(report) = self.reports.borrow().get(&key(query)).cloned() else {
            let texts: Vec<&str> = query.files.iter().map(|file| &*file.text).collect();
            panic!(
                "{} has no answer for {:?} within {:?} of\n\n{}\n\n{ADVICE}",
                self.transcript.display(),
                query.scope,
                query.budget,
                texts.join("\n")
            )
        };
        report
    }

    fn remember(&self, query: &Query, report: Report) {
        let mut reports = self.reports.borrow_mut();
        reports.insert(key(query), report);
        let mut text = String::new();
        for (key, report) in reports.iter() {
            text += &format!("{key} {}\n", serde_json::to_string(report).unwrap());
        }
        fs::create_dir_all(self.transcript.parent().unwrap()).unwrap();
        fs::write(&self.transcript, text).unwrap();
    }
}

impl Verifier for Replay {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        if let Some(dafny) = &self.dafny {
            let report = dafny.check(query, &mut |_| {}).await;
            self.remember(query, report.expect("only Dafny's answers can be recorded"));
        }
        // While recording too, verdicts come in the report's order, so that both runs go alike.
        let report = self.recall(query);
        report.members.iter().for_each(on_verdict);
        Ok(report)
    }
}

/// The priority has no bearing on the answer.
fn key(query: &Query) -> String {
    let query = Query { priority: Priority::default(), ..query.clone() };
    let hash = digest(&SHA256, &serde_json::to_vec(&query).unwrap());
    hash.as_ref()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use laurel_core::source::SourceFile;
    use laurel_core::verify::{Budget, Options, Scope, Verdict};

    use super::*;

    fn query(text: &str) -> Query {
        Query {
            files: vec![SourceFile::new("a.dfy", text)],
            scope: Scope::Everything,
            options: Options::default(),
            budget: Budget::default(),
            priority: Priority::Search,
        }
    }

    #[tokio::test]
    async fn only_the_query_that_was_recorded_is_answered() {
        let folder = tempfile::tempdir().unwrap();
        let transcript = folder.path().join("transcripts/claim.txt");
        let asked = query("lemma Claim(n: int) ensures n > 0 {}");
        let recorded = Replay::record(transcript.clone()).check(&asked, &mut |_| {}).await;

        let (replay, mut verdicts) = (Replay::read(transcript), Vec::new());
        let given = replay.check(&asked, &mut |member| verdicts.push(member.verdict)).await;
        assert_eq!((given, verdicts), (recorded, vec![Verdict::NotProved]));

        let budget = Budget { resources: Some(5), ..Budget::default() };
        for other in [query("lemma Claim(n: int) ensures n > 1 {}"), Query { budget, ..asked }] {
            let failure = catch_unwind(AssertUnwindSafe(|| replay.recall(&other))).unwrap_err();
            let message = failure.downcast_ref::<String>().unwrap();
            assert!(message.contains("`cargo xtask record`"), "{message}");
        }
    }
}
