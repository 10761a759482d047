//! Calls: of functions, of intrinsics, and of inline assembly.

use super::intrinsics::{self, Meaning};
use super::{Body, Read};
use crate::read::outline::reserved;
use crate::read::tokens::shown;
use crate::read::types::{FUNCTION, FunctionType, METADATA};
use crate::read::{Name, unsupported};
use patsel_core::{Flags, Op, Type};
use patsel_ir::{Abi, Attributes, Base, Call, Error, Header, Intrinsic, PointerType, Result, Value, host};
use patsel_rewrite::Operation;

impl Body<'_, '_> {
    /// A call after `tail`, `musttail` or `notail`.
    pub(super) fn marked_call(&mut self, marker: &[u8]) -> Result<Read> {
        self.parser.expect_word("call")?;
        self.call(match marker {
            b"tail" => Attributes::TAIL,
            b"musttail" => Attributes::TAIL | Attributes::MUST_TAIL,
            _ => Attributes::empty(),
        })
    }

    pub(super) fn call(&mut self, marker: Attributes) -> Result<Read> {
        let flags = self.flags();
        let (convention, result) = (self.parser.convention()?, self.parser.parameter_attributes()?);
        let space = self.parser.address_space()?.unwrap_or(0);
        let (offset, written) = (self.parser.offset(), self.parser.ty()?);
        let declared = (written == FUNCTION).then(|| std::mem::take(&mut self.parser.last_function_type));
        let ty = match declared.as_ref().and_then(|function| function.result).unwrap_or(written) {
            Type::VOID => Type::VOID,
            ty => self.parser.check_value_type(ty, offset)?,
        };

        self.scratch.operands.clear();
        self.scratch.abis.clear();
        if let Some(meaning) = self.special_callee()? {
            return self.intrinsic_call(meaning, ty, flags);
        }
        let callee = self.operand(Type::pointer(space))?;
        self.scratch.operands.push(callee);
        self.arguments(false)?;
        let fixed_arguments = declared.map_or(Ok(None), |declared| self.check_arguments(&declared))?;
        let attributes = marker | self.parser.call_attributes(self.transcript.is_some())?;
        if self.parser.peek() == b'[' {
            return Err(unsupported(self.parser.offset(), "an operand bundle"));
        }
        Ok(Read::Instruction(self.create_call(ty, Call { convention, attributes, result, fixed_arguments })))
    }

    /// A call of the operands that have been gathered, in no block yet.
    pub(super) fn create_call(&mut self, ty: Type, mut call: Call) -> Value {
        if let Some(Base::Global(id)) =
            self.function.address(self.scratch.operands[0]).filter(|to| to.offset == 0).map(|to| to.base)
            && let Some(header) = self.file.module[id].header()
        {
            self.inherit(header, ty, &mut call);
        }
        let value = self.function.create(Operation::new(Op::CALL, ty), &self.scratch.operands, self.start);
        self.function.set_call(value, call, &self.scratch.abis);
        value
    }

    fn arguments(&mut self, allows_metadata: bool) -> Result<()> {
        self.parser.expect(b'(')?;
        let mut first = true;
        while self.parser.list_continues(b')', &mut first)? {
            if self.parser.peek() == b'.' {
                let what = "a `musttail` call that passes on its function's variable arguments (`...`)";
                return Err(unsupported(self.parser.offset(), what));
            }
            let (offset, ty) = (self.parser.offset(), self.parser.ty()?);
            if ty == METADATA && allows_metadata {
                self.parser.skip_operand()?;
                continue;
            }
            let (ty, abi) = (self.parser.check_value_type(ty, offset)?, self.parser.parameter_attributes()?);
            if abi.byval.is_some() && !ty.is_pointer() {
                return Err(Error::new(offset, "only a pointer can be `byval`"));
            }
            let argument = self.operand(ty)?;
            self.scratch.operands.push(argument);
            self.scratch.abis.push(abi);
        }
        Ok(())
    }

    /// Checks the arguments against the call's function type, and gives how many of them a variadic one names.
    fn check_arguments(&self, declared: &FunctionType) -> Result<Option<u32>> {
        let (arguments, fixed) = (&self.scratch.operands[1..], declared.parameters.len());
        let types = arguments.iter().map(|&argument| self.function.ty(argument));
        if !types
            .take(if declared.is_variadic { fixed } else { usize::MAX })
            .eq(declared.parameters.iter().copied())
        {
            return Err(Error::new(self.start, "the arguments of this call do not fit its function type"));
        }
        Ok(declared.is_variadic.then_some(fixed as u32))
    }

