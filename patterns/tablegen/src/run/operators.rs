//! Applying operators: the dispatch, and those that take values of several kinds or look at the records.

use std::cmp::Ordering;
use std::fmt::Write;
use std::rc::Rc;

use super::{Context, Machine, Outcome, Stop};
use crate::program::{Expr, Operator};
use crate::types::Type;
use crate::{Bit, Diagnostic, RecordId, Span, Value};

impl Machine {
    /// The number of operands has been checked, and their types as far as they were known.
    pub(super) fn apply(
        &mut self,
        operator: Operator,
        operands: &[Rc<Expr>],
        ty: &Type,
        span: Span,
        context: Context,
    ) -> Outcome {
        if let Operator::Integer(operator) = operator {
            return self.arithmetic(operator, operands, span, context).map(Value::Int);
        }
        let mut values = Vec::with_capacity(operands.len());
        for operand in operands {
            values.push(self.evaluate(operand, context)?);
        }
        self.charge(4, span)?;
        self.apply_to_values(operator, values, ty, span)
    }

    fn apply_to_values(&mut self, operator: Operator, values: Vec<Value>, ty: &Type, span: Span) -> Outcome {
        let result = match operator {
            Operator::Integer(_) => unreachable!("arithmetic evaluates its own operands"),
            Operator::Compare(comparison) => {
                Value::Bit(self.compare(comparison, &values[0], &values[1], span)?)
            }
            Operator::Text(operator) => self.text_operator(operator, &values, span)?,
            Operator::List(operator) => self.list_operator(operator, values, span)?,
            Operator::Dag(operator) => self.dag_operator(operator, &values, ty, span)?,
            Operator::Cast => self.cast(&values[0], ty, span)?,
            Operator::Empty => Value::Int((self.size(&values[0], span)? == 0) as i64),
            Operator::Size => Value::Int(self.size(&values[0], span)? as i64),
            Operator::Exists => {
                let record = self.find_record(&values[0], span)?;
                self.passing_answers += record.is_none() as usize;
                Value::Int(record.is_some_and(|id| self.is_instance(id, ty)) as i64)
            }
            Operator::Initialized => Value::Int(!values[0].is_unset() as i64),
            Operator::Instances => self.instances_of(ty, values.first(), span)?,
            Operator::IsA if values[0].is_unset() => return Err(self.expected("a value", &values[0], span)),
            Operator::IsA => {
                self.charge(values[0].extent().size, span)?;
                Value::Int(self.is_of_type(&values[0], ty) as i64)
            }
            Operator::Repr => Value::String(self.repr(&values[0], span)?.into()),
            Operator::Subst => match &values[..] {
                [target, _, value] if target.as_str().is_some() && value.as_str().is_some() => {
                    self.replace(&values, span)?
                }
                [target @ Value::Record(_), replacement, value] if target == value => replacement.clone(),
                _ => values[2].clone(),
            },
        };
        self.admit(result, span)
    }

    fn size(&self, value: &Value, span: Span) -> Outcome<usize> {
        match value {
            Value::List(items) => Ok(items.len()),
            Value::Dag(dag) => Ok(dag.args.len()),
            _ => value
                .as_str()
                .map(str::len)
                .ok_or_else(|| self.expected("a list, a dag or a string", value, span)),
        }
    }

    fn cast(&mut self, value: &Value, ty: &Type, span: Span) -> Outcome {
        match (value, ty) {
            (Value::Record(id), Type::String) => Ok(Value::String(self.records[*id].name.clone())),
            (Value::Int(_) | Value::Bit(_) | Value::Bits(_), Type::String) => {
                Ok(Value::String(self.integer(value, span)?.to_string().into()))
            }
            (Value::String(_) | Value::Code(_), Type::Record(_)) => match self.find_record(value, span)? {
                Some(id) => self.convert(Value::Record(id), ty, span),
                None => Err(self.undefined_record(self.text(value, span)?, span)),
            },
            _ => self.convert(value.clone(), ty, span),
        }
    }

