//! `laurel lsp`: a language server that runs beside Dafny's own, and offers what `workspace` finds.
//!
//! `server` takes the client's messages and says which `task` is most wanted. One task runs at a
//! time, on the thread that reads the messages, and is cancelled by dropping it. What it finds is
//! kept with its `document` until the next edit, and `actions` and `diagnostics` put that into the
//! protocol's terms.

mod actions;
mod client;
mod diagnostics;
mod document;
mod progress;
mod rewrite;
mod server;
mod task;
mod work;

use std::path::PathBuf;
use std::pin::{Pin, pin};
use std::process::ExitCode;
use std::thread;

use anyhow::{Context, Result};
use laurel_terminal::model::ModelArguments;
use laurel_terminal::{installation, signal};
use lsp_server::{Connection, Message};
use lsp_types::MessageType;
use tokio::sync::mpsc;
use tokio::time::sleep_until;

use crate::client::Client;
use crate::rewrite::Rewrite;
use crate::server::Server;
use crate::task::{Done, Task, Tools};

/// Offer repairs in an editor, as a language server on standard input and output
#[derive(clap::Args)]
pub struct Arguments {
    /// The Dafny to run, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
    /// Some clients add this, and it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
    /// Flags for Dafny, as they would follow `dafny verify`
    #[arg(last = true, value_name = "DAFNY FLAGS")]
    flags: Vec<String>,
    #[command(flatten)]
    model: ModelArguments,
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    let (connection, threads) = Connection::stdio();
    let commands = Rewrite::ALL.map(Rewrite::command);
    let client = Client::greet(&connection, &commands).context("no editor began a session")?;
    let mut messages = forward(connection);
    let result = tokio::select! {
        code = signal::stop()? => return Ok(code.into()),
        result = serve(arguments, &client, &mut messages) => result,
    };
    if let Err(error) = &result {
        // An editor hides standard error. It also restarts a server that ends, so this one stays.
        client.show(MessageType::ERROR, &format!("Laurel cannot start: {error:#}"));
        tokio::select! {
            code = signal::stop()? => return Ok(code.into()),
            () = server::stand_by(&client, &mut messages) => {}
        }
    }
    drop(client);
    threads.join().context("the connection to the editor failed")?;
    result
}

/// Hands the editor's messages from the library's thread to the runtime.
fn forward(Connection { receiver, .. }: Connection) -> mpsc::Receiver<Message> {
    let (sender, messages) = mpsc::channel(1);
    thread::spawn(move || receiver.into_iter().try_for_each(|it| sender.blocking_send(it).ok()));
    messages
}

struct Running<'a> {
    task: Task,
    work: Pin<Box<dyn Future<Output = Done> + 'a>>,
}

/// Returns when the editor says to exit, or goes away. An `Err` comes before any message is read.
async fn serve(
    arguments: Arguments,
    client: &Client,
    messages: &mut mpsc::Receiver<Message>,
) -> Result<ExitCode> {
    let model = arguments.model.client()?;
    let mut server = Server::new(client, model.is_some());
    let tools =
        Tools::new(client, installation::find(arguments.dafny).await?, arguments.flags, model);
    let mut running: Option<Running<'_>> = None;
    loop {
        if server.take_cancellation() {
            running = None;
        }
        if let Some(task) = server.most_wanted()
            && running.as_ref().is_none_or(|running| running.task != task)
        {
            let work = Box::pin(tools.perform(task.clone(), server.buffers(&task.uri)));
            running = Some(Running { task, work });
        }
        let quiet_at = server.quiet_at();
        let finishing = async { Some(running.as_mut()?.work.as_mut().await) };
        let quiet = pin!(async {
            sleep_until(quiet_at?).await;
            Some(())
        });
        tokio::select! {
            // Edits come first, so that nothing is offered for a text that has gone.
            biased;
            message = messages.recv() => match message {
                Some(message) => server.receive(message),
                None => return Ok(server.exit_code()),
            },
            Some(done) = finishing => {
                if let Some(Running { task, .. }) = running.take() {
                    server.finish(task, done);
                }
            }
            Some(()) = quiet => server.note_quiet(),
        }
    }
}
