//! The trait through which Rust enters, by name.

use std::collections::BTreeMap;

use crate::code::{Code, code};
use crate::generator::Generator;
use crate::names::identifier;

/// The `where` clause of a function that is generic over the IR.
pub fn bound(generator: &Generator) -> Option<Code> {
    generator.names.has_guards.then(|| code!(where Rules: Hooks<I>))
}

/// The path of the trait's methods, in a function that is generic over the IR.
pub fn path(generator: &Generator) -> Code {
    if generator.names.has_guards { code!(<Rules as Hooks<I>>) } else { code!(<Rules as Hooks>) }
}

/// What the file's hooks emit into, if it has any. They are not generic, so its rules then serve no other sink.
pub fn sink(generator: &Generator) -> Option<Code> {
    let (program, target) = (generator.program, generator.program.target.as_ref()?);
    let has_hooks = program.machine.instructions.values().iter().any(|pseudo| pseudo.hook.is_some());
    has_hooks.then(|| if target.is_standalone { code!(Buffer) } else { code!(MachineFunction) })
}

/// The trait `Hooks`, if anything is in it.
pub fn declaration(generator: &Generator) -> Option<Code> {
    let program = generator.program;
    let generics = generator.names.has_guards.then(|| match &program.target {
        Some(target) if !target.is_standalone => code!(<I: Ir = Function>),
        _ => code!(<I: Ir>),
    });
    let mut methods = BTreeMap::new();
    for (rule, name) in
        program.rules.values().iter().filter_map(|rule| Some((rule, rule.rust_guard.as_ref()?)))
    {
        let (method, doc) =
            (identifier(name), format!(" Whether `{}`, which matches `root`, may fire.", rule.name));
        methods.entry(name).or_insert(code!(#[doc = #doc] fn #method(ir: &I, root: I::Value) -> bool;));
    }
    let sink = sink(generator);
    let instructions = program.machine.instructions.values().iter().filter(|_| program.target.is_some());
    for (pseudo, name) in instructions.filter_map(|pseudo| Some((pseudo, pseudo.hook.as_ref()?))) {
        let doc =
            format!(" Emits what replaces `{}`. The operands are its outputs, then its inputs.", pseudo.name);
        let method = identifier(name);
        let declaration = code!(#[doc = #doc] fn #method(emitter: &mut Emitter<'_, #sink>, opcode: Opcode, operands: &[Operand]););
        methods.entry(name).or_insert(declaration);
    }
    let methods: Vec<_> = methods.into_values().collect();
    (!methods.is_empty()).then(|| {
        code! {
            /// What the `.pat` file leaves to Rust. Implement it for [`Rules`].
            pub trait Hooks #generics { #(#methods)* }
        }
    })
}
