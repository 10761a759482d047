//! Prints terms as SMT-LIB, in `QF_BV`, or `QF_UFBV` if anything is uninterpreted.

use std::collections::BTreeSet;

use super::{Definition, Op, Term, Terms};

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
                _ => format!("(define-fun {term} () (_ BitVec {width}) {})\n", self.body(definition)),
            };
        }
        text
    }

    fn function_name(&self, &Definition { op, width, operands, .. }: &Definition) -> Option<String> {
        match op {
            Op::Byte => Some("memory".into()),
            Op::Float(op) => Some(format!("float{op:?}_{}_{width}", self.width(operands[0]))),
            _ => None,
        }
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
