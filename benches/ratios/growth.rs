//! What ten times the input costs, in time and in memory.

use crate::machines::MACHINES;
use crate::shapes;
use crate::tools::{on_cores, patsel, peak_memory, scratch, seconds};
use std::path::Path;
use std::process::Command;

/// A name, the input of a given size, and the smaller size: large enough that starting up is the lesser cost.
type Shape = (&'static str, fn(usize) -> String, usize);

const MODULES: [Shape; 13] = [
    ("many functions", shapes::many_functions, 3000),
    ("one huge block", shapes::one_block, 6000),
    ("many blocks", shapes::many_blocks, 2000),
    ("many live values", shapes::many_live_values, 5000),
    ("a huge switch", shapes::switch, 5000),
    ("a long chain", shapes::chain, 25_000),
    ("a huge initialiser", shapes::initializer, 50_000),
    ("live across branches", shapes::live_across_branches, 2000),
    ("live across calls", shapes::live_across_calls, 4000),
    ("nested loops", shapes::nested_loops, 2000),
    ("rotating phis", shapes::rotating_phis, 4000),
    ("a ladder", shapes::ladder, 3000),
    ("a computed goto", shapes::computed_goto, 4000),
];

const RULES: [Shape; 2] =
    [("many rules", shapes::many_rules, 1000), ("one large rule", shapes::one_large_rule, 100)];

const ROUNDS: usize = 9;

pub fn of_modules() {
    for shape in MODULES {
        compare(shape, "ll", "compile", |ir| MACHINES[0].patsel(ir));
    }
}

pub fn of_rules() {
    // Together these are the work of the macro.
    for (shape, subcommand) in RULES.into_iter().flat_map(|shape| [(shape, "check"), (shape, "expand")]) {
        compare(shape, "pat", subcommand, |rules| {
            let mut command = patsel(subcommand);
            command.arg(rules);
            command
        });
    }
}

fn compare((name, generate, size): Shape, extension: &str, work: &str, command: impl Fn(&Path) -> Command) {
    let mut commands = [size, 10 * size].map(|size| {
        let file = scratch(&format!("{}-{size}.{extension}", name.replace(' ', "-")));
        std::fs::write(&file, generate(size)).unwrap();
        on_cores(1, &command(&file))
    });
    // In turns, so that a slow spell of the machine falls on both sizes. The best times would not do, as a short
    // run more often fits between such spells.
    let mut rounds = [(); ROUNDS].map(|()| commands.each_mut().map(|command| seconds(1, command) * 1e3));
    rounds.sort_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
    let [small, large] = [0, 1].map(|size| (rounds[ROUNDS / 2][size], peak_memory(&commands[size])));
    println!(
        "  {name:<20} {work:<8} time x{:<4.1} ({:3.0} to {:4.0} ms)   memory x{:<4.1} ({:2.0} to {:3.0} MiB)",
        large.0 / small.0,
        small.0,
        large.0,
        large.1 / small.1,
        small.1,
        large.1,
    );
}
