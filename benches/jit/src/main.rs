//! Compiles and runs each program with both JITs in turns, and prints a table. Arguments choose programs by name.
//!
//! Times are the processor's, over all threads and with the kernel's share, so that other work disturbs them little.

mod ours;
mod programs;
mod theirs;
mod tree;

use programs::Program;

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

fn main() {
    let (mut ours, mut theirs) = (patsel_jit::Jit::new().unwrap(), theirs::Cranelift::new());
    let (mut speedups, mut slowdowns, wanted) =
        (Vec::new(), Vec::new(), Vec::from_iter(std::env::args().skip(1)));
    println!("| program | patsel, µs | Cranelift, µs | times as fast | run time, against Cranelift's code |");
    println!("|---|---|---|---|---|");
    for program in programs::all() {
        if !wanted.is_empty() && !wanted.iter().any(|word| program.name.contains(word)) {
            continue;
        }
        let rounds = Vec::from_iter(
            (0..ROUNDS).map(|_| [measure(&mut ours, &program), measure(&mut theirs, &program)]),
        );
        assert!(rounds.iter().all(|[a, b]| a.2 == b.2), "{}: the results differ", program.name);
        let compiling = [0, 1].map(|side| 1e6 * median(rounds.iter().map(|round| round[side].0).collect()));
        let running = program.n.map(|_| median(rounds.iter().map(|[a, b]| a.1 / b.1).collect()));
        let (speedup, shown) =
            (compiling[1] / compiling[0], running.map_or(String::new(), |ratio| format!("{ratio:.2}")));
        println!("| {} | {:.0} | {:.0} | {speedup:.1} | {shown} |", program.name, compiling[0], compiling[1]);
        speedups.push(speedup);
        slowdowns.extend(running);
    }
    println!("| geometric mean | | | {:.1} | {:.2} |", geometric_mean(&speedups), geometric_mean(&slowdowns));
}
