//! A short cut for the commonest instructions, where they are spelled exactly as LLVM prints them.
//!
//! It reports no errors. Whatever it does not know, or finds to have wrong types, it leaves to the full reader, which starts the line again.

use super::Body;
use super::line::Line;
use crate::read::Name;
use patsel_core::{Flags, Op, Type};
use patsel_ir::{Attributes, Base, Call, Convention, PointerType, Value, host};
use patsel_rewrite::Operation;

/// Where LLVM starts the comment after a label.
const COMMENT_COLUMN: usize = 50;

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

    /// Reads and places an instruction up to its other metadata, and gives it with its number.
    #[inline(always)]
    pub(super) fn common_instruction(&mut self) -> Option<(Option<u32>, Value)> {
        let line = &mut Line::new(self.parser.source, self.parser.at)?;
        if !line.eat(b"%") {
            let value = match line.peek() {
                [b'b'] => self.common_branch(line),
                [b's'] => self.common_store(line),
                [b'u'] => line
                    .expect(b"unreachable")
                    .and_then(|()| self.place(line, Operation::new(host::UNREACHABLE, Type::VOID), [])),
                _ => self.common_call(line.offset(), false),
            };
            return Some((None, value?));
        }
        let number = line.number()?;
        line.expect(b" = ")?;
        let value = if line.eat(b"load ") {
            self.common_load(line)
        } else if line.eat(b"getelementptr ") {
            self.common_address(line)
        } else if line.eat(b"icmp ") {
            self.common_compare(line)
        } else if line.eat(b"select i1 %") {
            self.common_select(line)
        } else if matches!(&line.peek(), b"call" | b"tail") {
            self.common_call(line.offset(), true)
        } else {
            self.common_arithmetic(line)
        };
        Some((Some(number), value?))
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

    /// A pointer plus so many numbers or pointers.
    #[inline(always)]
    fn common_address(&mut self, line: &mut Line) -> Option<Value> {
        line.eat(b"inbounds ");
        line.eat(b"nuw ");
        let stride =
            if line.eat(b"i8") { self.byte_stride } else { self.parser.types.size(line.ty()?) as i64 };
        line.expect(b", ptr %")?;
        let base = self.known_local(line, Type::POINTER)?;
        let ty = if line.eat(b", i64 ") { Type::I64 } else { line.expect(b", i32 ").map(|()| Type::I32)? };
        let operation = Operation::new(host::GEP, Type::POINTER);
        if line.eat(b"%") {
            let index = self.known_local(line, ty)?;
            let address = self.place(line, operation, [base, index])?;
            self.function.set_numbers(address, &[0, stride]);
            return Some(address);
        }
        let index = line.signed().filter(|&index| ty == Type::I64 || i32::try_from(index).is_ok())?;
        let offset = index.wrapping_mul(stride);
        let address = self.place(line, operation, [base])?;
        self.function.set_numbers(address, &[offset]);
        Some(address)
    }

    #[inline(always)]
    fn common_compare(&mut self, line: &mut Line) -> Option<Value> {
        let (flags, cond) = (line.flag(b"samesign ", Flags::SAMESIGN), line.condition()?);
        line.expect(b" ")?;
        let ty = line.ty()?;
        line.expect(b" %")?;
        let left = self.known_local(line, ty)?;
        line.expect(b",")?;
        let right = self.common_operand(line, ty)?;
        self.place(line, Operation::new(Op::ICMP, Type::I1).with_flags(flags).with_cond(cond), [left, right])
    }

    #[inline(always)]
    fn common_select(&mut self, line: &mut Line) -> Option<Value> {
        let condition = self.known_local(line, Type::I1)?;
        line.expect(b", ")?;
        let ty = line.ty()?;
        let first = self.common_operand(line, ty)?;
        line.expect(b", ").filter(|()| line.ty() == Some(ty))?;
        let second = self.common_operand(line, ty)?;
        self.place(line, Operation::new(Op::SELECT, ty), [condition, first, second])
    }

    #[inline(always)]
    fn common_arithmetic(&mut self, line: &mut Line) -> Option<Value> {
        let ((op, flags), ty) = (line.arithmetic()?, line.ty()?);
        let left = self.common_operand(line, ty).filter(|_| ty.is_int() != (op == host::PTR_TO_INT))?;
        if matches!(op, Op::ZEXT | Op::SEXT | Op::TRUNC | host::PTR_TO_INT) {
            line.expect(b" to ")?;
            let is_in_order =
                |to: &Type| if op == Op::TRUNC { to.width() < ty.width() } else { to.width() > ty.width() };
            let to = line.ty().filter(|to| to.is_int() && is_in_order(to))?;
            return self.place(line, Operation::new(op, to).with_flags(flags), [left]);
        }
        line.expect(b",")?;
        let right = self.common_operand(line, ty)?;
        self.place(line, Operation::new(op, ty).with_flags(flags), [left, right])
    }

    /// A direct call that starts at `offset`.
    #[inline(never)]
    fn common_call(&mut self, offset: usize, has_result: bool) -> Option<Value> {
        let line = &mut Line::new(self.parser.source, offset)?;
        let mut attributes = if line.eat(b"tail ") { Attributes::TAIL } else { Attributes::empty() };
        line.expect(b"call")?;
        let convention = if line.eat(b" fastcc") { Convention::Fast } else { Convention::C };
        let result = line.abi();
        line.expect(b" ")?;
        let ty = if has_result { line.ty() } else { line.expect(b"void").map(|()| Type::VOID) }?;
        line.expect(b" @")?;
        let callee = self.known_global(line)?;
        line.expect(b"(")?;
        self.scratch.operands.clear();
        self.scratch.operands.push(callee);
        self.scratch.abis.clear();
        while !line.eat(b")") {
            *line = Line::new(self.parser.source, line.offset())?;
            if !self.scratch.abis.is_empty() {
                line.expect(b", ")?;
            }
            let (ty, abi) = (line.ty()?, line.abi());
            let is_global = ty == Type::POINTER && line.eat(b" @");
            let argument = if is_global { self.known_global(line) } else { self.common_operand(line, ty) }?;
            self.scratch.operands.push(argument);
            self.scratch.abis.push(abi);
        }
        if line.eat(b" #") {
            let group = self.file.names.attribute_groups.get(&line.number()?)?;
            attributes |= group.others.is_empty().then_some(group.flags)?;
        }
        self.end_line(line)?;
        let call = self.create_call(ty, Call { convention, attributes, result, fixed_arguments: None });
        self.function.move_to_end(call, self.block);
        Some(call)
    }

    /// The address of a global, after its `@`.
    fn known_global(&mut self, line: &mut Line<'s>) -> Option<Value> {
        let id = *self.file.names.globals.get(&Name::Text(line.name()?))?;
        Some(self.function.intern_symbol(Type::POINTER, Base::Global(id).into()))
    }

    #[inline(always)]
    fn common_branch(&mut self, line: &mut Line) -> Option<Value> {
        let exit = |body: &mut Self, (number, offset)| {
            body.scratch.graph.add_exit(body.block, (Name::Number(number), offset), None);
        };
        line.expect(b"br ")?;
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
    #[inline(never)]
    fn known_local(&self, line: &mut Line, ty: Type) -> Option<Value> {
        let value = self.scratch.locals.numbered_value(line.number()?.into())?;
        (self.function.ty(value) == ty).then_some(value)
    }

    /// A blank, and a value or a number.
    #[inline(never)]
    fn common_operand(&mut self, line: &mut Line, ty: Type) -> Option<Value> {
        if line.eat(b" %") {
            return self.known_local(line, ty);
        }
        line.expect(b" ")?;
        let number = if ty == Type::POINTER { line.eat(b"null").then_some(0) } else { line.signed() }?;
        Some(self.function.intern_constant(ty, number as u128))
    }

    /// Makes the instruction, if its line ends.
    #[inline(always)]
    fn place<const N: usize>(
        &mut self,
        line: &Line,
        operation: Operation,
        operands: [Value; N],
    ) -> Option<Value> {
        self.end_line(line)?;
        Some(self.function.append(self.block, operation, &operands, self.start))
    }

    /// Moves the parser on, if the line ends here or goes on with metadata.
    #[inline(always)]
    fn end_line(&mut self, line: &Line) -> Option<()> {
        let end = line.offset();
        match line.peek() {
            [b'\n', b' ', b' ', b'%' | b'a'..=b'z'] => (self.parser.end, self.parser.at) = (end, end + 3),
            [b'\n', b'\n', b'0'..=b'9', _] => (self.parser.end, self.parser.at) = (end, end + 2),
            [b'\n', b'}', ..] | [b',', b' ', b'!', _] => self.parser.advance_to(end),
            _ => return None,
        }
        Some(())
    }
}
