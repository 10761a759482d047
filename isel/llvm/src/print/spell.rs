//! Values and arithmetic in LLVM's words.

use crate::intrinsics::GENERIC;
use crate::read::{Name, Transcript};
use patsel_core::{Flags, Op, Type};
use patsel_ir::host::signed;
use patsel_ir::{Block, Function, PointerType, Result, Value, host};
use std::collections::BTreeMap;
use std::ops::Range;

/// By the intrinsic's name.
pub(super) type Declarations = BTreeMap<String, String>;

pub(super) struct Speller<'a> {
    source: &'a [u8],
    function: &'a Function,
    transcript: &'a Transcript<'a>,
    declarations: &'a mut Declarations,
    /// By value.
    names: Vec<String>,
    /// No name in the source starts with this.
    prefix: String,
    fresh_count: usize,
    /// The instructions that must come before the one last spelt.
    steps: Vec<String>,
}

impl<'a> Speller<'a> {
    /// `text` is the function's whole definition.
    pub fn new(
        source: &'a [u8],
        text: Range<u32>,
        function: &'a Function,
        transcript: &'a Transcript<'a>,
        declarations: &'a mut Declarations,
    ) -> Self {
        let text = &source[text.start as usize..text.end as usize];
        let is_taken = |prefix: &str| {
            let mut places = memchr::memmem::find_iter(text, prefix.as_bytes());
            places
                .any(|place| place > 0 && (matches!(text[place - 1], b'%' | b'"') || text[place - 1] <= b' '))
        };
        let mut prefix = "t.".to_owned();
        while is_taken(&prefix) {
            prefix += &".".repeat(prefix.len());
        }
        let names = vec![String::new(); function.value_count()];
        let mut speller = Speller {
            source,
            function,
            transcript,
            declarations,
            names,
            prefix,
            fresh_count: 0,
            steps: Vec::new(),
        };
        speller.name_values();
        speller
    }

    /// Values keep their names. LLVM lets numbers skip, but not go back.
    fn name_values(&mut self) {
        let (function, original) = (self.function, &self.transcript.original);
        let instructions = function.blocks().flat_map(|block| function.instructions(block));
        let mut last_number = None;
        for value in function.arguments().iter().copied().chain(instructions) {
            let name = self.transcript.names.get(&value).filter(|name| match **name {
                Name::Text(_) => true,
                Name::Number(number) => {
                    let is_in_order =
                        Some(number) > last_number && function.block_of(value) == original.block_of(value);
                    last_number = if is_in_order { Some(number) } else { last_number };
                    is_in_order
                }
            });
            if function.ty(value) != Type::VOID {
                self.names[value.index()] = name.map_or_else(|| self.fresh_name(), |name| format!("%{name}"));
            }
        }
    }

    fn fresh_name(&mut self) -> String {
        self.fresh_count += 1;
        format!("%{}{}", self.prefix, self.fresh_count)
    }

    pub fn name(&self, value: Value) -> &str {
        &self.names[value.index()]
    }

    pub fn label(&self, block: Block) -> String {
        format!("%{}", self.transcript.blocks[block.index()])
    }

    /// Each flag that LLVM writes as a word, after a space.
    pub fn flags(&self, value: Value) -> String {
        let flags = self.function.flags(value) - (Flags::ZERO_POISON | Flags::MIN_POISON);
        flags.iter().flat_map(|(_, name)| [" ", name]).collect()
    }

    fn ty(&self, ty: Type) -> String {
        self.function.types.name(ty)
    }

    pub fn operand(&self, value: Value) -> Result<String> {
        let function = self.function;
        if let Some(bits) = function.constant_bits(value) {
            Ok(self.constant(function.ty(value), bits))
        } else if !self.name(value).is_empty() {
            Ok(self.name(value).to_owned())
        } else if function.op(value) == host::VECTOR {
            Ok(format!("<{}>", self.typed_list(function.operands(value))?))
        } else if let Some(text) = self.transcript.spellings.get(&value) {
            Ok(String::from_utf8_lossy(&self.source[text.start as usize..text.end as usize]).into_owned())
        } else {
            Err(self.unspeakable(value))
        }
    }

    fn typed(&self, value: Value) -> Result<String> {
        Ok(format!("{} {}", self.ty(self.function.ty(value)), self.operand(value)?))
    }

    fn typed_list(&self, values: &[Value]) -> Result<String> {
        Ok(values.iter().map(|&value| self.typed(value)).collect::<Result<Vec<_>>>()?.join(", "))
    }

