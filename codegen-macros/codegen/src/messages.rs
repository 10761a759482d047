//! Errors and warnings, as code that makes rustc show them.
//!
//! A span cannot point into another file, so each message carries the rendered lines.

use std::collections::BTreeSet;

use patsel_tablegen::{Diagnostic, Diagnostics, Record, Records, Sources};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::names::identifier;

/// Each module of the generated code that has an item for each record of a class.
const MODULES: [(&str, &str); 5] = [
    ("op", "Op"),
    ("opcode", "Instruction"),
    ("reg", "Register"),
    ("class", "RegisterClass"),
    ("feature", "SubtargetFeature"),
];

fn text(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let rendered = diagnostic.render(sources, false);
    rendered.split_once(": ").map_or(&*rendered, |(_, text)| text).trim_end().to_owned()
}

/// Stable Rust gives a macro no way to warn but to use something that it has marked as deprecated.
pub fn warnings(warnings: &Diagnostics, sources: &Sources) -> TokenStream {
    let texts = warnings.iter().map(|warning| text(warning, sources));
    quote!(#(const _: () = { #[deprecated = #texts] const RULES: () = (); RULES };)*)
}

/// The errors, and every name that the code would have defined, so that their uses are not errors too.
///
/// rustc says nothing of a name that is missing from a module with a `compile_error!`, nor of what imports it from
/// there. It shows equal errors once.
pub fn errors(errors: &Diagnostics, sources: &Sources, records: &Records) -> TokenStream {
    let texts = errors.iter().filter(|error| error.is_error()).map(|error| text(error, sources));
    let errors = quote!(#(::core::compile_error!(#texts);)*);
    let modules = MODULES.map(|(module, class)| {
        let name = |record: &Record| format_ident!("{}", identifier(record.name()).as_str());
        let names: BTreeSet<_> = records.derived_from(class).map(name).collect();
        let module = format_ident!("{module}");
        match names.is_empty() {
            true => quote!(pub use self::failed::#module;),
            false => quote!(pub mod #module { pub use super::failed::{#(#names),*}; }),
        }
    });
    quote! {
        #errors

        #[allow(unused_imports)]
        pub use generated_rules::*;

        #[allow(unused, missing_docs, unreachable_pub)]
        mod generated_rules {
            mod failed { #errors }
            pub use self::failed::{DESCRIPTION, Hooks, Rules, TABLES, field};
            #(#modules)*
        }
    }
}
