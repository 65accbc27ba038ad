//! The options of one run: the checker's, the user's and the query's, in that order of strength.

use std::path::{self, Path};

use laurel_core::verify::{DafnyVersion, Query, VerifierError};
use toml::{Table, Value};

use super::config::{Config, Limits, Trust};
use super::project::project_options;
use super::version::since;

/// Options that queries set too, or that have a default here. Dafny refuses a flag that is given
/// twice, so these are taken out of the user's flags.
const VALUED: [&str; 6] = [
    "cores",
    "error-limit",
    "function-syntax",
    "resource-limit",
    "solver-path",
    "verification-time-limit",
];
const SWITCHES: [&str; 6] = [
    "disable-nonlinear-arithmetic",
    "extract-counterexample",
    "isolate-assertions",
    "relax-definite-assignment",
    "standard-libraries",
    "unicode-char",
];

/// Options of Boogie's engine. No query changes the first two.
const ENGINE: [&str; 7] = [
    "cores",
    "solver-path",
    "disable-nonlinear-arithmetic",
    "error-limit",
    "isolate-assertions",
    "resource-limit",
    "verification-time-limit",
];

/// Options under which Dafny would succeed without having verified what was asked.
const SELECTING: [&str; 8] = [
    "boogie-filter",
    "dafnyVerify",
    "filter-position",
    "filter-symbol",
    "no-verify",
    "noProc",
    "noVerify",
    "proc",
];

/// Options that only shape the output or the exit code, which are the runner's business.
const COSMETIC: [&str; 7] = [
    "allow-warnings",
    "compile",
    "json-diagnostics",
    "json-output",
    "progress",
    "show-snippets",
    "verify-on",
];

const LIBRARY: &str = "library";

/// The default of Dafny 4.10 and later. Earlier versions would wait for ever.
const BATCH_SECONDS: i64 = 30;

/// Options by their names in a project file.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub(super) version: DafnyVersion,
    /// Those of `VALUED` and `SWITCHES`.
    pub(super) options: Table,
    /// The other options of the user's project file.
    pub(super) project: Table,
    /// The user's other flags.
    pub(super) flags: Vec<String>,
}

impl Settings {
    pub(super) fn new(version: DafnyVersion, config: &Config) -> Result<Self, VerifierError> {
        let mut settings =
            Self { version, options: Table::new(), project: Table::new(), flags: Vec::new() };
        settings.set("cores", config.cores_per_worker() as i64);
        settings.set("verification-time-limit", BATCH_SECONDS);
        if let Trust::Trusted { flags, project } = &config.trust {
            if let Some(path) = project {
                settings.take_project(path).map_err(VerifierError::Refused)?;
            }
            settings.take_flags(flags).map_err(VerifierError::Refused)?;
        }
        Ok(settings)
    }

    pub(super) fn for_query(&self, limits: &Limits, query: &Query) -> Result<Self, VerifierError> {
        let mut settings = self.clone();
        if let Some(units) = held(query.budget.resources, limits.resources) {
            settings.set("resource-limit", units.div_ceil(self.resource_scale()));
        }
        if let Some(seconds) = held(query.budget.seconds, limits.batch_seconds) {
            settings.set("verification-time-limit", seconds);
        }
        if query.budget.every_error {
            settings.set("error-limit", 0);
        }
        if query.budget.counterexample && since(self.version, 4, 5) {
            settings.set("extract-counterexample", true);
        }
        let options = &query.options;
        if options.function_syntax_3 {
            settings.set("function-syntax", "3");
        }
        if let Some(unicode) = options.unicode_char {
            settings.set("unicode-char", unicode);
        }
        let switches = [
            ("disable-nonlinear-arithmetic", options.disable_nonlinear_arithmetic),
            ("isolate-assertions", options.isolate_assertions),
            ("relax-definite-assignment", options.relax_definite_assignment),
            ("standard-libraries", options.standard_libraries),
        ];
        for (name, _) in switches.into_iter().filter(|(_, on)| *on) {
            settings.set(name, true);
        }
        settings.check_version()?;
        Ok(settings)
    }

    /// Names the solver, unless the user has.
    pub(super) fn with_solver(mut self, z3: Option<&Path>) -> Self {
        if let Some(z3) = z3 {
            self.options.entry("solver-path").or_insert(z3.to_string_lossy().as_ref().into());
        }
        self
    }

    /// Whether a language server makes a new Boogie engine, with new solvers, for each program.
    /// That of 4.3 has one engine for life, and ignores what a project file says about it.
    pub(super) fn renews_engine(&self) -> bool {
        since(self.version, 4, 11)
    }

