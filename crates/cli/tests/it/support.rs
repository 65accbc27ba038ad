use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use axum::Router;
pub(crate) use laurel_testing::from_xtask;
use laurel_testing::warm_launcher;
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

/// A key that only the mock model ever sees.
pub(crate) const KEY: &str = "sk-test-0123456789";

pub(crate) const SECRET: &str = "the secret of the replicas under test";

pub(crate) const COURSE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../courses/first-proofs");

/// Lacks `assert s + [] == s;`, which is among the first hints that a search tries.
pub(crate) const NEEDS_A_HINT: &str =
    "function F(s: seq<int>): int\nlemma Padded(s: seq<int>)\n  ensures F(s + []) == F(s)\n{\n}\n";

/// Far longer than anything takes. It turns a hang into a failure, and measures nothing.
const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) fn laurel() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_laurel"));
    command.env("LAUREL_DAFNY", from_xtask("LAUREL_TEST_DAFNY"));
    command.env("LAUREL_MODEL_KEY", KEY).env("NO_COLOR", "1").env_remove("LAUREL_CLASS_CODE");
    command.env("LAUREL_SECRET", SECRET).env_remove("LAUREL_VALKEY");
    command
}

/// `laurel` with language servers that earlier tests have warmed. It cannot see their processes,
/// so a test of its limits on them, or of ending them, takes [`laurel`].
pub(crate) fn warm_laurel() -> Command {
    let mut command = laurel();
    command.env("LAUREL_DAFNY", warm_launcher(Path::new(env!("CARGO_TARGET_TMPDIR"))));
    command
}

/// The environment's path, with the folder of the `laurel` under test before the others.
fn path_with_laurel() -> OsString {
    let folder = Path::new(env!("CARGO_BIN_EXE_laurel")).parent().unwrap().to_owned();
    let others = env::var_os("PATH").unwrap();
    env::join_paths([folder].into_iter().chain(env::split_paths(&others))).unwrap()
}

/// A program that is going to run `laurel`, which then finds the warm Dafny.
pub(crate) fn caller_of_laurel(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env("LAUREL_DAFNY", warm_launcher(Path::new(env!("CARGO_TARGET_TMPDIR"))));
    command.env("PATH", path_with_laurel()).env("NO_COLOR", "1");
    command
}

/// `Quick` is proved at once. The others keep Z3 busy until it reaches a limit, each in turn.
pub(crate) fn slow_program() -> String {
    let slow = |n| {
        format!(
            "lemma Slow{n}(a: bv64, b: bv64, c: bv64) requires b != 0 \
             ensures (a / b) * b + a % b == a && a * (b + c) == a * b + a * c {{}}\n"
        )
    };
    "lemma Quick(x: int) ensures x + 0 == x {}\n".to_owned()
        + &(0..40).map(slow).collect::<String>()
}

/// Serves `routes` on a free port until the test ends, and returns the base address.
pub(crate) async fn mock(routes: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    url
}

pub(crate) async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !holds().await {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

#[cfg(unix)]
pub(crate) fn signal(child: &Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// A running `laurel serve`, stopped when dropped.
pub(crate) struct Server {
    pub(crate) child: Child,
    pub(crate) url: String,
    stdout: BufReader<std::process::ChildStdout>,
    log: NamedTempFile,
    http: reqwest::Client,
}

impl Server {
    pub(crate) fn start(arguments: &[&str]) -> Self {
        Self::start_from(laurel(), arguments)
    }

    pub(crate) fn start_from(mut command: Command, arguments: &[&str]) -> Self {
        let log = NamedTempFile::new().unwrap();
        command.args(["serve", "--port", "0", "--log-level", "debug"]).args(arguments);
        // A server starts all its workers at once, and each is a Dafny to wait for.
        if !arguments.iter().any(|argument| argument.starts_with("--workers")) {
            command.arg("--workers=1");
        }
        let mut child =
            command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let http = reqwest::Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
        let mut server = Self { child, url: String::new(), stdout, log, http };
        server.url = server.last_word_of_next_line();
        assert!(server.url.starts_with("http://127.0.0.1:"), "{}", server.log());
        server
    }

    pub(crate) fn last_word_of_next_line(&mut self) -> String {
        let mut line = String::new();
        self.stdout.read_line(&mut line).unwrap();
        line.split_whitespace().last().unwrap_or_default().to_owned()
    }

    pub(crate) fn request(&self, method: reqwest::Method, route: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{route}", self.url))
    }

    pub(crate) fn get(&self, route: &str) -> RequestBuilder {
        self.request(reqwest::Method::GET, route)
    }

    pub(crate) fn post(&self, route: &str) -> RequestBuilder {
        self.request(reqwest::Method::POST, route)
    }

    pub(crate) fn check(&self, text: &str) -> RequestBuilder {
        let query = json!({ "files": [{ "name": "a.dfy", "text": text }], "scope": "everything" });
        self.post("api/check").json(&json!({ "query": query }))
    }

    pub(crate) async fn token(&self) -> String {
        json_of(self.post("api/token")).await["token"].as_str().unwrap().to_owned()
    }

    /// A count, by its name and labels. One that has not begun is 0.
    pub(crate) async fn metric(&self, name: &str) -> u64 {
        let metrics = self.get("metrics").send().await.unwrap().text().await.unwrap();
        let value = metrics.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        value.map_or(0, |value| value.parse().unwrap())
    }

    pub(crate) async fn has_metric(&self, line: &str) -> bool {
        let metrics = self.get("metrics").send().await.unwrap().text().await.unwrap();
        metrics.lines().any(|found| found == line)
    }

    pub(crate) fn log(&self) -> String {
        let mut log = String::new();
        self.log.reopen().unwrap().read_to_string(&mut log).unwrap();
        log
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        #[cfg(unix)]
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            signal(&self.child, "TERM");
        }
        #[cfg(not(unix))]
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) async fn json_of(request: RequestBuilder) -> Value {
    let response = request.send().await.unwrap();
    assert_eq!(response.status(), 200, "{}", response.text().await.unwrap());
    response.json().await.unwrap()
}

pub(crate) async fn lines_of(response: Response) -> Vec<Value> {
    assert_eq!(response.status(), 200, "{}", response.text().await.unwrap());
    let text = response.text().await.unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub(crate) async fn assert_refused(request: RequestBuilder, status: u16, cause: &str) {
    let response = request.send().await.unwrap();
    let (got, retry) = (response.status(), response.headers().contains_key("retry-after"));
    let problem: Value = response.json().await.unwrap();
    assert!(
        got == status && problem["message"].as_str().unwrap().contains(cause),
        "{got} {problem}"
    );
    assert_eq!(retry, matches!(status, 429 | 503));
}

pub(crate) fn refusal_to_start(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}
