//! Ends a solver when this process ends, however that comes about.
//!
//! A solver that is deep in a query does not notice that its input has closed, and no handler of ours runs after
//! `SIGKILL` or an abort. So a shell waits on a pipe from this process, and then kills the process group that it
//! shares with the solver. That also reaches a solver which a wrapper script has started.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

pub struct Watchdog(Child);

impl Watchdog {
    /// What `command` spawns lives no longer than the result.
    pub fn over(command: &mut Command) -> io::Result<Watchdog> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        let shell = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(shell.id().cast_signed());
        Ok(Watchdog(shell))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.wait();
    }
}
