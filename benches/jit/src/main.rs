//! Compiles and runs each program with both JITs in turns, and prints a table. Arguments choose programs by name.
//! With `--memory` it looks for leaks instead.
//!
//! Times are the processor's, over all threads and with the kernel's share, so that other work disturbs them little.

mod memory;
mod ours;
mod programs;
mod theirs;
mod tree;

use programs::Program;
use std::error::Error;
use theirs::Cranelift;

const ROUNDS: usize = 9;
/// For about how many seconds one round compiles.
const ROUND: f64 = 0.01;
const MEMORY_WORDS: usize = 1 << 17;

trait Compiler {
    /// What keeps the code alive.
    type Code;

    /// Gives the address of the first function too.
    fn compile(&mut self, program: &[tree::Function]) -> (Self::Code, *const u8);
}

fn processor_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// The seconds from the tree to callable code, those of a call, and its result.
fn measure(compiler: &mut impl Compiler, program: &Program) -> (f64, f64, i64) {
    let (start, mut codes) = (processor_seconds(), Vec::new());
    // The clock is a system call, so it is read after batches that double.
    while codes.is_empty() || processor_seconds() - start < ROUND {
        codes.extend(Vec::from_iter((0..codes.len().max(1)).map(|_| compiler.compile(&program.functions))));
    }
    let compiling = (processor_seconds() - start) / codes.len() as f64;

    let mut rng = fastrand::Rng::with_seed(2);
    let mut memory = Vec::from_iter((0..MEMORY_WORDS).map(|_| rng.u64(..)));
    // SAFETY: each function has this type, and keeps within the memory.
    let function =
        unsafe { std::mem::transmute::<*const u8, extern "C" fn(i64, *mut u64) -> i64>(codes[0].1) };
    let start = processor_seconds();
    let result = function(program.n.unwrap_or(1 << 40), memory.as_mut_ptr());
    (compiling, processor_seconds() - start, result)
}

fn median(mut all: Vec<f64>) -> f64 {
    all.sort_by(f64::total_cmp);
    all[all.len() / 2]
}

fn geometric_mean(all: &[f64]) -> f64 {
    (all.iter().map(|ratio| ratio.ln()).sum::<f64>() / all.len() as f64).exp()
}

fn compare(wanted: &[String]) {
    let mut ours = patsel_jit::Jit::new().unwrap();
    let (mut unverified, mut default) =
        (Cranelift::new(&[("enable_verifier", "false")]), Cranelift::new(&[]));
    let (mut speedups, mut default_speedups, mut slowdowns) = (Vec::new(), Vec::new(), Vec::new());
    println!(
        "| program | patsel, µs | Cranelift, verifier off, µs | times as fast | run time, against Cranelift's code \
         | Cranelift's defaults, verifier on, µs | times as fast as with the verifier on |"
    );
    println!("|---|---|---|---|---|---|---|");
    for program in programs::all() {
        if !wanted.is_empty() && !wanted.iter().any(|word| program.name.contains(word)) {
            continue;
        }
        let rounds = Vec::from_iter((0..ROUNDS).map(|_| {
            [
                measure(&mut ours, &program),
                measure(&mut unverified, &program),
                measure(&mut default, &program),
            ]
        }));
        assert!(
            rounds.iter().all(|[a, b, c]| a.2 == b.2 && a.2 == c.2),
            "{}: the results differ",
            program.name
        );
        let [our_time, their_time, default_time] =
            [0, 1, 2].map(|side| 1e6 * median(rounds.iter().map(|round| round[side].0).collect()));
        let (speedup, default_speedup) = (their_time / our_time, default_time / our_time);
        let running = program.n.map(|_| median(rounds.iter().map(|[a, b, _]| a.1 / b.1).collect()));
        let shown = running.map_or(String::new(), |ratio| format!("{ratio:.2}"));
        println!(
            "| {} | {our_time:.0} | {their_time:.0} | {speedup:.1} | {shown} | {default_time:.0} | {default_speedup:.1} |",
            program.name
        );
        speedups.push(speedup);
        default_speedups.push(default_speedup);
        slowdowns.extend(running);
    }
    let [speedup, slowdown, default_speedup] =
        [speedups, slowdowns, default_speedups].map(|all| geometric_mean(&all));
    println!("| geometric mean | | | {speedup:.1} | {slowdown:.2} | | {default_speedup:.1} |");
}

fn main() -> Result<(), Box<dyn Error>> {
    match &Vec::from_iter(std::env::args().skip(1))[..] {
        [flag] if flag == "--memory" => memory::watch(1_000_000)?,
        [flag, cycles] if flag == "--memory" => memory::watch(cycles.parse()?)?,
        words if words.iter().any(|word| word.starts_with('-')) => {
            return Err("give the names of programs, or `--memory [CYCLES]`".into());
        }
        wanted => compare(wanted),
    }
    Ok(())
}
