//! The text of a function as it grows, and the values that it can use.

use super::types::{Dice, Parameter, Signature, Type, list};

pub struct Body<'a> {
    pub dice: &'a mut Dice,
    pub callees: &'a [Signature],
    /// Those that dominate the place being written.
    pub values: Vec<(Type, String)>,
    /// The label of the block being written.
    pub block: String,
    allocas: String,
    text: String,
    names: u32,
}

impl<'a> Body<'a> {
    pub fn new(dice: &'a mut Dice, callees: &'a [Signature]) -> Self {
        let (values, allocas, text, names) = Default::default();
        Body { dice, callees, values, block: "entry".into(), allocas, text, names }
    }

    pub fn function(mut self, signature: &Signature) -> String {
        for (index, parameter) in signature.parameters.iter().enumerate() {
            match parameter {
                Parameter::Value(ty, _) => self.keep(ty, format!("%p{index}")),
                Parameter::Bytes(words) => {
                    let place = self.dice.below((*words).into());
                    let address = emit!(self, "getelementptr i32, ptr %p{index}, i32 {place}");
                    let word = emit!(self, "load i32, ptr {address}");
                    perform!(self, "store i32 7, ptr {address}");
                    self.keep(&Type::Int(32), word);
                }
            }
        }
        if !signature.unnamed.is_empty() {
            let list = self.alloca("[4 x i64]");
            perform!(self, "call void @llvm.va_start(ptr {list})");
            for ty in &signature.unnamed {
                let argument = emit!(self, "va_arg ptr {list}, {ty}");
                self.keep(ty, argument);
            }
            perform!(self, "call void @llvm.va_end(ptr {list})");
        }
        self.statements(14, 2);
        let result = self.value(&signature.result);
        perform!(self, "ret {} {result}", signature.result);
        self.finish()
    }

    pub fn main(mut self) -> String {
        for callee in 0..self.callees.len() {
            perform!(self, "store i64 0, ptr @hash");
            for _ in 0..2 {
                self.call(callee);
                self.values.clear();
            }
            let hash = emit!(self, "load i64, ptr @hash");
            perform!(self, "call void @show(i64 {hash})");
        }
        perform!(self, "ret i32 0");
        self.finish()
    }

    fn finish(self) -> String {
        format!("entry:\n{}{}", self.allocas, self.text)
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    pub fn line(&mut self, text: &str) {
        self.text += &format!("  {text}\n");
    }

    pub fn define(&mut self, text: &str) -> String {
        let name = format!("%{}", self.name());
        self.line(&format!("{name} = {text}"));
        name
    }

    pub fn start_block(&mut self, label: &str) {
        self.text += &format!("{label}:\n");
        self.block = label.into();
    }

    pub fn alloca(&mut self, ty: &str) -> String {
        let (name, align) = (self.name(), self.dice.pick(&[16, 16, 16, 16, 16, 16, 16, 64]));
        self.allocas += &format!("  %{name} = alloca {ty}, align {align}\n");
        format!("%{name}")
    }

    pub fn call(&mut self, callee: usize) {
        let signature = &self.callees[callee];
        let (mut types, mut arguments) = (Vec::new(), Vec::new());
        for parameter in &signature.parameters {
            let (ty, value) = match parameter {
                Parameter::Value(ty, _) => (ty.to_string(), self.value(ty)),
                Parameter::Bytes(_) => ("ptr".into(), self.address(160, 4)),
            };
            types.push(ty);
            arguments.push(format!("{parameter} {value}"));
        }
        arguments.extend(signature.unnamed.iter().map(|ty| format!("{ty} {}", self.value(ty))));
        types.extend((!signature.unnamed.is_empty()).then(|| "...".into()));
        let Signature { result, result_attribute, .. } = signature;
        let value =
            emit!(self, "call {result_attribute} {result} ({}) @f{callee}({})", list(types), list(arguments));
        self.keep(result, value);
    }

    /// Hashes a value, and lets later code use it.
    pub fn keep(&mut self, ty: &Type, value: String) {
        let word = self.digest(ty, &value);
        let old = emit!(self, "load i64, ptr @hash");
        let turned = emit!(self, "call i64 @llvm.fshl(i64 {old}, i64 {old}, i64 7)");
        let new = emit!(self, "add i64 {turned}, {word}");
        perform!(self, "store i64 {new}, ptr @hash");
        self.values.push((ty.clone(), value));
    }

    /// An `i64` that depends on every bit of `value`.
    fn digest(&mut self, ty: &Type, value: &str) -> String {
        let parts: Vec<(Type, String)> = match *ty {
            Type::Int(..=64) => return self.resize(value, ty, &Type::Int(64)),
            Type::Int(_) => {
                let halves = [value.into(), emit!(self, "lshr {ty} {value}, 64")];
                halves.map(|half| (Type::Int(64), emit!(self, "trunc {ty} {half} to i64"))).into()
            }
            Type::Float(width) => vec![(Type::Int(width), emit!(self, "bitcast {ty} {value} to i{width}"))],
            Type::Vector(lanes, width) => (0..lanes)
                .map(|lane| (Type::Int(width), emit!(self, "extractelement {ty} {value}, i32 {lane}")))
                .collect(),
            _ => (0..)
                .zip(ty.members())
                .map(|(at, member)| (member, emit!(self, "extractvalue {ty} {value}, {at}")))
                .collect(),
        };
        parts.iter().fold("0".into(), |sum, (ty, part)| {
            let (word, scaled) = (self.digest(ty, part), emit!(self, "mul i64 {sum}, 3"));
            emit!(self, "xor i64 {scaled}, {word}")
        })
    }

    pub fn resize(&mut self, value: &str, from: &Type, to: &Type) -> String {
        let op = if from.width() > to.width() { "trunc" } else { self.dice.pick(&["zext", "sext"]) };
        if from == to { value.into() } else { emit!(self, "{op} {from} {value} to {to}") }
    }

    /// A constant, an earlier value, or something made of earlier values.
    pub fn value(&mut self, ty: &Type) -> String {
        let of = |values: &[(Type, String)], is_wanted: &dyn Fn(&Type) -> bool| -> Vec<(Type, String)> {
            values.iter().filter(|(known, _)| is_wanted(known)).cloned().collect()
        };
        let (same, integers) = (
            of(&self.values, &|known| known == ty),
            of(&self.values, &|known| matches!(known, Type::Int(_))),
        );
        if integers.is_empty() || self.dice.one_in(5) {
            return self.dice.constant(ty);
        }
        if !same.is_empty() && !self.dice.one_in(4) {
            return self.dice.pick(&same).1;
        }
        match *ty {
            Type::Int(_) => {
                let (from, value) = self.dice.pick(&integers);
                self.resize(&value, &from, ty)
            }
            Type::Float(_) => self.float_from_integer(ty),
            Type::Vector(lanes, width) => (0..lanes).fold("zeroinitializer".into(), |vector, lane| {
                let scalar = self.value(&Type::Int(width));
                emit!(self, "insertelement {ty} {vector}, i{width} {scalar}, i32 {lane}")
            }),
            _ => (0..).zip(ty.members()).fold("poison".into(), |whole, (at, member)| {
                let value = self.value(&member);
                emit!(self, "insertvalue {ty} {whole}, {member} {value}, {at}")
            }),
        }
    }
}
