//! Prints terms as SMT-LIB, in the theories of bit vectors and of floats.
//!
//! Memory is an uninterpreted function. So is `fmod`, since the theory has only IEEE 754's other remainder.

use std::collections::BTreeSet;

use super::{Definition, FloatFormat, FloatOp, Op, Term, Terms};

impl Terms {
    /// Declares or defines each term that `roots` depend on, as a bit vector named as the term prints.
    pub fn smt(&self, roots: &[Term]) -> String {
        let (mut text, mut declared) = (String::new(), BTreeSet::new());
        for term in self.cone(roots) {
            let definition @ Definition { op, width, operands, .. } = self.get(term);
            if let Some(name) = self.function_name(definition)
                && declared.insert(name.clone())
            {
                let sorts = format!("(_ BitVec {})", self.width(operands[0])).repeat(op.arity());
                text += &format!("(declare-fun {name} ({sorts}) (_ BitVec {width}))\n");
            }
            text += &match op {
                Op::Variable => format!("(declare-fun {term} () (_ BitVec {width}))\n"),
                Op::Float(op) if !matches!(op, FloatOp::Rem | FloatOp::ToInt) => {
                    self.arithmetic(term, *op, *width, *operands)
                }
                _ => format!("(define-fun {term} () (_ BitVec {width}) {})\n", self.body(definition)),
            };
        }
        text
    }

    fn function_name(&self, &Definition { op, width, .. }: &Definition) -> Option<String> {
        match op {
            Op::Byte => Some("memory".into()),
            Op::Float(FloatOp::Rem) => Some(format!("fmod{width}")),
            _ => None,
        }
    }

    /// `term` as a float of the theory.
    fn as_float(&self, term: Term) -> String {
        match self.get(term).op {
            Op::Float(op) if !matches!(op, FloatOp::Rem | FloatOp::ToInt) => format!("{term}f"),
            _ => format!("({} {term})", to_float(self.width(term))),
        }
    }

    /// The theory has no way from a float to its bits, so those are an unknown that converts to the float.
    fn arithmetic(&self, term: Term, op: FloatOp, width: u32, operands @ [a, ..]: [Term; 3]) -> String {
        let (format, convert) = (FloatFormat::of(width), to_float(width));
        let apply = |name: &str| {
            let operands = operands[..Op::Float(op).arity()].iter().map(|operand| self.as_float(*operand));
            format!("({name} RNE {})", operands.collect::<Vec<_>>().join(" "))
        };
        let float = match op {
            FloatOp::FromInt => {
                format!("({convert} RNE ((_ extract {} 0) {a}))", self.signed_bits(a).max(2) - 1)
            }
            FloatOp::Convert => apply(&convert),
            _ => apply(&format!("fp.{op:?}").to_lowercase()),
        };
        let (sort, nan) = (format!("{} {}", format.exponent, format.fraction + 1), format.canonical_nan());
        format!(
            "(define-fun {term}f () (_ FloatingPoint {sort}) {float})\n(declare-fun {term} () (_ BitVec {width}))\n\
             (assert (ite (fp.isNaN {term}f) (= {term} (_ bv{nan} {width})) (= ({convert} {term}) {term}f)))\n"
        )
    }

    /// The theory leaves the result open where it does not fit.
    fn to_int(&self, term: Term) -> String {
        let (float, format, width) =
            (self.as_float(term), FloatFormat::of(self.width(term)), FloatOp::INT_WIDTH);
        let exponent = super::mask(format.exponent - 1) + u128::from(FloatOp::SATURATION);
        let bound = (exponent << format.fraction).min(format.infinity());
        let bound = format!("({} (_ bv{bound} {}))", to_float(self.width(term)), self.width(term));
        let limit = format!("(_ bv{} {width})", ethnum::U256::ONE << FloatOp::SATURATION);
        format!(
            "(ite (fp.lt (fp.abs {float}) {bound}) ((_ fp.to_sbv {width}) RTZ {float}) \
             (ite (fp.isNaN {float}) (_ bv0 {width}) (ite (fp.isNegative {float}) (bvneg {limit}) {limit})))"
        )
    }

    fn body(&self, definition @ &Definition { op, width, operands, .. }: &Definition) -> String {
        let [a, b, c] = operands;
        let test = |name: &str| format!("(ite ({name} {a} {b}) #b1 #b0)");
        let bit = |index: u32| format!("((_ extract {index} {index}) {a})");
        let first_set = |position: fn(u32, u32) -> u32| {
            let cases = (0..width)
                .map(|count| format!("(ite (= {} #b1) (_ bv{count} {width}) ", bit(position(count, width))));
            format!("{}(_ bv{width} {width}){}", cases.collect::<String>(), ")".repeat(width as usize))
        };
        let name = match op {
            Op::Constant(index) => return format!("(_ bv{} {width})", self.values[index as usize]),
            Op::Eq => return test("="),
            Op::Ult => return test("bvult"),
            Op::Slt => return test("bvslt"),
            Op::Ite => return format!("(ite (= {a} #b1) {b} {c})"),
            Op::Float(FloatOp::ToInt) => return self.to_int(a),
            Op::Popcount => return popcount(a, 0, width, width),
            Op::LeadingZeros => return first_set(|count, width| width - 1 - count),
            Op::TrailingZeros => return first_set(|count, _| count),
            Op::Reverse => {
                return (1..width).fold(bit(0), |high, index| format!("(concat {high} {})", bit(index)));
            }
            Op::Extract(low) => format!("(_ extract {} {low})", low + width - 1),
            Op::SignExtend => format!("(_ sign_extend {})", width - self.width(a)),
            Op::Concat => "concat".into(),
            // The other operations have their SMT-LIB names.
            _ => self.function_name(definition).unwrap_or_else(|| format!("bv{op:?}").to_lowercase()),
        };
        format!(
            "({name}{})",
            operands[..op.arity()].iter().map(|operand| format!(" {operand}")).collect::<String>()
        )
    }
}

fn to_float(width: u32) -> String {
    let FloatFormat { exponent, fraction } = FloatFormat::of(width);
    format!("(_ to_fp {exponent} {})", fraction + 1)
}

/// Counts `count` bits of `term` from `low` up in a tree of the narrowest adders, as a `width`-bit number.
fn popcount(term: Term, low: u32, count: u32, width: u32) -> String {
    let (half, needed) = (count / 2, count.ilog2() + 1);
    let sum = match count {
        1 => format!("((_ extract {low} {low}) {term})"),
        _ => format!(
            "(bvadd {} {})",
            popcount(term, low, half, needed),
            popcount(term, low + half, count - half, needed)
        ),
    };
    format!("((_ zero_extend {}) {sum})", width - needed)
}
