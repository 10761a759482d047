//! Reads a record's fields. A file may leave one unset, or declare classes of its own under std's names,
//! so none is taken on trust.

use std::ops::RangeInclusive;

use patsel_core::Type;
use patsel_tablegen::{Dag, Diagnostic, Field, Record, Span, Value};

use super::vocabulary::Entity;
use super::{Context, Result};
use crate::model::ByMode;

pub(super) trait Fields {
    fn required(&self, name: &str) -> Result<&Field>;

    /// Where the field was set.
    fn span_of(&self, name: &str) -> Span;

    fn is_set(&self, name: &str) -> bool {
        self.required(name).is_ok_and(|field| !field.value.is_unset())
    }

    fn read<'a, T>(
        &'a self,
        name: &str,
        wanted: &str,
        get: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<T> {
        let field = self.required(name)?;
        get(&field.value).ok_or_else(|| {
            error(field.span, format!("`{name}` must be {wanted}"), format!("this is {}", field.value.kind()))
        })
    }

    fn int(&self, name: &str) -> Result<i64> {
        self.read(name, "an int", Value::as_int)
    }

    fn int_in(&self, name: &str, range: RangeInclusive<u32>) -> Result<u32> {
        let number = self.int(name)?;
        u32::try_from(number).ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let message = format!("`{name}` must be from {} to {}", range.start(), range.end());
            error(self.span_of(name), message, format!("this is {number}"))
        })
    }

    fn bit(&self, name: &str) -> Result<bool> {
        self.read(name, "a bit", Value::as_bool)
    }

    fn text(&self, name: &str) -> Result<&str> {
        self.read(name, "a string", Value::as_str)
    }

    /// A string in which the empty one means none.
    fn optional_text(&self, name: &str) -> Result<Option<String>> {
        Ok(Some(self.text(name)?).filter(|text| !text.is_empty()).map(str::to_owned))
    }

    /// Why it is believed without a proof, if its author has said.
    fn trusted(&self) -> Option<String>;

    /// The name of a Rust method, if one is given.
    fn method(&self, name: &str) -> Result<Option<String>> {
        let method = self.optional_text(name)?;
        let is_name = |text: &str| {
            text.starts_with(|first: char| first.is_ascii_alphabetic())
                && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        match method {
            Some(text) if !is_name(&text) => {
                Err(error(self.span_of(name), format!("`{name}` must be the name of a Rust method"), ""))
            }
            method => Ok(method),
        }
    }

    fn dag(&self, name: &str) -> Result<&Dag> {
        self.read(name, "a dag", |value| value.as_dag().map(|dag| &**dag))
    }

    fn list<'a, T>(
        &'a self,
        name: &str,
        wanted: &str,
        get: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Vec<T>> {
        let items = self.read(name, "a list", Value::as_list)?.iter().enumerate();
        let wrong = |at: usize| {
            error(
                self.span_of(name),
                format!("`{name}` must be a list of {wanted}"),
                format!("item {at} is not one"),
            )
        };
        items.map(|(at, item)| get(item).ok_or_else(|| wrong(at))).collect()
    }

    fn texts(&self, name: &str) -> Result<Vec<String>> {
        self.list(name, "strings", |item| item.as_str().map(str::to_owned))
    }
}

impl Fields for Record {
    fn required(&self, name: &str) -> Result<&Field> {
        self.field(name).ok_or_else(|| {
            error(self.span(), format!("`{}` has no field `{name}`", self.name()), "").help(
                "its class has the name of one of patsel's own; include \"std.pat\", or rename the class",
            )
        })
    }

    fn span_of(&self, name: &str) -> Span {
        self.field(name).map_or(self.span(), |field| field.span)
    }

    fn trusted(&self) -> Option<String> {
        let reason = self.later_field("Trusted")?.value.as_str()?.trim();
        (!reason.is_empty()).then(|| reason.to_owned())
    }
}

impl<'a> Context<'a> {
    pub(super) fn records_in(&self, record: &Record, name: &str) -> Result<Vec<&'a Record>> {
        record.list(name, "records", |item| item.as_record().map(|id| &self.records[id]))
    }

    pub(super) fn entity_in<T>(
        &self,
        record: &Record,
        name: &str,
        wanted: &str,
        get: impl FnOnce(&Entity) -> Option<T>,
    ) -> Result<T> {
        record.read(name, wanted, |value| self.entity(value).and_then(get))
    }

    pub(super) fn entities_in<T>(
        &self,
        record: &Record,
        name: &str,
        wanted: &str,
        get: impl Fn(&Entity) -> Option<T>,
    ) -> Result<Vec<T>> {
        record.list(name, wanted, |item| self.entity(item).and_then(&get))
    }

    pub(super) fn types_in(&self, record: &Record, name: &str) -> Result<Vec<ByMode<Type>>> {
        self.entities_in(record, name, "types", |entity| self.type_of(entity))
    }

    /// The type that an entity names, where it is not open.
    pub(super) fn type_of(&self, entity: &Entity) -> Option<ByMode<Type>> {
        match entity {
            Entity::Type(ty) => Some(ty.clone()),
            Entity::OpenType(crate::model::TypeKind::Pointer) => {
                Some(self.program.target.as_ref()?.pointer.clone())
            }
            _ => None,
        }
    }

    pub(super) fn in_every_mode<T: Clone>(&self, value: T) -> ByMode<T> {
        vec![value; self.program.subtargets.modes.len()].into()
    }
}

pub(super) fn error(span: Span, message: impl Into<String>, label: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message.into()).at(span, label.into())
}

/// "1 operand", "2 operands".
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
