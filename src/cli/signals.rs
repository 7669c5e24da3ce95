//! SIGINT and SIGTERM.

use tokio_util::sync::CancellationToken;

use super::{Exit, Output};
use crate::error::{Error, Result};

/// From now on, the first signal cancels the token and prints `note`, and the second ends the process.
pub(super) fn watch(output: Output, note: &'static str) -> Result<CancellationToken> {
    #[cfg(unix)]
    let streams = {
        use tokio::signal::unix::{SignalKind, signal};
        signal(SignalKind::interrupt()).and_then(|first| Ok((first, signal(SignalKind::terminate())?)))
    };
    #[cfg(windows)]
    let streams = tokio::signal::windows::ctrl_c().and_then(|first| Ok((first, tokio::signal::windows::ctrl_break()?)));
    let (mut interrupt, mut terminate) =
        streams.map_err(|cause| Error::internal(format!("cannot watch for signals: {cause}")))?;
    let token = CancellationToken::new();
    let cancel = token.clone();
    tokio::spawn(async move {
        loop {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
            if cancel.is_cancelled() {
                output.note("stopped at once; `mikromcp history` shows what was interrupted");
                std::process::exit(Exit::Failed as i32);
            }
            cancel.cancel();
            output.note(note);
        }
    });
    Ok(token)
}
