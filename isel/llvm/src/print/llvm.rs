//! A module as LLVM text again, after its functions were edited.
//!
//! The IR keeps only what a back end needs, so the rest comes from the source: all outside the bodies is copied, and
//! an instruction that is more than arithmetic is copied with its operands put in.

use super::spell::{Declarations, Speller};
use crate::read::{BodyReader, File, Name, Transcript, Written};
use patsel_core::{Op, Type};
use patsel_ir::{Block, Function, PointerType, Result, Value, host};
use rustc_hash::FxHashMap;
use std::ops::Range;

impl File<'_> {
    /// The module as LLVM text, with each function as `edit` leaves it.
    ///
    /// `edit` may add and change arithmetic, loads and stores, change any operand, remove instructions and clear
    /// unreachable blocks. The other instructions and the edges must stay as they were read.
    pub fn print_edited(&self, mut edit: impl FnMut(&mut Function) -> Result<()>) -> Result<Vec<u8>> {
        let source = &self.source.text[..];
        let (mut reader, mut function) = (BodyReader::new(self), Function::default());
        let (mut out, mut declarations) = (Vec::with_capacity(source.len()), Declarations::new());
        let mut copied = if source.starts_with(patsel_ir::Source::BYTE_ORDER_MARK) {
            patsel_ir::Source::BYTE_ORDER_MARK.len()
        } else {
            0
        };
        for id in self.module.ids() {
            let Some(body) = self.body(id) else { continue };
            let mut transcript = Transcript::default();
            reader.read_with(id, &mut function, Some(&mut transcript))?;
            edit(&mut function)?;
            out.extend(&source[copied..body.start as usize]);
            copied = body.end as usize;
            let speller = Speller::new(
                source,
                self.module[id].offset..body.end,
                &function,
                &transcript,
                &mut declarations,
            );
            Printer::new(source, &function, &transcript, speller, &mut out).body()?;
        }
        out.extend(&source[copied..]);
        for (name, declaration) in &declarations {
            if !self.names.reserved.contains(&Name::Text(name.as_bytes())) {
                out.extend(format!("\n{declaration}\n").bytes());
            }
        }
        Ok(out)
    }
}

struct Printer<'a> {
    source: &'a [u8],
    function: &'a Function,
    transcript: &'a Transcript<'a>,
    speller: Speller<'a>,
    out: &'a mut Vec<u8>,
    /// Whether the edit did no more than remove instructions.
    is_untouched: bool,
    /// For a successor of a `switch` or an `indirectbr`: how often the text names it. Its phis repeat as often.
    repeats: FxHashMap<(Block, Block), usize>,
    next_record: usize,
}

impl<'a> Printer<'a> {
    fn new(
        source: &'a [u8],
        function: &'a Function,
        transcript: &'a Transcript<'a>,
        speller: Speller<'a>,
        out: &'a mut Vec<u8>,
    ) -> Self {
        let original = &transcript.original;
        let is_as_read = |value: Value| {
            value.index() < original.value_count()
                && function.operation(value) == original.operation(value)
                && function.operands(value) == original.operands(value)
        };
        let is_untouched = function.blocks().flat_map(|block| function.instructions(block)).all(is_as_read);
        let mut repeats = FxHashMap::default();
        transcript.table_edges.iter().for_each(|&edge| *repeats.entry(edge).or_default() += 1);
        Printer { source, function, transcript, speller, out, is_untouched, repeats, next_record: 0 }
    }

