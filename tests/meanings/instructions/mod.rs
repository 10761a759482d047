//! What the records of instructions claim, against the assembler and QEMU.
//!
//! All is generated from the records, so a new instruction needs no new test. A new target needs a [`Subject`].

/// The tests of one target.
macro_rules! tests_of {
    ($subject:expr) => {
        #[test]
        #[ignore = "needs LLVM and QEMU"]
        fn records_agree_with_the_assembler_and_qemu() {
            super::compare(&$subject);
        }

        #[test]
        #[ignore = "needs LLVM and QEMU"]
        fn altered_records_do_not() {
            super::alterations::count_caught(&$subject);
        }
    };
}

mod aarch64;
mod alterations;
mod amdgpu;
mod arm;
mod assembler;
mod bench;
mod case;
mod emulator;
mod hexagon;
mod riscv;
mod script;
mod text;
mod x86;

use assembler::Assembler;
use bench::Bench;
use patsel::backend::Target;
use patsel_patterns::model::InstructionId;
use std::collections::BTreeMap;

struct Subject {
    target: &'static dyn Target,
    assembler: Assembler,
    /// If there are any, together they must cover each of the target's instructions and modes.
    benches: &'static [Bench],
    /// The kinds of alteration that nothing here can notice on this target.
    blind_to: &'static [&'static str],
}

/// The first that was found in each instruction.
type Faults = BTreeMap<InstructionId, String>;

fn compare(subject: &Subject) {
    let model = &patsel_simulator::load(subject.target.description()).unwrap();
    let all: &[InstructionId] = &model.machine.instructions.ids().collect::<Vec<_>>();
    let exceptions = subject.benches.iter().flat_map(|bench| bench.exceptions);
    let incomplete = exceptions.filter(|exception| exception.reason == bench::NEVER_ALONE);
    let is_whole =
        |&id: &InstructionId| !incomplete.clone().any(|it| it.is_for(&model.machine.instructions[id]));
    let whole: Vec<InstructionId> = all.iter().copied().filter(is_whole).collect();
    let (assembled, runs): (_, Vec<_>) = std::thread::scope(|scope| {
        let start = |bench| scope.spawn(move || emulator::run(subject.target, model, bench, all, false));
        let threads: Vec<_> = subject.benches.iter().map(start).collect();
        let assembled = assembler::compare(model, &subject.assembler, &whole);
        (assembled, threads.into_iter().map(|thread| thread.join().unwrap()).collect())
    });
    let faults = assembled.iter().chain(runs.iter().flat_map(|run| &run.faults));
    let mut faults: Vec<String> =
        faults.map(|(&id, fault)| format!("{}: {fault}", model.machine.instructions[id].name)).collect();
    if !runs.is_empty() {
        faults.extend(emulator::gaps(model, subject.benches, &runs));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
