//! Encodings that lose something of an operand, or that cannot be told from another's.

mod collisions;
mod gaps;
mod samples;

use patsel_tablegen::Diagnostic;

use crate::model::Program;

pub(super) fn check(program: &Program) -> Vec<Diagnostic> {
    let Some(encodings) = &program.encodings else { return Vec::new() };
    let samples = samples::Samples::of(program, encodings);
    let instructions = program.machine.instructions.iter();
    let gaps = instructions.clone().filter_map(|(id, instruction)| {
        gaps::find(program, &samples, instruction, &encodings.forms[id]).err()
    });
    let mut messages: Vec<Diagnostic> = gaps.collect();
    // A form that leaves out a field would collide for that reason alone.
    if messages.is_empty() {
        messages = collisions::find(program, encodings, &samples);
    }
    let lacking =
        instructions.filter(|(id, record)| !record.has_post_isel_hook && encodings.forms[*id].is_empty());
    let lacking: Vec<_> = lacking.map(|(_, record)| record).collect();
    if let [first, others @ ..] = &lacking[..] {
        let mut warning =
            first.origin.locate(Diagnostic::warning(format!("`{}` has no encoding", first.name)), "");
        if !others.is_empty() {
            let names: Vec<&str> = others.iter().map(|record| record.name.as_str()).collect();
            warning = warning.note(format!("nor have {}", names.join(", ")));
        }
        messages.push(warning.help("give it the second class `Encoded`"));
    }
    messages
}
