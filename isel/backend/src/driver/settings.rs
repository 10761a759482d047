//! What a module asks of the back end. Each flag and attribute is acted on, known to be harmless, or refused.

use crate::Configuration;
use crate::context::subtarget::{Fault, Platform, Request, TargetMachine};
use crate::options::{Error, Options};
use crate::passes::emit::is_section_pragma;
use crate::vocabulary::is_listed;
use patsel_core::FeatureSet;
use patsel_ir::{Attribute, GlobalId, Module};
use rustc_hash::FxHashMap;

/// Module flags that concern the optimiser, debug information, or what each global says again for itself.
const HARMLESS_FLAGS: &[&str] = &[
    "CG Profile",
    "DWARF64",
    "Debug Info Version",
    "Dwarf Version",
    "EnableSplitLTOUnit",
    "Large Data Threshold",
    "PIC Level",
    "PIE Level",
    "ProfileSummary",
    "RtLibUseGOT",
    "SemanticInterposition",
    "SmallDataLimit",
    "ThinLTO",
    "UnifiedLTO",
    "Virtual Function Elim",
    "debug-info-assignment-tracking",
    "direct-access-external-data",
    "frame-pointer",
    "min_enum_size",
    "nosanitize_address",
    "nosanitize_memory",
    "nosanitize_thread",
    "openmp",
    "probe-stack",
    "stack-probe-size",
    "uwtable",
    "wchar_size",
];

/// Flags that ask for nothing while they are 0.
const SWITCHES: &str = "branch-target-enforcement branch-protection-* cf-protection-* guarded-control-stack \
    override-stack-alignment sign-return-address*";

/// By LLVM's numbers.
const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];

/// The subtargets of a module.
pub(super) struct Settings {
    /// At least one.
    pub subtargets: Vec<TargetMachine>,
    /// Each function to compile, and its place in `subtargets`.
    pub functions: Vec<(GlobalId, usize)>,
    /// The features that the module's flags give to the top of the file.
    pub flagged: FeatureSet,
}

impl Settings {
    pub fn of(module: &Module, platform: &Platform, options: &Options) -> Result<Settings, Error> {
        // What was said for another architecture means nothing here.
        let is_native = module.triple.as_deref().is_none_or(|own| platform.is_named_by(own));
        let flags = Flags::read(if is_native { &module.flags } else { &[] }, platform)?;
        check_globals(module, platform)?;
        let shared = Request { abi: flags.abi, code_model: flags.code_model, ..Request::default() };
        let configure = |request, offset| match platform.configure(options, request) {
            Ok(configuration) => Ok(configuration),
            Err(Fault::Options(message)) => Err(Error::Options(message)),
            Err(Fault::Input(message)) => Err(patsel_ir::Error::new(offset, message).into()),
        };

        let (mut subtargets, mut functions) = (Vec::<TargetMachine>::new(), Vec::new());
        let mut known = FxHashMap::default();
        for id in module.bodies().filter(|&id| !module[id].is_declaration()) {
            let (header, offset) = (module[id].header().expect("a body is a function's"), module[id].offset);
            let [cpu, features] =
                [&header.cpu, &header.features].map(|text| text.as_deref().filter(|_| is_native));
            let implied = platform.target.features_of(&header.signature);
            // Functions mostly share these strings, which are long.
            let key = (cpu.map(str::as_ptr), features.map(str::as_ptr), implied);
            if let Some(&place) = known.get(&key) {
                functions.push((id, place));
                continue;
            }
            let features = features.unwrap_or(&flags.features);
            let configuration = configure(Request { cpu, features, implied, ..shared }, offset)?;
            let Configuration { cpu, features, .. } = &configuration;
            let is_same = |known: &TargetMachine| {
                (&known.configuration.cpu, &known.configuration.features) == (cpu, features)
            };
            let place = subtargets.iter().position(is_same).unwrap_or(subtargets.len());
            if place == subtargets.len() {
                let subtarget = TargetMachine::new(platform.target, configuration, options);
                subtargets.push(subtarget.map_err(|message| patsel_ir::Error::new(offset, message))?);
            }
            known.insert(key, place);
            functions.push((id, place));
        }
        if subtargets.is_empty() {
            let offset = module.flags.first().map(|flag| flag.offset).filter(|_| is_native);
            let configuration =
                configure(Request { features: &flags.features, ..shared }, offset.unwrap_or(0))?;
            subtargets.push(TargetMachine::new(platform.target, configuration, options).map_err(
                |message| match offset {
                    Some(offset) => patsel_ir::Error::new(offset, message).into(),
                    None => Error::Options(message),
                },
            )?);
        }
        let flagged = match flags.features.as_str() {
            "" => FeatureSet::EMPTY,
            features => configure(Request { features, ..shared }, module.flags[0].offset)?.features,
        };
        Ok(Settings { subtargets, functions, flagged })
    }
}

/// The module flags that are acted on.
#[derive(Default)]
struct Flags<'a> {
    abi: Option<&'a str>,
    code_model: Option<&'static str>,
    features: String,
}

impl<'a> Flags<'a> {
    fn read(all: &'a [Attribute], platform: &Platform) -> Result<Flags<'a>, Error> {
        let (mut flags, own) = (Flags::default(), platform.target.vocabulary());
        for Attribute { name, value, offset } in all {
            let code_model = || value.parse().ok().and_then(|number: usize| CODE_MODELS.get(number));
            match name.as_str() {
                "target-abi" => flags.abi = Some(value.as_str()).filter(|name| !name.is_empty()),
                "Code Model" if let Some(model) = code_model() => flags.code_model = Some(model),
                name if own.is_some_and(|own| own.property.1.contains(&name)) => {}
                // The stack protector reads these for itself.
                "stack-protector-guard" if value == "global" || value == "tls" => {}
                "stack-protector-guard-offset" if value.parse::<u64>().is_ok() => {}
                "stack-protector-guard-reg"
                    if own.is_some_and(|own| is_listed(own.thread_register, value)) => {}
                _ if let Some(features) = platform.target.features_of_flag(name, value) => {
                    flags.features = features
                }
                name if HARMLESS_FLAGS.contains(&name) || value == "0" && is_listed(SWITCHES, name) => {}
                _ if own.is_none_or(|own| is_listed(own.harmless_attributes, name)) => {}
                _ => return Err(refusal(*offset, format_args!("the module flag {name:?}"), platform)),
            }
        }
        Ok(flags)
    }
}

fn check_globals(module: &Module, platform: &Platform) -> Result<(), Error> {
    let harmless = platform.target.vocabulary().unwrap_or_default().harmless_attributes;
    for global in &module.globals {
        let mut attributes = global.other_attributes.iter();
        if let Some(Attribute { name, offset, .. }) =
            attributes.find(|other| !is_section_pragma(&other.name) && !is_listed(harmless, &other.name))
        {
            return Err(refusal(
                *offset,
                format_args!("the attribute {name:?} of `@{}`", global.name),
                platform,
            ));
        }
        if platform.emulates_tls && global.thread_local.is_some() {
            return Err(refusal(global.offset, format_args!("emulated thread-local storage"), platform));
        }
    }
    Ok(())
}

fn refusal(offset: u32, what: std::fmt::Arguments, platform: &Platform) -> Error {
    patsel_ir::Error::new(offset, format!("{what} is not supported on {}", platform.triple)).into()
}
