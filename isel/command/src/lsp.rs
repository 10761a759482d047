//! `patsel lsp`.

use crate::failure::{Failure, Outcome};
use crate::prove::usual_cache;
use patsel_lsp::{Connection, Options};
use patsel_prover::Settings;
use std::path::PathBuf;

/// Serve an editor over the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "An editor starts it.\n\nExample:\n  patsel lsp -I rules/shared")]
pub struct Lsp {
    /// Also look for included files in DIR
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Accepted as some editors pass it: there is no other way to connect
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Outcome {
        let cache = usual_cache();
        // Without a cache folder, a private one lasts as long as the server.
        let temporary = cache.is_none().then(tempfile::tempdir).transpose().map_err(Failure::error)?;
        let folder = cache.as_deref().or(temporary.as_ref().map(|folder| folder.path()));
        let include_dirs = self.include_dirs.iter().map(std::path::absolute).collect::<Result<_, _>>();
        let options = Options {
            folder: folder
                .expect("there is one or the other")
                .join(concat!("lsp-", env!("CARGO_PKG_VERSION"))),
            include_dirs: include_dirs.map_err(Failure::error)?,
            prover: Settings { cache, ..Settings::default() },
            generate: crate::expand::text,
        };
        let (connection, threads) = Connection::stdio();
        patsel_lsp::serve(connection, options).map_err(Failure::error)?;
        threads.join().map_err(Failure::error)
    }
}
