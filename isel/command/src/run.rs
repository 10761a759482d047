//! `patsel run`.

use crate::compile::{DebugFlags, failure, tell_log};
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::target_flags::TargetFlags;
use patsel_backend::{Compiler, Report, Target};
use patsel_core::Type;
use patsel_ir::{Definition, Extension, GlobalId, Module, Parameter};
use patsel_simulator::{Bits, Settings, Simulator, Thread};
use std::path::PathBuf;
use std::time::Instant;

/// Compile LLVM IR, and simulate the machine code from its instructions' meanings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  patsel run gcd.ll --mtriple riscv32 --entry gcd --args 48,18
  patsel run scale.ll --mattr +d --entry scale --args 1.5,-0x10
  patsel run kernel.ll --mtriple amdgcn --entry fill --args @table,40 --show table")]
pub struct Run {
    /// The .ll file, or - for standard input
    input: PathBuf,
    /// The function to call
    #[arg(long, value_name = "NAME", default_value = "main")]
    entry: String,
    /// Its arguments: integers in decimal or after 0x, floats, @NAME for an address, and `lane` for a lane's number
    #[arg(long, value_name = "VALUES", value_delimiter = ',', allow_hyphen_values = true)]
    args: Vec<String>,
    /// How many lanes of a wave run it [default: all]
    #[arg(long, value_name = "COUNT")]
    lanes: Option<u8>,
    /// Afterwards print these variables, as 32-bit words
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    show: Vec<String>,
    /// Give up after this many instructions
    #[arg(long, value_name = "COUNT", default_value_t = 100_000_000)]
    max_steps: u64,
    /// Chooses the noise that fills unknown bits
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    debugging: DebugFlags,
}

impl Run {
    pub fn run(self, targets: &[&dyn Target]) -> Outcome {
        let started = Instant::now();
        let (source, mut options) = (files::read(&self.input)?, self.target.options());
        self.debugging.apply(&mut options);
        let compiler = Compiler::new(&source, targets, &options).map_err(|error| failure(error, &source))?;
        let (module, opening) = (compiler.module(), started.elapsed());
        let name = self.entry.strip_prefix('@').unwrap_or(&self.entry);
        let entry = module
            .bodies()
            .find(|&id| module[id].name == name)
            .and_then(|id| Some((id, module[id].header()?)));
        let (entry, header) =
            entry.ok_or_else(|| Failure::usage(format!("{} defines no function @{name}", source.name)))?;

        let mut report = Report::default();
        let functions = compiler.machine_code(&mut report);
        tell_log(&report);
        let functions = functions.map_err(|error| failure(error, &source))?;
        self.debugging.tell_times(opening, &report, started.elapsed());
        let model = patsel_simulator::load(compiler.target().description()).map_err(Failure::error)?;
        let (settings, output) =
            (Settings { max_steps: self.max_steps, seed: self.seed }, &mut std::io::stdout().lock());
        let at_entry =
            |error| Failure::in_ir(&patsel_ir::Error::new(module[entry].offset, format!("{error}")), &source);
        let mut simulator = Simulator::new(&model, module, &functions, settings).map_err(at_entry)?;
        let thread = |lane: u32| {
            let number = |word: &str| match word.strip_prefix('@') {
                Some(name) => Ok(simulator.address_of(variable(module, name)?.0).to_string()),
                None => Ok(if word == "lane" { lane.to_string() } else { word.to_owned() }),
            };
            let words = self.args.iter().map(|word| number(word.trim())).collect::<Outcome<Vec<_>>>()?;
            let arguments = arguments(module, name, &header.signature.parameters, &words)?;
            Ok(Thread { arguments, item: [lane, 0, 0], group: [0; 3] })
        };
        let lanes = self.lanes.map_or(simulator.wave_size() as u32, u32::from);
        let threads = (0..lanes).map(thread).collect::<Outcome<Vec<_>>>()?;
        let shown = self.show.iter().map(|name| variable(module, name)).collect::<Outcome<Vec<_>>>()?;

        simulator.construct(output).map_err(at_entry)?;
        let mut results = simulator.launch(entry, &threads, output).map_err(at_entry)?;
        if results.iter().all(|result| *result == results[0]) {
            results.truncate(1);
        }
        let mut lines: Vec<String> =
            results.iter().map(|bits| show(module, header.signature.result, bits)).collect();
        for (id, size) in shown {
            let address = simulator.address_of(id);
            let bytes = simulator.memory().read(address, size).map_err(at_entry)?;
            let words: Vec<String> =
                bytes.chunks(4).map(|word| Bits::from(word).signed(32).to_string()).collect();
            lines.push(format!("@{} = {}", module[id].name, words.join(" ")));
        }
        files::print(lines.into_iter().map(|line| line + "\n").collect::<String>().as_bytes())
    }
}

