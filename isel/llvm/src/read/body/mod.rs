//! The body of one function.

mod calls;
mod common;
mod control;
mod exceptions;
mod instructions;
mod intrinsics;
mod line;
mod locals;
mod memory;
mod operands;
mod transcript;

pub(crate) use transcript::{Transcript, Written};

use super::{File, Name, Parser};
use control::Graph;
use locals::{Local, Locals};
use patsel_core::Type;
use patsel_ir::{Abi, Block, Error, Function, GlobalId, Result, Types, Value, Verifier, host};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// A low estimate, for making room in advance.
const BYTES_PER_INSTRUCTION: usize = 48;

/// Reads a module's functions, one at a time, with buffers that it keeps. Make one for each thread.
pub struct BodyReader<'m, 's> {
    file: &'m File<'s>,
    types: Types,
    scratch: Scratch<'s>,
    verifier: Verifier,
}

#[derive(Default)]
struct Scratch<'s> {
    locals: Locals<'s>,
    graph: Graph<'s>,
    operands: Vec<Value>,
    abis: Vec<Abi>,
    /// What the full reader has made. The short cut makes nothing whose types are wrong.
    unchecked: Vec<Value>,
    intrinsics: FxHashMap<&'s [u8], intrinsics::Meaning>,
    /// By the text that refers to a `!prof` node. A few nodes serve most branches of a module.
    weights: FxHashMap<&'s [u8], Vec<u32>>,
}

impl<'m, 's> BodyReader<'m, 's> {
    pub fn new(file: &'m File<'s>) -> Self {
        BodyReader {
            file,
            types: Types::default(),
            scratch: Scratch::default(),
            verifier: Verifier::incremental(),
        }
    }

    /// Reads and verifies `id`, one of [`Module::bodies`](patsel_ir::Module::bodies), in place of what `function` held.
    pub fn read(&mut self, id: GlobalId, function: &mut Function) -> Result<()> {
        self.read_with(id, function, None)
    }

    /// Reads a function, and notes in `transcript` how it was written.
    pub(crate) fn read_with(
        &mut self,
        id: GlobalId,
        function: &mut Function,
        transcript: Option<&mut Transcript<'s>>,
    ) -> Result<()> {
        let (file, module) = (self.file, &self.file.module);
        let Some((header, text)) = module[id].header().zip(file.body(id)) else {
            return Err(Error::new(module[id].offset, format!("`@{}` has no body", module[id].name)));
        };
        function.reset(&module.types);
        function.reserve(text.len() / BYTES_PER_INSTRUCTION);
        function.signature.clone_from(&header.signature);
        self.types.extend(&module.types);
        self.scratch.locals.reset(text.len());
        self.scratch.graph.clear();
        self.scratch.unchecked.clear();
        let parser = Parser::new(&file.source.text, text, &file.names, &mut self.types);
        let scratch = &mut self.scratch;
        Body {
            parser,
            file,
            function,
            scratch,
            transcript,
            block: Block::ENTRY,
            start: 0,
            last_hoisted: None,
            byte_stride: module.types.size(Type::I8) as i64,
            has_personality: header.personality.is_some(),
        }
        .read(id)?;
        std::mem::swap(&mut self.types, &mut function.types);
        for &value in self.scratch.unchecked.iter().filter(|&&value| function.block_of(value).is_some()) {
            self.verifier.check_types(function, value)?;
        }
        self.verifier.check_named(function, &|value| self.scratch.locals.describe(value))
    }
}

struct Body<'a, 's> {
    parser: Parser<'a, 's>,
    file: &'a File<'s>,
    function: &'a mut Function,
    scratch: &'a mut Scratch<'s>,
    transcript: Option<&'a mut Transcript<'s>>,
    block: Block,
    /// The offset of the instruction being read.
    start: u32,
    /// The last of the instructions at the start of the entry block that compute constant expressions.
    last_hoisted: Option<Value>,
    /// The size of an `i8`, which a data layout may pad.
    byte_stride: i64,
    has_personality: bool,
}

/// What an instruction's text turns out to be.
enum Read {
    /// A new value, in no block yet.
    Instruction(Value),
    /// The same, for a call that a terminator is to follow.
    Invoke(Value),
    /// Another name for a value that exists.
    Alias(Value),
    /// A call that only holds debug information.
    DebugRecord,
}

