//! Metadata. Only branch weights and module flags are looked into here.

use super::{Name, Parser};
use patsel_ir::debug::DebugKey;
use patsel_ir::{Attribute, Error, Result};

/// An operand of a node.
pub(super) enum Operand {
    Number(u64),
    Text(String),
    /// Where a reference to another node, or the node itself, starts.
    Node(u32),
    Other,
}

impl<'s> Parser<'_, 's> {
    /// `!name !node`, giving the name and where the node starts.
    #[inline]
    pub(super) fn attachment(&mut self) -> Result<(&'s [u8], u32)> {
        let name = if self.peek() == b'!' && self.byte(self.at + 1).is_ascii_lowercase() {
            self.at += 1;
            self.word()
        } else if let Name::Text(name) = self.name(b'!')? {
            name
        } else {
            return Err(self.expected("a named attachment"));
        };
        let node = self.offset();
        self.skip_metadata()?;
        Ok((name, node))
    }

    /// `!0`, `!"text"`, `!{...}` or `!Kind(...)`.
    #[inline]
    pub(super) fn skip_metadata(&mut self) -> Result<()> {
        if self.peek() != b'!' {
            return Err(self.expected("metadata"));
        }
        if let Some((_, end)) = self.digits_at(self.at + 1) {
            self.advance_to(end);
            return Ok(());
        }
        self.skip_token()?;
        if self.peek() == b'"' { self.skip_token() } else { self.skip_group() }
    }

    /// Where the node that `offset` refers to is defined. Any other text there stands for itself.
    pub(super) fn definition_of(&self, offset: u32) -> Option<DebugKey> {
        let number = self.digits_at(offset as usize + 1).and_then(|(number, _)| u32::try_from(number).ok());
        DebugKey::new(number.and_then(|number| self.names.metadata.get(&number).copied()).unwrap_or(offset))
    }

    /// The operands of the `!{...}` that is, or is referred to, at `offset`.
    pub(super) fn node_at(&mut self, offset: u32) -> Result<Vec<Operand>> {
        let mut parser = Parser::new(self.source, offset..self.source.len() as u32, self.names, self.types);
        if parser.byte(parser.at + 1).is_ascii_digit() {
            parser.expect(b'!')?;
            let number = parser.number()?;
            let unknown = || Error::new(offset, format!("unknown metadata `!{number}`"));
            parser.advance_to(*parser.names.metadata.get(&number).ok_or_else(unknown)? as usize);
            parser.eat_word("distinct");
        }
        let mut operands = Vec::new();
        parser.expect(b'!')?;
        parser.expect(b'{')?;
        parser.list(b'}', |parser| parser.node_operand().map(|operand| operands.push(operand)))?;
        Ok(operands)
    }

    fn node_operand(&mut self) -> Result<Operand> {
        let offset = self.offset();
        if self.peek() == b'!' && self.byte(self.at + 1) == b'"' {
            self.expect(b'!')?;
            return self.text_string().map(Operand::Text);
        }
        if self.peek() == b'!' {
            return self.skip_metadata().map(|()| Operand::Node(offset));
        }
        if matches!(self.peek_word(), b"i1" | b"i32" | b"i64") {
            let ty = self.ty()?;
            return Ok(Operand::Number(self.literal(ty)? as u64));
        }
        self.skip_operand().map(|()| Operand::Other)
    }

    /// Passes all before the next comma or closing bracket.
    pub(super) fn skip_operand(&mut self) -> Result<()> {
        while !matches!(self.peek(), b',' | b')' | b'}') && !self.is_at_end() {
            self.skip_token()?;
        }
        Ok(())
    }

    /// The weights in the `!prof` node at `offset`; none if it is of another kind.
    pub(super) fn branch_weights(&mut self, offset: u32) -> Result<Vec<u32>> {
        let operands = self.node_at(offset)?;
        let is_weights = matches!(operands.first(), Some(Operand::Text(kind)) if kind == "branch_weights");
        let weight = |operand: &Operand| match *operand {
            Operand::Number(weight) if is_weights => Some(weight.clamp(1, u32::MAX.into()) as u32),
            _ => None,
        };
        Ok(operands.iter().filter_map(weight).collect())
    }

    /// The flags that the list at `offset` refers to.
    pub(super) fn module_flags(&mut self, offset: u32) -> Result<Vec<Attribute>> {
        let mut flags = Vec::new();
        for operand in self.node_at(offset)? {
            let Operand::Node(flag) = operand else { continue };
            let [_, Operand::Text(name), value] = &self.node_at(flag)?[..] else { continue };
            let value = match value {
                Operand::Text(text) => text.clone(),
                Operand::Number(number) => number.to_string(),
                // A node that is no plain list has no strings to give.
                Operand::Node(list) => {
                    let text = |operand| if let Operand::Text(text) = operand { Some(text) } else { None };
                    self.node_at(*list).into_iter().flatten().filter_map(text).collect::<Vec<_>>().join(",")
                }
                Operand::Other => String::new(),
            };
            flags.push(Attribute { name: name.clone(), value, offset: flag });
        }
        Ok(flags)
    }
}