/// A variable of the module, and its size.
fn variable(module: &Module, name: &str) -> Outcome<(GlobalId, usize)> {
    let name = name.strip_prefix('@').unwrap_or(name);
    let found = module.ids().find_map(|id| match &module[id].definition {
        Definition::Variable(variable) if module[id].name == name => Some((id, variable.size as usize)),
        _ => None,
    });
    found.ok_or_else(|| Failure::usage(format!("the module has no variable @{name}")))
}

fn arguments(module: &Module, name: &str, parameters: &[Parameter], words: &[String]) -> Outcome<Vec<Bits>> {
    let words: Vec<&str> = words.iter().map(|word| word.trim()).filter(|word| !word.is_empty()).collect();
    if words.len() != parameters.len() {
        let (wanted, plural) = (parameters.len(), if parameters.len() == 1 { "" } else { "s" });
        return Err(Failure::usage(format!(
            "@{name} takes {wanted} argument{plural}, but --args has {}",
            words.len()
        )));
    }
    let argument = |(word, parameter): (&str, &Parameter)| {
        let value = parse(word, module.types.layout().as_integer(parameter.ty));
        value.ok_or_else(|| {
            Failure::usage(format!("`{word}` is not a value of type {}", module.types.brief(parameter.ty)))
        })
    };
    words.into_iter().zip(parameters).map(argument).collect()
}

/// An integer may be signed or unsigned. Vectors, and floats of other sizes, are the integers that their bits spell.
fn parse(word: &str, ty: Type) -> Option<Bits> {
    let size = (ty.is_int() || ty.is_float()).then(|| ty.size())?;
    let number = match ty {
        Type::F32 => word.parse::<f32>().ok()?.to_bits().into(),
        Type::F64 => word.parse::<f64>().ok()?.to_bits().into(),
        _ => {
            let digits = word.strip_prefix('-').unwrap_or(word);
            let (radix, magnitude) = digits.strip_prefix("0x").map_or((10, digits), |rest| (16, rest));
            let magnitude = u128::from_str_radix(magnitude, radix).ok()?;
            let most = u128::MAX >> u128::BITS.saturating_sub(size);
            match digits == word {
                true => (magnitude <= most).then_some(magnitude)?,
                false => {
                    (magnitude <= most / 2 + 1 && size <= u128::BITS).then(|| magnitude.wrapping_neg())?
                }
            }
        }
    };
    Some(Bits::new(number, size))
}

fn show(module: &Module, Parameter { ty, abi }: Parameter, bits: &Bits) -> String {
    match ty {
        Type::F32 => format!("{:?}", f32::from_bits(bits.number() as u32)),
        Type::F64 => format!("{:?}", f64::from_bits(bits.number() as u64)),
        _ if ty.is_float() || module.types.layout().as_integer(ty).is_vector() => format!("{bits:?}"),
        _ if ty.is_int() && ty != Type::I1 && abi.extension != Extension::Zero => {
            bits.signed(ty.width()).to_string()
        }
        _ => bits.number().to_string(),
    }
}
