//! Operations on numbers and vectors, each kept away from its poison.

use super::body::Body;
use super::types::{Type, list};
use crate::machines::Library;

impl Body<'_> {
    /// A new value of type `ty`.
    pub fn compute(&mut self, ty: &Type, depth: u32) -> String {
        let mut operand =
            || if depth > 0 && self.dice.one_in(2) { self.compute(ty, depth - 1) } else { self.value(ty) };
        let (a, b) = (operand(), operand());
        match ty {
            Type::Int(_) | Type::Vector(..) if !self.dice.one_in(8) => self.integer(ty, &a, &b),
            Type::Float(_) if !self.dice.one_in(8) => self.float(ty, &a, &b),
            _ => {
                let condition = self.condition();
                emit!(self, "select i1 {condition}, {ty} {a}, {ty} {b}")
            }
        }
    }

    pub fn condition(&mut self) -> String {
        let ty = if self.dice.one_in(4) { self.dice.float() } else { self.dice.integer() };
        let (a, b) = (self.value(&ty), self.value(&ty));
        if let Type::Int(_) = ty {
            return self.compare(&ty, &a, &b);
        }
        let perhaps_nan = emit!(self, "fdiv {ty} {a}, {b}");
        let (a, order) = (self.dice.pick(&[a, perhaps_nan]), self.dice.pick(&["o", "u"]));
        let cond =
            self.dice.pick(&["eq", "ne", "lt", "le", "gt", "ge", if order == "o" { "rd" } else { "no" }]);
        emit!(self, "fcmp {order}{cond} {ty} {a}, {b}")
    }

    fn compare(&mut self, ty: &Type, a: &str, b: &str) -> String {
        let cond = self.dice.pick(&["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]);
        emit!(self, "icmp {cond} {ty} {a}, {b}")
    }

    fn integer(&mut self, ty: &Type, a: &str, b: &str) -> String {
        let (width, sign) = (ty.width(), self.dice.pick(&["s", "u"]));
        let can_divide = width <= 64 || self.dice.library == Library::Hosted;
        match self.dice.below(14) {
            0 | 1 => {
                let amount = self.bounded(ty, b, width.into());
                emit!(self, "{} {ty} {a}, {amount}", self.dice.pick(&["shl", "lshr", "ashr"]))
            }
            2 if width > 2 && can_divide => {
                // Neither 0 nor -1.
                let even = emit!(self, "and {ty} {b}, {}", ty.literal(!1));
                let divisor = emit!(self, "or {ty} {even}, {}", ty.literal(2));
                emit!(self, "{sign}{} {ty} {a}, {divisor}", self.dice.pick(&["div", "rem"]))
            }
            3 => {
                let name = self.dice.pick(&["min", "max", "add.sat", "sub.sat"]);
                emit!(self, "call {ty} @llvm.{sign}{name}({ty} {a}, {ty} {b})")
            }
            4 if can_divide || width == 128 => {
                let amount = self.value(ty);
                let low = self.dice.pick(&[a, b]);
                emit!(
                    self,
                    "call {ty} @llvm.fsh{}({ty} {a}, {ty} {low}, {ty} {amount})",
                    self.dice.pick(&["l", "r"])
                )
            }
            5 => emit!(
                self,
                "call {ty} @llvm.{}({ty} {a}, i1 false)",
                self.dice.pick(&["ctlz", "cttz", "abs"])
            ),
            6 => {
                let name =
                    self.dice.pick(&["ctpop", if width % 16 == 0 { "bswap" } else { "ctpop" }, "bitreverse"]);
                emit!(self, "call {ty} @llvm.{name}({ty} {a})")
            }
            7 if width <= 64 => {
                let (name, flag) = (self.dice.pick(&["add", "sub", "mul"]), ty.with_width(1));
                let both = emit!(
                    self,
                    "call {{ {ty}, {flag} }} @llvm.{sign}{name}.with.overflow({ty} {a}, {ty} {b})"
                );
                let [value, overflowed] =
                    [0, 1].map(|at| emit!(self, "extractvalue {{ {ty}, {flag} }} {both}, {at}"));
                emit!(self, "select {flag} {overflowed}, {ty} {b}, {ty} {value}")
            }
            8 => {
                let holds = self.compare(ty, a, b);
                self.resize(&holds, &ty.with_width(1), ty)
            }
            9 => match *ty {
                Type::Vector(lanes, _) => {
                    let mask =
                        list((0..lanes).map(|_| format!("i32 {}", self.dice.below((2 * lanes).into()))));
                    emit!(self, "shufflevector {ty} {a}, {ty} {b}, <{lanes} x i32> <{mask}>")
                }
                _ => self.integer_from_another(ty),
            },
            _ => emit!(self, "{} {ty} {a}, {b}", self.dice.pick(&["add", "sub", "mul", "and", "or", "xor"])),
        }
    }

    /// A number below `bound`: a constant, or some bits of `value`.
    pub fn bounded(&mut self, ty: &Type, value: &str, bound: u64) -> String {
        match self.dice.one_in(2) {
            true => ty.literal(self.dice.below(bound).into()),
            false => emit!(self, "and {ty} {value}, {}", ty.literal((1 << bound.ilog2()) - 1)),
        }
    }

    fn integer_from_another(&mut self, ty: &Type) -> String {
        let source = if self.dice.one_in(2) { self.dice.float() } else { self.dice.vector() };
        let (value, is_hosted) = (self.value(&source), self.dice.library == Library::Hosted);
        let (width, integer) = match source {
            Type::Float(_) if is_hosted || ty.width() <= 32 => {
                let (sign, magnitude) =
                    (self.dice.pick(&["s", "u"]), emit!(self, "call {source} @llvm.fabs({source} {value})"));
                let limit = 2f64.powi(ty.width() as i32 - 1).to_bits();
                let fits = emit!(self, "fcmp olt {source} {magnitude}, 0x{limit:016X}");
                let safe = emit!(
                    self,
                    "select i1 {fits}, {source} {}, {source} 0.0",
                    if sign == "s" { &value } else { &magnitude }
                );
                (ty.width(), emit!(self, "fpto{sign}i {source} {safe} to {ty}"))
            }
            Type::Vector(lanes, width) if lanes * width <= 128 && self.dice.one_in(2) => {
                (lanes * width, emit!(self, "bitcast {source} {value} to i{}", lanes * width))
            }
            Type::Vector(lanes, width) => {
                let any = self.value(&Type::Int(32));
                let lane = self.bounded(&Type::Int(32), &any, lanes.into());
                (width, emit!(self, "extractelement {source} {value}, i32 {lane}"))
            }
            _ => return self.value(ty),
        };
        self.resize(&integer, &Type::Int(width), ty)
    }

    pub fn float_from_integer(&mut self, ty: &Type) -> String {
        let widest = if self.dice.library == Library::Hosted { 128 } else { 32 };
        let source = Type::Int(self.dice.integer().width().min(widest));
        let integer = self.value(&source);
        emit!(self, "{}itofp {source} {integer} to {ty}", self.dice.pick(&["s", "u"]))
    }

    fn float(&mut self, ty: &Type, a: &str, b: &str) -> String {
        let result = match self.dice.below(8) {
            0 => emit!(self, "call {ty} @llvm.{}({ty} {a})", self.dice.pick(&["fabs", "sqrt"])),
            1 => emit!(self, "call {ty} @llvm.copysign({ty} {a}, {ty} {b})"),
            2 => emit!(self, "fneg {ty} {a}"),
            3 => {
                let other = Type::Float(96 - ty.width());
                let (value, op) = (self.value(&other), if ty.width() == 64 { "fpext" } else { "fptrunc" });
                emit!(self, "{op} {other} {value} to {ty}")
            }
            _ => emit!(self, "{} {ty} {a}, {b}", self.dice.pick(&["fadd", "fsub", "fmul", "fdiv"])),
        };
        // Machines differ in the bits of a NaN.
        let is_nan = emit!(self, "fcmp uno {ty} {result}, 0.0");
        emit!(self, "select i1 {is_nan}, {ty} 1.5, {ty} {result}")
    }
}
