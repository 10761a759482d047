//! The choice of an instruction's reader, and the instructions that only compute.

use super::{Body, Read};
use crate::read::initializer::Members;
use crate::read::tokens::shown;
use crate::read::{Parser, unsupported};
use patsel_core::{Cond, Flags, Op, Type};
use patsel_ir::{Attributes, Error, PointerType, Result, Value, host};
use patsel_rewrite::Operation;
use smallvec::SmallVec;

#[inline]
fn binary_op(word: &[u8]) -> Option<Op> {
    Some(match word {
        b"add" => Op::ADD,
        b"sub" => Op::SUB,
        b"mul" => Op::MUL,
        b"udiv" => Op::UDIV,
        b"sdiv" => Op::SDIV,
        b"urem" => Op::UREM,
        b"srem" => Op::SREM,
        b"and" => Op::AND,
        b"or" => Op::OR,
        b"xor" => Op::XOR,
        b"shl" => Op::SHL,
        b"lshr" => Op::LSHR,
        b"ashr" => Op::ASHR,
        b"fadd" => Op::FADD,
        b"fsub" => Op::FSUB,
        b"fmul" => Op::FMUL,
        b"fdiv" => Op::FDIV,
        b"frem" => Op::FREM,
        _ => return None,
    })
}

#[inline]
fn cast_op(word: &[u8]) -> Option<Op> {
    Some(match word {
        b"trunc" => Op::TRUNC,
        b"zext" => Op::ZEXT,
        b"sext" => Op::SEXT,
        b"bitcast" => Op::BITCAST,
        b"fptrunc" => Op::FPTRUNC,
        b"fpext" => Op::FPEXT,
        b"fptosi" => Op::FPTOSI,
        b"fptoui" => Op::FPTOUI,
        b"sitofp" => Op::SITOFP,
        b"uitofp" => Op::UITOFP,
        b"ptrtoint" | b"ptrtoaddr" => host::PTR_TO_INT,
        b"inttoptr" => host::INT_TO_PTR,
        b"addrspacecast" => host::ADDRESS_SPACE_CAST,
        _ => return None,
    })
}

fn flag(word: &[u8]) -> Option<Flags> {
    match word {
        b"nuw" => Some(Flags::NUW),
        b"nsw" => Some(Flags::NSW),
        b"exact" => Some(Flags::EXACT),
        b"disjoint" => Some(Flags::DISJOINT),
        b"nneg" => Some(Flags::NNEG),
        b"samesign" => Some(Flags::SAMESIGN),
        b"fast" => Some(Flags::FAST),
        b"reassoc" => Some(Flags::REASSOC),
        b"nnan" => Some(Flags::NNAN),
        b"ninf" => Some(Flags::NINF),
        b"nsz" => Some(Flags::NSZ),
        b"arcp" => Some(Flags::ARCP),
        b"contract" => Some(Flags::CONTRACT),
        b"afn" => Some(Flags::AFN),
        _ => None,
    }
}

#[inline]
fn integer_condition(word: &[u8]) -> Option<Cond> {
    Cond::INTEGER.into_iter().zip(INTEGER_CONDITIONS).find(|(_, name)| *name == word).map(|(cond, _)| cond)
}

/// In the order of [`Cond::INTEGER`].
const INTEGER_CONDITIONS: [&[u8]; 10] =
    [b"eq", b"ne", b"ult", b"ule", b"ugt", b"uge", b"slt", b"sle", b"sgt", b"sge"];

fn float_condition(word: &[u8]) -> Option<Cond> {
    Cond::FLOAT.into_iter().find(|cond| cond.name().as_bytes() == word)
}

