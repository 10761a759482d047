//! The time and the memory that compiling Duktape takes, for the whole process.

use crate::machines::{MACHINES, Machine};
use crate::tools::{in_parallel, median, on_cores, peak_memory, run, seconds};
use std::path::PathBuf;
use std::process::Command;

const ROUNDS: usize = 3;

fn duktape() -> impl Iterator<Item = (&'static Machine, PathBuf)> {
    MACHINES.iter().zip(in_parallel(&MACHINES, |machine| machine.ir_of("interpreter")))
}

pub fn on_one_core() {
    for (machine, ir) in duktape() {
        let time = |runs, command| seconds(runs, &mut on_cores(1, &command));
        // The two take turns, so that a slow spell of the computer falls on both.
        let round = |_| (time(3, machine.patsel(&ir)), time(1, machine.llc("-O2", &ir)));
        let (ours, theirs): (Vec<f64>, Vec<f64>) = (0..ROUNDS).map(round).unzip();
        let (ours, theirs, unoptimised) = (median(ours), median(theirs), time(1, machine.llc("-O0", &ir)));
        println!(
            "  {:<5} {:.0} ms: {:.1} times as fast as llc -O2 ({theirs:.2} s), {:.1} times llc -O0 ({unoptimised:.2} s)",
            machine.name,
            ours * 1e3,
            theirs / ours,
            unoptimised / ours,
        );
        let to_object = |runs, mut command: Command| {
            command.arg("--filetype=obj");
            time(runs, command)
        };
        let round = |_| to_object(1, machine.llc("-O2", &ir)) / to_object(3, machine.patsel(&ir));
        println!(
            "        to an object file: {:.1} times as fast as llc -O2",
            median((0..ROUNDS).map(round).collect())
        );
        let (_, phases) = run(&mut on_cores(1, machine.patsel(&ir).arg("--time-passes")));
        phases.lines().for_each(|phase| println!("        {phase}"));
    }
}

pub fn on_two_cores() {
    for (machine, ir) in duktape() {
        let [one, two] = [1, 2].map(|cores| seconds(9, &mut on_cores(cores, &machine.patsel(&ir))) * 1e3);
        println!(
            "  {:<5} {two:.0} ms on two cores, {one:.0} ms on one: {:.2} times as fast",
            machine.name,
            one / two
        );
    }
}

pub fn memory() {
    let files: Vec<_> = duktape().collect();
    let peaks = in_parallel(&files, |(machine, ir)| {
        [machine.patsel(ir), machine.llc("-O2", ir)].map(|command| peak_memory(&on_cores(2, &command)))
    });
    for ((machine, _), [ours, theirs]) in files.iter().zip(peaks) {
        println!("  {:<5} {ours:.0} MiB: {:.2} of llc -O2's {theirs:.0} MiB", machine.name, ours / theirs);
    }
}
