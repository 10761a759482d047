//! Arithmetic, which wraps at 64 bits, and comparisons.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{Context, Machine, Outcome, Stop};
use crate::program::{Comparison, Expr, IntegerOperator};
use crate::{Span, Value};

impl Machine {
    pub(super) fn arithmetic(
        &mut self,
        operator: IntegerOperator,
        operands: &[Rc<Expr>],
        span: Span,
        context: Context,
    ) -> Outcome<i64> {
        let mut operand = |expr: &Expr| {
            let value = self.evaluate(expr, context)?;
            self.integer(&value, expr.span)
        };
        let mut result = operand(&operands[0])?;
        match operator {
            IntegerOperator::Not => return Ok((result == 0) as i64),
            IntegerOperator::LogTwo if result > 0 => return Ok(result.ilog2().into()),
            IntegerOperator::LogTwo => return Err(Stop::error(span, format!("{result} has no logarithm"))),
            _ => {}
        }
        for next in &operands[1..] {
            // What cannot change the result need not have a value.
            if matches!((operator, result), (IntegerOperator::And, 0) | (IntegerOperator::Or, -1)) {
                break;
            }
            result =
                combine(operator, result, operand(next)?).map_err(|message| Stop::error(span, message))?;
        }
        Ok(result)
    }

    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        a: &Value,
        b: &Value,
        span: Span,
    ) -> Outcome<bool> {
        let is_equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
        let order = match a {
            Value::Record(_) if !is_equality => return Err(self.expected("a number or a string", a, span)),
            Value::Record(a) => a.cmp(&b.as_record().ok_or_else(|| self.expected("a record", b, span))?),
            Value::String(_) | Value::Code(_) => {
                self.charge(a.extent().size / 8, span)?;
                self.text(a, span)?.cmp(self.text(b, span)?)
            }
            _ => self.integer(a, span)?.cmp(&self.integer(b, span)?),
        };
        Ok(match comparison {
            Comparison::Eq => order == Ordering::Equal,
            Comparison::Ne => order != Ordering::Equal,
            Comparison::Lt => order == Ordering::Less,
            Comparison::Ge => order != Ordering::Less,
            Comparison::Gt => order == Ordering::Greater,
            Comparison::Le => order != Ordering::Greater,
        })
    }
}

fn combine(operator: IntegerOperator, a: i64, b: i64) -> Result<i64, String> {
    use IntegerOperator::*;
    Ok(match operator {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        Div if b == 0 => return Err("division by zero".into()),
        Div => a.checked_div(b).ok_or("this division overflows")?,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl | Sra | Srl if !(0..64).contains(&b) => {
            return Err(format!("cannot shift by {b}: it must be 0 to 63"));
        }
        Shl => a << b,
        Sra => a >> b,
        Srl => (a as u64 >> b) as i64,
        Not | LogTwo => unreachable!("these take one operand"),
    })
}