    /// A record may name itself while it is being built.
    fn find_record(&mut self, name: &Value, span: Span) -> Outcome<Option<RecordId>> {
        let name = self.text(name, span)?;
        self.charge(name.len() / 8, span)?;
        let own = || {
            self.building.first().map(|instance| instance.id).filter(|&id| *self.records[id].name == *name)
        };
        Ok(self.records.by_name.get(name).copied().or_else(own))
    }

    fn undefined_record(&self, name: &str, span: Span) -> Stop {
        let error = Diagnostic::error(format!("no record is named `{name}`")).at(span, "");
        let is_worth_a_search = self.attempts == 0 && self.failures == self.errors.len();
        let candidates = self.records.iter().take(if is_worth_a_search { usize::MAX } else { 0 });
        Stop::Undefined(error.suggest(name, candidates.map(|record| record.name())))
    }

    /// The records of a class whose names match a pattern, sorted by name.
    fn instances_of(&mut self, ty: &Type, pattern: Option<&Value>, span: Span) -> Outcome {
        self.passing_answers += 1;
        self.charge(2 * self.records.order.len(), span)?;
        let mut found = Vec::new();
        for id in self.records.order.clone() {
            if self.is_instance(id, ty) {
                let name = self.records[id].name.clone();
                if pattern.map_or(Ok(true), |pattern| self.matches(&name, pattern, span))? {
                    found.push((name, id));
                }
            }
        }
        self.charge(16 * found.len(), span)?;
        found.sort_by(|a, b| by_letters_and_numbers(a.0.as_bytes(), b.0.as_bytes()));
        Ok(Value::list(found.into_iter().map(|(_, id)| Value::Record(id)).collect()))
    }

    /// A value as TableGen prints it; a record with all its fields.
    pub(super) fn repr(&mut self, value: &Value, span: Span) -> Outcome<String> {
        let Value::Record(id) = *value else { return self.show(value, span) };
        let (record, template) = (self.records[id].clone(), self.templates[id.index()].clone());
        let mut text = format!("{} {{", record.name);
        if !record.superclasses.is_empty() {
            _ = write!(text, "\t// {}", record.superclasses.join(" "));
        }
        text.push('\n');
        let mut slots: Vec<_> = template.fields.iter().collect();
        slots.sort_by_key(|slot| !slot.definition.may_be_unresolved);
        for slot in slots {
            let (field, value) = (&slot.definition, self.member(id, slot.name, span)?);
            let keyword = if field.may_be_unresolved { "field " } else { "" };
            let ty = if value.as_code().is_some() { "code".into() } else { self.classes.show(&field.ty) };
            _ = writeln!(text, "  {keyword}{ty} {} = {};", field.name, self.show(&value, span)?);
        }
        Ok(text + "}\n")
    }

    fn show(&mut self, value: &Value, span: Span) -> Outcome<String> {
        self.reserve(self.printed_size(value), span)?;
        Ok(self.records.show(value))
    }

    /// Unlike a value's extent, this counts the names in it.
    fn printed_size(&self, value: &Value) -> usize {
        1 + match value {
            Value::Record(id) => self.records[*id].name.len() / 8,
            Value::List(items) => items.iter().map(|item| self.printed_size(item)).sum(),
            Value::Dag(dag) => (dag.args.iter().chain([&dag.operator]))
                .map(|part| {
                    self.printed_size(&part.value) + part.name.as_ref().map_or(0, |name| name.len() / 8)
                })
                .sum(),
            Value::Bits(bits) => bits
                .iter()
                .map(|bit| if let Bit::Of { field, .. } = bit { 1 + field.len() / 8 } else { 1 })
                .sum(),
            _ => value.extent().size,
        }
    }
}

/// The order of names in which `X2` comes before `X10`.
fn by_letters_and_numbers(a: &[u8], b: &[u8]) -> Ordering {
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let digits = |name: &[u8]| name[shared..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_in_number = shared > 0 && a[shared - 1].is_ascii_digit() || digits(a) > 0 && digits(b) > 0;
    let by_length = if is_in_number { digits(a).cmp(&digits(b)) } else { Ordering::Equal };
    by_length.then_with(|| a.cmp(b))
}
