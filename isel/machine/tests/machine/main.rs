//! Runs the pipeline for a made-up machine, and the code before and after it in a simulator.

mod cases;
mod generate;
mod large;
mod simulate;
mod toy;

use patsel_machine::{Function, Machine, Pipeline, Symbols};

struct Numbered;

impl Symbols for Numbered {
    fn write_name(&self, number: u32, out: &mut Vec<u8>) {
        out.extend_from_slice(format!("g{number}").as_bytes());
    }
}

fn dump(machine: &Machine, function: &Function) -> String {
    let mut text = Vec::new();
    function.dump(machine, &Numbered, &mut text);
    String::from_utf8(text).unwrap()
}

/// Compiles a function, and insists that it still does the same.
fn compile(pipeline: &mut Pipeline, machine: &Machine, selected: &Function) -> Function {
    let mut function = selected.clone();
    pipeline.check = true;
    let result = pipeline.run(machine, &mut function, &mut |_, _| {});
    let show =
        || format!("function {}\n{}\n{}", selected.number, dump(machine, selected), dump(machine, &function));
    result.unwrap_or_else(|error| panic!("{error} in {}", show()));
    for seed in 0..3 {
        let outputs =
            [selected, &function].map(|code| simulate::run(machine, code, seed).map(|run| run.outputs));
        assert!(
            outputs[0].is_ok() && outputs[0] == outputs[1],
            "{:?} in {}",
            outputs.map(Result::err),
            show()
        );
    }
    function
}

#[test]
fn random_programs_do_the_same_once_compiled() {
    let count = std::env::var("PATSEL_PROGRAMS").map_or(500, |count| count.parse().unwrap());
    let (machines, mut pipeline) = ([toy::machine(true), toy::pushing_machine()], Pipeline::default());
    for (seed, machine) in (0..count).zip(machines.iter().cycle()) {
        compile(&mut pipeline, machine, &generate::program(seed));
    }
}
