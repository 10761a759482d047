//! Random numbers, types, constants and signatures.

use crate::machines::Library;
use std::fmt;

#[derive(Clone, PartialEq)]
pub enum Type {
    Int(u32),
    Float(u32),
    /// The lanes, and the width of each.
    Vector(u32, u32),
    Struct(Vec<Type>),
    Array(u32, Box<Type>),
}

impl Type {
    pub fn members(&self) -> Vec<Type> {
        match self {
            Type::Struct(fields) => fields.clone(),
            Type::Array(length, element) => vec![(**element).clone(); *length as usize],
            _ => Vec::new(),
        }
    }

    /// An integer or a vector with as many lanes as this, each of `width` bits.
    pub fn with_width(&self, width: u32) -> Type {
        if let Type::Vector(lanes, _) = self { Type::Vector(*lanes, width) } else { Type::Int(width) }
    }

    pub fn width(&self) -> u32 {
        if let Type::Int(width) | Type::Float(width) | Type::Vector(_, width) = self { *width } else { 0 }
    }

    /// A constant integer, or a splat.
    pub fn literal(&self, bits: u128) -> String {
        let width = self.width();
        let number = (bits << (128 - width)) as i128 >> (128 - width);
        if let Type::Vector(..) = self { format!("splat (i{width} {number})") } else { number.to_string() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Int(width) => write!(f, "i{width}"),
            Type::Float(width) => f.write_str(if *width == 32 { "float" } else { "double" }),
            Type::Vector(lanes, width) => write!(f, "<{lanes} x i{width}>"),
            Type::Struct(fields) => write!(f, "{{ {} }}", list(fields.iter().map(Type::to_string))),
            Type::Array(length, element) => write!(f, "[{length} x {element}]"),
        }
    }
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

pub enum Parameter {
    /// With its attribute, if any.
    Value(Type, &'static str),
    /// A copy of this many words.
    Bytes(u32),
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Parameter::Value(ty, attribute) => write!(f, "{ty} {attribute}"),
            Parameter::Bytes(words) => write!(f, "ptr byval([{words} x i32]) align 4"),
        }
    }
}

pub struct Signature {
    pub result: Type,
    pub result_attribute: &'static str,
    pub parameters: Vec<Parameter>,
    /// What a variadic function reads from its list.
    pub unnamed: Vec<Type>,
}

impl Signature {
    pub fn header(&self, number: usize) -> String {
        let named = (0..).zip(&self.parameters).map(|(index, parameter)| format!("{parameter} %p{index}"));
        let rest = (!self.unnamed.is_empty()).then(|| "...".to_owned());
        format!("{} {} @f{number}({})", self.result_attribute, self.result, list(named.chain(rest)))
    }
}

pub struct Dice {
    state: u64,
    pub library: Library,
    /// Whether llc compiles part of the program.
    is_shared: bool,
}

impl Dice {
    pub fn new(seed: u64, library: Library) -> Dice {
        Dice { state: seed, library, is_shared: super::is_shared(seed) }
    }

    /// The high halves of two steps of Knuth's MMIX generator.
    fn bits(&mut self) -> u64 {
        let mut step = || {
            self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            self.state >> 32
        };
        step() | step() << 32
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.bits() % bound
    }

    pub fn one_in(&mut self, count: u64) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize].clone()
    }

    pub fn integer(&mut self) -> Type {
        let odd = 2 + self.below(126) as u32;
        Type::Int(self.pick(&[1, 8, 8, 16, 16, 32, 32, 32, 64, 64, 64, 128, odd, odd, 2 + odd % 30]))
    }

    /// An integer, if there are no floats.
    pub fn float(&mut self) -> Type {
        if self.library == Library::Bare { self.integer() } else { Type::Float(self.pick(&[32, 64])) }
    }

    pub fn vector(&mut self) -> Type {
        Type::Vector(self.pick(&[2, 3, 4]), self.pick(&[8, 16, 32, 64]))
    }

    fn scalar(&mut self) -> Type {
        match if self.one_in(4) { self.float() } else { self.integer() } {
            // No ABI says how these are passed, and llc 22 mixes up several of them on RV32.
            Type::Int(65..) if self.is_shared && self.library != Library::Hosted => Type::Int(64),
            Type::Int(65..128) if self.is_shared => Type::Int(128),
            ty => ty,
        }
    }

    pub fn any(&mut self) -> Type {
        if self.one_in(12) { self.vector() } else { self.passable() }
    }

    /// A type on whose passing compilers agree.
    fn passable(&mut self) -> Type {
        match self.below(14) {
            0 => Type::Struct((0..=self.below(3)).map(|_| self.passable()).collect()),
            1 => Type::Array(1 + self.below(4) as u32, Box::new(self.scalar())),
            _ => self.scalar(),
        }
    }

    /// A number that is often at an edge.
    pub fn number(&mut self, width: u32) -> u128 {
        let (bit, any) =
            (1u128 << self.below(width.into()), u128::from(self.bits()) << 64 | u128::from(self.bits()));
        let sign = 1 << (width - 1);
        self.pick(&[0, 1, u128::MAX, bit, bit - 1, !bit, sign, sign - 1, any % 40, any % 5000, any, any, any])
    }

    pub fn constant(&mut self, ty: &Type) -> String {
        let mut members =
            |types: Vec<Type>| list(types.iter().map(|ty| format!("{ty} {}", self.constant(ty))));
        match ty {
            Type::Struct(_) => format!("{{ {} }}", members(ty.members())),
            Type::Array(..) => format!("[{}]", members(ty.members())),
            Type::Vector(lanes, width) => format!("<{}>", members(vec![Type::Int(*width); *lanes as usize])),
            Type::Int(width) => ty.literal(self.number(*width)),
            Type::Float(width) => {
                let any = (self.bits() as i32 as f64) / self.pick(&[1.0, 7.0, 1e5, 1e12]);
                let value = self.pick(&[0.0, -0.0, 1.0, -2.5, 1e30, f64::INFINITY, any, any, any]);
                format!("0x{:016X}", if *width == 32 { f64::from(value as f32) } else { value }.to_bits())
            }
        }
    }

    fn with_attribute(&mut self) -> (Type, &'static str) {
        let ty = self.passable();
        let attribute =
            if matches!(ty, Type::Int(..=32)) { self.pick(&["", "zeroext", "signext"]) } else { "" };
        (ty, attribute)
    }

    pub fn signature(&mut self) -> Signature {
        let (result, result_attribute) = self.with_attribute();
        let count = self.pick(&[1, 2, 3, 5, 9, 20]);
        let parameter = |dice: &mut Dice| match (dice.one_in(15), dice.with_attribute()) {
            (true, _) => Parameter::Bytes(dice.pick(&[1, 3, 6, 40])),
            (false, (ty, attribute)) => Parameter::Value(ty, attribute),
        };
        let parameters = (0..count).map(|_| parameter(self)).collect();
        let double = if self.library == Library::Bare { Type::Int(64) } else { Type::Float(64) };
        let count = if self.one_in(4) { 1 + self.below(12) } else { 0 };
        let unnamed =
            (0..count).map(|_| self.pick(&[Type::Int(32), Type::Int(64), double.clone()])).collect();
        Signature { result, result_attribute, parameters, unnamed }
    }
}
