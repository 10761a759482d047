//! Every instruction's meaning against QEMU, and its text against the assembler.
//!
//! For each subtarget there is one long program. Each case in it loads an instruction's inputs from a table,
//! runs the instruction, and stores its outputs in the table, all by the target's own `Reload`, `Spill` and
//! `Copy` rules. The program is simulated as it is written; QEMU must then leave the same table.

mod arm;
mod case;
mod hexagon;
mod riscv;
mod script;

use crate::samples::Samples;
use crate::{agree, llvm, output_of};
use case::Case;
use patsel::backend::{Compiler, Options, Report, Target};
use patsel::ir::Source;
use patsel_patterns::model::{Instruction, InstructionId, Program};
use patsel_simulator::{Bits, Isa};
use script::{Script, TABLE};
use std::process::Command;

/// How to run programs on one subtarget.
#[derive(Clone, Copy)]
struct Bench {
    triple: &'static str,
    /// What both patsel and llvm-mc take as `--mcpu` and `--mattr`.
    cpu: &'static str,
    features: &'static str,
    /// The emulator, with its arguments. Without one, the text is only assembled.
    qemu: &'static [&'static str],
    /// Assembly that points the stack pointer at the symbol `table`.
    start: &'static str,
    /// Assembly that writes `table_size` bytes from `table` to standard output, and exits with 0.
    finish: &'static str,
    /// One for each `FlagsClass`.
    flags: &'static [FlagMoves],
    /// The instructions whose addresses need not be multiples of their size.
    unaligned: &'static [&'static str],
    exceptions: &'static [Exception],
    /// For each instruction.
    cases: usize,
}

/// Assembly that moves flags, as the number that meanings use, to and from the register `{r}`.
struct FlagMoves {
    class: &'static str,
    /// The class that has the same bits among its own, if any.
    part_of: Option<&'static str>,
    /// It may overwrite the register.
    set: &'static str,
    read: &'static str,
}

/// Inputs on which an instruction is not compared.
struct Exception {
    /// A final `*` stands for any ending.
    instruction: &'static str,
    /// If there is no test, it is never run.
    when: Option<fn(&[Bits]) -> bool>,
    reason: &'static str,
}

impl Exception {
    fn is_for(&self, instruction: &Instruction) -> bool {
        let start = self.instruction.strip_suffix('*');
        start.map_or(self.instruction == instruction.name, |start| instruction.name.starts_with(start))
    }
}

const fn thread_local(instruction: &'static str) -> Exception {
    Exception { instruction, when: None, reason: "the linker and the loader choose its value" }
}

/// Why an instruction is not run at all.
fn reason_to_skip(instruction: &Instruction, bench: &Bench) -> Option<&'static str> {
    let reasons = [
        (instruction.semantics.is_none(), "it has no meaning"),
        (instruction.is_pseudo, "a pseudo has no text; its expansions are proved against its meaning"),
        (instruction.is_call || instruction.is_return, "a meaning leaves out the return address"),
        (instruction.is_trap, "it ends the program"),
        (!instruction.forwarded.is_empty(), "it needs another in its packet"),
    ];
    let is_it = |exception: &&Exception| exception.is_for(instruction) && exception.when.is_none();
    let general = reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason));
    general.or(bench.exceptions.iter().find(is_it).map(|exception| exception.reason))
}

/// Runs every bench. Together they must cover each of the target's instructions and modes.
fn compare_with_qemu(target: &dyn Target, benches: &[Bench]) {
    let model = &patsel_simulator::load(target.description()).unwrap();
    let runs: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> =
            benches.iter().map(|bench| scope.spawn(move || run(target, model, bench))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let mut faults: Vec<String> = runs.iter().flat_map(|run| run.faults.clone()).collect();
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
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

struct Run {
    features: patsel::FeatureSet,
    tested: Vec<InstructionId>,
    /// At most one for each instruction.
    faults: Vec<String>,
}

fn run(target: &dyn Target, model: &Program, bench: &Bench) -> Run {
    let mut options = Options::default();
    (options.triple, options.cpu) = (Some(bench.triple.into()), Some(bench.cpu.into()));
    options.features = bench.features.into();
    let source = Source::new("empty.ll", "define void @f() {\n  ret void\n}");
    let compiler = Compiler::new(&source, &[target], &options).unwrap();
    let machine = compiler.machine_code(&mut Report::default()).unwrap()[0].machine;

    let mut script = Script::new(Isa::new(model, machine.features).unwrap(), machine);
    let (mut tested, mut faults) = (Vec::new(), Vec::new());
    for (id, instruction) in model.machine.instructions.iter() {
        if instruction.condition.holds(machine.features) && reason_to_skip(instruction, bench).is_none() {
            let samples = &mut Samples::for_name(&instruction.name);
            let attempts = (0..bench.cases * 4).filter_map(|_| Case::write(&mut script, bench, id, samples));
            let cases: Vec<Case> = attempts.take(bench.cases).collect();
            if cases.len() < bench.cases {
                faults.push(format!(
                    "too few inputs give {} a value and addresses in the table",
                    instruction.name
                ));
            }
            tested.push((id, cases));
        }
    }

    let table = emulate(&script, bench, target.syntax().type_prefix);
    for (table, (_, cases)) in table.iter().cycle().zip(&tested) {
        let mut outcomes =
            cases.iter().flat_map(|case| case.outcomes.iter().map(move |outcome| (case, outcome)));
        faults.extend(outcomes.find_map(|(case, outcome)| {
            let meant = script.processor.memory.read(outcome.address, outcome.size).unwrap();
            let found = Bits::from(&table[(outcome.address - TABLE) as usize..][..outcome.size]);
            (!agree(&meant, &found, &outcome.float_widths)).then(|| {
                let (Bench { triple, cpu, .. }, what) = (bench, &outcome.what);
                format!("{triple} {cpu}: {case}\n  {what} is {found:?} in QEMU, but {meant:?} by its meaning")
            })
        }));
    }
    Run { features: machine.features, tested: tested.into_iter().map(|(id, _)| id).collect(), faults }
}

/// The table as the program leaves it. After a failure, its files stay for a look.
fn emulate(script: &Script, bench: &Bench, type_prefix: char) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap().keep();
    std::fs::write(folder.join("table"), script.table()).unwrap();
    std::fs::write(folder.join("cases.s"), script.assembly(bench.start, bench.finish, type_prefix)).unwrap();
    let flags =
        [("triple", bench.triple), ("mcpu", bench.cpu), ("mattr", bench.features), ("filetype", "obj")];
    let flags = flags.map(|(name, value)| format!("--{name}={value}"));
    output_of(llvm("llvm-mc").current_dir(&folder).args(flags).args(["cases.s", "-o", "cases.o"]));
    let place = format!("--section-start=.table={TABLE:#x}");
    output_of(llvm("ld.lld").current_dir(&folder).args(["-static", &place, "cases.o", "-o", "cases"]));
    let table = bench.qemu.split_first().map(|(qemu, arguments)| {
        let table = output_of(Command::new(qemu).current_dir(&folder).args(arguments).arg("./cases"));
        assert_eq!(
            table.len(),
            script.table().len(),
            "the size of what {} writes",
            folder.join("cases").display()
        );
        table
    });
    std::fs::remove_dir_all(folder).unwrap();
    table
}
