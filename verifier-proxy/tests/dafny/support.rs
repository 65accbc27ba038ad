use std::path::Path;

use laurel_core::source::{Location, SourceFile};
use laurel_core::verify::{Budget, Options, Priority, Query, Report, Scope, Verdict};
use laurel_proxy::dafny::{Backend, Checker, Config};
use laurel_proxy::install::{Installation, locate};

pub(crate) const TRUE: &str = "lemma Claim(x: int) ensures x + 1 > x {}";
pub(crate) const FALSE: &str = "lemma Claim(x: int) ensures x - 1 > x {}";

/// True, but beyond Z3, which searches until it is stopped.
pub(crate) const ENDLESS: &str = "lemma Prime(x: bv64, y: bv64)
  requires x < 0x1_0000_0000 && y < 0x1_0000_0000
  ensures x * y != 0x1FFF_FFFF_FFFF_FFFF {}";

pub(crate) const BEST: &str = "LAUREL_TEST_DAFNY";
pub(crate) const DAFNY_4_3: &str = "LAUREL_TEST_DAFNY_4_3";
pub(crate) const DAFNY_2_3: &str = "LAUREL_TEST_DAFNY_2_3";

pub(crate) fn dafny(variable: &str) -> Installation {
    let program = std::env::var_os(variable);
    let program = program.unwrap_or_else(|| panic!("`cargo xtask test` sets {variable}"));
    locate(Some(Path::new(&program))).unwrap()
}

pub(crate) fn checker(variable: &str, backend: Backend) -> Checker {
    Checker::new(dafny(variable), Config { backend, ..Config::trusted() }).unwrap()
}

pub(crate) fn program(files: &[(&str, &str)]) -> Query {
    Query {
        files: files.iter().map(|(name, text)| SourceFile::new(*name, *text)).collect(),
        scope: Scope::Everything,
        options: Options::default(),
        budget: Budget::default(),
        priority: Priority::default(),
    }
}

pub(crate) fn query(text: &str) -> Query {
    program(&[("main.dfy", text)])
}

pub(crate) fn only(query: &Query, names: &[&str]) -> Query {
    let names = names.iter().map(|&name| name.to_owned()).collect();
    Query { scope: Scope::Members(names), ..query.clone() }
}

/// Runs a query, and sees that each verdict of the report was streamed, once.
pub(crate) async fn run(checker: &Checker, query: &Query) -> Report {
    let mut streamed = Vec::new();
    let report = checker.run(query, |member| streamed.push(member.clone())).await.unwrap();
    streamed.sort_by_key(|member| member.location);
    assert_eq!(streamed, report.members);
    report
}

pub(crate) fn verdicts(report: &Report) -> Vec<(&str, Verdict)> {
    report.members.iter().map(|member| (member.name.as_str(), member.verdict)).collect()
}

/// The rest of the line from where `location` starts.
pub(crate) fn text_at(query: &Query, location: Option<Location>) -> &str {
    let location = location.expect("a place in the files");
    query.files[location.file].text[location.span.start..].lines().next().unwrap_or_default()
}
