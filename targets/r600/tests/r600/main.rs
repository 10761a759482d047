//! Nothing assembles or emulates this target, so its code runs in the simulator, and every lane is compared with Rust.

mod kernels;
mod listing;
mod operations;

use patsel::backend::{Compiler, Options, Report, Target};
use patsel::ir::Source;
use patsel_patterns::model::Program;
use patsel_r600::R600;
use patsel_simulator::{Contents, Memory, Settings, Simulator};
use std::sync::LazyLock;

static MODEL: LazyLock<Program> = LazyLock::new(|| patsel_simulator::load(R600.description()).unwrap());

/// Where the tests' two buffers are, above the simulator's stack, and their size.
const OUT: u64 = 0xff10_0000;
const IN: u64 = 0xff20_0000;
const SIZE: usize = 512;
/// What the first holds where nothing has written.
const UNTOUCHED: u8 = 0xa5;

fn with_compiler<T>(
    text: &str,
    then: impl FnOnce(&Compiler) -> Result<T, patsel::backend::Error>,
) -> Result<T, String> {
    let (source, mut options) = (Source::new("test.ll", text.as_bytes().to_vec()), Options::default());
    (options.triple, options.cpu) = (Some("r600".into()), Some("redwood".into()));
    Compiler::new(&source, &[&R600], &options)
        .and_then(|compiler| then(&compiler))
        .map_err(|error| format!("{error:?}"))
}

/// The assembly, or why there is none.
fn compile(text: &str) -> Result<String, String> {
    let pieces = with_compiler(text, |compiler| compiler.assembly(&mut Report::default()))?;
    Ok(String::from_utf8(pieces.concat()).unwrap())
}

/// Gives `test` a simulator that holds the module, and its kernels in their order.
fn simulate(text: &str, test: impl FnOnce(&mut Simulator, &[patsel_ir::GlobalId])) {
    let done = with_compiler(text, |compiler| {
        let (module, functions) = (compiler.module(), compiler.machine_code(&mut Report::default())?);
        let settings = Settings { max_steps: 10_000_000, seed: 1 };
        let mut simulator = Simulator::new(&MODEL, module, &functions, settings).unwrap();
        map_buffers(simulator.memory());
        test(&mut simulator, &module.bodies().collect::<Vec<_>>());
        Ok(())
    });
    done.unwrap();
}

fn map_buffers(memory: &mut Memory) {
    for start in [OUT, IN] {
        memory.map("a buffer", start..start + SIZE as u64, Contents::Variable);
    }
}

fn fill_buffers(memory: &mut Memory, input: &[u8]) {
    memory.write(OUT, &[UNTOUCHED; SIZE]).unwrap();
    memory.write(IN, input).unwrap();
}

#[track_caller]
fn assert_output(memory: &Memory, mut wanted: Vec<u8>, what: &str) {
    wanted.resize(SIZE, UNTOUCHED);
    assert_eq!(memory.read(OUT, SIZE).unwrap()[..], wanted, "{what}");
}
