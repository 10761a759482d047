//! The words of an instruction that is spelled exactly as LLVM prints it.

use crate::read::tokens::{is_in_name, short_number};
use patsel_core::{Cond, Flags, Op, Type};
use patsel_ir::{Abi, Access, Align, Extension, PointerType, host};

/// Enough bytes that no place which fits in a `u8` needs a test before a word is read there.
const WINDOW: usize = 256 + 24;

/// With the few words around it, a name must leave the place within a `u8`.
const LONGEST_NAME: usize = 160;

/// The source from the start of an instruction, or of an argument. None that is known here is nearly as long as the window.
pub(super) struct Line<'s> {
    bytes: &'s [u8; WINDOW],
    start: usize,
    at: u8,
}

impl<'s> Line<'s> {
    #[inline(always)]
    pub fn new(source: &'s [u8], start: usize) -> Option<Self> {
        Some(Line { bytes: source.get(start..)?.first_chunk()?, start, at: 0 })
    }

    /// The place in the source.
    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.start + usize::from(self.at)
    }

    #[inline(always)]
    pub fn peek<const N: usize>(&self) -> [u8; N] {
        std::array::from_fn(|place| self.bytes[usize::from(self.at) + place])
    }

    #[inline(always)]
    pub fn eat<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let found = self.bytes[usize::from(self.at)..].starts_with(text);
        if found {
            self.at += N as u8;
        }
        found
    }

    #[inline(always)]
    pub fn expect<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        self.eat(text).then_some(())
    }

    #[inline(always)]
    pub fn number(&mut self) -> Option<u32> {
        let (number, length) = short_number(u64::from_le_bytes(self.peek()))?;
        self.at += length as u8;
        Some(number)
    }

    #[inline(always)]
    pub fn signed(&mut self) -> Option<i64> {
        let sign = if self.eat(b"-") { -1 } else { 1 };
        Some(sign * self.number().map(i64::from).or_else(|| self.long_number())?)
    }

    /// A number of up to 18 digits, such as a mask.
    #[inline(never)]
    fn long_number(&mut self) -> Option<i64> {
        let bytes: [u8; 19] = self.peek();
        let length = bytes.iter().position(|byte| !byte.is_ascii_digit()).filter(|&length| length > 0)?;
        self.at += length as u8;
        let number = bytes[..length].iter().fold(0, |number, digit| 10 * number + i64::from(digit - b'0'));
        (!is_in_name(bytes[length])).then_some(number)
    }

    /// The caller expects what must follow it.
    #[inline(always)]
    pub fn ty(&mut self) -> Option<Type> {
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
    pub fn condition(&mut self) -> Option<Cond> {
        let (cond, length) = match &self.peek() {
            b"eq " => (Cond::EQ, 2),
            b"ne " => (Cond::NE, 2),
            b"ult" => (Cond::ULT, 3),
            b"ugt" => (Cond::UGT, 3),
            b"slt" => (Cond::SLT, 3),
            b"sgt" => (Cond::SGT, 3),
            b"ule" => (Cond::ULE, 3),
            b"uge" => (Cond::UGE, 3),
            _ => return None,
        };
        self.at += length;
        Some(cond)
    }

    /// An operation on integers or a cast, with those flags that it may have and the blank after them.
    #[inline(always)]
    pub fn arithmetic(&mut self) -> Option<(Op, Flags)> {
        let (op, length) = match &self.peek() {
            b"add " => (Op::ADD, 4),
            b"sub " => (Op::SUB, 4),
            b"mul " => (Op::MUL, 4),
            b"and " => (Op::AND, 4),
            b"xor " => (Op::XOR, 4),
            [b'o', b'r', b' ', _] => (Op::OR, 3),
            b"shl " => (Op::SHL, 4),
            b"lshr" => (Op::LSHR, self.length_of(b"lshr ")?),
            b"ashr" => (Op::ASHR, self.length_of(b"ashr ")?),
            b"zext" => (Op::ZEXT, self.length_of(b"zext ")?),
            b"sext" => (Op::SEXT, self.length_of(b"sext ")?),
            b"trun" => (Op::TRUNC, self.length_of(b"trunc ")?),
            b"ptrt" => (host::PTR_TO_INT, self.length_of(b"ptrtoint ")?),
            _ => return None,
        };
        self.at += length;
        let flags = match op {
            Op::ADD | Op::SUB | Op::MUL | Op::SHL | Op::TRUNC => {
                self.flag(b"nuw ", Flags::NUW) | self.flag(b"nsw ", Flags::NSW)
            }
            Op::LSHR | Op::ASHR => self.flag(b"exact ", Flags::EXACT),
            Op::OR => self.flag(b"disjoint ", Flags::DISJOINT),
            Op::ZEXT => self.flag(b"nneg ", Flags::NNEG),
            _ => Flags::NONE,
        };
        Some((op, flags))
    }

    #[inline(always)]
    fn length_of<const N: usize>(&self, text: &[u8; N]) -> Option<u8> {
        (self.peek() == *text).then_some(N as u8)
    }

    #[inline(always)]
    pub fn flag<const N: usize>(&mut self, text: &[u8; N], flag: Flags) -> Flags {
        if self.eat(text) { flag } else { Flags::NONE }
    }

    /// The attributes of an argument or a result, each after a blank.
    #[inline(always)]
    pub fn abi(&mut self) -> Abi {
        self.eat(b" noundef");
        self.eat(b" nonnull");
        if self.eat(b" signext") {
            return Abi::extended(Extension::Sign);
        }
        Abi::extended(if self.eat(b" zeroext") { Extension::Zero } else { Extension::None })
    }

    /// The name of a global, after its `@`.
    #[inline(always)]
    pub fn name(&mut self) -> Option<&'s [u8]> {
        let rest = &self.bytes[usize::from(self.at)..];
        let name = &rest[..rest.iter().take(LONGEST_NAME).position(|&byte| !is_in_name(byte))?];
        self.at += name.len() as u8;
        name.first().is_some_and(|first| !first.is_ascii_digit()).then_some(name)
    }

    /// An alignment, and the metadata that mostly follows it.
    #[inline(always)]
    pub fn access(&mut self) -> Option<Access> {
        self.expect(b", align ")?;
        let [digit] = self.peek();
        let align = Align::new(u64::from(digit.wrapping_sub(b'0'))).filter(|_| digit <= b'8')?;
        self.at += 1;
        if self.eat(b", !tbaa !") {
            self.number()?;
        }
        Some(Access::plain(align))
    }

    /// The name of a block, and its place in the source.
    #[inline(always)]
    pub fn label(&mut self) -> Option<(u32, u32)> {
        self.expect(b"label %")?;
        let place = self.offset() as u32 - 1;
        Some((self.number()?, place))
    }
}