    fn unspeakable(&self, value: Value) -> patsel_ir::Error {
        self.function.error(
            value,
            format!("LLVM IR has no way to write the operation `{:?}`", self.function.op(value)),
        )
    }

    fn constant(&self, ty: Type, bits: u128) -> String {
        match ty {
            _ if bits == 0 && (ty.is_aggregate() || ty.vector_length().is_some()) => {
                "zeroinitializer".to_owned()
            }
            _ if ty.vector_length().is_some() => {
                format!("splat ({} {})", self.ty(ty.scalar()), self.constant(ty.scalar(), bits))
            }
            _ if ty.is_pointer() && bits == 0 => "null".to_owned(),
            _ if ty.is_pointer() => format!("inttoptr (i64 {} to {})", bits as i64, self.ty(ty)),
            Type::I1 => (bits == 1).to_string(),
            Type::F16 => format!("0xH{bits:04X}"),
            Type::F32 => format!("0x{:016X}", float_as_double(bits as u32)),
            Type::F64 => format!("0x{bits:016X}"),
            Type::F80 => format!("0xK{bits:020X}"),
            Type::F128 => format!("0xL{:032X}", bits.rotate_left(64)),
            _ => signed(bits, ty).to_string(),
        }
    }

    pub fn take_steps(&mut self) -> Vec<String> {
        std::mem::take(&mut self.steps)
    }

    /// Adds a step, and gives the name of its result.
    fn step(&mut self, text: String) -> String {
        let name = self.fresh_name();
        self.steps.push(format!("{name} = {text}"));
        name
    }

    /// What follows `name =`. It may need [`Speller::take_steps`] before it.
    pub fn instruction(&mut self, value: Value) -> Result<String> {
        let function = self.function;
        let (op, operands, ty) = (function.op(value), function.operands(value), self.ty(function.ty(value)));
        let name = if op == Op::SELECT_WHOLE { "select" } else { host::name(op).unwrap_or_default() };
        let head = format!("{name}{}", self.flags(value));
        let successor = |index: usize| {
            function
                .block_of(value)
                .map(|block| self.label(function.successors(block)[index].block))
                .unwrap_or_default()
        };
        Ok(match (op, operands) {
            _ if let Some((_, stem)) = GENERIC.iter().find(|(known, _)| *known == op) => {
                self.generic_intrinsic(value, stem)?
            }
            (Op::MULHU | Op::MULHS, &[a, b]) => self.high_product(op, a, b)?,
            (Op::UADD_OVERFLOW | Op::USUB_OVERFLOW | Op::UMUL_OVERFLOW, _)
            | (Op::SADD_OVERFLOW | Op::SSUB_OVERFLOW | Op::SMUL_OVERFLOW, _) => self.overflow(value, name)?,
            (Op::SPLAT_VECTOR, &[lane]) => self.splat(function.ty(value), lane)?,
            (Op::PAIR | Op::LOW_HALF | Op::HIGH_HALF, _) => return Err(self.unspeakable(value)),
            (host::GEP, _) => self.gep(value)?,
            (Op::ICMP | Op::FCMP, &[a, b]) => {
                format!("{head} {} {}, {}", function.cond(value).name(), self.typed(a)?, self.operand(b)?)
            }
            (
                Op::FREEZE
                | Op::FNEG
                | Op::SELECT
                | Op::SELECT_WHOLE
                | Op::EXTRACTELEMENT
                | Op::INSERTELEMENT,
                _,
            ) => {
                format!("{head} {}", self.typed_list(operands)?)
            }
            (Op::LOAD | Op::STORE, _) => {
                let access = function.access(value);
                let volatile = if access.volatile { " volatile" } else { "" };
                let loaded = if op == Op::LOAD { format!(" {ty},") } else { String::new() };
                format!(
                    "{head}{volatile}{loaded} {}, align {}",
                    self.typed_list(operands)?,
                    access.align.bytes()
                )
            }
            (Op::BR, _) => format!("br label {}", successor(0)),
            (Op::BR_IF, &[condition]) => {
                format!("br {}, label {}, label {}", self.typed(condition)?, successor(0), successor(1))
            }
            (_, &[from])
                if host::is_arithmetic(op)
                    || matches!(op, host::PTR_TO_INT | host::INT_TO_PTR | host::ADDRESS_SPACE_CAST) =>
            {
                format!("{head} {} to {ty}", self.typed(from)?)
            }
            (_, &[a, b]) if host::is_arithmetic(op) => {
                format!("{head} {}, {}", self.typed(a)?, self.operand(b)?)
            }
            _ => return Err(self.unspeakable(value)),
        })
    }

