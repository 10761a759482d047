//! `patsel report`.

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::prove::ProverFlags;
use crate::rule_file::RuleFile;
use std::path::PathBuf;

/// Describe a target on one HTML page: its operations by type, its instructions, and its rules with their proofs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  patsel report src/wren.pat -o wren.html")]
pub struct Report {
    #[command(flatten)]
    rules: RuleFile,
    /// Where to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Leave the rules unproved, which needs no solver
    #[arg(long, conflicts_with = "ProverFlags")]
    no_proofs: bool,
    #[command(flatten)]
    prover: ProverFlags,
}

impl Report {
    pub fn run(self) -> Outcome {
        let (mut sources, root) = self.rules.open()?;
        let records = patsel_patterns::records(&mut sources, root);
        let records = records.map_err(|errors| Failure::in_rules(&errors, &sources))?;
        files::keep_apart(&self.output, sources.disk_files())?;
        let program = patsel_patterns::elaborate(&records, &sources)
            .map_err(|errors| Failure::in_rules(&errors, &sources))?;
        let proofs = (!self.no_proofs)
            .then(|| crate::prove::with_progress(&program, &self.prover.settings()))
            .transpose()?;
        let file = sources.position(sources.start_of(root)).file;
        let title = program.target.as_ref().map_or(&file, |target| &target.name);
        let subject = patsel_report::Subject {
            title,
            sources: &sources,
            records: &records,
            program: &program,
            proofs: proofs.as_ref(),
        };
        files::write(&self.output, &[subject.page()])
    }
}
