//! Building templates: inheriting, declaring and `let`. Mostly this is done once, when a statement is
//! bound; but what a `defm` adds to its records is known only when it runs.

use std::rc::Rc;
use std::sync::Arc;

use super::{Machine, Outcome, Stop, within};
use crate::names::{LATER, Symbol};
use crate::program::{Expr, FieldDefinition, Let, Local, Parent, Patch, Slot, Template};
use crate::types::{ClassId, Type};
use crate::{Bit, Diagnostic, Span, Value, limits};

impl Machine {
    pub fn inherit(&mut self, child: &mut Template, parent: &Parent) -> Outcome<()> {
        let Parent { class, span, arguments } = parent;
        if child.ancestors.contains(class) {
            let name = &self.classes[*class].name;
            return Err(Stop::error(*span, format!("this record already derives from `{name}`")));
        }
        let from = self.classes[*class].template.clone();
        let searches =
            (from.fields.len() * child.fields.len() + from.ancestors.len() * child.ancestors.len()) / 16;
        self.charge(from.size() + searches, *span)?;

        let base = child.locals.len();
        for (index, local) in from.locals.iter().enumerate() {
            child.locals.push(match arguments.get(index) {
                Some(Some(value)) => Local { parameter: local.parameter, value: value.clone(), base: 0 },
                _ => {
                    Local { parameter: local.parameter, value: local.value.clone(), base: base + local.base }
                }
            });
        }
        let may_clash = !child.fields.is_empty();
        for slot in &from.fields {
            let slot = Slot { name: slot.name, definition: slot.definition.clone(), base: base + slot.base };
            if may_clash { self.add_field(child, slot, *span)? } else { child.fields.push(slot) }
        }
        child
            .overridden
            .extend(from.overridden.iter().map(|slot| Slot { base: base + slot.base, ..slot.clone() }));
        child.checks.extend(from.checks.iter().map(|(check, offset)| (check.clone(), base + offset)));
        child.is_incomplete |= from.is_incomplete;
        self.derive(child, *class);
        within(limits::SUPERCLASSES, child.ancestors.len(), *span)
    }

    /// Makes `class` a parent of `child` as far as types go.
    pub(super) fn derive(&self, child: &mut Template, class: ClassId) {
        let known = child.ancestors.len();
        let names = Arc::make_mut(&mut child.ancestor_names);
        for &ancestor in self.classes[class].template.ancestors.iter().chain([&class]) {
            if known == 0 || !child.ancestors[..known].contains(&ancestor) {
                child.ancestors.push(ancestor);
                names.push(self.classes[ancestor].name.clone());
            }
        }
        child.parents.push(class);
    }

    /// Declares a field, and leaves it unset.
    pub fn declare(
        &mut self,
        template: &mut Template,
        name: Symbol,
        ty: Type,
        is_field: bool,
        span: Span,
    ) -> Outcome<()> {
        self.charge(template.fields.len() / 16, span)?;
        let value = self.field_value(Expr::constant(Value::Unset, Type::Unknown, span), &ty, name)?;
        let definition = FieldDefinition {
            name: self.names[name].clone(),
            ty,
            may_be_unresolved: is_field,
            value,
            patches: vec![],
        };
        self.add_field(template, Slot { name, definition: Rc::new(definition), base: 0 }, span)
    }

    /// A second declaration gives the field a new value, but not a new type.
    fn add_field(&mut self, template: &mut Template, mut new: Slot, span: Span) -> Outcome<()> {
        let Some(index) = template.position(new.name) else {
            template.fields.push(new);
            return within(limits::FIELDS, template.fields.len(), span);
        };
        let (old, later) = (&template.fields[index].definition, &new.definition);
        if old.ty != later.ty || old.may_be_unresolved != later.may_be_unresolved {
            let is_unset = later.value.value().is_some_and(Value::is_unset);
            let fits =
                old.ty == later.ty || later.patches.is_empty() && self.classes.converts(&later.ty, &old.ty);
            if !fits && !is_unset {
                let (name, old, later) =
                    (&old.name, self.classes.show(&old.ty), self.classes.show(&later.ty));
                return Err(Stop::error(
                    span,
                    format!("the field `{name}` is of type `{old}`, not `{later}`"),
                ));
            }
            let value = if is_unset {
                Expr::constant(Value::Unset, Type::Unknown, span)
            } else {
                later.value.clone()
            };
            let value = self.field_value(value, &old.ty, new.name)?;
            new.definition =
                Rc::new(FieldDefinition { value, patches: later.patches.clone(), ..(**old).clone() });
        }
        template.fields[index] = new;
        Ok(())
    }

