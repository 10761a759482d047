//! Compiles functions for a target with random rules, and runs the machine code in the simulator.

use crate::evaluate::{Input, MEMORY_SIZE, Outcome, allows, run};
use crate::function::{Function, RESULT};
use crate::llvm;
use crate::trial::{INPUTS, Verdict, try_rules};
use fastrand::Rng;
use patsel::Ir;
use patsel::backend::{Compiler, Options, Report, Target};
use patsel::ir::Source;
use patsel_patterns::model::Program;
use patsel_simulator::{Bits, Settings, Simulator};
use std::collections::BTreeSet;
use std::error::Error;

const FUNCTIONS_PER_RULE: usize = 3;

/// Panics unless the code that `target` gives each function does what the function allows.
pub fn compile(target: &dyn Target, seed: u64) {
    let (mut sources, root) = patsel_simulator::open(target.description()).unwrap();
    let program = patsel_patterns::load(&mut sources, root).unwrap();
    let groups: BTreeSet<&str> = patsel_library::Combiner::RULES.iter().map(|rule| rule.group).collect();
    try_rules(&program, seed, FUNCTIONS_PER_RULE, |function, _, rng| {
        let mut options = Options::default();
        (options.triple, options.trace) = (Some("wren".into()), true);
        // The library would simplify most left sides away.
        if rng.u32(..4) > 0 {
            options.disabled_rules =
                groups.iter().filter(|group| !group.is_empty()).map(|&group| group.into()).collect();
        }
        let (text, mut report) = (llvm::module(function), Report::default());
        let trial = Trial { target, program: &program, options, function };
        let fault = trial.run(&text, &mut report, rng).err().map(|fault| format!("{text}{fault}"));
        let log = String::from_utf8_lossy(&report.log);
        Verdict {
            fired: log.lines().filter_map(|line| line.split(' ').nth(2)).map(String::from).collect(),
            // The build does not find every cycle.
            fault: fault.filter(|fault| !fault.contains("rewriting does not end")),
        }
    });
}

struct Trial<'a> {
    target: &'a dyn Target,
    program: &'a Program,
    options: Options,
    function: &'a Function<'a>,
}

impl Trial<'_> {
    fn run(&self, text: &str, report: &mut Report, rng: &mut Rng) -> Result<(), Box<dyn Error>> {
        let (source, function) = (Source::new("random.ll", text), self.function);
        let compiler = Compiler::new(&source, &[self.target], &self.options)?;
        let (module, code) = (compiler.module(), compiler.machine_code(report)?);
        let settings = Settings { max_steps: 1_000_000, seed: rng.u64(..) };
        let mut simulator = Simulator::new(self.program, module, &code, settings)?;
        let named = |name: &str| module.ids().find(|&id| module[id].name == name).expect("it was printed");
        let [memory, results] = ["memory", "results"].map(|name| simulator.address_of(named(name)));
        let result_count =
            function.order.iter().filter(|&&value| function.op(value) == RESULT).count() as u64;

        for _ in 0..INPUTS {
            let input = Input::random(rng, function, memory, false);
            if allows(function, &input, None) {
                continue;
            }
            let widths = function.arguments.iter().map(|&argument| function.ty(argument).width());
            let arguments: Vec<Bits> = input
                .arguments
                .iter()
                .flatten()
                .zip(widths)
                .map(|(&bits, width)| Bits::new(bits, width))
                .collect();
            simulator.memory().write(memory, &input.memory)?;
            simulator.call(named("f"), &arguments, &mut std::io::sink())?;
            let words = (0..result_count).map(|index| simulator.memory().read(results + 4 * index, 4));
            let words = words.map(|word| word.map(|word| Some(word.number()))).collect::<Result<_, _>>()?;
            let memory = simulator.memory().read(memory, MEMORY_SIZE)?.to_vec();
            let found = Outcome { results: Some(words), memory, volatile_reads: None };
            if !allows(function, &input, Some(&found)) {
                let assembly = compiler.assembly(&mut Report::default())?.concat();
                let (assembly, wanted) = (String::from_utf8(assembly)?, run(function, &input, &mut |_| 0));
                return Err(format!("{assembly}on {input:?}\ngiving {found:?}\nand not {wanted:?}").into());
            }
        }
        Ok(())
    }
}
