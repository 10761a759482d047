//! Operators on dags.

use std::sync::Arc;

use super::{Machine, Outcome, Stop};
use crate::program::DagOperator;
use crate::types::Type;
use crate::{Argument, Dag, Span, Value};

impl Machine {
    pub(super) fn dag_operator(
        &mut self,
        operator: DagOperator,
        values: &[Value],
        ty: &Type,
        span: Span,
    ) -> Outcome {
        if operator == DagOperator::Build {
            return self.build_dag(values, span);
        }
        let dag = self.dag(&values[0], span)?;
        self.charge(dag.args.len(), span)?;
        let as_value = |name: &Option<Arc<str>>| name.clone().map_or(Value::Unset, Value::String);
        match operator {
            DagOperator::GetOp => self.convert(dag.operator.value.clone(), ty, span),
            DagOperator::GetOpName => Ok(as_value(&dag.operator.name)),
            DagOperator::GetName => Ok(as_value(&dag.args[self.argument_index(dag, &values[1], span)?].name)),
            DagOperator::GetArg => {
                let value = &dag.args[self.argument_index(dag, &values[1], span)?].value;
                self.charge(value.as_list().map_or(0, |_| value.extent().size), span)?;
                Ok(if self.is_of_type(value, ty) { value.clone() } else { Value::Unset })
            }
            _ => self.change_dag(operator, dag, &values[1..], span),
        }
    }

    fn change_dag(&mut self, change: DagOperator, dag: &Dag, values: &[Value], span: Span) -> Outcome {
        let (mut operator, mut args) = (dag.operator.clone(), dag.args.clone());
        match change {
            DagOperator::SetOp => (operator.value, operator.name) = (values[0].clone(), None),
            DagOperator::SetOpName => operator.name = self.name(&values[0], span)?,
            DagOperator::SetArg => {
                args[self.argument_index(dag, &values[0], span)?].value = values[1].clone()
            }
            DagOperator::SetName => {
                args[self.argument_index(dag, &values[0], span)?].name = self.name(&values[1], span)?
            }
            _ => {
                for other in values {
                    let other = self.dag(other, span)?;
                    self.reserve(other.args.len(), span)?;
                    self.unite(&mut operator, &other.operator, span)?;
                    args.extend_from_slice(&other.args);
                }
            }
        }
        Ok(Value::dag(span, operator, args))
    }

    /// The operator of a `!con`.
    fn unite(&self, operator: &mut Argument, other: &Argument, span: Span) -> Outcome<()> {
        if operator.value.is_unset() {
            operator.value = other.value.clone();
        } else if !other.value.is_unset() && operator.value != other.value {
            let (a, b) = (self.quote(&operator.value), self.quote(&other.value));
            return Err(Stop::error(span, format!("cannot join dags whose operators differ: {a} and {b}")));
        }
        operator.name = operator.name.take().or_else(|| other.name.clone());
        Ok(())
    }

    /// `!dag(operator, values, names)`, where either list may be `?`.
    fn build_dag(&mut self, operands: &[Value], span: Span) -> Outcome {
        let list = |operand: &'_ Value| {
            (!operand.is_unset()).then(|| self.items(operand, span).map(<[_]>::to_vec)).transpose()
        };
        let (values, names) = match (list(&operands[1])?, list(&operands[2])?) {
            (Some(values), Some(names)) if values.len() != names.len() => {
                return Err(Stop::error(
                    span,
                    format!("`!dag` has {} values but {} names", values.len(), names.len()),
                ));
            }
            (None, None) => return Err(self.expected("a list of values or of names", &Value::Unset, span)),
            (values, names) => (values.unwrap_or_default(), names.unwrap_or_default()),
        };
        let length = values.len().max(names.len());
        self.charge(3 * length, span)?;
        let args = (0..length).map(|index| {
            let value = values.get(index).cloned().unwrap_or(Value::Unset);
            Ok(Argument { value, name: self.name(names.get(index).unwrap_or(&Value::Unset), span)?, span })
        });
        let operator = Argument { value: operands[0].clone(), name: None, span };
        Ok(Value::dag(span, operator, args.collect::<Outcome<_>>()?))
    }

    fn name(&self, value: &Value, span: Span) -> Outcome<Option<Arc<str>>> {
        match value {
            Value::Unset => Ok(None),
            Value::String(name) => Ok(Some(name.clone())),
            Value::Code(code) => Ok(Some(code.text.clone())),
            _ => Err(self.expected("a string", value, span)),
        }
    }

    /// The argument that a number or a name stands for.
    fn argument_index(&self, dag: &Dag, key: &Value, span: Span) -> Outcome<usize> {
        let index = match key.as_str() {
            Some(name) => dag.args.iter().position(|argument| argument.name.as_deref() == Some(name)),
            None => usize::try_from(self.integer(key, span)?).ok().filter(|&index| index < dag.args.len()),
        };
        index.ok_or_else(|| Stop::error(span, format!("this dag has no argument {}", self.quote(key))))
    }
}
