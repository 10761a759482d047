//! Conversions between types: checked on expressions, and carried out on values.

use std::rc::Rc;
use std::sync::Arc;

use super::{Machine, Outcome, Stop};
use crate::program::{Expr, ExprKind};
use crate::types::Type;
use crate::{Bit, Dag, Diagnostic, RecordId, Span, Value};

impl Machine {
    /// `expr` as a `ty`. `place` names what wants that, for the error.
    pub fn coerce(&mut self, expr: Rc<Expr>, ty: &Type, place: &dyn Fn(&Self) -> String) -> Rc<Expr> {
        let span = expr.span;
        let is_a = self.classes.is_a(&expr.ty, ty);
        // The static type of `!if(c, 0b1, 2)` does not tell which kind of number comes out. An integer that
        // has been passed off as `bits` keeps its value until a field takes it.
        if is_a && !(matches!(ty, Type::Bit | Type::Int) || ty.is_number() && expr.value().is_some()) {
            return expr;
        }
        if !is_a && !self.classes.converts(&expr.ty, ty) {
            let (wanted, found) = (self.classes.show(ty), self.describe(&expr));
            let error =
                Diagnostic::error(format!("{} must be of type `{wanted}`, but is {found}", place(self)));
            return self.give_up(Stop::Error(error.at(span, format!("expected `{wanted}`"))), span);
        }
        match &expr.kind {
            ExprKind::Constant(value) => match self.convert(value.clone(), ty, span) {
                Ok(value) => Expr::constant(value, ty.clone(), span),
                Err(stop) => self.give_up(stop, span),
            },
            ExprKind::Local(_) | ExprKind::Field(_) | ExprKind::Convert(_) if is_a => expr,
            _ => Expr::new(ExprKind::Convert(expr), ty.clone(), span),
        }
    }

    /// What an expression is, for a message about its type.
    pub fn describe(&self, expr: &Expr) -> String {
        let ty = self.classes.show(&expr.ty);
        match expr.value() {
            Some(Value::Record(id)) => format!("the record `{}`, of type `{ty}`", self.records[*id].name),
            _ => format!("of type `{ty}`"),
        }
    }

    /// A `bit` that is neither known nor plainly unset comes out as a `bits<1>`, which can say what it is.
    pub(super) fn convert(&mut self, value: Value, ty: &Type, span: Span) -> Outcome {
        match (&value, ty) {
            (Value::Unset, _)
            | (_, Type::Unknown)
            | (Value::Int(_), Type::Int)
            | (Value::Bit(_), Type::Bit)
            | (Value::String(_) | Value::Code(_), Type::String)
            | (Value::Dag(_), Type::Dag) => Ok(value),
            (Value::Bits(bits), Type::Bits(width)) if bits.len() == *width as usize => Ok(value),
            (Value::Bit(_) | Value::Bits(_), Type::Int) => self.integer(&value, span).map(Value::Int),
            (Value::Int(number @ (0 | 1)), Type::Bit) => Ok(Value::Bit(*number == 1)),
            (Value::Bits(bits), Type::Bit) if bits.len() == 1 => Ok(match bits[0] {
                Bit::Known(bit) => Value::Bit(bit),
                Bit::Unset => Value::Unset,
                _ => value,
            }),
            (Value::Bit(bit), Type::Bits(1)) => Ok(Value::Bits(Arc::new([Bit::Known(*bit)]))),
            (&Value::Int(number), &Type::Bits(width)) if fits(number, width) => {
                self.charge(width as usize, span)?;
                Ok(Value::Bits(low_bits(number, width as usize)))
            }
            (Value::Int(number), Type::Bit | Type::Bits(_)) => {
                Err(Stop::unresolved(span, format!("{number} does not fit in `{}`", self.classes.show(ty))))
            }
            (Value::List(items), Type::List(item)) => {
                self.charge(items.len(), span)?;
                let items = items.iter().map(|value| self.convert(value.clone(), item, span));
                let list = Value::list(items.collect::<Outcome<_>>()?);
                self.admit(list, span)
            }
            (Value::Record(id), Type::Record(_)) if self.is_instance(*id, ty) => Ok(value),
            _ => Err(self.expected(&format!("a value of type `{}`", self.classes.show(ty)), &value, span)),
        }
    }

    pub(super) fn is_instance(&self, record: RecordId, ty: &Type) -> bool {
        let template = self.template(record);
        match ty {
            Type::Record(classes) => {
                template.is_incomplete || classes.iter().all(|class| template.ancestors.contains(class))
            }
            _ => matches!(ty, Type::Unknown),
        }
    }

    /// Whether a value is of the kind that `ty` converts from.
    pub(super) fn is_of_type(&self, value: &Value, ty: &Type) -> bool {
        match (value, ty) {
            (Value::Int(_), _) => ty.is_number(),
            (Value::Bit(_), _) => self.classes.converts(&Type::Bit, ty),
            (Value::Bits(bits), _) => self.classes.converts(&Type::Bits(bits.len() as u32), ty),
            (Value::String(_) | Value::Code(_), Type::String) | (Value::Dag(_), Type::Dag) => true,
            (Value::List(items), Type::List(item)) => {
                items.iter().all(|value| value.is_unset() || self.is_of_type(value, item))
            }
            (Value::Record(id), _) => self.is_instance(*id, ty),
            _ => false,
        }
    }

    pub(super) fn integer(&self, value: &Value, span: Span) -> Outcome<i64> {
        match value.as_int() {
            Some(number) => Ok(number),
            None => Err(self.expected("an integer", value, span)),
        }
    }

    pub(super) fn text<'v>(&self, value: &'v Value, span: Span) -> Outcome<&'v str> {
        value.as_str().ok_or_else(|| self.expected("a string", value, span))
    }

    pub(super) fn items<'v>(&self, value: &'v Value, span: Span) -> Outcome<&'v [Value]> {
        value.as_list().ok_or_else(|| self.expected("a list", value, span))
    }

    pub(super) fn dag<'v>(&self, value: &'v Value, span: Span) -> Outcome<&'v Dag> {
        value.as_dag().map(|dag| &**dag).ok_or_else(|| self.expected("a dag", value, span))
    }
}

pub(super) fn low_bits(number: i64, width: usize) -> Arc<[Bit]> {
    (0..width).map(|index| Bit::Known(index < 64 && number >> index & 1 == 1)).collect()
}

/// As an unsigned or as a signed number.
fn fits(number: i64, width: u32) -> bool {
    width >= 64 || number >> width == 0 || (width > 0 && number >> (width - 1) == -1)
}
