//! The framing of the Language Server Protocol, over a process's pipes.

use std::io;

use lsp_types::notification::Notification;
use lsp_types::request::Request;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;

const LONGEST_HEADER: u64 = 1024;
const BACKLOG: usize = 4;

/// A notification, or the answer to a request.
#[derive(Deserialize)]
pub(super) struct Message {
    #[serde(default)]
    pub(super) id: Value,
    #[serde(default)]
    pub(super) method: String,
    #[serde(default)]
    pub(super) params: Value,
    #[serde(default)]
    pub(super) result: Value,
}

/// Tasks of their own read and write the pipes, so that no call here can be cancelled halfway
/// through a message, and neither side can block the other.
pub(super) struct Connection {
    outgoing: mpsc::UnboundedSender<Value>,
    incoming: mpsc::Receiver<io::Result<Message>>,
    requests: u64,
}

impl Connection {
    /// A message of more than `most` bytes is an error of kind `FileTooLarge`.
    pub(super) fn new(stdin: ChildStdin, stdout: ChildStdout, most: usize) -> Self {
        let (outgoing, to_write) = mpsc::unbounded_channel();
        let (received, incoming) = mpsc::channel(BACKLOG);
        tokio::spawn(write_messages(stdin, to_write));
        tokio::spawn(async move {
            let mut stdout = BufReader::new(stdout);
            loop {
                let message = read_message(&mut stdout, most).await;
                let failed = message.is_err();
                if received.send(message).await.is_err() || failed {
                    break;
                }
            }
        });
        Self { outgoing, incoming, requests: 0 }
    }

    pub(super) fn notify<N: Notification>(&self, params: N::Params) {
        self.send(json!({ "jsonrpc": "2.0", "method": N::METHOD, "params": params }));
    }

    /// Returns the `id` that the answer will have.
    pub(super) fn request<R: Request>(&mut self, params: R::Params) -> u64 {
        self.requests += 1;
        let id = self.requests;
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": R::METHOD, "params": params }));
        id
    }

    pub(super) async fn receive(&mut self) -> io::Result<Message> {
        loop {
            let message = self.incoming.recv().await.ok_or(io::ErrorKind::UnexpectedEof)??;
            if message.method.is_empty() || message.id.is_null() {
                return Ok(message);
            }
            self.send(json!({ "jsonrpc": "2.0", "id": message.id, "result": null }));
        }
    }

    /// A server that has gone is noticed by `receive`.
    fn send(&self, message: Value) {
        self.outgoing.send(message).ok();
    }
}

async fn write_messages(
    mut stdin: ChildStdin,
    mut messages: mpsc::UnboundedReceiver<Value>,
) -> io::Result<()> {
    while let Some(message) = messages.recv().await {
        let body = message.to_string();
        stdin.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
    }
    Ok(())
}

async fn read_message(stdout: &mut BufReader<ChildStdout>, most: usize) -> io::Result<Message> {
    let mut length = None;
    let length: usize = loop {
        let mut line = String::new();
        if (&mut *stdout).take(LONGEST_HEADER).read_line(&mut line).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        match (line.trim().split_once("Content-Length: "), length) {
            (Some((_, digits)), _) => length = digits.parse().ok(),
            (None, Some(length)) if line.trim().is_empty() => break length,
            (None, _) => {}
        }
    };
    if length > most {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut body = vec![0; length];
    stdout.read_exact(&mut body).await?;
    Ok(serde_json::from_slice(&body)?)
}