    fn generic_intrinsic(&mut self, value: Value, stem: &str) -> Result<String> {
        let function = self.function;
        let (op, ty) = (function.op(value), function.ty(value));
        let mut name = format!("llvm.{stem}.{ty}");
        if matches!(op, Op::UCMP | Op::SCMP) {
            name += &format!(".{}", function.ty(function.operand(value, 0)));
        }
        let flag = matches!(op, Op::ABS | Op::CTLZ | Op::CTTZ).then(|| !function.flags(value).is_empty());
        self.call(value, &self.ty(ty), name, flag)
    }

    /// A call of an intrinsic on the operands of `value`, and perhaps a flag.
    fn call(&mut self, value: Value, result: &str, name: String, flag: Option<bool>) -> Result<String> {
        let operands = self.function.operands(value);
        let types = operands.iter().map(|&operand| self.function.ty(operand)).chain(flag.map(|_| Type::I1));
        let types = types.map(|ty| self.ty(ty)).collect::<Vec<_>>().join(", ");
        let flag = flag.map(|flag| format!(", i1 {flag}")).unwrap_or_default();
        let call =
            format!("call{} {result} @{name}({}{flag})", self.flags(value), self.typed_list(operands)?);
        let declaration = format!("declare {result} @{name}({types})");
        self.declarations.insert(name, declaration);
        Ok(call)
    }

    fn overflow(&mut self, value: Value, name: &str) -> Result<String> {
        let ty = self.function.ty(self.function.operand(value, 0));
        let pair = format!("{{ {}, {} }}", self.ty(ty), self.ty(self.function.ty(value)));
        let call = self.call(value, &pair, format!("llvm.{}.{ty}", name.replace('_', ".with.")), None)?;
        Ok(format!("extractvalue {pair} {}, 1", self.step(call)))
    }

    fn high_product(&mut self, op: Op, a: Value, b: Value) -> Result<String> {
        let ty = self.function.ty(a);
        let (width, extend) = (ty.width(), if op == Op::MULHU { "zext" } else { "sext" });
        // Written by hand, since twice the width may be more than a `Type` holds.
        let (wide, count) = match ty.vector_length() {
            Some(lanes) => (format!("<{lanes} x i{}>", 2 * width), format!("splat (i{} {width})", 2 * width)),
            None => (format!("i{}", 2 * width), width.to_string()),
        };
        let a = self.step(format!("{extend} {} to {wide}", self.typed(a)?));
        let b = self.step(format!("{extend} {} to {wide}", self.typed(b)?));
        let product = self.step(format!("mul {wide} {a}, {b}"));
        let high = self.step(format!("lshr {wide} {product}, {count}"));
        Ok(format!("trunc {wide} {high} to {}", self.ty(ty)))
    }

    fn splat(&mut self, ty: Type, lane: Value) -> Result<String> {
        let (vector, scalar, lanes) = (self.ty(ty), self.ty(ty.scalar()), ty.vector_length().unwrap_or(1));
        let mut typed = self.typed(lane)?;
        if self.function.ty(lane) != ty.scalar() {
            typed = format!("{scalar} {}", self.step(format!("trunc {typed} to {scalar}")));
        }
        let first = self.step(format!("insertelement {vector} poison, {typed}, i32 0"));
        Ok(format!("shufflevector {vector} {first}, {vector} poison, <{lanes} x i32> zeroinitializer"))
    }

    /// A `getelementptr` that was a constant expression, one index at a time.
    fn gep(&mut self, value: Value) -> Result<String> {
        let function = self.function;
        let (offset, strides) = function.offset_and_strides(value);
        let (mut ty, mut base) =
            (function.ty(function.operand(value, 0)), self.typed(function.operand(value, 0))?);
        for (&index, stride) in function.operands(value)[1..].iter().zip(strides) {
            let moved = self.step(format!("getelementptr [{stride} x i8], {base}, {}", self.typed(index)?));
            ty = if function.ty(index).is_vector() { function.ty(value) } else { ty };
            base = format!("{} {moved}", self.ty(ty));
        }
        let lanes = function.ty(value).vector_length();
        let offset_type = lanes.map_or(Type::I64, |lanes| Type::I64.with_lanes(lanes));
        Ok(format!(
            "getelementptr i8, {base}, {} {}",
            self.ty(offset_type),
            self.constant(offset_type, offset as u64 as u128)
        ))
    }
}

/// LLVM writes a float as the double of the same value. Converting a NaN in hardware could change its payload.
fn float_as_double(bits: u32) -> u64 {
    let float = f32::from_bits(bits);
    if float.is_nan() {
        u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
    } else {
        f64::from(float).to_bits()
    }
}
