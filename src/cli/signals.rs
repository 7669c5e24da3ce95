//! The signals that ask us to stop: Ctrl-C, SIGTERM, and the SIGHUP of a terminal that has gone away.

use std::io;

use tokio_util::sync::CancellationToken;

use super::{Exit, Output};
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Signal {
    Interrupt,
    Terminate,
    Hangup,
}

/// From now on, the first signal cancels the token and prints `note`.
///
/// After that, Ctrl-C or a repeated SIGTERM ends the process. Other sequences come from no impatient person: a closing
/// terminal sends SIGHUP twice, and GitHub Actions follows its SIGINT with a SIGTERM.
pub(super) fn watch(output: Output, note: &'static str) -> Result<CancellationToken> {
    let mut signals = Signals::listen()
        .map_err(|cause| Error::internal(format!("cannot watch for signals: {cause}")))?;
    let token = CancellationToken::new();
    let cancel = token.clone();
    tokio::spawn(async move {
        let mut previous = signals.next().await;
        cancel.cancel();
        output.note(note);
        loop {
            let signal = signals.next().await;
            if signal == Signal::Interrupt
                || (signal == Signal::Terminate && previous == Signal::Terminate)
            {
                output.note("stopped at once; `mikromcp history` shows what was interrupted");
                std::process::exit(Exit::Failed as i32);
            }
            previous = signal;
        }
    });
    Ok(token)
}

#[cfg(unix)]
struct Signals {
    interrupt: tokio::signal::unix::Signal,
    terminate: tokio::signal::unix::Signal,
    hangup: tokio::signal::unix::Signal,
    /// We were started by `nohup`, to outlive the terminal.
    ignores_hangup: bool,
}

#[cfg(unix)]
impl Signals {
    fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        // Listening replaces what we inherited, so that is looked at first.
        let ignores_hangup = is_hangup_ignored();
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hangup: signal(SignalKind::hangup())?,
            ignores_hangup,
        })
    }

    async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.interrupt.recv() => Signal::Interrupt,
            _ = self.terminate.recv() => Signal::Terminate,
            _ = self.hangup.recv(), if !self.ignores_hangup => Signal::Hangup,
        }
    }
}

/// Linux lists the ignored signals as a mask, whose lowest bit is SIGHUP. Other systems do not tell safe code.
#[cfg(unix)]
fn is_hangup_ignored() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))
        .unwrap_or_default();
    u128::from_str_radix(mask.trim(), 16).is_ok_and(|mask| mask & 1 == 1)
}

#[cfg(windows)]
struct Signals {
    interrupt: tokio::signal::windows::CtrlC,
    terminate: tokio::signal::windows::CtrlBreak,
    hangup: tokio::signal::windows::CtrlClose,
}

#[cfg(windows)]
impl Signals {
    fn listen() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        Ok(Self {
            interrupt: ctrl_c()?,
            terminate: ctrl_break()?,
            hangup: ctrl_close()?,
        })
    }

    async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.interrupt.recv() => Signal::Interrupt,
            _ = self.terminate.recv() => Signal::Terminate,
            _ = self.hangup.recv() => Signal::Hangup,
        }
    }
}
