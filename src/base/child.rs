//! Other programs that we start, and that must not outlive us.
//!
//! On Unix each one gets a process group of its own, for two reasons. Ctrl-C goes to the terminal's group, and must not
//! end a tunnel while the apply is undoing itself through it. And ending the group also ends what the program has started.
//!
//! The group's leader is the *watchdog*, a shell that waits on a pipe from us. The pipe closes however we end, even by
//! `kill -9`, and the watchdog then ends the group. It never sees the program's arguments or its output.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// A running program. Dropping it ends the program and whatever that has started.
pub struct Supervised {
    pub child: Child,
    watchdog: Option<Child>,
}

/// A program that has ended by itself.
pub struct Finished {
    pub status: ExitStatus,
    pub output: Vec<u8>,
}

pub enum Unfinished {
    NotStarted(io::Error),
    TimedOut,
    TooMuchOutput,
}

/// Which of a program's outputs is read. The other is discarded.
#[derive(Clone, Copy)]
pub enum Capture {
    Stdout,
    Stderr,
}

/// Starts the watchdog, and makes `command` join its group. `None` on a system that has no shell.
#[cfg(unix)]
fn watchdog_for(command: &mut Command, scratch: Option<&Path>) -> Option<Child> {
    use std::os::unix::process::CommandExt;
    const SCRIPT: &str = r#"read -r _ || { [ -z "$1" ] || rm -rf -- "$1"; kill -s KILL 0; }"#;
    let watchdog = Command::new("/bin/sh")
        .args(["-c", SCRIPT, "mikromcp-watchdog"])
        .args(scratch)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .ok()?;
    command.process_group(watchdog.id().cast_signed());
    Some(watchdog)
}

#[cfg(not(unix))]
fn watchdog_for(_: &mut Command, _: Option<&Path>) -> Option<Child> {
    None
}

impl Supervised {
    /// Starts `command` with nothing to read. The folder `scratch` is removed when the program is ended.
    pub fn start(
        command: &mut Command,
        capture: Capture,
        scratch: Option<&Path>,
    ) -> io::Result<Self> {
        match capture {
            Capture::Stdout => command.stdout(Stdio::piped()).stderr(Stdio::null()),
            Capture::Stderr => command.stdout(Stdio::null()).stderr(Stdio::piped()),
        };
        let watchdog = watchdog_for(command, scratch);
        match command.stdin(Stdio::null()).spawn() {
            Ok(child) => Ok(Self { child, watchdog }),
            Err(cause) => {
                dismiss(watchdog);
                Err(cause)
            }
        }
    }

    /// The output that was asked for. It can be taken once.
    pub fn output(&mut self) -> Box<dyn Read + Send> {
        match (self.child.stdout.take(), self.child.stderr.take()) {
            (Some(stdout), _) => Box::new(stdout),
            (_, Some(stderr)) => Box::new(stderr),
            (None, None) => Box::new(io::empty()),
        }
    }

    /// For a program that has ended by itself. An agent that it has started stays, and so does its scratch folder.
    pub fn release(mut self) {
        dismiss(self.watchdog.take());
    }
}

/// A line on its pipe makes the watchdog leave without doing anything.
fn dismiss(watchdog: Option<Child>) {
    if let Some(mut watchdog) = watchdog {
        if let Some(pipe) = &mut watchdog.stdin {
            let _ = pipe.write_all(b"\n");
        }
        let _ = watchdog.wait();
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        if let Some(watchdog) = &mut self.watchdog {
            // Waiting closes its pipe.
            let _ = watchdog.wait();
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// How long the output of a program that has ended must be silent to count as whole. An agent that the program has
/// started may hold the pipe open for hours, while a filter that it has started may have yet to write.
const SILENCE: Duration = Duration::from_secs(1);

/// Runs `command` to its end, for at most `limit`, and reads up to `most_bytes` of its output.
pub fn run(
    command: &mut Command,
    capture: Capture,
    limit: Duration,
    most_bytes: usize,
) -> Result<Finished, Unfinished> {
    const PAUSE: Duration = Duration::from_millis(1);
    let started = Instant::now();
    let mut program = Supervised::start(command, capture, None).map_err(Unfinished::NotStarted)?;
    let pieces = read_aside(program.output()).map_err(Unfinished::NotStarted)?;
    let mut output = Vec::new();
    while started.elapsed() < limit {
        let status = program.child.try_wait().map_err(Unfinished::NotStarted)?;
        let patience = if status.is_some() { SILENCE } else { PAUSE };
        match (pieces.recv_timeout(patience), status) {
            (Ok(piece), _) => output.extend(piece.map_err(Unfinished::NotStarted)?),
            (Err(_), Some(status)) => {
                program.release();
                return Ok(Finished { status, output });
            }
            // A program may close its output and go on.
            (Err(_), None) => std::thread::sleep(PAUSE),
        }
        if output.len() > most_bytes {
            return Err(Unfinished::TooMuchOutput);
        }
    }
    Err(Unfinished::TimedOut)
}

/// What comes out of `pipe`, piece by piece, until it closes or nobody listens.
fn read_aside(mut pipe: Box<dyn Read + Send>) -> io::Result<mpsc::Receiver<io::Result<Vec<u8>>>> {
    let (sender, receiver) = mpsc::sync_channel(1);
    std::thread::Builder::new().spawn(move || {
        let mut buffer = [0; 8192];
        loop {
            let piece = match pipe.read(&mut buffer) {
                Ok(0) => return,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map(|length| buffer[..length].to_vec()),
            };
            if sender.send(piece).is_err() {
                return;
            }
        }
    })?;
    Ok(receiver)
}
