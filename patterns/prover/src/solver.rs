//! A solver in a child process, which is kept for many queries.

use std::fmt;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use patsel_meaning::U256;

use crate::answer::NoAnswer;

/// However busy the machine, a query ends after this many times its limit.
const MAX_SLOWDOWN: u32 = 20;
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solver {
    Z3,
    Cvc5,
    Bitwuzla,
}

impl Solver {
    pub const ALL: [Solver; 3] = [Solver::Z3, Solver::Cvc5, Solver::Bitwuzla];

    /// Also the name of its program.
    pub fn name(self) -> &'static str {
        match self {
            Solver::Z3 => "z3",
            Solver::Cvc5 => "cvc5",
            Solver::Bitwuzla => "bitwuzla",
        }
    }

    /// Whether `version` of it is known to settle products over the integers.
    pub(crate) fn suits_integers(self, version: &str) -> bool {
        self == Solver::Z3
            && version
                .split('.')
                .next()
                .and_then(|major| major.parse::<u32>().ok())
                .is_none_or(|major| major >= 5)
    }

    fn arguments(self) -> &'static [&'static str] {
        match self {
            Solver::Z3 => &["-in", "-smt2"],
            Solver::Cvc5 | Solver::Bitwuzla => &["--lang", "smt2"],
        }
    }
}

/// What a query is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    Bits,
    /// Bits and uninterpreted functions.
    Functions,
    /// Those and floats.
    Floats,
    Integers,
}

impl Logic {
    fn name(self) -> &'static str {
        match self {
            Logic::Bits => "QF_BV",
            Logic::Functions => "QF_UFBV",
            Logic::Floats => "QF_UFBVFP",
            Logic::Integers => "QF_NIA",
        }
    }
}

/// The solver's program cannot be started.
#[derive(Debug)]
pub struct NoSolver {
    solver: Solver,
    cause: io::Error,
}

impl fmt::Display for NoSolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.solver.name();
        if self.cause.kind() != io::ErrorKind::NotFound {
            return write!(f, "cannot run `{name}`: {}", self.cause);
        }
        let source = match self.solver {
            Solver::Z3 => "`apt install z3`, `brew install z3` or `pip install z3-solver`",
            Solver::Cvc5 => "`apt install cvc5`, or from https://cvc5.github.io",
            Solver::Bitwuzla => "`brew install bitwuzla`, or from https://bitwuzla.github.io",
        };
        write!(f, "proofs need an SMT solver, and `{name}` is not on the PATH; install it with {source}")
    }
}

impl std::error::Error for NoSolver {}

/// It is of no use after a [`NoAnswer`].
pub struct Process {
    solver: Solver,
    child: Child,
    #[cfg(unix)]
    _watchdog: crate::watchdog::Watchdog,
    commands: Sender<String>,
    lines: Receiver<String>,
    /// The logic of the last query.
    last: Option<Logic>,
}

impl Process {
    pub fn start(solver: Solver) -> Result<Process, NoSolver> {
        let mut command = Command::new(solver.name());
        command.args(solver.arguments()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        #[cfg(unix)]
        let _watchdog = crate::watchdog::Watchdog::over(&mut command)
            .map_err(|cause| NoSolver { solver, cause: io::Error::other(format!("/bin/sh: {cause}")) })?;
        let mut child = command.spawn().map_err(|cause| NoSolver { solver, cause })?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        // Each pipe has a thread, so that the time limit holds even for a solver that stops reading.
        let ((commands, to_send), (sender, lines)) = (channel::<String>(), channel());
        std::thread::spawn(move || to_send.iter().try_for_each(|text| input.write_all(text.as_bytes())));
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Process {
            solver,
            child,
            #[cfg(unix)]
            _watchdog,
            commands,
            lines,
            last: None,
        })
    }

