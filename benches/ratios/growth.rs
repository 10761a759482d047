//! What ten times the input costs, in time and in memory.

use crate::machines::MACHINES;
use crate::shapes;
use crate::tools::{on_cores, patsel, peak_memory, scratch, seconds};
use std::path::Path;
use std::process::Command;

/// A name, the input of a given size, and the smaller size: large enough that starting up is the lesser cost.
type Shape = (&'static str, fn(usize) -> String, usize);

const MODULES: [Shape; 7] = [
    ("many functions", shapes::many_functions, 3000),
    ("one huge block", shapes::one_block, 6000),
    ("many blocks", shapes::many_blocks, 2000),
    ("many live values", shapes::many_live_values, 5000),
    ("a huge switch", shapes::switch, 5000),
    ("a long chain", shapes::chain, 25_000),
    ("a huge initialiser", shapes::initializer, 50_000),
];

const RULES: Shape = ("many rules", shapes::many_rules, 1000);

pub fn measure() {
    for shape in MODULES {
        compare(shape, "ll", "compile", |ir| MACHINES[0].patsel(ir));
    }
    // Together these are the work of the macro.
    for subcommand in ["check", "expand"] {
        compare(RULES, "pat", subcommand, |rules| {
            let mut command = patsel(subcommand);
            command.arg(rules);
            command
        });
    }
}

fn compare((name, generate, size): Shape, extension: &str, work: &str, command: impl Fn(&Path) -> Command) {
    let [small, large] = [size, 10 * size].map(|size| {
        let file = scratch(&format!("{}-{size}.{extension}", name.replace(' ', "-")));
        std::fs::write(&file, generate(size)).unwrap();
        let mut command = on_cores(1, &command(&file));
        (seconds(3, &mut command) * 1e3, peak_memory(&command))
    });
    println!(
        "  {name:<19} {work:<8} time x{:<4.1} ({:3.0} to {:4.0} ms)   memory x{:<4.1} ({:2.0} to {:3.0} MiB)",
        large.0 / small.0,
        small.0,
        large.0,
        large.1 / small.1,
        small.1,
        large.1,
    );
}