    /// Applies a `let ... in` that encloses the record.
    pub fn apply_outer_let(&mut self, template: &mut Template, binding: &Let) -> Outcome<()> {
        if self.watched_fields.contains(&&*self.names[binding.name]) {
            template.keep_overridden(binding.name);
        }
        self.apply_let(template, binding)
    }

    /// Applies a `let` in the record's body. It is meant to replace a class's value, but hardly an enclosing `let`'s.
    pub fn apply_inner_let(&mut self, template: &mut Template, binding: &Let) -> Outcome<()> {
        if template.overridden.iter().any(|slot| slot.name == binding.name) {
            template.keep_overridden(binding.name);
        }
        self.apply_let(template, binding)
    }

    fn apply_let(&mut self, template: &mut Template, binding: &Let) -> Outcome<()> {
        let Let { name, span, .. } = *binding;
        self.charge(1 + template.fields.len() / 16, span)?;
        let later = || template.position(self.names.find(&format!("{}{LATER}", self.names[name]))?);
        let Some(index) = template.position(name).or_else(later) else {
            return Err(self.no_such_field(template, name, span));
        };
        let slot = &mut template.fields[index];
        let old = &*slot.definition;
        let (value, patches) = match &binding.bits {
            None => {
                slot.base = 0;
                (self.field_value(binding.value.clone(), &old.ty, name)?, Vec::new())
            }
            Some(bits) => {
                self.check_bit_range(old, bits, span)?;
                let place = |_: &Self| format!("this part of `{}`", old.name);
                let value = self.coerce(binding.value.clone(), &Type::Bits(bits.len() as u32), &place);
                let patch = Patch { bits: bits.clone(), value, base: -(slot.base as isize) };
                (old.value.clone(), old.patches.iter().cloned().chain([patch]).collect())
            }
        };
        let (name, ty, may_be_unresolved) = (old.name.clone(), old.ty.clone(), old.may_be_unresolved);
        slot.definition = Rc::new(FieldDefinition { name, ty, may_be_unresolved, value, patches });
        Ok(())
    }

    fn check_bit_range(&mut self, field: &FieldDefinition, bits: &[u32], span: Span) -> Outcome<()> {
        self.charge(field.patches.len() + bits.len(), span)?;
        let (name, mut sorted) = (&field.name, bits.to_vec());
        sorted.sort_unstable();
        let complaint = match (&field.ty, sorted.last()) {
            (Type::Bits(width), Some(bit)) if bit >= width => {
                format!("`{name}` has no bit {bit}: it has {width} bits")
            }
            (Type::Bits(_), _) => match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                Some(pair) => format!("bit {} of `{name}` is set twice", pair[0]),
                None => return Ok(()),
            },
            (other, _) => {
                format!("`{name}` is of type `{}`, which has no bits to set", self.classes.show(other))
            }
        };
        Err(Stop::error(span, complaint))
    }

    /// `value` as the value of a field. In a `bits` field, `?` is that many unset bits.
    fn field_value(&mut self, value: Rc<Expr>, ty: &Type, name: Symbol) -> Outcome<Rc<Expr>> {
        Ok(match (&value.value(), ty) {
            (Some(Value::Unset), Type::Bits(width)) => {
                self.charge(*width as usize, value.span)?;
                Expr::constant(Value::Bits(vec![Bit::Unset; *width as usize].into()), ty.clone(), value.span)
            }
            (Some(Value::Unset), _) => value,
            _ => self.coerce(value, ty, &|machine| format!("the field `{}`", machine.names[name])),
        })
    }

    pub fn no_such_field(&self, template: &Template, name: Symbol, span: Span) -> Stop {
        if template.is_incomplete {
            return Stop::Reported;
        }
        let name = &self.names[name];
        let fields = template.fields.iter().map(|slot| slot.definition.name.trim_end_matches(LATER));
        Stop::Error(Diagnostic::error(format!("unknown field `{name}`")).at(span, "").suggest(name, fields))
    }
}

impl Template {
    fn keep_overridden(&mut self, name: Symbol) {
        self.overridden.extend(self.position(name).map(|index| self.fields[index].clone()));
    }

    /// What copying it or making a record of it costs.
    pub(super) fn size(&self) -> usize {
        1 + self.fields.len()
            + self.overridden.len()
            + self.locals.len()
            + self.checks.len()
            + self.ancestors.len()
    }
}