impl<'s> Body<'_, 's> {
    fn read(mut self, id: GlobalId) -> Result<()> {
        for (index, &(name, offset)) in self.file.names.parameters[id.index()].iter().enumerate() {
            let argument = self.function.add_argument(self.function.signature.parameters[index].ty, offset);
            self.define_value(name, argument, offset)?;
        }
        self.block()?;
        while !self.parser.is_at_end() {
            self.block()?;
        }
        self.scratch.locals.check_all_defined()?;
        self.connect_blocks(id)?;
        if let Some(transcript) = self.transcript {
            transcript.finish(&mut self.parser, &self.scratch.locals, self.function);
        }
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
        let offset = self.parser.offset();
        let mut label = self.common_label();
        if label.is_none() && self.is_at_label() {
            label = Some(self.parser.bare_name()?);
            self.parser.expect(b':')?;
        }
        self.block = self.function.add_block();
        let name = self.scratch.locals.name_or_next(label, offset)?;
        if self.scratch.locals.define(name, Local::Block(self.block), offset)?.is_some() {
            return Err(Error::new(offset, format!("`%{name}` is a block, but is used as a value")));
        }
        if let Some(transcript) = &mut self.transcript {
            transcript.blocks.push(name);
        }
        loop {
            if self.statement()? {
                return Ok(());
            }
        }
    }

    fn is_at_label(&self) -> bool {
        let parser = &self.parser;
        let end =
            parser.digits_at(parser.at).map_or_else(|| parser.at + parser.peek_word().len(), |(_, end)| end);
        parser.peek() == b'"' || parser.byte(end) == b':'
    }

    /// Reads an instruction or a debug record, and says whether it ends the block.
    #[inline]
    fn statement(&mut self) -> Result<bool> {
        self.start = self.parser.offset();
        let common = if self.transcript.is_none() { self.common_instruction() } else { None };
        let Some((number, value)) = common else {
            let first = self.function.value_count();
            let is_last = self.any_statement()?;
            self.scratch.unchecked.extend((first..self.function.value_count()).map(Value::from_index));
            return Ok(is_last);
        };
        let profile = self.attachments()?;
        if let Some(number) = number {
            self.define_value(Some(Name::Number(number)), value, self.start)?;
            return Ok(false);
        }
        self.weigh_exits(value, profile)
    }

    #[inline(never)]
    fn any_statement(&mut self) -> Result<bool> {
        let mut name = None;
        if self.parser.peek() == b'%' {
            name = Some(self.parser.name(b'%')?);
            self.parser.expect(b'=')?;
        } else if self.parser.peek() == b'#' && self.parser.word_at(self.parser.at + 1).starts_with(b"dbg_") {
            self.parser.skip_token()?;
            self.parser.skip_group()?;
            self.note_debug_record();
            return Ok(false);
        }
        let (opcode, spans) = (self.parser.offset(), self.span_count());
        let read = self.instruction()?;
        let end = self.parser.end as u32;
        let profile = self.attachments()?;
        let is_invoke = matches!(read, Read::Invoke(_));
        let value = match read {
            Read::Instruction(value) | Read::Invoke(value) => value,
            Read::Alias(value) => return self.define_value(name, value, self.start).map(|_| false),
            Read::DebugRecord => {
                self.note_debug_record();
                return Ok(false);
            }
        };
        self.function.move_to_end(value, self.block);
        if self.function.ty(value) != Type::VOID {
            self.define_value(name, value, self.start)?;
        } else if let Some(name) = name {
            return Err(Error::new(self.start, format!("`%{name}` names an instruction that has no result")));
        }
        self.note_instruction(value, opcode..end, spans);
        let last = if is_invoke { self.end_with_invoke(value) } else { value };
        self.weigh_exits(last, profile)
    }

    /// Says whether `value` is a terminator. If so, its `!prof` node weighs its edges.
    #[inline(always)]
    fn weigh_exits(&mut self, value: Value, profile: Option<(u32, &'s [u8])>) -> Result<bool> {
        let is_terminator = host::is_terminator(self.function.op(value));
        if is_terminator && let Some((node, text)) = profile {
            let weights = match self.scratch.weights.entry(text) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.parser.branch_weights(node)?),
            };
            self.scratch.graph.weigh(self.block, weights);
        }
        Ok(is_terminator)
    }

    /// Passes an instruction's metadata, and gives the place and the text of its `!prof` node.
    #[inline(always)]
    fn attachments(&mut self) -> Result<Option<(u32, &'s [u8])>> {
        if self.parser.peek() == b',' { self.some_attachments() } else { Ok(None) }
    }

    fn some_attachments(&mut self) -> Result<Option<(u32, &'s [u8])>> {
        let mut profile = None;
        while self.parser.eat(b',') {
            match self.parser.attachment()? {
                (b"prof", node) => profile = Some((node, self.parser.since(node))),
                (b"dbg", node) => {
                    self.function
                        .locations
                        .extend([(self.start, self.parser.definition_of(node)), (node, None)]);
                }
                _ => {}
            }
        }
        Ok(profile)
    }

    /// Passes a comma, unless metadata follows it.
    #[inline]
    fn more(&mut self) -> bool {
        let place = (self.parser.at, self.parser.end);
        let more = self.parser.eat(b',') && self.parser.peek() != b'!';
        if !more {
            (self.parser.at, self.parser.end) = place;
        }
        more
    }

    #[inline(always)]
    fn define_value(&mut self, name: Option<Name<'s>>, value: Value, offset: u32) -> Result<()> {
        let name = self.scratch.locals.name_or_next(name, offset)?;
        if let Some(stand_in) = self.scratch.locals.define(name, Local::Value(value), offset)? {
            self.check_type(name, value, self.function.ty(stand_in), self.function.offset(stand_in))?;
            self.function.replace_uses(stand_in, value);
        }
        if let Some(transcript) = &mut self.transcript
            && self.function.offset(value) == offset
        {
            transcript.names.insert(value, name);
        }
        Ok(())
    }
}
