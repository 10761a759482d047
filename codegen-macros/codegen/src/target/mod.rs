//! The code for a file with a `Target` record.

mod banks;
mod coverage;
mod emit;
mod encodings;
mod expand;
mod fusions;
mod instructions;
mod layout;
mod physical;
mod select;
mod tables;

use std::path::PathBuf;

use patsel_core::{FeatureSet, Type};
use patsel_patterns::coverage::Coverage;
use patsel_patterns::model::{Extension, Id, ModeId, Operation, RuleKind, Signature, Slot, Table, Target};

use crate::code::{Code, Ident, code};
use crate::generator::{Generator, feature_set, number, signed_number};
use crate::{hooks, names};

/// The sources on the disk, which a target embeds for the simulator and for `explain`.
pub struct Files {
    /// The name to show, and the path.
    pub read: Vec<(String, PathBuf)>,
    pub include_dirs: Vec<String>,
}

pub fn items(generator: &Generator, target: &Target, files: &Files) -> Code {
    let coverage = Coverage::of(generator.program);
    let alternatives = coverage::usable_ways(&coverage);
    let parts = [
        constants(generator, target),
        info(generator, target, &coverage::pack(generator, &coverage, &alternatives)),
        tables::items(generator),
        coverage::lowerings(generator, &alternatives),
        select::functions(generator),
        patterns(generator, files),
        if target.is_standalone { instructions::items(generator) } else { description(generator) },
    ];
    code!(#(#parts)*)
}

fn constants(generator: &Generator, target: &Target) -> Code {
    fn module<I: Id>(names: &Table<I, Ident>, ty: Code, value: impl Fn(usize) -> Code) -> Code {
        let constants = names.values().iter().enumerate().map(|(index, name)| {
            let value = value(index);
            code!(pub const #name: super::#ty = super::#value;)
        });
        constants.collect()
    }
    let numbered = |ty: Code| {
        move |index| {
            let index = number(index);
            code!(#ty(#index))
        }
    };
    let names = &generator.names;
    let opcodes = module(&names.instructions, code!(Opcode), numbered(code!(Opcode)));
    let registers = module(&names.registers, code!(PhysReg), numbered(code!(PhysReg)));
    let classes = module(&names.classes, code!(ClassId), numbered(code!(ClassId)));
    let features = module(&names.features, code!(FeatureSet), |index| feature_set(FeatureSet::single(index)));
    let instructions = generator.program.machine.instructions.values();
    let fields = target.instruction_fields.iter().enumerate().map(|(field, name)| {
        let values = instructions.iter().map(|instruction| signed_number(instruction.fields[field]));
        let name = names::identifier(name);
        code!(pub static #name: &[i64] = &[#(#values),*];)
    });
    code! {
        /// The instructions.
        #[allow(missing_docs)]
        pub mod opcode { #opcodes }

        /// The registers.
        #[allow(missing_docs)]
        pub mod reg { #registers }

        /// The register classes.
        #[allow(missing_docs)]
        pub mod class { #classes }

        /// The subtarget features, each without those that it implies.
        #[allow(missing_docs)]
        pub mod feature { #features }

        /// The target's `InstructionFields`, each indexed by opcode.
        #[allow(missing_docs)]
        pub mod field { #(#fields)* }
    }
}

fn patterns(generator: &Generator, files: &Files) -> Code {
    let include_dirs = &files.include_dirs;
    let sources = files.read.iter().map(|(name, path)| {
        let path = &*path.to_string_lossy();
        code!((#name, ::core::include_bytes!(#path)))
    });
    let (parameter, sink) =
        hooks::sink(generator).map_or((Some(code!(S: Sink)), code!(S)), |sink| (None, sink));
    let (bound, (expand, expansions)) = (hooks::bound(generator), expand::functions(generator));
    code! {
        impl<I: Ir, #parameter> Patterns<I, #sink> for Rules #bound {
            const TARGET: &'static TargetInfo = &TARGET;
            const SOURCES: &'static [(&'static str, &'static [u8])] = &[#(#sources),*];
            const INCLUDE_DIRS: &'static [&'static str] = &[#(#include_dirs),*];

            #[inline]
            fn select<H: Host<I, #sink>>(cx: &mut Selector<'_, H, I, #sink>, value: I::Value) -> bool { select(cx, value) }

            #[inline]
            fn lower(cx: &mut dyn Context<I>, value: I::Value, rule: RuleId, instance: u32) -> Option<I::Value> {
                lower(cx, value, rule, instance)
            }

            fn expand(cx: &mut Emitter<'_, #sink>, opcode: Opcode, operands: &[Operand]) -> bool { #expand }
        }
        #expansions
    }
}

/// The rules, compiled for the bundled back end.
fn description(generator: &Generator) -> Code {
    let combines =
        generator.program.rules_of(RuleKind::Combine).next().map(|_| code!(ExtraRules::of::<Rules>()));
    let combines = tables::optional(combines);
    code! {
        /// The target, for the back end.
        pub static DESCRIPTION: Description = Description::of::<Rules>(#combines);
    }
}

fn info(generator: &Generator, target: &Target, coverage: &[u8]) -> Code {
    let program = generator.program;
    let features = program.subtargets.features.values().iter().map(|feature| {
        let (name, implied) = (&feature.attribute, feature_set(feature.implied));
        code!(Feature { name: #name, implied: #implied })
    });
    let processors = program.subtargets.processors.iter().map(|processor| {
        let (name, features) = (&processor.name, feature_set(processor.features));
        code!(Processor { name: #name, features: #features })
    });
    let conditions = generator.conditions();
    let modes = program.subtargets.modes.ids().map(|id| mode(generator, target, id));
    let has_class =
        program.machine.classes.values().iter().map(|class| generator.condition(&class.condition));
    let constant_registers = program.machine.registers.iter().filter_map(|(id, register)| {
        let (name, value) = (&generator.names.registers[id], signed_number(register.constant?));
        Some(code!((reg::#name, #value)))
    });
    let operations = generator.names.operations.keys().map(|&op| {
        let operation = program.operation(op);
        let (op, name, is_pure) = (generator.op(op), &operation.name, operation.is_pure());
        let symbol = tables::optional(operation.libcall.as_ref().map(|call| &call.symbol));
        let signature = fixed_signature(operation).unwrap_or_default().into_iter().map(|ty| generator.ty(ty));
        code!(DeclaredOp { op: #op, name: #name, symbol: #symbol, signature: &[#(#signature),*], is_pure: #is_pure })
    });
    let trapping = program.operations.iter().filter(|(_, operation)| operation.may_trap());
    let trapping = trapping.map(|(op, _)| generator.op(op));
    let (name, coverage) = (&target.name, Code::bytes(coverage));
    // A released target may have a `TARGET` of its own.
    let visibility = target.is_standalone.then(|| code!(pub));
    code! {
        /// All that the `.pat` file says of the target.
        #visibility static TARGET: TargetInfo = TargetInfo {
            name: #name,
            features: &[#(#features),*],
            processors: &[#(#processors),*],
            tables: &TABLES,
            rules: RULES,
            modes: &[#(#modes),*],
            has_class: &[#(#has_class),*],
            constant_registers: &[#(#constant_registers),*],
            operations: &[#(#operations),*],
            trapping: &[#(#trapping),*],
            conditions: &[#(#conditions),*],
            coverage: COVERAGE,
        };

        // It holds rules' numbers, so it changes with most edits.
        static COVERAGE: &[u8] = #coverage;
    }
}

fn fixed_signature(operation: &Operation) -> Option<Vec<Type>> {
    let Signature { result, operands, conditions, .. } = &operation.signature;
    let slots = std::iter::once(result).chain(operands.iter().map(|(_, slot)| slot));
    let types = slots.map(|slot| match slot {
        Slot::Fixed(types) => {
            types.values().first().copied().filter(|first| types.values().iter().all(|ty| ty == first))
        }
        _ => None,
    });
    types
        .collect::<Option<_>>()
        .filter(|_| (operation.is_pure() || operation.is_void()) && conditions.is_empty())
}

fn mode(generator: &Generator, target: &Target, id: ModeId) -> Code {
    let mode = &generator.program.subtargets.modes[id];
    let homes = generator.program.machine.classes.iter().flat_map(|(class, record)| {
        record.types[id].iter().map(move |&(ty, extension)| {
            let (ty, class) = (generator.ty(ty), &generator.names.classes[class]);
            let upper_bits = match extension {
                Extension::Unknown => code!(Unknown),
                Extension::Zero => code!(Zero),
                Extension::Sign => code!(Sign),
            };
            code!(Home { ty: #ty, class: class::#class, upper_bits: UpperBits::#upper_bits })
        })
    });
    let (name, holds, pointer) =
        (&mode.name, generator.condition(&mode.condition), generator.ty(target.pointer[id]));
    code!(Mode { name: #name, holds: #holds, pointer: #pointer, homes: &[#(#homes),*] })
}