    /// Whether the assertions in `text` can all hold.
    pub fn check(&mut self, text: &str, logic: Logic, limit: Duration) -> Result<bool, NoAnswer> {
        if (self.solver, logic) == (Solver::Bitwuzla, Logic::Integers) {
            return Err(NoAnswer::Unsuited);
        }
        let last = self.last.replace(logic);
        let reset = if last.is_some() { "(reset)" } else { "" };
        let script = match (self.solver, logic) {
            // Resetting z3 takes longer than most queries. Naming a tactic keeps it out of its slower incremental mode.
            (Solver::Z3, Logic::Bits | Logic::Functions) => {
                let clear =
                    if matches!(last, Some(Logic::Bits | Logic::Functions)) { "(pop)" } else { reset };
                let tactic = if logic == Logic::Bits { "qfbv" } else { "qfufbv" };
                format!("{clear}(push)\n{text}(check-sat-using {tactic})\n")
            }
            // These searches are erratic, so they must not depend on what was asked before.
            (Solver::Z3, Logic::Floats) => format!("{reset}\n{text}(check-sat-using qffpbv)\n"),
            (Solver::Z3, Logic::Integers) => {
                format!("{reset}\n{text}(check-sat-using (then simplify smt))\n")
            }
            _ => {
                let options = match (self.solver, logic) {
                    // cvc5's faster way with bit vectors gives no models of functions.
                    (Solver::Cvc5, Logic::Bits) => "(set-option :bitblast eager)",
                    (Solver::Cvc5, Logic::Floats) => "(set-option :fp-exp true)",
                    _ => "",
                };
                let logic = logic.name();
                format!(
                    "{reset}{options}(set-option :produce-models true)(set-logic {logic})\n{text}(check-sat)\n"
                )
            }
        };
        match self.ask(&script, limit)?.trim() {
            "sat" => Ok(true),
            "unsat" => Ok(false),
            "unknown" => Err(NoAnswer::Unsuited),
            other => Err(NoAnswer::Failed(format!("it answered `{other}`"))),
        }
    }

    pub fn version(&mut self, limit: Duration) -> Result<String, NoAnswer> {
        if self.solver == Solver::Bitwuzla {
            return Err(NoAnswer::Unsuited);
        }
        Ok(self.ask("(get-info :version)\n", limit)?.split('"').nth(1).unwrap_or_default().to_owned())
    }

    /// The value of each named term, after a check that found that the assertions can hold.
    pub fn values(&mut self, names: &[String], limit: Duration) -> Result<Vec<U256>, NoAnswer> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let answer = self.ask(&format!("(get-value ({}))\n", names.join(" ")), limit)?;
        let values = numbers_in(&answer);
        if values.len() == names.len() {
            Ok(values)
        } else {
            Err(NoAnswer::Failed(format!("it answered `{answer}`")))
        }
    }

    /// Sends commands, and reads one whole expression.
    fn ask(&mut self, commands: &str, limit: Duration) -> Result<String, NoAnswer> {
        let (started, used_before) = (Instant::now(), self.processor_time());
        // If it has stopped, its output says so.
        let _ = self.commands.send(commands.to_owned());
        let (mut answer, mut depth) = (String::new(), 0);
        loop {
            match self.lines.recv_timeout(POLL) {
                Ok(line) => {
                    depth += line.matches('(').count() as isize - line.matches(')').count() as isize;
                    answer = format!("{answer} {line}");
                    if depth <= 0 && !answer.trim().is_empty() {
                        return Ok(answer);
                    }
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let _ = self.child.kill();
                    let how = self.child.wait().map_or_else(|error| error.to_string(), |end| end.to_string());
                    return Err(NoAnswer::Failed(format!("it stopped without an answer ({how})")));
                }
                Err(RecvTimeoutError::Timeout) => {
                    let used = self
                        .processor_time()
                        .zip(used_before)
                        .map(|(now, before)| now.saturating_sub(before));
                    if used.unwrap_or(started.elapsed()) >= limit || started.elapsed() / MAX_SLOWDOWN >= limit
                    {
                        return Err(NoAnswer::OutOfTime);
                    }
                }
            }
        }
    }

    /// Where the system tells it, limits count this, so that a busy machine proves what an idle one does.
    fn processor_time(&self) -> Option<Duration> {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", self.child.id())).ok()?;
        let times = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        let hundredths = times.map(|field| field.parse::<u64>().ok()).sum::<Option<u64>>()?;
        Some(Duration::from_millis(hundredths * 10))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The bit vectors and natural numbers in a solver's answer.
fn numbers_in(answer: &str) -> Vec<U256> {
    let mut words = answer.split(['(', ')', ' ']).filter(|word| !word.is_empty());
    let mut numbers = Vec::new();
    while let Some(word) = words.next() {
        let forms = [("#x", 16), ("#b", 2), ("bv", 10), ("", 10)];
        let parse =
            |(prefix, radix): &(&str, u32)| U256::from_str_radix(word.strip_prefix(prefix)?, *radix).ok();
        numbers.extend(forms.iter().find_map(parse));
        if word.starts_with("bv") {
            // Its width.
            words.next();
        }
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_spelling_of_a_value() {
        assert_eq!(
            numbers_in("((t0 #x1f) (t12 #b101) (t3 (_ bv7 8)) (n4 19))"),
            [31, 5, 7, 19].map(U256::new)
        );
    }
}
