//! `patsel expand`.

use crate::failure::{Failure, Outcome};
use crate::files;
use patsel_patterns::BUILT_IN_FILES;
use patsel_tablegen::{Diagnostics, Sources};
use std::path::{Path, PathBuf};

/// Print the Rust that the rules! macro makes of a .pat file
#[derive(clap::Args)]
#[command(
    after_help = "The rules are not checked; `patsel check` does that.\n\nExample:\n  patsel expand src/rules.pat"
)]
pub struct Expand {
    /// The .pat file
    file: PathBuf,
    /// Also look for included files in DIR
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
}

impl Expand {
    pub fn run(self) -> Outcome {
        let mut sources = Sources::new(BUILT_IN_FILES).with_include_dirs(&self.include_dirs);
        let code = sources.open(&self.file).map_err(Diagnostics::from).and_then(|root| {
            let program = patsel_patterns::load(&mut sources, root)?;
            patsel_codegen::generate(&program, &sources, Path::new(""), &syn::parse_quote!(::patsel))
        });
        let code = code.map_err(|diagnostics| Failure::in_rules(&diagnostics, &sources))?;
        let file =
            syn::parse2(code).map_err(|error| Failure::error(format!("the code is not Rust: {error}")))?;
        files::print(prettyplease::unparse(&file).as_bytes())
    }
}