impl Body<'_, '_> {
    /// An instruction, from its opcode to its metadata.
    #[inline]
    pub(super) fn instruction(&mut self) -> Result<Read> {
        let (offset, word) = (self.parser.offset(), self.parser.peek_word());
        if word.is_empty() || self.parser.byte(self.parser.at + word.len()) == b':' {
            return Err(self.parser.expected("an instruction, or a terminator such as `br` or `ret`"));
        }
        self.parser.pass(word);
        let value = match word {
            b"load" => self.load(),
            b"store" => self.store(),
            b"getelementptr" => self.parser.skip_expression_flags().and_then(|()| self.gep()),
            b"br" => self.branch(),
            b"icmp" | b"fcmp" => self.compare(if word == b"icmp" { Op::ICMP } else { Op::FCMP }),
            b"phi" => self.phi(),
            b"call" => return self.call(Attributes::empty()),
            b"tail" | b"musttail" | b"notail" => return self.marked_call(word),
            b"select" => {
                let flags = self.flags();
                self.select(flags)
            }
            b"ret" => self.ret(),
            b"switch" => self.switch(),
            b"indirectbr" => self.indirect_branch(),
            b"unreachable" => Ok(self.create(Operation::new(host::UNREACHABLE, Type::VOID), &[])),
            b"alloca" => self.alloca(),
            b"freeze" => self.unary(Op::FREEZE),
            b"fneg" => self.unary(Op::FNEG),
            b"extractvalue" => self.member_access(host::EXTRACT_VALUE),
            b"insertvalue" => self.member_access(host::INSERT_VALUE),
            b"extractelement" => self.lane_access(Op::EXTRACTELEMENT),
            b"insertelement" => self.lane_access(Op::INSERTELEMENT),
            b"shufflevector" => return self.shuffle(),
            b"va_arg" => self.va_arg(),
            b"atomicrmw" => self.atomic_rmw(),
            b"cmpxchg" => self.cmpxchg(),
            b"fence" => self.fence(),
            _ if let Some(op) = binary_op(word) => self.binary(op),
            _ if let Some(op) = cast_op(word) => {
                let flags = self.flags();
                return self.cast(op, flags);
            }
            b"invoke" => return self.invoke(),
            b"landingpad" => self.landing_pad(),
            b"resume" => self.resume(),
            b"callbr" | b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                Err(unsupported(offset, format_args!("the instruction {}", shown(word))))
            }
            _ => Err(Error::new(offset, format!("unknown instruction {}", shown(word)))),
        };
        value.map(Read::Instruction)
    }

    /// An instruction written as a constant expression, with its operands in brackets. Its flags are dropped.
    pub(super) fn constant_instruction(&mut self) -> Result<Read> {
        let word = self.parser.word();
        self.parser.skip_expression_flags()?;
        self.flags();
        let cond = if word == b"icmp" { self.condition(Op::ICMP)? } else { Cond::FALSE };
        self.parser.expect(b'(')?;
        let read = match word {
            b"getelementptr" => Read::Instruction(self.gep()?),
            b"select" => Read::Instruction(self.select(Flags::NONE)?),
            _ if let Some(op) = cast_op(word) => self.cast(op, Flags::NONE)?,
            _ => {
                let operands = [self.typed_operand()?, self.next_typed_operand()?];
                let ty = self.function.ty(operands[0]);
                let (op, ty) = binary_op(word).map_or((Op::ICMP, truth_of(ty)), |op| (op, ty));
                Read::Instruction(self.create(Operation::new(op, ty).with_cond(cond), &operands))
            }
        };
        self.parser.expect(b')').map(|()| read)
    }

    /// Any flags. The verifier knows which operation may have which.
    #[inline]
    pub(super) fn flags(&mut self) -> Flags {
        let mut flags = Flags::NONE;
        while !matches!(self.parser.peek(), b'i' | b'p' | b'u' | b'v')
            && let Some(flag) = self.parser.keyword(flag)
        {
            flags |= flag;
        }
        flags
    }

    fn unary(&mut self, op: Op) -> Result<Value> {
        let (flags, operand) = (self.flags(), self.typed_operand()?);
        Ok(self.create(Operation::new(op, self.function.ty(operand)).with_flags(flags), &[operand]))
    }

    /// `type left, right`.
    #[inline]
    fn operand_pair(&mut self) -> Result<(Type, [Value; 2])> {
        let ty = self.parser.value_type()?;
        let left = self.operand(ty)?;
        self.parser.expect(b',')?;
        Ok((ty, [left, self.operand(ty)?]))
    }

    fn binary(&mut self, op: Op) -> Result<Value> {
        let (flags, (ty, operands)) = (self.flags(), self.operand_pair()?);
        Ok(self.create(Operation::new(op, ty).with_flags(flags), &operands))
    }

    #[inline]
    fn condition(&mut self, op: Op) -> Result<Cond> {
        let cond = if op == Op::ICMP {
            self.parser.keyword(integer_condition)
        } else {
            self.parser.keyword(float_condition)
        };
        cond.ok_or_else(|| self.parser.expected(format_args!("a condition of `{op:?}`")))
    }

    fn compare(&mut self, op: Op) -> Result<Value> {
        let (flags, cond, (ty, operands)) = (self.flags(), self.condition(op)?, self.operand_pair()?);
        Ok(self.create(Operation::new(op, truth_of(ty)).with_flags(flags).with_cond(cond), &operands))
    }

    fn cast(&mut self, op: Op, flags: Flags) -> Result<Read> {
        let operand = self.typed_operand()?;
        self.parser.expect_word("to")?;
        let ty = self.parser.value_type()?;
        // So that IR with typed pointers reads the same as without.
        if op == Op::BITCAST && ty == self.function.ty(operand) && self.function.op(operand) != Op::OPAQUE {
            return Ok(Read::Alias(operand));
        }
        Ok(Read::Instruction(self.create(Operation::new(op, ty).with_flags(flags), &[operand])))
    }

    fn select(&mut self, flags: Flags) -> Result<Value> {
        let operands = [self.typed_operand()?, self.next_typed_operand()?, self.next_typed_operand()?];
        let ty = self.function.ty(operands[1]);
        let is_whole = ty.vector_length().is_some() && self.function.ty(operands[0]) == Type::I1;
        let op = if is_whole { Op::SELECT_WHOLE } else { Op::SELECT };
        Ok(self.create(Operation::new(op, ty).with_flags(flags), &operands))
    }

    /// `extractvalue` or `insertvalue`.
    fn member_access(&mut self, op: Op) -> Result<Value> {
        let mut operands = SmallVec::<[Value; 2]>::from_elem(self.typed_operand()?, 1);
        if op == host::INSERT_VALUE {
            operands.push(self.next_typed_operand()?);
        }
        let whole = self.function.ty(operands[0]);
        let (mut member, mut path) = (whole, SmallVec::<[i64; 4]>::new());
        self.parser.expect(b',')?;
        while path.is_empty() || self.more() {
            let (offset, index) = (self.parser.offset(), self.parser.number::<u32>()?);
            let types = &self.parser.types;
            let absent = || Error::new(offset, format!("{} has no member {index}", types.brief(member)));
            member = types.member(member, index.into()).ok_or_else(absent)?.0;
            path.push(index.into());
        }
        let value =
            self.create(Operation::new(op, if op == host::INSERT_VALUE { whole } else { member }), &operands);
        self.function.set_numbers(value, &path);
        Ok(value)
    }

    /// `extractelement` or `insertelement`.
    fn lane_access(&mut self, op: Op) -> Result<Value> {
        let vector = self.typed_operand()?;
        let ty = self.function.ty(vector);
        if op == Op::EXTRACTELEMENT {
            let index = self.lane_index()?;
            return Ok(self.create(Operation::new(op, ty.scalar()), &[vector, index]));
        }
        let operands = [vector, self.next_typed_operand()?, self.lane_index()?];
        Ok(self.create(Operation::new(op, ty), &operands))
    }

    /// An index of any width, as an `i32`. One that loses bits gave poison, so any lane will do.
    fn lane_index(&mut self) -> Result<Value> {
        let index = self.next_typed_operand()?;
        let ty = self.function.ty(index);
        if ty == Type::I32 || !ty.is_int() || ty.is_vector() {
            return Ok(index);
        }
        if let Some(bits) = self.function.constant_bits(index) {
            return Ok(self.function.intern_constant(Type::I32, bits));
        }
        let cast = Operation::new(if ty.width() < 32 { Op::ZEXT } else { Op::TRUNC }, Type::I32);
        Ok(self.function.append(self.block, cast, &[index], self.start))
    }

    fn shuffle(&mut self) -> Result<Read> {
        let operands = [self.typed_operand()?, self.next_typed_operand()?];
        self.parser.expect(b',')?;
        let mask = self.shuffle_mask()?;
        let source = self.function.ty(operands[0]);
        if source.vector_length().is_none() {
            return Err(Error::new(
                self.start,
                format!("cannot shuffle {}", self.parser.types.brief(source)),
            ));
        }
        let ty = source.scalar().vector_of(mask.len() as u32);
        if mask.iter().all(|&lane| lane <= 0)
            && let (Op::INSERTELEMENT, &[_, scalar, index]) =
                (self.function.op(operands[0]), self.function.operands(operands[0]))
            && self.function.constant_bits(index) == Some(0)
        {
            return Ok(match self.function.constant_bits(scalar) {
                Some(bits) => Read::Alias(self.function.intern_constant(ty, bits)),
                None => Read::Instruction(self.create(Operation::new(Op::SPLAT_VECTOR, ty), &[scalar])),
            });
        }
        let value = self.create(Operation::new(host::SHUFFLE, ty), &operands);
        self.function.set_numbers(value, &mask);
        Ok(Read::Instruction(value))
    }

    fn shuffle_mask(&mut self) -> Result<Vec<i64>> {
        let parser = &mut self.parser;
        let (offset, ty) = (parser.offset(), parser.value_type()?);
        if !ty.is_vector() || ty.lane() != Type::I32 {
            return Err(Error::new(offset, "the mask of `shufflevector` must be a vector of i32"));
        }
        let lane = |parser: &mut Parser| match parser.peek_word() {
            b"zeroinitializer" if parser.eat_zero() => Ok(0),
            _ if parser.eat_zero() => Ok(-1),
            _ => parser.number::<u32>().map(i64::from),
        };
        let mut mask = Vec::new();
        if parser.open_splat(ty)? {
            mask.push(lane(parser)?);
            parser.expect(b')')?;
        } else if parser.peek() == b'<' {
            let mut lanes = Members::open(parser, ty)?;
            while lanes.next(parser)?.is_some() {
                mask.push(lane(parser)?);
            }
        } else {
            mask.push(lane(parser)?);
        }
        mask.resize(ty.lanes() as usize, mask[0]);
        Ok(mask)
    }
}

/// The type of a compare of `ty`.
#[inline]
fn truth_of(ty: Type) -> Type {
    ty.vector_length().map_or(Type::I1, |lanes| Type::I1.with_lanes(lanes))
}
