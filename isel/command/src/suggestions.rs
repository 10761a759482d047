//! What `patsel prove` suggests, and `--fix`.

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::rule_file::Loaded;
use patsel_prover::{Report, Settings};
use patsel_suggest::{Adviser, Suggestion};
use patsel_tablegen::Span;

/// A mistake in a shared meaning refutes hundreds of rules, and no guard is the mend for that.
const MAX_MENDED: usize = 20;

/// The best mend for each refuted `def`, and patterns for holes unless only some rules were asked about.
pub fn mends(loaded: &Loaded, report: &Report, settings: &Settings) -> Vec<Suggestion> {
    let adviser = Adviser::new(&loaded.sources, loaded.root, &loaded.program, settings);
    let refuted = definitions(report, |outcome| matches!(outcome, patsel_prover::Outcome::Refuted(_)));
    let mends = refuted.into_iter().take(MAX_MENDED).filter_map(|subject| adviser.mends(subject).next());
    mends.chain(settings.filters.is_empty().then(|| adviser.hole_fillers()).flatten()).collect()
}

pub fn improvements(loaded: &Loaded, report: &Report, settings: &Settings) -> Vec<Suggestion> {
    let adviser = Adviser::new(&loaded.sources, loaded.root, &loaded.program, settings);
    let proved = definitions(report, |outcome| matches!(outcome, patsel_prover::Outcome::Proved));
    proved.into_iter().flat_map(|subject| adviser.improvements(subject)).collect()
}

fn definitions(report: &Report, is_wanted: impl Fn(&patsel_prover::Outcome) -> bool) -> Vec<Span> {
    let mut spans: Vec<Span> =
        report.rules.iter().filter(|rule| is_wanted(&rule.outcome)).map(|rule| rule.origin.span).collect();
    spans.dedup();
    spans
}

/// Makes the edits in the files on disk.
pub fn write(loaded: &Loaded, suggestions: &[Suggestion]) -> Outcome {
    for file in loaded.sources.files() {
        let edits = suggestions.iter().filter(|suggestion| suggestion.edit.file == file);
        let mut pieces: Vec<_> = edits.flat_map(|suggestion| &suggestion.edit.pieces).collect();
        pieces.sort_by_key(|(bytes, _)| bytes.start);
        // Two rules may get their flags from one piece of text.
        pieces.dedup();
        if pieces.is_empty() {
            continue;
        }
        let (path, mut text) =
            (loaded.sources.path(file), loaded.sources.text(loaded.sources.whole(file)).to_owned());
        let (name, on_disk) = files::read_text(&path)?;
        if on_disk != text {
            return Err(Failure::error(format!("{name} has changed since it was read")));
        }
        pieces.into_iter().rev().for_each(|(bytes, new)| text.replace_range(bytes.clone(), new));
        files::write(&path, &[text])?;
    }
    Ok(())
}