    /// Adds what the callee's own header says, as LLVM does where the types agree.
    fn inherit(&mut self, header: &Header, ty: Type, call: &mut Call) {
        call.attributes |= header.attributes;
        let signature = &header.signature;
        if signature.result.ty == ty {
            call.result = Abi::merged(call.result, signature.result.abi);
        }
        let arguments = self.scratch.operands[1..].iter().zip(&mut self.scratch.abis);
        for ((&argument, abi), parameter) in arguments.zip(&signature.parameters) {
            if self.function.ty(argument) == parameter.ty {
                *abi = Abi::merged(*abi, parameter.abi);
            }
        }
    }

    /// Reads the callee if it is an intrinsic or inline assembly.
    #[inline]
    fn special_callee(&mut self) -> Result<Option<Meaning>> {
        let (offset, place) = (self.parser.offset(), (self.parser.at, self.parser.end));
        if self.parser.eat_word("asm") {
            let assembly = self.parser.inline_assembly()?;
            return Ok(Some(Meaning::Intrinsic(self.function.add_assembly(assembly))));
        }
        if self.parser.peek() != b'@' || !matches!(self.parser.byte(self.parser.at + 1), b'l' | b'"') {
            return Ok(None);
        }
        let Some(name) = reserved(self.parser.name(b'@')?) else {
            (self.parser.at, self.parser.end) = place;
            return Ok(None);
        };
        if let Some(&known) = self.scratch.intrinsics.get(name) {
            return Ok(Some(known));
        }
        let text = std::str::from_utf8(name).unwrap_or_default();
        let is_known =
            |op: &Op| *op != host::FOREIGN_CALL || self.file.names.reserved.contains(&Name::Text(name));
        let own = || (self.file.intrinsic)(text).filter(is_known).map(Meaning::Op);
        let of_target = || {
            let record = format!("int_{}", text.strip_prefix("llvm.")?.replace('.', "_"));
            self.file.target_ops.iter().find(|known| known.name == record).map(|known| Meaning::Op(known.op))
        };
        let meaning = intrinsics::meaning(text).or_else(own).or_else(of_target);
        let meaning =
            meaning.ok_or_else(|| unsupported(offset, format_args!("the intrinsic {}", shown(name))))?;
        self.scratch.intrinsics.insert(name, meaning);
        Ok(Some(meaning))
    }

    fn intrinsic_call(&mut self, meaning: Meaning, ty: Type, flags: Flags) -> Result<Read> {
        self.arguments(true)?;
        self.parser.call_attributes(self.transcript.is_some())?;
        if meaning == Meaning::Intrinsic(Intrinsic::Hint) && self.parser.eat(b'[') {
            let mut first = true;
            while self.parser.list_continues(b']', &mut first)? {
                self.parser.string()?;
                self.arguments(true)?;
            }
        }
        let operation = match meaning {
            Meaning::DebugRecord => return Ok(Read::DebugRecord),
            Meaning::Op(op) if op >= Op::OPAQUE => {
                let types = [ty]
                    .into_iter()
                    .chain(self.scratch.operands.iter().map(|&operand| self.function.ty(operand)));
                if let Some(known) = self.file.target_ops.iter().find(|known| known.op == op)
                    && !types.eq(known.signature.iter().copied())
                {
                    return Err(Error::new(self.start, "these are not the types of the target's intrinsic"));
                }
                Operation::new(op, ty)
            }
            Meaning::Op(op) => Operation::new(op, ty).with_flags(flags),
            Meaning::Flagged(op, flag) => {
                let is_set = self.scratch.operands.pop().and_then(|last| self.truth(last));
                let fault =
                    || Error::new(self.start, format!("`llvm.{op:?}` takes a value and a constant i1"));
                Operation::new(op, ty).with_flags(if is_set.ok_or_else(fault)? { flag } else { Flags::NONE })
            }
            Meaning::Trap => {
                self.scratch.operands.clear();
                Operation::new(Op::TRAP, ty)
            }
            Meaning::Intrinsic(_) => Operation::new(host::INTRINSIC, ty),
        };
        let value = self.function.create(operation, &self.scratch.operands, self.start);
        if let Meaning::Intrinsic(intrinsic) = meaning {
            self.function.set_intrinsic(value, intrinsic, &self.scratch.abis);
        }
        Ok(Read::Instruction(value))
    }

    fn truth(&self, value: Value) -> Option<bool> {
        self.function.constant_bits(value).filter(|_| self.function.ty(value) == Type::I1).map(|bit| bit == 1)
    }
}
