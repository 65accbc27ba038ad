//! A real Dafny language server, and the framing of its messages.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;

use serde_json::Value;

/// Ends the whole process group as soon as Dafny or its input ends, as that does with the tests.
const SUPERVISOR: &str = r#"{ cat; kill -s KILL 0; } | { "$@"; kill -s KILL 0; }"#;

/// How a server is started. It is lent only to a `laurel` that would have started it so.
#[derive(Clone, PartialEq)]
pub(super) struct Invocation {
    pub(super) arguments: Vec<String>,
    pub(super) variables: Vec<(String, String)>,
}

/// What a loan waits for. `None` is the end of that side's messages.
pub(super) enum Incoming {
    FromServer(Option<Value>),
    FromBorrower(Option<Value>),
}

pub(super) struct Server {
    pub(super) invocation: Invocation,
    /// The server's answer to `initialize`, which it gives only once.
    pub(super) greeting: Option<Value>,
    pub(super) inbox: mpsc::Receiver<Incoming>,
    pub(super) to_inbox: Sender<Incoming>,
    supervisor: Child,
}

impl Server {
    pub(super) fn start(dafny: &Path, invocation: Invocation) -> io::Result<Self> {
        let mut command = Command::new("sh");
        command.args(["-c", SUPERVISOR, "laurel-lender"]).arg(dafny).args(&invocation.arguments);
        command.envs(invocation.variables.iter().cloned()).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut supervisor = command.spawn()?;
        let (to_inbox, inbox) = mpsc::channel();
        let output = supervisor.stdout.take().expect("it was piped");
        forward(output, Incoming::FromServer, to_inbox.clone());
        Ok(Self { invocation, greeting: None, inbox, to_inbox, supervisor })
    }

    pub(super) fn send(&mut self, message: &Value) -> io::Result<()> {
        write_message(self.supervisor.stdin.as_mut().expect("it was piped"), message)
    }

    /// Dafny leaves a Z3 behind after each query. `laurel` ends those of the servers that it starts.
    pub(super) fn end_solvers(&self) -> io::Result<()> {
        let group = self.supervisor.id().to_string();
        Command::new("pkill").args(["-KILL", "--pgroup", &group, "^z3"]).status().map(drop)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes the supervisor's input first.
        self.supervisor.wait().ok();
    }
}

/// Has a thread pass on each message of `source`, and then its end.
pub(super) fn forward(
    source: impl io::Read + Send + 'static,
    label: fn(Option<Value>) -> Incoming,
    inbox: Sender<Incoming>,
) {
    thread::spawn(move || {
        let mut source = BufReader::new(source);
        while let Some(message) = read_message(&mut source) {
            inbox.send(label(Some(message))).ok();
        }
        inbox.send(label(None)).ok();
    });
}

pub(super) fn write_message(sink: &mut impl Write, message: &Value) -> io::Result<()> {
    let body = message.to_string();
    sink.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
}

fn read_message(source: &mut impl BufRead) -> Option<Value> {
    let mut lines = source.lines().map_while(Result::ok);
    let length = lines.find_map(|line| line.split_once("Content-Length: ")?.1.parse().ok())?;
    lines.find(String::is_empty)?;
    let mut body = vec![0; length];
    source.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
