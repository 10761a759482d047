//! The flags that choose a subtarget, as llc spells them.

use crate::failure::{Failure, Outcome};
use crate::files;
use patsel_backend::{Compiler, Error, FloatAbi, FramePointer, Options, RelocationModel, Target};
use patsel_ir::Source;
use std::path::Path;

/// Without them, the module and its functions' attributes decide.
#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub struct TargetFlags {
    /// The target's triple [default: the module's, or else the host's]
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The architecture, in place of the triple's
    #[arg(long, value_name = "NAME")]
    march: Option<String>,
    /// The processor, or `help` for a list [default: each function's target-cpu]
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// Features to add or remove, such as +m,-c
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// The ABI, on a target that has several [default: the module's]
    #[arg(long, value_name = "ABI")]
    target_abi: Option<String>,
    /// Whether floats are passed in float registers
    #[arg(long, value_name = "ABI", default_value = "default", value_parser = ["default", "soft", "hard"])]
    float_abi: String,
    /// How addresses are found
    #[arg(long, value_name = "MODEL", default_value = "static", value_parser = ["static", "pic"])]
    relocation_model: String,
    /// How far away symbols may be [default: the module's]
    #[arg(long, value_name = "MODEL", value_parser = ["tiny", "small", "kernel", "medium", "large"])]
    code_model: Option<String>,
    /// Which functions keep a frame pointer, besides those that ask for one
    #[arg(long, value_name = "KIND", default_value = "none", value_parser = ["none", "non-leaf", "all"])]
    frame_pointer: String,
}

impl TargetFlags {
    pub fn options(self) -> Options {
        let mut options = Options::default();
        (options.triple, options.architecture, options.cpu) = (self.mtriple, self.march, self.mcpu);
        (options.abi, options.code_model) = (self.target_abi, self.code_model);
        options.features = self.mattr.join(",");
        options.float_abi = match self.float_abi.as_str() {
            "soft" => Some(FloatAbi::Soft),
            "hard" => Some(FloatAbi::Hard),
            _ => None,
        };
        options.frame_pointer = match self.frame_pointer.as_str() {
            "all" => FramePointer::All,
            "non-leaf" => FramePointer::NonLeaf,
            _ => FramePointer::None,
        };
        if self.relocation_model == "pic" {
            options.relocation_model = RelocationModel::Pic;
        }
        options
    }

    pub fn asks_for_help(&self) -> bool {
        self.mcpu.iter().chain(&self.mattr).any(|name| name == "help")
    }

    /// Lists the processors and features of the target that the flags name, or else `input` does.
    pub fn tell_names(self, input: &Path, targets: &[&dyn Target]) -> Outcome {
        let mut options = Options::default();
        (options.triple, options.architecture) = (self.mtriple, self.march);
        let is_named = options.triple.is_some() || options.architecture.is_some();
        let source = if is_named { Source::new("", "") } else { files::read(input)? };
        let target = match Compiler::new(&source, targets, &options) {
            Ok(compiler) => compiler.target(),
            Err(Error::Input(error)) => return Err(Failure::in_ir(&error, &source)),
            Err(error) => return Err(Failure::usage(error)),
        };
        let (description, vocabulary) = (target.description(), target.vocabulary().unwrap_or_default());
        let aliases = vocabulary.aliases.iter().flat_map(|alias| alias.names.split_whitespace());
        let section = |title: &str, mut names: Vec<&str>| {
            names.sort_unstable();
            format!("{title}:\n{}", names.iter().map(|name| format!("  {name}\n")).collect::<String>())
        };
        let others = [vocabulary.required_features, vocabulary.harmless_features].map(str::split_whitespace);
        let sections = [
            section(
                "Processors",
                description.processors.iter().map(|known| known.name).chain(aliases).collect(),
            ),
            section("Features", description.features.iter().map(|feature| feature.name).collect()),
            section("Features that change nothing", others.into_iter().flatten().collect()),
        ];
        files::print(sections.join("\n").as_bytes())
    }
}
