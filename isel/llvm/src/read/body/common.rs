//! A short cut for the commonest instructions, where they are spelled exactly as LLVM prints them.
//!
//! It reports no errors. Whatever it does not know, it leaves to the full reader, which starts the line again.

use super::Body;
use crate::read::Name;
use crate::read::tokens::short_number;
use patsel_core::{Cond, Flags, Op, Type};
use patsel_ir::{Access, Align, PointerType, Value, host};
use patsel_rewrite::Operation;

/// Enough bytes that no place which fits in a `u8` needs a test before a word is read there.
const WINDOW: usize = 256 + 24;

/// Where LLVM starts the comment after a label.
const COMMENT_COLUMN: usize = 50;

/// The source from the start of an instruction. None that is known here is nearly as long as the window.
struct Line<'s> {
    bytes: &'s [u8; WINDOW],
    at: u8,
}

impl Line<'_> {
    #[inline(always)]
    fn peek<const N: usize>(&self) -> [u8; N] {
        std::array::from_fn(|place| self.bytes[usize::from(self.at) + place])
    }

    #[inline(always)]
    fn eat<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let found = self.bytes[usize::from(self.at)..].starts_with(text);
        if found {
            self.at += N as u8;
        }
        found
    }

    #[inline(always)]
    fn expect<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        self.eat(text).then_some(())
    }

    #[inline(always)]
    fn number(&mut self) -> Option<u32> {
        let (number, length) = short_number(u64::from_le_bytes(self.peek()))?;
        self.at += length as u8;
        Some(number)
    }

    #[inline(always)]
    fn signed(&mut self) -> Option<i64> {
        let sign = if self.eat(b"-") { -1 } else { 1 };
        Some(sign * i64::from(self.number()?))
    }

    /// The caller expects what must follow it.
    #[inline(always)]
    fn ty(&mut self) -> Option<Type> {
        let (ty, length) = match &self.peek() {
            b"ptr" => (Type::POINTER, 3),
            b"i32" => (Type::I32, 3),
            b"i64" => (Type::I64, 3),
            b"i16" => (Type::I16, 3),
            [b'i', b'8', _] => (Type::I8, 2),
            [b'i', b'1', _] => (Type::I1, 2),
            _ => return None,
        };
        self.at += length;
        Some(ty)
    }

    #[inline(always)]
    fn condition(&mut self) -> Option<Cond> {
        let (cond, length) = match &self.peek() {
            b"eq " => (Cond::EQ, 2),
            b"ne " => (Cond::NE, 2),
            b"ult" => (Cond::ULT, 3),
            b"ugt" => (Cond::UGT, 3),
            b"slt" => (Cond::SLT, 3),
            b"sgt" => (Cond::SGT, 3),
            _ => return None,
        };
        self.at += length;
        Some(cond)
    }

    /// An operation on integers, with its flags and the blank after them.
    #[inline(always)]
    fn arithmetic(&mut self) -> Option<(Op, Flags)> {
        let (op, length) = match &self.peek() {
            b"add " => (Op::ADD, 3),
            b"sub " => (Op::SUB, 3),
            b"and " => (Op::AND, 3),
            [b'o', b'r', b' ', _] => (Op::OR, 2),
            b"shl " => (Op::SHL, 3),
            b"lshr" => (Op::LSHR, 4),
            b"zext" => (Op::ZEXT, 4),
            b"sext" => (Op::SEXT, 4),
            _ => return None,
        };
        self.at += length;
        let mut flags = Flags::NONE;
        if self.eat(b" nuw") {
            flags |= Flags::NUW;
        }
        if self.eat(b" nsw") {
            flags |= Flags::NSW;
        }
        self.expect(b" ").map(|()| (op, flags))
    }

    /// An alignment, and the metadata that mostly follows it.
    #[inline(always)]
    fn access(&mut self) -> Option<Access> {
        self.expect(b", align ")?;
        let [digit] = self.peek();
        let align = Align::new(u64::from(digit.wrapping_sub(b'0'))).filter(|_| digit <= b'8')?;
        self.at += 1;
        if self.eat(b", !tbaa !") {
            self.number()?;
        }
        Some(Access::plain(align))
    }

    /// The name of a block, and its place in the line.
    #[inline(always)]
    fn label(&mut self) -> Option<(u32, u8)> {
        self.expect(b"label %")?;
        let place = self.at - 1;
        Some((self.number()?, place))
    }
}