    /// The options that must be on a language server's command line.
    pub(super) fn fixed_options(&self) -> &'static [&'static str] {
        &ENGINE[..if self.renews_engine() { 2 } else { ENGINE.len() }]
    }

    pub(super) fn suits_a_server(&self) -> bool {
        let is_for_engine = |name: &String| name == "boogie" || name.starts_with("solver-");
        since(self.version, 4, 3)
            && (self.renews_engine() || !self.project.keys().any(is_for_engine))
    }

    /// The names of the user's other flags, each with its dashes.
    pub(super) fn flag_names(&self) -> impl Iterator<Item = &str> {
        let flags = self.flags.iter().filter(|flag| flag.starts_with("--"));
        flags.filter_map(|flag| flag.split(['=', ':']).next())
    }

    pub(super) fn has_libraries(&self) -> bool {
        self.project.contains_key(LIBRARY)
    }

    /// The limit on Z3's resource units, if there is one.
    pub(super) fn resources(&self) -> Option<u64> {
        let figure = self.number("resource-limit").filter(|&figure| figure > 0)?;
        Some(figure.saturating_mul(self.resource_scale().into()))
    }

    pub(super) fn number(&self, name: &str) -> Option<u64> {
        self.options.get(name)?.as_integer()?.try_into().ok()
    }

    pub(super) fn is_on(&self, switch: &str) -> bool {
        self.options.get(switch).and_then(Value::as_bool) == Some(true)
    }

    /// The value of an option, as it is written on a command line.
    pub(super) fn text(&self, name: &str) -> Option<String> {
        let value = self.options.get(name)?;
        Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    pub(super) fn flag(&self, name: &str) -> Option<String> {
        self.text(name).map(|value| format!("--{name}={value}"))
    }

    /// From 4.0 to 4.4, `resource-limit` is in thousands.
    fn resource_scale(&self) -> u32 {
        if self.version.major == 4 && !since(self.version, 4, 5) { 1000 } else { 1 }
    }

    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.options.insert(name.to_owned(), value.into());
    }

    fn check_version(&mut self) -> Result<(), VerifierError> {
        let needs = [("standard-libraries", 4, 4), ("unicode-char", 4, 0)];
        let needs = needs.into_iter().chain([("isolate-assertions", 4, 0)]);
        for (name, major, minor) in needs.filter(|need| !since(self.version, need.1, need.2)) {
            if self.options.remove(name).and_then(|value| value.as_bool()) == Some(true) {
                return Err(VerifierError::Refused(format!(
                    "The option {name} needs Dafny {major}.{minor} or later, and this is {}.",
                    self.version
                )));
            }
        }
        Ok(())
    }

    fn take_project(&mut self, path: &Path) -> Result<(), String> {
        for (name, value) in project_options(path)? {
            if VALUED.contains(&&*name) || SWITCHES.contains(&&*name) {
                self.take(&name, value.as_str().map_or(value.clone(), typed));
            } else if !SELECTING.contains(&&*name) && !COSMETIC.contains(&&*name) {
                self.project.insert(name, value);
            }
        }
        Ok(())
    }

    fn take_flags(&mut self, flags: &[String]) -> Result<(), String> {
        let mut libraries = Vec::new();
        let mut flags = flags.iter().map(String::as_str).peekable();
        while let Some(flag) = flags.next() {
            let (name, attached) = split_flag(flag);
            let inner = attached.into_iter().chain([flag]).flat_map(str::split_whitespace);
            if inner.map(split_flag).any(|(name, _)| SELECTING.contains(&name)) {
                return Err(format!(
                    "The Dafny flag {flag} would leave proofs unchecked. Choose members with --member."
                ));
            }
            let needs_value = || format!("The Dafny flag {flag} needs a value.");
            if name == LIBRARY {
                libraries.push(attached.or_else(|| flags.next()).ok_or_else(needs_value)?);
            } else if VALUED.contains(&name) {
                let value = attached.or_else(|| flags.next()).ok_or_else(needs_value)?;
                self.take(name, typed(value));
            } else if SWITCHES.contains(&name) {
                let value = attached.or_else(|| flags.next_if(|next| is_truth(next)));
                self.take(name, value.map_or(true.into(), typed));
            } else if COSMETIC.contains(&name) {
                let is_value = |next: &&str| next.chars().all(char::is_alphabetic);
                attached.or_else(|| flags.next_if(is_value));
            } else {
                self.flags.push(flag.to_owned());
            }
        }
        if !libraries.is_empty() {
            self.replace_libraries(&libraries);
        }
        Ok(())
    }

    /// As in Dafny, the libraries of the flags take the place of the project's. An empty value
    /// names none.
    fn replace_libraries(&mut self, lists: &[&str]) {
        let names = lists.iter().flat_map(|list| list.split(','));
        let paths = names.filter_map(|name| path::absolute(name.trim()).ok());
        let paths: Vec<String> = paths.map(|path| path.to_string_lossy().into_owned()).collect();
        // Project files came with Dafny 4.1.
        if !since(self.version, 4, 1) {
            let flag = if self.version.major < 4 { "/library" } else { "--library" };
            self.flags.extend(paths.iter().map(|path| format!("{flag}:{path}")));
        }
        if paths.is_empty() {
            self.project.remove(LIBRARY);
        } else {
            self.project.insert(LIBRARY.to_owned(), paths.into());
        }
    }

    fn take(&mut self, name: &str, value: Value) {
        match (name, value) {
            ("function-syntax", Value::Integer(version)) => self.set(name, version.to_string()),
            (_, value) => self.set(name, value),
        }
    }
}

/// What was asked for, held to a limit. As in Dafny, 0 stands for no limit.
pub(super) fn held(asked: Option<u32>, limit: u32) -> Option<u32> {
    match (asked, limit) {
        (asked, 0) => asked,
        (None | Some(0), limit) => Some(limit),
        (Some(asked), limit) => Some(asked.min(limit)),
    }
}

/// The name and value of `--name=value`, `--name:value` or `/name:value`. A word that is no flag
/// has the empty name.
fn split_flag(word: &str) -> (&str, Option<&str>) {
    let Some(rest) = word.strip_prefix(['-', '/']) else { return ("", None) };
    let rest = rest.trim_start_matches('-');
    rest.split_once(['=', ':']).map_or((rest, None), |(name, value)| (name, Some(value)))
}

fn is_truth(word: &str) -> bool {
    matches!(typed(word), Value::Boolean(_))
}

/// A project file, unlike a command line, must give numbers and truth values as such.
fn typed(text: &str) -> Value {
    match (text.parse::<f64>(), text.to_lowercase().parse::<bool>()) {
        (Ok(number), _) if number.fract() == 0.0 => Value::Integer(number as i64),
        (_, Ok(truth)) => Value::Boolean(truth),
        _ => text.into(),
    }
}
