//! What the names in an expression mean.

use std::sync::Arc;

use patsel_meaning::{Code, Expr, ExprType, Name, Scope};
use patsel_tablegen::{Record, RecordId, Span, Value};

use super::fields::{Fields, error};
use super::vocabulary::Entity;
use super::{Context, Result};

/// Where a piece of code was written.
#[derive(Clone)]
pub(super) struct Place {
    /// Which of the pattern's name spaces it sees. A helper sees none.
    pub names: Option<usize>,
    /// Whose fields it sees.
    pub record: RecordId,
    /// For what it captured from TableGen's scope.
    pub code: Option<Arc<patsel_tablegen::Code>>,
}

impl PartialEq for Place {
    fn eq(&self, other: &Place) -> bool {
        let address = |place: &Place| place.code.as_ref().map(Arc::as_ptr);
        (self.names, self.record, address(self)) == (other.names, other.record, address(other))
    }
}

/// The names that a pattern or signature binds.
pub(super) trait Bindings {
    fn lookup(&self, space: usize, name: &str) -> Option<Name<Place>>;
    fn names(&self, space: usize) -> Vec<String>;
}

/// Bindings numbered by their places. Those with `false` have only widths and facts.
impl Bindings for Vec<(&str, bool)> {
    fn lookup(&self, _: usize, name: &str) -> Option<Name<Place>> {
        let at = self.iter().position(|(known, _)| *known == name)?;
        Some(if self[at].1 { Name::Binding(at as u32) } else { Name::RunTime(at as u32) })
    }

    fn names(&self, _: usize) -> Vec<String> {
        self.iter().map(|(name, _)| name.to_string()).collect()
    }
}

/// `value`, if it is text, as code that sees the name space `names` and the fields of `record`.
pub(super) fn code_of(
    value: &Value,
    span: Span,
    names: Option<usize>,
    record: RecordId,
) -> Option<Code<Place>> {
    let (text, span, code) = match value {
        Value::Code(code) => (code.text.clone(), code.span, Some(code.clone())),
        Value::String(text) => (text.clone(), span, None),
        _ => return None,
    };
    Some(Code { text, span, place: Place { names, record, code } })
}

/// The field `name` of `holder`, as code that sees the name space `names` and the fields of `record`.
pub(super) fn code_in(holder: &Record, name: &str, names: usize, record: &Record) -> Result<Code<Place>> {
    holder.read(name, "code", |value| code_of(value, holder.span_of(name), Some(names), record.id()))
}

impl Context<'_> {
    pub(super) fn expression(&self, code: &Code<Place>, bindings: &dyn Bindings) -> Result<Expr> {
        // Most fields keep their defaults, which are not worth a parse.
        match code.text.trim_ascii() {
            "true" => Ok(Expr::bool(true)),
            "false" => Ok(Expr::bool(false)),
            _ => Expr::parse(&code.text, code.span, code.place.clone(), &mut Lookup { cx: self, bindings }),
        }
    }

    pub(super) fn typed(
        &self,
        code: &Code<Place>,
        bindings: &dyn Bindings,
        wanted: ExprType,
    ) -> Result<Expr> {
        let expr = self.expression(code, bindings)?;
        if *expr.ty() != wanted {
            return Err(error(code.span, format!("expected {wanted}, found {}", expr.ty()), ""));
        }
        Ok(expr)
    }

    /// An expression that is also compiled to Rust.
    pub(super) fn computable(
        &self,
        code: &Code<Place>,
        bindings: &dyn Bindings,
        wanted: ExprType,
    ) -> Result<Expr> {
        let expr = self.typed(code, bindings, wanted)?;
        if expr.is_meaning_only() {
            return Err(error(code.span, "only a meaning may use lanes, floats, memory or jumps", ""));
        }
        Ok(expr)
    }

    /// The condition in a field, over constants with the given names.
    pub(super) fn test_in(&self, record: &Record, field: &str, constants: &[&str]) -> Result<Expr> {
        let bindings: Vec<_> = constants.iter().map(|name| (*name, true)).collect();
        self.computable(&code_in(record, field, 0, record)?, &bindings, ExprType::Bool)
    }

    /// An expression of the elaborator's own, in which `imm` is binding 0.
    pub(super) fn about_constant(&self, text: &str, record: &Record) -> Result<Expr> {
        let place = Place { names: Some(0), record: record.id(), code: None };
        self.expression(&Code { text: text.into(), span: record.span(), place }, &vec![("imm", true)])
    }

    /// What a TableGen value means in an expression at `place`.
    pub(super) fn name_of(&self, value: &Value, span: Span, place: &Place) -> Option<Name<Place>> {
        match value {
            Value::Bit(bit) => Some(Name::Bool(*bit)),
            Value::String(_) | Value::Code(_) => {
                code_of(value, span, place.names, place.record).map(Name::Code)
            }
            Value::Record(id) => match self.entity(value)? {
                Entity::Cond(cond) => Some(Name::Int(cond.to_bits().into())),
                Entity::Parameter(parameter) => Some(Name::Parameter(parameter.0)),
                Entity::Helper(parameters) => {
                    let body = self.records[*id].field("Body")?;
                    let body = code_of(&body.value, body.span, None, *id)?;
                    Some(Name::Helper { parameters: parameters.clone(), body })
                }
                _ => None,
            },
            Value::Bits(_) => Some(Name::Int((value.as_int()? as u64).into())),
            _ => Some(Name::Int(value.as_int()?.into())),
        }
    }
}

struct Lookup<'a> {
    cx: &'a Context<'a>,
    bindings: &'a dyn Bindings,
}

impl Scope for Lookup<'_> {
    type Place = Place;

    fn lookup(&mut self, place: &Place, name: &str) -> Option<Name<Place>> {
        let (cx, record) = (self.cx, &self.cx.records[place.record]);
        let of_field = |field: &patsel_tablegen::Field| cx.name_of(&field.value, field.span, place);
        let of_value = |value: &Value| cx.name_of(value, record.span(), place);
        (place.names.and_then(|space| self.bindings.lookup(space, name)))
            .or_else(|| of_field(record.field(name)?))
            .or_else(|| of_value(place.code.as_ref()?.capture(name)?))
            .or_else(|| of_field(record.template_argument(name)?))
            .or_else(|| of_value(&Value::Record(cx.records.get(name)?.id())))
    }

    fn names(&self, place: &Place) -> Vec<String> {
        let record = &self.cx.records[place.record];
        let fields = record.fields().iter().chain(record.template_arguments());
        let records = self.cx.records.iter().map(|record| (record.name(), Value::Record(record.id())));
        let others = fields.map(|field| (&*field.name, field.value.clone())).chain(records);
        let others = others.filter(|(_, value)| self.cx.name_of(value, record.span(), place).is_some());
        let mut names = place.names.map_or(Vec::new(), |space| self.bindings.names(space));
        names.extend(others.map(|(name, _)| name.to_owned()));
        names
    }
}
