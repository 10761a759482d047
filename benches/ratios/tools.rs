//! Running and measuring other programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::Instant;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn source(name: &str) -> PathBuf {
    repository().join("benches/ratios").join(name)
}

/// A file in a folder that lasts from one run to the next.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ratios");
    std::fs::create_dir_all(&folder).unwrap();
    folder.join(name)
}

/// The program that `PATSEL` names, or else the release build, brought up to date.
static PATSEL: LazyLock<PathBuf> = LazyLock::new(|| {
    std::env::var_os("PATSEL").map(|path| repository().join(path)).unwrap_or_else(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(repository()).args(["build", "--release", "--target-dir"]).arg(folder);
        assert!(cargo.status().unwrap().success(), "the release build failed");
        folder.join("release/patsel")
    })
});

pub fn patsel(subcommand: &str) -> Command {
    let mut command = Command::new(&*PATSEL);
    command.arg(subcommand);
    command
}

/// Runs a command that must succeed, and gives its standard output and its standard error.
pub fn run(command: &mut Command) -> (String, String) {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(status.success(), "{command:?} ended with {status}:\n{stderr}");
    (stdout, stderr)
}

/// `command`, started by `launcher`.
fn under(launcher: &[&str], command: &Command) -> Command {
    let mut outer = Command::new(launcher[0]);
    outer.args(&launcher[1..]).arg(command.get_program()).args(command.get_args());
    outer
}

/// `command`, kept to the first so many cores.
pub fn on_cores(count: usize, command: &Command) -> Command {
    under(&["taskset", "--cpu-list", &format!("0-{}", count - 1)], command)
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

/// The shortest of several runs, in seconds. Whatever else the computer does can only add to it.
pub fn seconds(runs: usize, command: &mut Command) -> f64 {
    (0..runs).map(|_| timed(|| run(command)).0).fold(f64::INFINITY, f64::min)
}

/// The most memory that was resident at once, in MiB.
pub fn peak_memory(command: &Command) -> f64 {
    let (_, report) = run(&mut under(&["time", "--format=%M"], command));
    last_number(&report) / 1024.0
}

pub fn last_number(text: &str) -> f64 {
    let number = text.split_whitespace().next_back().and_then(|word| word.parse().ok());
    number.unwrap_or_else(|| panic!("expected a number at the end of: {text}"))
}

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Does work that is not timed, all at once.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|item| scope.spawn(|| work(item))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
