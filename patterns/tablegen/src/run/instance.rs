//! Making a record from a template. Fields and locals are evaluated on demand, each at most once.

use std::rc::Rc;
use std::sync::Arc;

use super::{Context, Machine, Outcome, Stop, within};
use crate::names::Symbol;
use crate::program::{Arguments, Environment, Expr, ExprKind, Slot, Template};
use crate::record::{Cause, Expansion};
use crate::types::{ClassId, Type};
use crate::{Bit, Field, Record, RecordId, Span, Value, limits};

/// What making even an empty record costs.
const RECORD_STEPS: usize = 40;

#[derive(Clone)]
enum Cell {
    Waiting,
    Busy,
    Done(Value),
}

/// A record that is being built.
pub(super) struct Instance {
    pub id: RecordId,
    template: Rc<Template>,
    environment: Environment,
    /// The fields, then the locals.
    cells: Vec<Cell>,
}

/// All that is known of a record before it is built.
pub(super) struct Blueprint {
    pub name: Arc<str>,
    pub is_anonymous: bool,
    pub span: Span,
    pub expansion: Option<Arc<Expansion>>,
    pub template: Rc<Template>,
    pub environment: Environment,
}

impl Machine {
    /// Makes the record of a `def`. One with errors is still defined, so that its uses are not errors too.
    pub(super) fn define(&mut self, blueprint: Blueprint) -> Outcome<RecordId> {
        let id = self.begin(blueprint)?;
        let outcome = self.complete(true);
        self.building.pop();
        self.publish(id);
        outcome.map(|()| id)
    }

    /// The record that `Class<arguments>` stands for. Equal arguments give the same record.
    pub(super) fn instance(
        &mut self,
        class: ClassId,
        arguments: &Arguments,
        span: Span,
        context: Context,
    ) -> Outcome {
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            let value = argument.as_ref().map(|argument| self.evaluate(argument, context)).transpose()?;
            self.charge(value.as_ref().map_or(1, |value| value.extent().size), span)?;
            values.push(value);
        }
        let key = (class, values);
        if let Some(&id) = self.instances.get(&key) {
            return Ok(Value::Record(id));
        }
        within(limits::INSTANCE_DEPTH, self.building.len(), span)?;

