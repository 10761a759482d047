//! Evaluating expressions.

use std::rc::Rc;
use std::sync::Arc;

use super::convert::low_bits;
use super::{Context, Machine, Outcome, Stop};
use crate::program::{DagPart, Environment, Expr, ExprKind, Iteration, Thunk, VariableId};
use crate::types::Type;
use crate::{Argument, Bit, Dag, Span, Value, limits};

impl Machine {
    pub(super) fn evaluate(&mut self, expr: &Expr, context: Context) -> Outcome {
        if let ExprKind::Constant(value) = &expr.kind {
            self.steps += 1;
            return Ok(value.clone());
        }
        self.enter(expr.span)?;
        let outcome = self.compute(expr, context);
        self.depth -= 1;
        outcome
    }

    /// Counts a step and a level of recursion. The caller leaves the level.
    pub(super) fn enter(&mut self, span: Span) -> Outcome<()> {
        if self.depth >= limits::EVALUATION_DEPTH.most {
            return Err(Stop::Limit(limits::EVALUATION_DEPTH.exceeded(span)));
        }
        let outcome = self.charge(2, span);
        self.depth += matches!(outcome, Ok(())) as usize;
        outcome
    }

    fn compute(&mut self, expr: &Expr, context: Context) -> Outcome {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Constant(value) => Ok(value.clone()),
            ExprKind::Invalid => Err(Stop::Reported),
            ExprKind::Variable(variable) => self.variable(*variable, context.environment),
            ExprKind::Deferred(thunk) => self.force(thunk),
            ExprKind::Local(index) => self.local(context.instance, context.base + index),
            ExprKind::Field(name) => self.own_field(*name, span, context.instance),
            ExprKind::Itself => Ok(Value::Record(self.building[context.instance].id)),
            ExprKind::Member(record, name) => match self.evaluate(record, context)? {
                Value::Record(id) => self.member(id, *name, span),
                other => Err(self.expected("a record", &other, record.span)),
            },
            ExprKind::Convert(operand) => {
                let value = self.evaluate(operand, context)?;
                self.convert(value, &expr.ty, span)
            }
            ExprKind::Code { text, span, captures } => self.code(text, *span, captures, context),
            ExprKind::Dag(parts) => self.dag_literal(parts, span, context),
            ExprKind::Bits(parts) => self.bits_literal(parts, false, context).map(Value::Bits),
            ExprKind::SelectBits(operand, indices) => self.select_bits(operand, indices, context),
            ExprKind::Instance(class, arguments) => self.instance(*class, arguments, span, context),
            ExprKind::Choice(cases) => self.choose(cases, span, context),
            ExprKind::Map(iteration) => self.map(iteration, span, context),
            ExprKind::Filter(iteration) => self.filter(iteration, context),
            ExprKind::Fold { start, accumulator, iteration } => {
                self.fold_left(start, *accumulator, iteration, context)
            }
            ExprKind::Apply(operator, operands, ty) => self.apply(*operator, operands, ty, span, context),
        }
    }

    pub(super) fn holds(&mut self, condition: &Expr, context: Context) -> Outcome<bool> {
        let value = self.evaluate(condition, context)?;
        Ok(self.integer(&value, condition.span)? != 0)
    }

    fn variable(&mut self, variable: VariableId, mut environment: &Environment) -> Outcome {
        let mut distance = 0;
        while let Some(binding) = environment {
            if binding.variable == variable {
                self.steps += distance / 8;
                return self.force(&binding.thunk);
            }
            environment = &binding.outer;
            distance += 1;
        }
        unreachable!("a variable is bound only inside its scope")
    }

    fn force(&mut self, thunk: &Thunk) -> Outcome {
        match thunk {
            Thunk::Ready(value) => Ok(value.clone()),
            Thunk::Waiting { expr, environment, value: known } => {
                if let Some(value) = known.get() {
                    return Ok(value.clone());
                }
                let before = self.passing_answers;
                let value = self.evaluate(expr, Context::outside_records(environment))?;
                if self.passing_answers == before {
                    known.get_or_init(|| value.clone());
                }
                Ok(value)
            }
        }
    }

    fn code(
        &mut self,
        text: &Arc<str>,
        span: Span,
        captures: &[(Arc<str>, Rc<Expr>)],
        context: Context,
    ) -> Outcome {
        let mut values = Vec::with_capacity(captures.len());
        for (name, expr) in captures {
            // To TableGen this is only text, so a variable without a value is no error.
            let value = self.optional(|machine| machine.evaluate(expr, context))?;
            values.push((name.clone(), value.unwrap_or(Value::Unset)));
        }
        self.admit(Value::code(text.clone(), span, values), span)
    }

    fn dag_literal(&mut self, parts: &[DagPart], span: Span, context: Context) -> Outcome {
        let mut argument = |part: &DagPart| {
            Ok(Argument {
                value: self.evaluate(&part.value, context)?,
                name: part.name.clone(),
                span: part.span,
            })
        };
        let operator = argument(&parts[0])?;
        let mut args = Vec::with_capacity(parts.len() - 1);
        for part in &parts[1..] {
            args.push(argument(part)?);
        }
        self.admit(Value::dag(span, operator, args), span)
    }

    /// The bits of an expression of type `bits<width>`. If `is_lenient`, some may stay unresolved.
    pub(super) fn bits(
        &mut self,
        expr: &Expr,
        width: usize,
        is_lenient: bool,
        context: Context,
    ) -> Outcome<Arc<[Bit]>> {
        let filler = match &expr.kind {
            ExprKind::Bits(parts) => return self.bits_literal(parts, is_lenient, context),
            _ => match self.evaluate(expr, context) {
                Ok(Value::Unset) => Bit::Unset,
                // These have escaped conversion, and TableGen takes their low bits.
                Ok(Value::Int(number)) if matches!(expr.ty, Type::Bits(_)) => {
                    self.charge(width, expr.span)?;
                    return Ok(low_bits(number, width));
                }
                Ok(Value::Bits(bits)) if bits.len() > width => return Ok(bits[..width].into()),
                Ok(value) => match self.convert(value, &Type::Bits(width as u32), expr.span)? {
                    Value::Bits(bits) => return Ok(bits),
                    other => return Err(self.expected("bits", &other, expr.span)),
                },
                Err(Stop::Unresolved(_)) if is_lenient => Bit::Unresolved,
                Err(stop) => return Err(stop),
            },
        };
        self.charge(width, expr.span)?;
        Ok(vec![filler; width].into())
    }

    fn bits_literal(
        &mut self,
        parts: &[Rc<Expr>],
        is_lenient: bool,
        context: Context,
    ) -> Outcome<Arc<[Bit]>> {
        let mut bits = Vec::new();
        for part in parts.iter().rev() {
            let width = if let Type::Bits(width) = part.ty { width as usize } else { 1 };
            self.charge(width, part.span)?;
            bits.extend_from_slice(&self.bits(part, width, is_lenient, context)?);
        }
        Ok(bits.into())
    }

    fn select_bits(&mut self, operand: &Expr, indices: &[u32], context: Context) -> Outcome {
        let width = if let Type::Bits(width) = operand.ty { width as usize } else { 64 };
        let bits = self.bits(operand, width, false, context)?;
        self.charge(indices.len(), operand.span)?;
        Ok(Value::Bits(indices.iter().map(|&index| bits[index as usize].clone()).collect()))
    }

    fn choose(&mut self, cases: &[(Rc<Expr>, Rc<Expr>)], span: Span, context: Context) -> Outcome {
        for (condition, outcome) in cases {
            if self.holds(condition, context)? {
                return self.evaluate(outcome, context);
            }
        }
        Err(Stop::error(span, "no condition of this `!cond` is true"))
    }

    fn body(&mut self, iteration: &Iteration, item: &Value, context: Context) -> Outcome {
        self.charge(4, iteration.body.span)?;
        let environment = &Thunk::Ready(item.clone()).bind(iteration.variable, context.environment);
        self.evaluate(&iteration.body, Context { environment, ..context })
    }

    fn map(&mut self, iteration: &Iteration, span: Span, context: Context) -> Outcome {
        let sequence = self.evaluate(&iteration.sequence, context)?;
        if let Value::Dag(dag) = &sequence {
            return self.map_dag(iteration, dag, context);
        }
        let items = self.items(&sequence, iteration.sequence.span)?;
        let mut results = Vec::with_capacity(items.len());
        for item in items {
            results.push(self.body(iteration, item, context)?);
        }
        self.admit(Value::list(results), span)
    }

    /// Maps the operators and the leaves.
    fn map_dag(&mut self, iteration: &Iteration, dag: &Dag, context: Context) -> Outcome {
        let operator =
            Argument { value: self.body(iteration, &dag.operator.value, context)?, ..dag.operator.clone() };
        let mut args = dag.args.clone();
        for Argument { value, .. } in &mut args {
            self.enter(dag.span)?;
            let outcome = match &*value {
                Value::Dag(inner) => self.map_dag(iteration, inner, context),
                leaf => self.body(iteration, leaf, context),
            };
            self.depth -= 1;
            *value = outcome?;
        }
        self.admit(Value::dag(dag.span, operator, args), iteration.body.span)
    }

    fn filter(&mut self, iteration: &Iteration, context: Context) -> Outcome {
        let sequence = self.evaluate(&iteration.sequence, context)?;
        let mut kept = Vec::new();
        for item in self.items(&sequence, iteration.sequence.span)? {
            let verdict = self.body(iteration, item, context)?;
            if self.integer(&verdict, iteration.body.span)? != 0 {
                kept.push(item.clone());
            }
        }
        Ok(Value::list(kept))
    }

    fn fold_left(
        &mut self,
        start: &Expr,
        accumulator: VariableId,
        iteration: &Iteration,
        context: Context,
    ) -> Outcome {
        let mut result = self.evaluate(start, context)?;
        let sequence = self.evaluate(&iteration.sequence, context)?;
        for item in self.items(&sequence, iteration.sequence.span)? {
            let environment = &Thunk::Ready(result).bind(accumulator, context.environment);
            result = self.body(iteration, item, Context { environment, ..context })?;
        }
        Ok(result)
    }
}
