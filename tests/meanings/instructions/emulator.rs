//! Every instruction's meaning against QEMU, and that it writes nothing else.
//!
//! For each subtarget there is one long program. Each case in it loads an instruction's inputs from a table,
//! runs the instruction, and stores its outputs in the table, all by the target's own `Reload`, `Spill` and
//! `Copy` rules. The program is simulated as it is written; QEMU must then leave the same table.

use super::Faults;
use super::bench::{Bench, reason_to_skip};
use super::case::{Case, Plan};
use super::script::Script;
use crate::samples::Samples;
use crate::{agree, llvm, try_output_of};
use patsel::backend::{Compiler, Options, Report, Target};
use patsel::ir::Source;
use patsel_patterns::model::{Instruction, InstructionId, Program};
use patsel_simulator::{Bits, Isa};
use std::process::Command;

pub struct Run {
    features: patsel::FeatureSet,
    tested: Vec<InstructionId>,
    pub faults: Faults,
}

/// What the runs of all benches have left out.
pub fn gaps(model: &Program, benches: &[Bench], runs: &[Run]) -> Vec<String> {
    let mut faults = Vec::new();
    for (id, instruction) in model.machine.instructions.iter() {
        match benches.iter().find_map(|bench| reason_to_skip(instruction, bench)) {
            _ if runs.iter().any(|run| run.tested.contains(&id)) => {}
            Some(reason) => println!("{} is not run: {reason}", instruction.name),
            None => faults.push(format!("no bench has {}", instruction.name)),
        }
    }
    for (id, mode) in model.subtargets.modes.iter() {
        if !runs.iter().any(|run| model.subtargets.mode_of(run.features) == Some(id)) {
            faults.push(format!("no bench is in the mode {}", mode.name));
        }
    }
    for exception in benches.iter().flat_map(|bench| bench.exceptions) {
        if !model.machine.instructions.values().iter().any(|known| exception.is_for(known)) {
            faults.push(format!("an exception names {}, which is no instruction", exception.instruction));
        }
    }
    faults
}

/// If `is_altered`, the model is not the one that `target` was compiled from, and its program may well fail.
pub fn run(
    target: &dyn Target,
    model: &Program,
    bench: &Bench,
    instructions: &[InstructionId],
    is_altered: bool,
) -> Run {
    let mut options = Options::default();
    (options.triple, options.cpu) = (Some(bench.triple.into()), Some(bench.cpu.into()));
    options.features = bench.features.into();
    let source = Source::new("empty.ll", "define void @f() {\n  ret void\n}");
    let compiler = Compiler::new(&source, &[target], &options).unwrap();
    let machine = compiler.machine_code(&mut Report::default()).unwrap()[0].machine;

    let mut script = Script::new(Isa::new(model, machine.features).unwrap(), machine, bench.table_address());
    let (mut tested, mut faults) = (Vec::new(), Faults::new());
    for &id in instructions {
        let instruction = &model.machine.instructions[id];
        if !instruction.condition.holds(machine.features) || reason_to_skip(instruction, bench).is_some() {
            continue;
        }
        faults.extend(overlapping_flags(model, bench, instruction).map(|fault| (id, fault)));
        let (samples, mut cases) = (&mut Samples::for_name(&instruction.name), Vec::new());
        for _ in 0..bench.cases * 4 {
            if cases.len() < bench.cases {
                let plan = Plan { watches_all_registers: cases.len() + 1 == bench.cases, is_altered };
                cases.extend(Case::write(&mut script, bench, id, plan, samples));
            }
        }
        if cases.len() < bench.cases {
            faults.insert(id, "too few inputs give it a value and addresses in the table".into());
        }
        tested.push((id, cases));
    }

    let emulate = || emulate(&script, bench, target.syntax().type_prefix, is_altered);
    let table = if tested.is_empty() { Ok(None) } else { emulate() }.unwrap_or_else(|why| {
        assert!(is_altered, "{why}");
        faults.extend(tested.iter().map(|(id, _)| (*id, why.clone())));
        None
    });
    for (table, (id, cases)) in table.iter().cycle().zip(&tested) {
        let mut outcomes =
            cases.iter().flat_map(|case| case.outcomes.iter().map(move |outcome| (case, outcome)));
        faults.extend(outcomes.find_map(|(case, outcome)| {
            let meant = script.processor.memory.read(outcome.address, outcome.size).unwrap();
            let found =
                Bits::from(&table[(outcome.address - script.table_address) as usize..][..outcome.size]);
            (!agree(&meant, &found, &outcome.float_widths))
                .then(|| {
                    let (Bench { triple, cpu, .. }, what) = (bench, &outcome.what);
                    format!(
                        "{triple} {cpu}: {case}\n  {what} is {found:?} in QEMU, but {meant:?} by its meaning"
                    )
                })
                .map(|fault| (*id, fault))
        }));
    }
    Run { features: machine.features, tested: tested.into_iter().map(|(id, _)| id).collect(), faults }
}

/// Flags that share bits are two classes to the engine, so what writes one must say that it writes the other.
fn overlapping_flags(model: &Program, bench: &Bench, instruction: &Instruction) -> Option<String> {
    let writes = |name: &str| {
        model.machine.flags.iter().any(|(id, flags)| flags.name == name && instruction.writes(id))
    };
    bench.flags.iter().find_map(|moves| {
        let whole = moves.part_of.filter(|whole| writes(whole) != writes(moves.class))?;
        Some(format!("it writes only one of {whole} and {}, which overlap", moves.class))
    })
}

/// The table as the program leaves it, or what went wrong. Its files stay in Cargo's folder until the next run.
fn emulate(
    script: &Script,
    bench: &Bench,
    type_prefix: char,
    is_altered: bool,
) -> Result<Option<Vec<u8>>, String> {
    // An altered instruction is alone in its program, and may loop for ever.
    let (test, time_limit) = if is_altered { ("altered", "--cpu=3") } else { ("whole", "--cpu=600") };
    let name = [test, bench.triple, bench.cpu, bench.features].join("-");
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("table"), script.table()).unwrap();
    std::fs::write(folder.join("cases.s"), script.assembly(bench.start, bench.finish, type_prefix)).unwrap();
    let flags =
        [("triple", bench.triple), ("mcpu", bench.cpu), ("mattr", bench.features), ("filetype", "obj")];
    let flags = flags.map(|(name, value)| format!("--{name}={value}"));
    // Thumb's late pass is not run here, so the assembler adds each `it`.
    let flags =
        flags.into_iter().chain(bench.triple.starts_with("thumb").then(|| "--arm-implicit-it=always".into()));
    try_output_of(llvm("llvm-mc").current_dir(&folder).args(flags).args(["cases.s", "-o", "cases.o"]))?;
    let place = match bench.is_board() {
        true => concat!("--script=", env!("CARGO_MANIFEST_DIR"), "/tests/board.ld").into(),
        false => format!("--section-start=.table={:#x}", script.table_address),
    };
    try_output_of(llvm("ld.lld").current_dir(&folder).args(["-static", &place, "cases.o", "-o", "cases"]))?;
    if bench.qemu.is_empty() {
        return Ok(None);
    }
    let mut qemu = Command::new("prlimit");
    let table = try_output_of(
        qemu.current_dir(&folder).args([time_limit, "--core=0"]).args(bench.qemu).arg("./cases"),
    )?;
    match table.len() == script.table().len() {
        true => Ok(Some(table)),
        false => Err(format!("{} does not write the whole table", folder.join("cases").display())),
    }
}
