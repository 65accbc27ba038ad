//! What the page and the proxy say to each other over HTTP.
//!
//! Bodies are JSON. Any status other than 200 comes with a [`Problem`]. Routes are relative, so
//! the proxy can stand under any path.

use laurel_core::model::Prompt;
use laurel_core::source::SourceFile;
use laurel_core::verify::{DafnyVersion, MemberVerdict, Options, Query, Report, VerifierError};
use serde::{Deserialize, Serialize};

/// `GET`: answers with [`Info`].
pub const INFO: &str = "api/info";
/// `POST`, with no body: answers with a [`Token`].
pub const TOKEN: &str = "api/token";
/// `POST` a [`CheckRequest`]: answers with one [`CheckLine`] a line, as each is known.
pub const CHECK: &str = "api/check";
/// `GET`: answers with [`Queued`], for the client whose token it carries.
pub const QUEUE: &str = "api/queue";
/// `POST` a [`ConvertRequest`]: answers with [`Converted`].
pub const CONVERT: &str = "api/convert";
/// `POST` a [`SampleRequest`]: answers with [`Samples`].
pub const SAMPLE: &str = "api/sample";
/// `GET`: answers with the `Course` of `laurel-course`, if [`Info::course`] says that there is one.
pub const COURSE: &str = "api/course";

/// The header that carries a [`Token`]. Requests without a valid one share a turn per address.
pub const TOKEN_HEADER: &str = "laurel-token";

/// How long after the last key a client should wait before it asks for a check.
pub const TYPING_PAUSE_MS: u32 = 500;
/// How long a client that is searching should wait between two questions about its place.
pub const QUEUE_PAUSE_MS: u32 = 1000;
/// How often a client should send a check whose answer breaks off, as when a replica dies.
pub const CHECK_ATTEMPTS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Info {
    /// The versions on offer, the default first. Before 4 means the distribution's last resort.
    pub dafny: Vec<DafnyVersion>,
    pub model: Option<ModelInfo>,
    pub sandboxed: bool,
    #[serde(default)]
    pub course: Option<CourseInfo>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CourseInfo {
    /// No hint, repair, solution or model reply is served.
    pub assessed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelInfo {
    pub name: String,
    /// The host that prompts go to, or `None` if they stay on the proxy's machine.
    pub hosted_at: Option<String>,
    pub needs_class_code: bool,
}

/// One user's place in the queue, among the many who may share an address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    pub token: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Queued {
    /// 1 for the check that gets the next worker, and `None` if no check of the client's waits.
    pub place: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckRequest {
    /// One of [`Info::dafny`], or `None` for the default.
    #[serde(default)]
    pub dafny: Option<DafnyVersion>,
    pub query: Query,
}

/// Any number of verdicts, then a report or a failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckLine {
    Verdict(MemberVerdict),
    Report(Report),
    Failure(VerifierError),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConvertRequest {
    /// One of [`Info::dafny`], or `None` for the default.
    #[serde(default)]
    pub dafny: Option<DafnyVersion>,
    pub files: Vec<SourceFile>,
    #[serde(default)]
    pub options: Options,
    pub into: Conversion,
}

/// What Dafny makes of a program without verifying it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conversion {
    /// JavaScript that calls `Main`.
    Main,
    /// JavaScript that calls each `{:test}` method.
    Tests,
    /// The first file, as Dafny's formatter lays it out.
    Formatted,
}

impl Conversion {
    /// Why this Dafny cannot do it, if it cannot.
    pub fn objection(self, dafny: DafnyVersion) -> Option<String> {
        let (what, minor) = match self {
            Self::Main => ("Running a program", 3),
            Self::Tests => ("Running tests", 11),
            Self::Formatted => ("Formatting", 3),
        };
        ((dafny.major, dafny.minor) < (4, minor))
            .then(|| format!("{what} needs Dafny 4.{minor} or later, and this is {dafny}."))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Converted {
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleRequest {
    pub prompt: Prompt,
    pub count: usize,
    #[serde(default)]
    pub class_code: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Samples {
    pub replies: Vec<String>,
}

/// Why a request was refused, in words for the user. Statuses 429 and 503 mean "try again".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub message: String,
}
