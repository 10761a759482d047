//! `patsel expand`.

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::rule_file::{Loaded, RuleFile};
use patsel_codegen::Reader;
use std::path::Path;

/// Print the Rust that the rules! macro makes of a .pat file
#[derive(clap::Args)]
#[command(
    after_help = "The rules are not checked; `patsel check` does that.\n\nExample:\n  patsel expand src/rules.pat"
)]
pub struct Expand {
    #[command(flatten)]
    rules: RuleFile,
}

impl Expand {
    pub fn run(self) -> Outcome {
        let Loaded { sources, program, .. } = self.rules.load()?;
        let runtime = syn::parse_quote!(::patsel);
        let code = patsel_codegen::generate(&program, &sources, Path::new(""), &runtime, Reader::Person);
        let file =
            syn::parse2(code).map_err(|error| Failure::error(format!("the code is not Rust: {error}")))?;
        files::print(prettyplease::unparse(&file).as_bytes())
    }
}