impl<'s> Body<'_, 's> {
    /// Passes a numbered label, and the comment that lists its predecessors.
    #[inline]
    pub(super) fn common_label(&mut self) -> Option<Name<'s>> {
        let (number, end) = self.parser.short_number_at(self.parser.at)?;
        let rest = self.parser.text[end..].strip_prefix(b":")?;
        let comment = rest.get(COMMENT_COLUMN - 1 - (end - self.parser.at)..)?.strip_prefix(b";")?;
        let blanks = &rest[..rest.len() - comment.len() - 1];
        if blanks != &[b' '; COMMENT_COLUMN][..blanks.len()] {
            return None;
        }
        let line_end = self.parser.text.len() - comment.len() + memchr::memchr2(b'\n', b'\r', comment)?;
        self.parser.advance_to(line_end);
        Some(Name::Number(number))
    }

    /// Reads and places an instruction up to its other metadata, and gives it with its name.
    #[inline]
    pub(super) fn common_instruction(&mut self) -> Option<(Option<Name<'s>>, Value)> {
        let bytes = self.parser.source.get(self.parser.at..)?.first_chunk()?;
        let line = &mut Line { bytes, at: 0 };
        if !line.eat(b"%") {
            let value = if line.eat(b"br ") { self.common_branch(line) } else { self.common_store(line) };
            return Some((None, value?));
        }
        let name = Name::Number(line.number()?);
        line.expect(b" = ")?;
        let value = if line.eat(b"load ") {
            self.common_load(line)
        } else if line.eat(b"getelementptr ") {
            self.common_address(line)
        } else if line.eat(b"icmp ") {
            self.common_compare(line)
        } else {
            self.common_arithmetic(line)
        };
        Some((Some(name), value?))
    }

    #[inline(always)]
    fn common_load(&mut self, line: &mut Line) -> Option<Value> {
        let ty = line.ty()?;
        line.expect(b", ptr %")?;
        let (address, access) = (self.known_local(line, Type::POINTER)?, line.access()?);
        let load = self.place(line, Operation::new(Op::LOAD, ty), [address])?;
        self.function.set_access(load, access);
        Some(load)
    }

    #[inline(always)]
    fn common_store(&mut self, line: &mut Line) -> Option<Value> {
        line.expect(b"store ")?;
        let ty = line.ty()?;
        let stored = self.common_operand(line, ty)?;
        line.expect(b", ptr %")?;
        let (address, access) = (self.known_local(line, Type::POINTER)?, line.access()?);
        let store = self.place(line, Operation::new(Op::STORE, Type::VOID), [stored, address])?;
        self.function.set_access(store, access);
        Some(store)
    }

    /// A pointer plus so many bytes.
    #[inline(always)]
    fn common_address(&mut self, line: &mut Line) -> Option<Value> {
        line.eat(b"inbounds ");
        line.eat(b"nuw ");
        line.expect(b"i8, ptr %")?;
        let base = self.known_local(line, Type::POINTER)?;
        line.expect(b", i32 ").or_else(|| line.expect(b", i64 "))?;
        let offset = line.signed()? * self.byte_stride;
        let address = self.place(line, Operation::new(host::GEP, Type::POINTER), [base])?;
        self.function.set_numbers(address, &[offset]);
        Some(address)
    }

    #[inline(always)]
    fn common_compare(&mut self, line: &mut Line) -> Option<Value> {
        let cond = line.condition()?;
        line.expect(b" ")?;
        let ty = line.ty()?;
        line.expect(b" %")?;
        let left = self.known_local(line, ty)?;
        line.expect(b",")?;
        let right = self.common_operand(line, ty)?;
        self.place(line, Operation::new(Op::ICMP, Type::I1).with_cond(cond), [left, right])
    }

    #[inline(always)]
    fn common_arithmetic(&mut self, line: &mut Line) -> Option<Value> {
        let ((op, flags), ty) = (line.arithmetic()?, line.ty()?);
        line.expect(b" %")?;
        let left = self.known_local(line, ty)?;
        if matches!(op, Op::ZEXT | Op::SEXT) {
            line.expect(b" to ")?;
            let wide = line.ty()?;
            return self.place(line, Operation::new(op, wide).with_flags(flags), [left]);
        }
        line.expect(b",")?;
        let right = self.common_operand(line, ty)?;
        self.place(line, Operation::new(op, ty).with_flags(flags), [left, right])
    }

    #[inline(always)]
    fn common_branch(&mut self, line: &mut Line) -> Option<Value> {
        let exit = |body: &mut Self, (number, place): (u32, u8)| {
            body.scratch.graph.add_exit(
                body.block,
                (Name::Number(number), body.start + u32::from(place)),
                None,
            );
        };
        if !line.eat(b"i1 %") {
            let target = line.label()?;
            let jump = self.place(line, Operation::new(Op::BR, Type::VOID), [])?;
            exit(self, target);
            return Some(jump);
        }
        let condition = self.known_local(line, Type::I1)?;
        line.expect(b", ")?;
        let taken = line.label()?;
        line.expect(b", ")?;
        let other = line.label()?;
        let branch = self.place(line, Operation::new(Op::BR_IF, Type::VOID), [condition])?;
        exit(self, taken);
        exit(self, other);
        Some(branch)
    }

    /// A value after its `%`.
    #[inline(always)]
    fn known_local(&self, line: &mut Line, ty: Type) -> Option<Value> {
        let value = self.scratch.locals.numbered_value(line.number()?.into())?;
        (self.function.ty(value) == ty).then_some(value)
    }

    /// A blank, and a value or a number.
    #[inline(always)]
    fn common_operand(&mut self, line: &mut Line, ty: Type) -> Option<Value> {
        if line.eat(b" %") {
            return self.known_local(line, ty);
        }
        line.expect(b" ")?;
        let number = if ty == Type::POINTER { line.eat(b"null").then_some(0) } else { line.signed() }?;
        Some(self.function.intern_constant(ty, number as u128))
    }

    /// Makes the instruction, if the line ends here or goes on with metadata.
    #[inline(always)]
    fn place<const N: usize>(
        &mut self,
        line: &Line,
        operation: Operation,
        operands: [Value; N],
    ) -> Option<Value> {
        let end = self.parser.at + usize::from(line.at);
        match line.peek() {
            [b'\n', b' ', b' ', b'%' | b'a'..=b'z'] => (self.parser.end, self.parser.at) = (end, end + 3),
            [b'\n', b'\n', b'0'..=b'9', _] => (self.parser.end, self.parser.at) = (end, end + 2),
            [b'\n', b'}', ..] | [b',', b' ', b'!', _] => self.parser.advance_to(end),
            _ => return None,
        }
        Some(self.function.append_in_line(self.block, operation, &operands, self.start))
    }
}
