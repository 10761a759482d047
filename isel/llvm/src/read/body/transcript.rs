//! How a function was written, for a printer that reuses the text.

use super::Body;
use super::locals::{Local, Locals};
use crate::read::{Name, Parser};
use patsel_ir::{Block, Function, Value};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Default)]
pub(crate) struct Transcript<'s> {
    /// The function as it was read.
    pub original: Function,
    pub names: FxHashMap<Value, Name<'s>>,
    /// By block.
    pub blocks: Vec<Name<'s>>,
    /// In the source's order, as are the records.
    pub instructions: Vec<Written>,
    /// The text of operands.
    pub spans: Vec<Range<u32>>,
    /// The text of each symbol and constant aggregate, whose types have names that the IR does not keep.
    pub spellings: FxHashMap<Value, Range<u32>>,
    /// One for each label of each `switch` and `indirectbr`.
    pub table_edges: Vec<(Block, Block)>,
    pub records: Vec<DebugRecord>,
}

pub(crate) struct Written {
    pub value: Value,
    /// From its opcode to its last operand or attribute.
    pub text: Range<u32>,
    /// Where its metadata ends.
    pub end: u32,
    /// The places in `spans` of its first operands.
    pub spans: Range<usize>,
}

pub(crate) struct DebugRecord {
    pub block: Block,
    pub text: Range<u32>,
    /// The values that it names, and where.
    pub locals: Vec<(Range<u32>, Value)>,
}

impl<'s> Transcript<'s> {
    /// Looks up the names in the debug records, now that all are defined.
    pub(super) fn finish(&mut self, parser: &mut Parser<'_, 's>, locals: &Locals<'s>, function: &Function) {
        self.original = function.clone();
        for record in &mut self.records {
            let text = &parser.text[record.text.start as usize..record.text.end as usize];
            for start in memchr::memchr_iter(b'%', text).map(|place| record.text.start + place as u32) {
                parser.at = start as usize;
                // A type's name is followed by something else.
                if let Ok(name) = parser.name(b'%')
                    && let (b',' | b')', Local::Value(value)) = (parser.peek(), locals.get(name))
                    && record.locals.last().is_none_or(|(last, _)| last.end <= start)
                    && parser.end as u32 <= record.text.end
                {
                    record.locals.push((start..parser.end as u32, value));
                }
            }
        }
    }
}

impl Body<'_, '_> {
    #[inline]
    pub(super) fn span_count(&self) -> usize {
        self.transcript.as_ref().map_or(0, |transcript| transcript.spans.len())
    }

    /// Forgets the text of all but the first `count` operands, since the rest did not become operands.
    #[inline]
    pub(super) fn forget_spans(&mut self, count: usize) {
        if let Some(transcript) = &mut self.transcript {
            transcript.spans.truncate(count);
        }
    }

    /// Notes the instruction that was just read.
    #[inline]
    pub(super) fn note_instruction(&mut self, value: Value, text: Range<u32>, first_span: usize) {
        if let Some(transcript) = &mut self.transcript {
            let (end, spans) = (self.parser.end as u32, first_span..transcript.spans.len());
            transcript.instructions.push(Written { value, text, end, spans });
        }
    }

    /// Notes the constant that was just read, from `start` on.
    pub(super) fn note_spelling(&mut self, constant: Value, start: u32) -> Value {
        if let Some(transcript) = &mut self.transcript {
            transcript.spellings.entry(constant).or_insert(start..self.parser.end as u32);
        }
        constant
    }

    /// Notes the debug record that was just read.
    pub(super) fn note_debug_record(&mut self) {
        if let Some(transcript) = &mut self.transcript {
            let text = self.start..self.parser.end as u32;
            transcript.records.push(DebugRecord { block: self.block, text, locals: Vec::new() });
        }
    }
}
