//! No emulator runs this target, so its code runs in the simulator, and every lane is compared with Rust.

mod assembler;
mod atomics;
mod branches;
mod kernels;
mod lanes;
mod launch;
mod operations;
mod peer;
mod refusals;

use patsel::backend::{Compiler, Options, Report};
use patsel::ir::Source;
use patsel_amdgpu::AmdGpu;
use patsel_patterns::model::Program;
use patsel_simulator::{Bits, Contents, Settings, Simulator, Thread};
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

const PROCESSORS: [&str; 3] = ["bonaire", "tonga", "gfx900"];
const TRIPLE: &str = "amdgcn-amd-amdhsa";

static MODEL: LazyLock<Program> =
    LazyLock::new(|| patsel_simulator::load(patsel::backend::Target::description(&AmdGpu)).unwrap());

fn options(cpu: &str) -> Options {
    let mut options = Options::default();
    (options.triple, options.cpu) = (Some(TRIPLE.into()), Some(cpu.into()));
    options
}

/// The assembly, or why there is none.
fn compile(text: &str, cpu: &str) -> Result<String, String> {
    let (source, options) = (Source::new("test.ll", text.as_bytes().to_vec()), options(cpu));
    let compiler = Compiler::new(&source, &[&AmdGpu], &options);
    let pieces = compiler.and_then(|compiler| compiler.assembly(&mut Report::default()));
    pieces.map(|pieces| String::from_utf8(pieces.concat()).unwrap()).map_err(|error| format!("{error:?}"))
}

/// A module in the simulator.
struct Gpu<'a> {
    module: &'a patsel_ir::Module,
    simulator: Simulator<'a>,
    /// Where the next buffer goes.
    free: u64,
}

fn with_gpu(text: &str, cpu: &str, test: impl FnOnce(&mut Gpu)) {
    let (source, options) = (Source::new("test.ll", text.as_bytes().to_vec()), options(cpu));
    let compiler = Compiler::new(&source, &[&AmdGpu], &options).unwrap();
    let functions =
        compiler.machine_code(&mut Report::default()).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
    let settings = Settings { max_steps: 10_000_000, seed: 1 };
    let simulator = Simulator::new(&MODEL, compiler.module(), &functions, settings).unwrap();
    test(&mut Gpu { module: compiler.module(), simulator, free: (1 << 47) - 64 });
}

impl Gpu<'_> {
    /// The address of memory that holds just these words. The first buffer straddles a carry into the upper half.
    fn buffer(&mut self, words: &[u32]) -> u64 {
        let (start, bytes) =
            (self.free, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>());
        self.free += 1 << 20;
        self.simulator.memory().map("a buffer", start..start + bytes.len() as u64, Contents::Variable);
        self.simulator.memory().write(start, &bytes).unwrap();
        start
    }

    fn words(&mut self, start: u64, count: usize) -> Vec<u32> {
        let bytes = self.simulator.memory().read(start, 4 * count).unwrap();
        bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
    }

    /// Runs one wave of work-group `group`, with a lane for each row of arguments, and gives the lanes' results.
    fn wave(&mut self, name: &str, group: u32, rows: &[Vec<u64>]) -> Vec<u64> {
        let function = self.module.bodies().find(|&id| self.module[id].name == name).unwrap();
        let thread = |(lane, row): (u32, &Vec<u64>)| Thread {
            arguments: row.iter().map(|&argument| Bits::new(argument.into(), 64)).collect(),
            item: [lane, 0, 0],
            group: [group, 0, 0],
        };
        let threads: Vec<Thread> = (0..).zip(rows).map(thread).collect();
        let results = self.simulator.launch(function, &threads, &mut std::io::sink());
        results.unwrap_or_else(|error| panic!("{error}")).iter().map(|bits| bits.number() as u64).collect()
    }
}

/// What one of LLVM's tools prints for `input`.
fn llvm(tool: &str, flags: &[&str], input: &str) -> String {
    let mut command = Command::new(format!("/usr/lib/llvm-22/bin/{tool}"));
    let mut child = command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let done = child.wait_with_output().unwrap();
    assert!(done.status.success(), "{tool} {flags:?} failed");
    String::from_utf8_lossy(&done.stdout).into_owned()
}
