//! Operators on lists.

use super::{Machine, Outcome, Stop};
use crate::program::ListOperator;
use crate::{Span, Value};

impl Machine {
    pub(super) fn list_operator(
        &mut self,
        operator: ListOperator,
        values: Vec<Value>,
        span: Span,
    ) -> Outcome {
        let items = match operator {
            ListOperator::Build => values,
            ListOperator::Concat => self.concatenate(&values, span)?,
            ListOperator::Flatten => match self.items(&values[0], span)? {
                lists if lists.iter().any(|list| list.as_list().is_some()) => {
                    self.concatenate(lists, span)?
                }
                _ => return Ok(values[0].clone()),
            },
            ListOperator::Head | ListOperator::Tail => {
                let Some((head, tail)) = self.items(&values[0], span)?.split_first() else {
                    return Err(Stop::error(span, "an empty list has no head and no tail"));
                };
                if operator == ListOperator::Head {
                    return Ok(head.clone());
                }
                self.reserve(tail.len(), span)?;
                tail.to_vec()
            }
            ListOperator::Item => return self.item(&values[0], &values[1], span),
            ListOperator::Slice => {
                let indices = self.items(&values[1], span)?;
                self.reserve(indices.len(), span)?;
                indices.iter().map(|index| self.item(&values[0], index, span)).collect::<Outcome<_>>()?
            }
            ListOperator::Inclusive => {
                let (first, last) = (self.integer(&values[0], span)?, self.integer(&values[1], span)?);
                let step = if first <= last { 1 } else { -1 };
                self.count(first, i128::from(last) + i128::from(step), step, span)?
            }
            ListOperator::Range => self.range(&values, span)?,
            ListOperator::Remove => {
                let (items, unwanted) = (self.items(&values[0], span)?, self.items(&values[1], span)?);
                self.charge(values[0].extent().size * (1 + unwanted.len()), span)?;
                items
                    .iter()
                    .filter(|item| !unwanted.iter().any(|other| are_equal(item, other)))
                    .cloned()
                    .collect()
            }
            ListOperator::Splat => {
                let count = usize::try_from(self.integer(&values[1], span)?)
                    .map_err(|_| self.expected("a count that is not negative", &values[1], span))?;
                self.reserve(count, span)?;
                vec![values[0].clone(); count]
            }
        };
        Ok(Value::list(items))
    }

    fn concatenate(&mut self, lists: &[Value], span: Span) -> Outcome<Vec<Value>> {
        let mut all = Vec::new();
        for list in lists {
            let items = self.items(list, span)?;
            self.reserve(1 + items.len(), span)?;
            all.extend_from_slice(items);
        }
        Ok(all)
    }

    fn item(&self, list: &Value, index: &Value, span: Span) -> Outcome {
        let (items, index) = (self.items(list, span)?, self.integer(index, span)?);
        let item = usize::try_from(index).ok().and_then(|index| items.get(index)).cloned();
        item.ok_or_else(|| {
            Stop::unresolved(span, format!("a list of length {} has no item {index}", items.len()))
        })
    }

    fn range(&mut self, values: &[Value], span: Span) -> Outcome<Vec<Value>> {
        let integer = |value| self.integer(value, span);
        let (start, end, step) = match values {
            [Value::List(items)] => (0, items.len() as i64, 1),
            [end] => (0, integer(end)?, 1),
            [start, end] => (integer(start)?, integer(end)?, 1),
            _ => (integer(&values[0])?, integer(&values[1])?, integer(&values[2])?),
        };
        if step == 0 {
            return Err(Stop::error(span, "the step of a range cannot be 0"));
        }
        self.count(start, end.into(), step, span)
    }

    /// From `start` to just before `end`.
    fn count(&mut self, start: i64, end: i128, step: i64, span: Span) -> Outcome<Vec<Value>> {
        let distance = (end - i128::from(start)) * i128::from(step.signum());
        let length = (distance.max(0) as u128).div_ceil(step.unsigned_abs().into());
        self.reserve(usize::try_from(length).unwrap_or(usize::MAX), span)?;
        Ok((0..length as i64).map(|index| Value::Int(start.wrapping_add(index.wrapping_mul(step)))).collect())
    }
}

/// As `!eq` sees it: lists and dags are never equal.
fn are_equal(a: &Value, b: &Value) -> bool {
    match a {
        Value::Record(_) => a == b,
        Value::String(_) | Value::Code(_) => a.as_str() == b.as_str(),
        _ => a.as_int().is_some_and(|a| Some(a) == b.as_int()),
    }
}
