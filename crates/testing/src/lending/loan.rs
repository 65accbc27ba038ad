//! One `laurel`'s use of a language server, from its greeting until it closes its end.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::server::{Incoming, Invocation, Server, forward, write_message};

/// The most recently used is last and is taken first, being the best compiled.
static IDLE: Mutex<Vec<Server>> = Mutex::new(Vec::new());

/// Serves the launcher with this process id.
pub(super) fn lend(dafny: &Path, launcher: &str) {
    if Loan::begin(dafny, launcher).and_then(Loan::relay).is_err() {
        // The launcher leads a process group. Its end tells `laurel` that the server is gone.
        Command::new("pkill").args(["-KILL", "--pgroup", launcher]).status().ok();
    }
}

struct Loan {
    server: Server,
    borrower: File,
    /// The name of the folder that holds all of this borrower's programs.
    workspace: String,
    is_first: bool,
    has_document: bool,
    unanswered: usize,
}

impl Loan {
    fn begin(dafny: &Path, launcher: &str) -> io::Result<Self> {
        let process = Path::new("/proc").join(launcher);
        let (invocation, workspace) = describe(&process)?;
        let input = File::open(process.join("fd/0"))?;
        let borrower = File::options().write(true).open(process.join("fd/1"))?;
        let server = match take_idle(&invocation) {
            Some(server) => server,
            None => Server::start(dafny, invocation)?,
        };
        forward(input, Incoming::FromBorrower, server.to_inbox.clone());
        let is_first = server.greeting.is_none();
        Ok(Self { server, borrower, workspace, is_first, has_document: false, unanswered: 0 })
    }

    /// An error means that the server failed.
    fn relay(mut self) -> io::Result<()> {
        loop {
            match self.server.inbox.recv().map_err(io::Error::other)? {
                Incoming::FromBorrower(Some(message)) => self.pass_to_server(&message)?,
                Incoming::FromServer(Some(message)) => self.pass_to_borrower(&message),
                Incoming::FromBorrower(None) => break,
                Incoming::FromServer(None) => return Err(io::ErrorKind::UnexpectedEof.into()),
            }
        }
        // A server that was left in the middle of something is dropped, which ends it.
        if self.server.greeting.is_some() && !self.has_document && self.unanswered == 0 {
            // The next borrower is often there already, and had better wait than start a server.
            let mut idle = IDLE.lock().unwrap();
            self.server.end_solvers()?;
            idle.push(self.server);
        }
        Ok(())
    }

    fn pass_to_server(&mut self, message: &Value) -> io::Result<()> {
        match message["method"].as_str() {
            Some("initialize") if !self.is_first => {
                let answer = json!({ "jsonrpc": "2.0", "id": message["id"], "result": self.server.greeting });
                self.tell_borrower(&answer);
                return Ok(());
            }
            Some("initialized") if !self.is_first => return Ok(()),
            Some("textDocument/didOpen") => {
                self.server.end_solvers()?;
                self.has_document = true;
            }
            Some("textDocument/didClose") => self.has_document = false,
            Some(_) if !message["id"].is_null() => self.unanswered += 1,
            _ => {}
        }
        self.server.send(message)
    }

    fn pass_to_borrower(&mut self, message: &Value) {
        if message["method"].is_null() {
            self.unanswered = self.unanswered.saturating_sub(1);
            self.server.greeting.get_or_insert_with(|| message["result"].clone());
        }
        // The last words on an earlier borrower's program must not be taken for news of this one's.
        let uri = message["params"]["uri"].as_str();
        if uri.is_none_or(|uri| uri.contains(&self.workspace)) {
            self.tell_borrower(message);
        }
    }

    /// A borrower that has gone is noticed by the end of its messages.
    fn tell_borrower(&mut self, message: &Value) {
        write_message(&mut self.borrower, message).ok();
    }
}

fn take_idle(invocation: &Invocation) -> Option<Server> {
    let mut idle = IDLE.lock().unwrap();
    let index = idle.iter().rposition(|server| server.invocation == *invocation)?;
    Some(idle.remove(index))
}

/// How the launcher was started, and the name of its borrower's folder.
fn describe(process: &Path) -> io::Result<(Invocation, String)> {
    let words = |file| -> io::Result<Vec<String>> {
        let bytes = fs::read(process.join(file))?;
        Ok(String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect())
    };
    let command = words("cmdline")?;
    let [_shell, script, arguments @ ..] = &command[..] else {
        return Err(io::ErrorKind::NotFound.into());
    };
    let mut arguments = arguments.to_vec();
    let flag = arguments.iter().position(|argument| argument == "--log-location");
    let log_folder = flag.and_then(|flag| arguments.get_mut(flag + 1));
    let log_folder = log_folder.ok_or(io::ErrorKind::InvalidInput)?;
    // The borrower's folder goes when it does, so the log goes beside the launcher.
    let workspace = std::mem::replace(log_folder, format!("{script}-logs"));
    let workspace = workspace.rsplit('/').next().unwrap_or_default().to_owned();

    let mut variables = Vec::new();
    for variable in words("environ")? {
        if let Some((name, value)) = variable.split_once('=')
            && (name.starts_with("DOTNET_") || name == "GLIBC_TUNABLES")
        {
            variables.push((name.to_owned(), value.to_owned()));
        }
    }
    Ok((Invocation { arguments, variables }, workspace))
}
