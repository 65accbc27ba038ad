//! Being asked to stop.

use std::io;

/// Completes at the next Ctrl-C, or on Unix a request to terminate, with the exit code that shells
/// give to a process that such a signal ends. From this call on, neither ends the process by itself.
#[cfg(unix)]
pub fn stop() -> io::Result<impl Future<Output = u8>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => 130,
            _ = terminate.recv() => 143,
        }
    })
}

#[cfg(windows)]
pub fn stop() -> io::Result<impl Future<Output = u8>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        130
    })
}
