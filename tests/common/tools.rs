//! Other programs that some tests run, such as `sops` and `sshd`. `.ci/tools` installs them.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use super::World;

/// `sshd` lies outside the PATH of an ordinary user.
pub fn find(tool: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin".into()]);
    folders
        .map(|folder| folder.join(tool))
        .find(|file| file.is_file())
}

/// Says that this test is skipped. With `REQUIRE_TOOLS` set, as in CI, it fails instead.
pub fn skip(why: &str) {
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    assert!(std::env::var_os("REQUIRE_TOOLS").is_none(), "{test}: {why}");
    // Unlike `eprintln!`, this is not swallowed when the test passes.
    let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {why}");
}

/// Whether the test must be skipped for want of one of these.
pub fn lacks(tools: &[&str]) -> bool {
    let missing = tools.iter().find(|tool| find(tool).is_none());
    if let Some(tool) = missing {
        skip(&format!("`{tool}` is not installed"));
    }
    missing.is_some()
}

impl World {
    /// Gives later commands a PATH: the folder `bin`, then mikromcp, then this machine's programs.
    pub fn with_tools(&mut self) -> &mut Self {
        let binary = PathBuf::from(env!("CARGO_BIN_EXE_mikromcp"));
        let own = [self.path("bin"), binary.parent().unwrap().to_owned()];
        let machines = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&machines)));
        self.env("PATH", path.unwrap().to_str().unwrap())
    }

    /// Runs a shell script in the working folder, with the variables that mikromcp gets. Returns what it printed.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let ours = self.command("");
        let variables = ours
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)));
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-ec", script])
            .current_dir(self.path(""))
            .env_clear()
            .envs(variables);
        let output = shell.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{script}\n{stdout}\n{stderr}");
        stdout
    }

    /// Puts a shell script on the PATH of [`World::with_tools`].
    pub fn program(&self, name: &str, script: &str) {
        // A file that this process had open for writing may still be open in a child of another test, and cannot be run.
        self.write(
            &format!("bin/{name}.text"),
            format!("#!/bin/sh\n{script}\n"),
        );
        self.shell(&format!("install -m 755 bin/{name}.text bin/{name}"));
    }
}

/// Waits until none of these processes is left. One that has ended and has not been reaped counts as gone.
#[track_caller]
pub fn assert_ended(process_ids: &str) {
    assert!(!process_ids.trim().is_empty());
    let is_running = |id: &str| {
        let status = std::fs::read_to_string(format!("/proc/{id}/stat"));
        status.is_ok_and(|status| !status.contains(") Z "))
    };
    eventually("a child process has outlived mikromcp", || {
        !process_ids.split_whitespace().any(is_running)
    });
}

#[track_caller]
pub fn eventually(otherwise: &str, is_so: impl Fn() -> bool) {
    for _ in 0..2000 {
        if is_so() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("{otherwise}");
}