    fn text(&self, range: Range<u32>) -> &'a [u8] {
        &self.source[range.start as usize..range.end as usize]
    }

    fn put(&mut self, text: impl AsRef<[u8]>) {
        self.out.extend_from_slice(text.as_ref());
    }

    fn body(mut self) -> Result<()> {
        let function = self.function;
        for block in function.blocks() {
            self.put(format!("\n{}:", self.transcript.blocks[block.index()]));
            self.put(if function.first(block).is_some() { "\n" } else { "\n  unreachable\n" });
            // The text of an invoked call is that of its terminator too.
            let invoked = function.invoked_call(block);
            for value in function.instructions(block).filter(|&value| Some(value) != invoked) {
                self.instruction(block, invoked.filter(|_| function.next(value).is_none()).unwrap_or(value))?;
            }
        }
        Ok(())
    }

    fn instruction(&mut self, block: Block, value: Value) -> Result<()> {
        let (function, op) = (self.function, self.function.op(value));
        // The source instruction that this is, or was made from.
        let instructions = &self.transcript.instructions;
        let origin =
            instructions.get(instructions.partition_point(|written| written.end <= function.offset(value)));
        let own = origin.filter(|written| written.value == value && self.transcript.original.op(value) == op);
        if own.is_some() {
            self.debug_records(block, function.offset(value))?;
        }
        let attachments = origin.map_or(&[][..], |written| self.text(written.text.end..written.end));
        if let Some(written) = own.filter(|written| self.is_copied(written)) {
            self.start_line(value);
            self.copy(written)?;
            self.put(attachments);
            self.put("\n");
            return Ok(());
        }
        let location = debug_location(attachments);
        let text =
            if op == host::PHI { self.phi(block, value, own)? } else { self.speller.instruction(value)? };
        for step in self.speller.take_steps() {
            self.put([b"  ", step.as_bytes(), &location, b"\n"].concat());
        }
        self.start_line(value);
        self.put(text);
        let promises = |name: &[u8]| memchr::memmem::find(attachments, name).is_some();
        let is_kept = own.is_some() && !promises(b"!range") && !promises(b"!noundef");
        self.put(if is_kept { attachments } else { &location });
        self.put("\n");
        Ok(())
    }

    /// Whether the text of an instruction says more than the IR does, and is still true.
    fn is_copied(&self, written: &Written) -> bool {
        let (op, ty) = (self.function.op(written.value), self.function.ty(written.value));
        match op {
            host::PHI | Op::BR | Op::BR_IF => false,
            Op::LOAD => ty == self.transcript.original.ty(written.value),
            Op::STORE => {
                let stored = |function: &Function| function.ty(function.operand(written.value, 0));
                stored(self.function) == stored(&self.transcript.original)
            }
            _ if !host::is_arithmetic(op) || ty.is_aggregate() => true,
            // Attributes such as `range` make poison that rules do not know of. Any rewrite might let it escape.
            _ => {
                self.is_untouched && {
                    let text = self.text(written.text.clone());
                    text.starts_with(b"call") || text.starts_with(b"tail")
                }
            }
        }
    }

    fn start_line(&mut self, value: Value) {
        self.put("  ");
        if self.function.ty(value) != Type::VOID {
            self.put(format!("{} = ", self.speller.name(value)));
        }
    }

    fn copy(&mut self, written: &Written) -> Result<()> {
        let value = written.value;
        let operands = self.function.operands(value).iter().zip(self.transcript.original.operands(value));
        let mut copied = written.text.start;
        for (span, (&operand, &original)) in self.transcript.spans[written.spans.clone()].iter().zip(operands)
        {
            // Rules took `undef` for zero, so arithmetic must too.
            if operand != original
                || self.source[span.start as usize] == b'%'
                || host::is_arithmetic(self.function.op(value))
            {
                self.put(self.text(copied..span.start));
                self.put(self.speller.operand(operand)?);
                copied = span.end;
            }
        }
        self.put(self.text(copied..written.text.end));
        Ok(())
    }

    fn phi(&self, block: Block, phi: Value, own: Option<&Written>) -> Result<String> {
        let mut entries = Vec::new();
        for (&operand, edge) in self.function.operands(phi).iter().zip(self.function.predecessors(block)) {
            let entry = format!("[ {}, {} ]", self.speller.operand(operand)?, self.speller.label(edge.block));
            entries.extend(std::iter::repeat_n(
                entry,
                self.repeats.get(&(edge.block, block)).copied().unwrap_or(1),
            ));
        }
        // Only the text knows the name of a struct type.
        let head = match own
            .and_then(|own| Some(own.text.start..self.transcript.spans[own.spans.clone()].first()?.start))
        {
            Some(head) if self.function.ty(phi).is_aggregate() => {
                let head = self.text(head);
                String::from_utf8_lossy(&head[..memchr::memrchr(b'[', head).unwrap_or(0)]).into_owned()
            }
            _ => {
                format!("phi{} {} ", self.speller.flags(phi), self.function.types.name(self.function.ty(phi)))
            }
        };
        Ok(head + &entries.join(", "))
    }

    /// Prints the records of `block` that come before `offset`. A value that is gone shows as optimised out.
    fn debug_records(&mut self, block: Block, offset: u32) -> Result<()> {
        while let Some(record) =
            self.transcript.records.get(self.next_record).filter(|record| record.text.start < offset)
        {
            self.next_record += 1;
            if record.block != block {
                continue;
            }
            let mut copied = record.text.start;
            self.put("    ");
            for (span, value) in &record.locals {
                let exists =
                    self.function.block_of(*value).is_some() || host::is_leaf(self.function.op(*value));
                self.put(self.text(copied..span.start));
                self.put(if exists { self.speller.operand(*value)? } else { "poison".to_owned() });
                copied = span.end;
            }
            self.put(self.text(copied..record.text.end));
            self.put("\n");
        }
        Ok(())
    }
}

/// The `!dbg` among an instruction's attachments, with its comma.
fn debug_location(attachments: &[u8]) -> Vec<u8> {
    const START: &[u8] = b"!dbg !";
    let rest =
        memchr::memmem::find(attachments, START).map_or(&[][..], |place| &attachments[place + START.len()..]);
    match &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()] {
        [] => Vec::new(),
        number => [b", ", START, number].concat(),
    }
}