        let mut template = Template::clone(&self.classes[class].template);
        (template.parents, template.ancestors, template.ancestor_names) = Default::default();
        self.derive(&mut template, class);
        for ((local, argument), value) in template.locals.iter_mut().zip(arguments).zip(&key.1) {
            if let (Some(argument), Some(value)) = (argument, value) {
                let span = self.origin(argument, context.instance, context.base);
                local.value = Expr::constant(value.clone(), argument.ty.clone(), span);
            }
        }
        let expansion = self.building.last().map(|owner| {
            let owner = &self.records[owner.id];
            let cause = Cause::Instance { owner: owner.name.clone() };
            Arc::new(Expansion { span: owner.span, cause, outer: owner.expansion.clone() })
        });
        let (name, template) = (self.anonymous_name(), Rc::new(template));
        let id =
            self.begin(Blueprint { name, is_anonymous: true, span, expansion, template, environment: None })?;
        let passing_answers = self.passing_answers;
        let outcome = self.complete(false);
        self.passing_answers = passing_answers;
        self.building.pop();
        outcome?;
        self.publish(id);
        self.instances.insert(key, id);
        Ok(Value::Record(id))
    }

    fn begin(&mut self, blueprint: Blueprint) -> Outcome<RecordId> {
        let Blueprint { name, is_anonymous, span, expansion, template, environment } = blueprint;
        within(limits::RECORDS, self.records.all.len() + 1, span)?;
        self.charge(RECORD_STEPS + 2 * template.size() + name.len() / 8, span)?;
        let id = RecordId(self.records.all.len() as u32);
        let superclasses = template.ancestor_names.clone();
        let (fields, arguments) = (Vec::new(), Vec::new());
        self.records.all.push(Record {
            id,
            name,
            is_anonymous,
            span,
            expansion,
            superclasses,
            fields,
            arguments,
            overridden: Vec::new(),
        });
        self.templates.push(template.clone());
        let cells = vec![Cell::Waiting; template.fields.len() + template.locals.len()];
        self.building.push(Instance { id, template, environment, cells });
        Ok(id)
    }

    fn publish(&mut self, id: RecordId) {
        self.records.by_name.insert(self.records[id].name.clone(), id);
        self.records.order.push(id);
    }

    /// Evaluates all of the innermost record. A `def` reports its errors and goes on; an instance
    /// hands the first to whoever asked for it.
    fn complete(&mut self, is_def: bool) -> Outcome<()> {
        let instance = self.building.len() - 1;
        let Instance { id, template, environment, .. } = &self.building[instance];
        let (id, template, environment) = (*id, template.clone(), environment.clone());

        let mut fields = Vec::with_capacity(template.fields.len());
        for slot in &template.fields {
            let (definition, index) = (&*slot.definition, fields.len());
            let may_be_unresolved = definition.may_be_unresolved;
            let (value, is_unresolved) = match self.field(instance, &template, index) {
                Ok(Value::Bits(bits)) if matches!(definition.ty, Type::Bit) => {
                    (Value::Unset, bits.contains(&Bit::Unresolved))
                }
                Ok(value) => (value, false),
                Err(Stop::Unresolved(cause)) if may_be_unresolved || !is_def => {
                    self.charge(16, definition.value.span)?;
                    self.unresolved.insert((id, index), cause);
                    (Value::Unset, true)
                }
                Err(stop) => {
                    let unresolved = format!("so the field `{}` cannot be resolved", definition.name);
                    let is_unresolved = matches!(stop, Stop::Unresolved(_));
                    let stop = if is_unresolved { stop.map(|error| error.note(unresolved)) } else { stop };
                    self.fail(id, stop, is_def)?;
                    (Value::Unset, true)
                }
            };
            let span = self.origin(&definition.value, instance, slot.base);
            fields.push(Field {
                name: definition.name.clone(),
                value,
                span,
                may_be_unresolved,
                is_unresolved,
            });
        }
        self.records.all[id.index()].fields = fields;

        for (check, base) in &template.checks {
            if let Err(stop) = self.check(check, Context { environment: &environment, instance, base: *base })
            {
                self.fail(id, stop, is_def)?;
            }
        }
        self.records.all[id.index()].arguments = self.template_arguments(instance, &template)?;

        for Slot { definition, base, .. } in &template.overridden {
            let context = Context { environment: &environment, instance, base: *base };
            // TableGen never looks at it, so it need not have a value.
            if let Some(value) = self.optional(|machine| machine.evaluate(&definition.value, context))? {
                let (name, span) = (definition.name.clone(), self.origin(&definition.value, instance, *base));
                let field = Field { name, value, span, may_be_unresolved: true, is_unresolved: false };
                self.records.all[id.index()].overridden.push(field);
            }
        }
        Ok(())
    }

    fn template_arguments(&mut self, instance: usize, template: &Template) -> Outcome<Vec<Field>> {
        let mut arguments = Vec::with_capacity(template.locals.len());
        for (index, local) in template.locals.iter().enumerate() {
            let Some(name) = local.parameter else { continue };
            // To TableGen, an argument that no field uses need not have a value.
            let value = self.optional(|machine| machine.local(instance, index))?;
            arguments.push(Field {
                name: self.names[name].clone(),
                is_unresolved: value.is_none(),
                value: value.unwrap_or(Value::Unset),
                span: self.origin(&local.value, instance, local.base),
                may_be_unresolved: true,
            });
        }
        Ok(arguments)
    }

    /// Says which record an error belongs to, and reports it or passes it on.
    fn fail(&mut self, id: RecordId, stop: Stop, is_def: bool) -> Outcome<()> {
        const MAX_LABELS: usize = 3;
        let record = &self.records[id];
        let stop = stop.map(|error| {
            // The chain of an instance has its owners already.
            if error.marks(record.span) || error.label_count() > MAX_LABELS {
                return error;
            }
            let which = if record.is_anonymous { "this record".into() } else { format!("`{}`", record.name) };
            error.label(record.span, format!("in {which}")).labels(record.chain(&self.records))
        });
        if is_def && !matches!(stop, Stop::Limit(_)) {
            self.report_stop(stop);
            return Ok(());
        }
        Err(stop)
    }

    /// The span of an expression, or of what was passed for it if it only names a template argument.
    fn origin<'a>(&'a self, mut expr: &'a Expr, instance: usize, mut base: usize) -> Span {
        for _ in 0..limits::NESTING.most {
            match &expr.kind {
                ExprKind::Convert(inner) => expr = inner,
                ExprKind::Local(index) => {
                    let local = &self.building[instance].template.locals[base + index];
                    (expr, base) = (&local.value, local.base);
                }
                _ => break,
            }
        }
        expr.span
    }

    pub(super) fn local(&mut self, instance: usize, index: usize) -> Outcome {
        let template = self.building[instance].template.clone();
        let local = &template.locals[index];
        if let ExprKind::Constant(value) = &local.value.kind {
            return Ok(value.clone());
        }
        self.remember(instance, template.fields.len() + index, local.value.span, |machine, environment| {
            machine.evaluate(&local.value, Context { environment, instance, base: local.base })
        })
    }

    fn field(&mut self, instance: usize, template: &Template, index: usize) -> Outcome {
        let slot = &template.fields[index];
        let definition = &*slot.definition;
        if let ExprKind::Constant(value) = &definition.value.kind
            && definition.patches.is_empty()
        {
            return Ok(value.clone());
        }
        self.remember(instance, index, definition.value.span, |machine, environment| {
            let context = Context { environment, instance, base: slot.base };
            match definition.ty {
                Type::Bits(width) => machine.bits_field(slot, width as usize, context),
                _ => match (machine.evaluate(&definition.value, context)?, &definition.ty) {
                    (list @ Value::List(_), Type::List(_)) => Ok(list),
                    (value, ty) => machine.convert(value, ty, definition.value.span),
                },
            }
        })
    }

    fn remember(
        &mut self,
        instance: usize,
        cell: usize,
        span: Span,
        compute: impl FnOnce(&mut Self, &Environment) -> Outcome,
    ) -> Outcome {
        let Instance { cells, environment, .. } = &mut self.building[instance];
        match &cells[cell] {
            Cell::Done(value) => return Ok(value.clone()),
            Cell::Busy => {
                return Err(Stop::unresolved(span, "this value depends on itself"));
            }
            Cell::Waiting => cells[cell] = Cell::Busy,
        }
        let environment = environment.clone();
        let outcome = compute(self, &environment);
        self.building[instance].cells[cell] = match &outcome {
            Ok(value) => Cell::Done(value.clone()),
            Err(_) => Cell::Waiting,
        };
        outcome
    }

    fn bits_field(&mut self, slot: &Slot, width: usize, context: Context) -> Outcome {
        let definition = &*slot.definition;
        let is_lenient = definition.may_be_unresolved;
        let whole = self.bits(&definition.value, width, is_lenient, context)?;
        if definition.patches.is_empty() {
            return Ok(Value::Bits(whole));
        }
        self.charge(width, definition.value.span)?;
        let mut bits = whole.to_vec();
        for patch in &definition.patches {
            let context = Context { base: slot.base.wrapping_add_signed(patch.base), ..context };
            self.charge(patch.bits.len(), patch.value.span)?;
            for (&index, bit) in
                patch.bits.iter().zip(&*self.bits(&patch.value, patch.bits.len(), is_lenient, context)?)
            {
                bits[index as usize] = bit.clone();
            }
        }
        Ok(Value::Bits(bits.into()))
    }

    /// A field of the record being built, by its bare name.
    pub(super) fn own_field(&mut self, name: Symbol, span: Span, instance: usize) -> Outcome {
        let template = self.building[instance].template.clone();
        let Some(index) = template.position(name) else {
            return Err(self.no_such_field(&template, name, span));
        };
        self.steps += index / 16;
        let definition = &template.fields[index].definition;
        if let Some(value) = self.loop_value(instance, &definition.name) {
            return self.convert(value, &definition.ty, span);
        }
        let of = |index| Bit::Of { field: definition.name.clone(), index };
        Ok(match self.field(instance, &template, index)? {
            Value::Unset if matches!(definition.ty, Type::Bit) => Value::Bits(Arc::new([of(None)])),
            Value::Unset => {
                let message = format!("the field `{}` is used, but is not set", definition.name);
                return Err(Stop::unresolved(span, message));
            }
            Value::Bits(bits) => {
                self.charge(bits.len(), span)?;
                let named = |(index, bit): (u32, &Bit)| {
                    if *bit == Bit::Unset { of(Some(index)) } else { bit.clone() }
                };
                Value::Bits(if bits.contains(&Bit::Unset) {
                    (0..).zip(&*bits).map(named).collect()
                } else {
                    bits
                })
            }
            value => value,
        })
    }

    /// TableGen substitutes a loop's variable by name, so it takes the place of a field of that name too.
    fn loop_value(&mut self, instance: usize, name: &Arc<str>) -> Option<Value> {
        let mut link = self.records[self.building[instance].id].expansion.as_deref();
        while let Some(Expansion { cause, outer, .. }) = link {
            self.steps += 1;
            match cause {
                Cause::Iteration { variable, value } if Arc::ptr_eq(variable, name) => {
                    return Some(value.clone());
                }
                Cause::Instance { .. } => break,
                _ => link = outer.as_deref(),
            }
        }
        None
    }

    /// `record.name`
    pub(super) fn member(&mut self, id: RecordId, name: Symbol, span: Span) -> Outcome {
        let template = self.template(id);
        let Some(index) = template.position(name) else {
            return Err(self.no_such_field(template, name, span));
        };
        self.steps += index / 16;
        match self.records[id].fields.get(index) {
            Some(field) if !field.is_unresolved => Ok(field.value.clone()),
            Some(_) => Err(match self.unresolved.get(&(id, index)) {
                Some(cause) if cause.label_count() > 0 => Stop::Unresolved(cause.clone()),
                Some(cause) => Stop::Unresolved(cause.clone().label(span, "needed here")),
                None => Stop::Reported,
            }),
            None => match self.building.iter().rposition(|instance| instance.id == id) {
                Some(instance) => self.field(instance, &self.templates[id.index()].clone(), index),
                None => Err(Stop::error(span, format!("`{}` could not be built", self.records[id].name))),
            },
        }
    }
}
