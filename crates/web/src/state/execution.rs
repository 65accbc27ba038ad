//! A run of the user's program: its `Main`, or its tests.

use std::rc::Rc;

use laurel_api::Conversion;
use laurel_core::source::Location;
use laurel_syntax::{LineIndex, Position, Span};

use super::workspace::Program;

/// How many of the places that a program's output names are offered.
const MOST_PLACES: usize = 20;
/// Dafny's test runner ends with this, at a place that means nothing.
const TEST_SUMMARY: &str = "Test failures occurred";

#[derive(Clone, PartialEq)]
pub(crate) struct Execution {
    pub(crate) program: Rc<Program>,
    pub(crate) output: String,
    pub(crate) stage: Stage,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Stage {
    Translating,
    Running,
    Finished,
    Stopped,
    /// It did not start, or did not reach its end, for this reason.
    Failed(String),
}

impl Execution {
    pub(crate) fn is_under_way(&self) -> bool {
        matches!(self.stage, Stage::Translating | Stage::Running)
    }

    /// Each failed `expect`, which the output gives as `name.dfy(line,column): message`.
    pub(crate) fn failures(&self) -> Vec<(Location, &str)> {
        let failure = |line| self.failure_in(line);
        self.output.lines().filter_map(failure).take(MOST_PLACES).collect()
    }

    fn failure_in<'a>(&self, line: &'a str) -> Option<(Location, &'a str)> {
        let (before, rest) = line.split_once(".dfy(")?;
        let (numbers, message) = rest.split_once("): ")?;
        let line = numbers.split(',').next()?.parse::<usize>().ok()?.checked_sub(1)?;
        if message.starts_with(TEST_SUMMARY) {
            return None;
        }
        // Dafny gives the whole path, or only its last part. The longest that fits is meant.
        let named = self.program.files.iter().enumerate().filter_map(|(file, source)| {
            let path = source.name.strip_suffix(".dfy")?;
            let fitting =
                [path, path.rsplit('/').next()?].into_iter().find(|it| before.ends_with(it));
            Some((fitting?.len(), file))
        });
        let (_, file) = named.max()?;
        let offset =
            LineIndex::new(&self.program.files[file].text).offset(Position { line, column: 0 });
        Some((Location { file, span: Span::empty(offset) }, message))
    }
}

/// What the program has that can be run.
pub(crate) fn entries(program: &Program) -> Vec<Conversion> {
    let texts = program.files.iter().map(|file| file.text.as_str());
    // Most files can be passed over without parsing them.
    let parsed =
        laurel_syntax::Program::new(texts.filter(|text| {
            ["Main", "main", "Test", "test"].iter().any(|word| text.contains(word))
        }));
    let items = || parsed.decls().map(|(_, decl)| &decl.item).filter(|it| it.callable().is_some());
    let has_main = items().any(|item| item.name == "Main" || item.attribute("main").is_some());
    let has_tests = items().any(|item| item.attribute("test").is_some());
    has_main
        .then_some(Conversion::Main)
        .into_iter()
        .chain(has_tests.then_some(Conversion::Tests))
        .collect()
}
