//! The trait through which Rust enters, by name.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use crate::generator::Generator;
use crate::names::identifier;

/// The `where` clause of a function that is generic over the IR.
pub fn bound(generator: &Generator) -> Option<TokenStream> {
    generator.names.has_guards.then(|| quote!(where Rules: Hooks<I>))
}

/// The trait `Hooks`, if anything is in it.
pub fn declaration(generator: &Generator) -> Option<TokenStream> {
    let program = generator.program;
    let (generics, ir, value) = match program.target {
        Some(_) => (None, quote!(Function), quote!(Value)),
        None => (Some(quote!(<I: Ir>)), quote!(I), quote!(I::Value)),
    };
    let mut methods = BTreeMap::new();
    for (rule, name) in
        program.rules.values().iter().filter_map(|rule| Some((rule, rule.rust_guard.as_ref()?)))
    {
        let (method, doc) =
            (identifier(name), format!(" Whether `{}`, which matches `root`, may fire.", rule.name));
        methods.entry(name).or_insert(quote!(#[doc = #doc] fn #method(ir: &#ir, root: #value) -> bool;));
    }
    let instructions = program.machine.instructions.values().iter().filter(|_| program.target.is_some());
    for (pseudo, name) in instructions.filter_map(|pseudo| Some((pseudo, pseudo.hook.as_ref()?))) {
        let doc =
            format!(" Emits what replaces `{}`. The operands are its outputs, then its inputs.", pseudo.name);
        let method = identifier(name);
        let declaration = quote!(#[doc = #doc] fn #method(emitter: &mut Emitter<'_>, opcode: Opcode, operands: &[Operand]););
        methods.entry(name).or_insert(declaration);
    }
    let methods: Vec<_> = methods.into_values().collect();
    (!methods.is_empty()).then(|| {
        quote! {
            /// What the `.pat` file leaves to Rust. Implement it for [`Rules`].
            pub trait Hooks #generics { #(#methods)* }
        }
    })
}
