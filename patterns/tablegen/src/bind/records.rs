//! Classes, multiclasses, `def` and `defm`.

use std::rc::Rc;

use super::values::Mode;
use super::{Binder, Identity, OpenRecord};
use crate::names::{LATER, Symbol};
use crate::program::{
    Arguments, Defm, Expr, ExprKind, Let, Local, Multiclass, Operator, Parameter, Parent, Statement,
    Template, TextOperator,
};
use crate::run::{Machine, Outcome};
use crate::syntax::{Node, Rule};
use crate::types::Type;
use crate::{Diagnostic, Span, Value};

/// What becomes of a template argument that is not of its parameter's type.
#[derive(Clone, Copy)]
pub(super) enum Passing {
    Converted,
    /// To a multiclass's parent. `llvm-tblgen` does not check these, and LLVM's own targets rely on that.
    AsWritten,
}

impl Binder<'_> {
    pub(super) fn class(&mut self, node: Node) {
        let mut children = node.children();
        let (name, parameters) = (children.required(), children.required());
        let (parents, body) = (children.required(), children.required());
        if self.aliases.contains_key(&name.symbol()) {
            return self
                .error(name.head(), format!("the type `{}` is already defined", self.text(name.symbol())));
        }
        let Machine { classes, names, .. } = &mut *self.machine;
        let id = *(self.classes.entry(name.symbol()))
            .or_insert_with(|| classes.declare(names[name.symbol()].clone(), name.head()));
        // `class A;` only declares it.
        let Template { fields, locals, parents: earlier_parents, .. } = &*classes[id].template;
        if !(fields.is_empty() && locals.is_empty() && earlier_parents.is_empty()) {
            let first = classes[id].span;
            return self.redefined("class", name, first);
        }
        classes[id].span = name.head();

        let template = self.record(Identity::Class(id), |binder| {
            let own_name = ExprKind::Apply(
                Operator::Cast,
                vec![Expr::new(ExprKind::Itself, Type::any_record(), name.head())],
                Type::String,
            );
            binder.declare(binder.name_symbol, own_name, Type::String, name.head());
            let parameters = binder.parameters(parameters, ExprKind::Local);
            binder.open_template().locals.extend(parameters.iter().map(|parameter| Local {
                parameter: Some(parameter.name),
                value: parameter.default.clone().unwrap_or_else(|| Expr::invalid(parameter.span)),
                base: 0,
            }));
            binder.machine.classes[id].parameters = parameters;
            binder.parents(parents);
            // The body may use the class as a type, and needs its ancestors for that.
            binder.machine.classes[id].template = Rc::new(binder.open_template().clone());
            binder.body(body);
        });
        self.machine.classes[id].template = Rc::new(template);
    }

    pub(super) fn def(&mut self, node: Node) {
        let mut children = node.children();
        let written_name = children.optional(Rule::record_name);
        let (parents, body) = (children.required(), children.required());
        let span = written_name.map_or(node.head(), |name| node.head().to(name.span()));
        let given_name = written_name.and_then(|name| self.record_name(name));
        let is_anonymous = given_name.is_none();
        let name = given_name.unwrap_or_else(|| self.anonymous_name(span));
        let template = self.record(Identity::Def(self.own_name.is_none().then(|| name.clone())), |binder| {
            binder.parents(parents);
            binder.body(body);
        });
        self.emit(Statement::Def { name, is_anonymous, span, template: Rc::new(template) });
    }

    pub(super) fn multiclass(&mut self, node: Node) {
        let mut children = node.children();
        let (name, written_parameters, parents) =
            (children.required(), children.required(), children.required());
        if let Some(first) = self.multiclasses.get(&name.symbol()) {
            return self.redefined("multiclass", name, first.span);
        }
        if parents.children().is_empty() && children.clone().all(|block| block.children().is_empty()) {
            self.error(name.head(), "a multiclass must define something");
        }
        let (span, first_variable) = (name.head(), self.fresh_variable());
        self.variable_count += written_parameters.children().count() as u32;
        let mut parameters: Rc<[Parameter]> = Rc::new([]);
        let body = self.postpone(|binder| {
            let own_name =
                binder.declare(binder.name_symbol, ExprKind::Variable(first_variable), Type::String, span);
            own_name.depends_on_name = true;
            let own_name = own_name.meaning.clone();
            binder.own_name = Some(own_name.clone());
            parameters = binder.parameters(written_parameters, |index| {
                ExprKind::Variable(first_variable + 1 + index as u32)
            });
            for parent in parents.children() {
                let multiclasses =
                    binder.multiclass_reference(parent, Passing::AsWritten).into_iter().collect();
                let (name, span) = (own_name.clone(), parent.head());
                binder.emit(Statement::Defm(Defm {
                    name,
                    span,
                    multiclasses,
                    parents: vec![],
                    lets: vec![],
                }));
            }
            if let Some(block) = children.next() {
                binder.scoped(|binder| binder.statements(block));
            }
        });
        self.own_name = None;
        let text = self.machine.names[name.symbol()].clone();
        self.multiclasses.insert(
            name.symbol(),
            Rc::new(Multiclass { name: text, span, parameters, first_variable, body }),
        );
    }

    pub(super) fn defm(&mut self, node: Node) {
        let mut children = node.children();
        let written_name = children.optional(Rule::record_name);
        let span = written_name.map_or(node.head(), |name| node.head().to(name.span()));
        let name = written_name.and_then(|name| self.record_name(name)).unwrap_or_else(|| {
            let name = self.anonymous_name(span);
            self.prefixed(name)
        });
        let references = children.required().children();
        if references.is_empty() {
            return self.error(span, "expected `:` and a multiclass after this");
        }
        let (mut multiclasses, mut parents, mut has_reached_classes) = (Vec::new(), Vec::new(), false);
        for (index, reference) in references.enumerate() {
            has_reached_classes |= index > 0 && self.classes.contains_key(&reference.symbol());
            if has_reached_classes {
                parents.extend(self.parent(reference));
            } else {
                multiclasses.extend(self.multiclass_reference(reference, Passing::Converted));
            }
        }
        let cost = self.machine.charge(self.lets.len(), span);
        self.machine.reported(cost);
        self.emit(Statement::Defm(Defm { name, span, multiclasses, parents, lets: self.lets.clone() }));
    }

    fn multiclass_reference(&mut self, node: Node, passing: Passing) -> Option<(Rc<Multiclass>, Arguments)> {
        let Some(multiclass) = self.multiclasses.get(&node.symbol()).cloned() else {
            let text = self.text(node.symbol());
            let error = Diagnostic::error(format!("unknown multiclass `{text}`")).at(node.head(), "");
            let error = if self.classes.contains_key(&node.symbol()) {
                error.help(format!("`{text}` is a class, which `def` takes"))
            } else {
                error.suggest(text, self.multiclasses.keys().map(|&name| self.text(name)))
            };
            self.machine.report(error);
            return None;
        };
        let arguments = self.arguments(node, &multiclass.parameters, passing);
        Some((multiclass, arguments))
    }

    /// None for `?`, which asks for an anonymous record.
    fn record_name(&mut self, node: Node) -> Option<Rc<Expr>> {
        self.name_was_used = false;
        let name = self.value_in(node, Mode::Name);
        if name.value().is_some_and(Value::is_unset) {
            return None;
        }
        let name = self.machine.coerce(name, &Type::String, &|_| "the name of a record".into());
        Some(if self.name_was_used { name } else { self.prefixed(name) })
    }

    fn anonymous_name(&mut self, span: Span) -> Rc<Expr> {
        Expr::constant(Value::String(self.machine.anonymous_name()), Type::String, span)
    }

    /// In a multiclass, `NAME # name`.
    fn prefixed(&mut self, name: Rc<Expr>) -> Rc<Expr> {
        let Some(prefix) = self.own_name.clone() else { return name };
        let span = name.span;
        self.apply(Operator::Text(TextOperator::Concat), vec![prefix, name], Type::String, span)
    }

    fn record(&mut self, identity: Identity, bind: impl FnOnce(&mut Self)) -> Template {
        self.record = Some(OpenRecord { template: Template::default(), identity, first_inner_variable: 0 });
        self.scoped(bind);
        self.record.take().map(|record| record.template).unwrap_or_default()
    }

    fn open_record(&mut self) -> &mut OpenRecord {
        self.record.as_mut().expect("a class or a def is being bound")
    }

    fn open_template(&mut self) -> &mut Template {
        &mut self.open_record().template
    }

    /// Changes the open record, and tells whether that went well.
    fn change(&mut self, change: impl FnOnce(&mut Machine, &mut Template) -> Outcome<()>) -> bool {
        let record = self.record.as_mut().expect("a class or a def is being bound");
        let outcome = change(self.machine, &mut record.template);
        self.machine.reported(outcome).is_some()
    }

    /// Declares each parameter as the variable `meaning(index)`.
    fn parameters(&mut self, node: Node, meaning: impl Fn(usize) -> ExprKind) -> Rc<[Parameter]> {
        let mut parameters = Vec::new();
        for declaration in node.children() {
            if self.machine.is_halted {
                break;
            }
            let mut children = declaration.children();
            children.optional(Rule::field);
            let ty = self.ty(children.required());
            let (name, span) = {
                let name = children.required();
                (name.symbol(), name.head())
            };
            let default = children.next().map(|default| {
                let default = self.value(default);
                self.machine
                    .coerce(default, &ty, &|machine| format!("the default of `{}`", machine.names[name]))
            });
            // To TableGen, a default of `?` is no default.
            let default = default.filter(|default| !default.value().is_some_and(Value::is_unset));
            self.declare(name, meaning(parameters.len()), ty.clone(), span);
            parameters.push(Parameter { name, ty, span, default });
        }
        parameters.into()
    }

    /// Inherits from the parents, and then obeys the enclosing `let`s.
    fn parents(&mut self, node: Node) {
        self.open_record().first_inner_variable = self.variables.len();
        let own = if let Identity::Class(own) = self.open_record().identity { Some(own) } else { None };
        for reference in node.children() {
            match self.parent(reference) {
                Some(parent)
                    if own.is_some_and(|own| self.machine.classes.satisfy(&[parent.class], &[own])) =>
                {
                    self.error(parent.span, "a class cannot derive from itself");
                }
                Some(parent) => _ = self.change(|machine, template| machine.inherit(template, &parent)),
                None => self.open_template().is_incomplete = true,
            }
        }
        let lets = std::mem::take(&mut self.lets);
        for binding in &lets {
            self.change(|machine, template| machine.apply_outer_let(template, binding));
        }
        self.lets = lets;
    }

    fn parent(&mut self, node: Node) -> Option<Parent> {
        let class = self.class_named(node)?;
        let arguments =
            self.arguments(node, &self.machine.classes[class].parameters.clone(), Passing::Converted);
        Some(Parent { class, span: node.head(), arguments })
    }

    /// The template arguments of a `reference`, positional and then named.
    pub(super) fn arguments(
        &mut self,
        reference: Node,
        parameters: &[Parameter],
        passing: Passing,
    ) -> Arguments {
        let (owner, mut has_seen_name) = (reference.symbol(), false);
        let mut arguments: Arguments = vec![None; parameters.len()];
        let cost = self.machine.charge(parameters.len(), reference.head());
        self.machine.reported(cost);
        let Some(list) = reference.children().next() else {
            return self.defaulted(reference, parameters, arguments);
        };
        for (position, node) in list.children().enumerate() {
            let is_named = matches!(node.rule(), Rule::named);
            has_seen_name |= is_named;
            let index = if is_named {
                self.parameter_named(node.first(), parameters)
            } else if has_seen_name {
                self.error(node.span(), "a positional argument cannot follow a named one");
                None
            } else if position >= parameters.len() {
                let (name, most) = (self.text(owner), parameters.len());
                self.error(node.span(), format!("too many template arguments: `{name}` takes {most}"));
                break;
            } else {
                Some(position)
            };
            let Some(index) = index else { continue };
            let Parameter { name, ty, .. } = &parameters[index];
            let value = self.value(if is_named { node.children().last().unwrap_or(node) } else { node });
            let place = |machine: &Machine| {
                format!("the argument `{}` of `{}`", machine.names[*name], machine.names[owner])
            };
            let value = match passing {
                Passing::Converted => self.machine.coerce(value, ty, &place),
                Passing::AsWritten => value,
            };
            if arguments[index].replace(value).is_some() {
                self.error(node.span(), format!("{} is given twice", place(self.machine)));
            }
        }
        self.defaulted(reference, parameters, arguments)
    }

    /// Checks that each argument that is not given has a default.
    fn defaulted(
        &mut self,
        reference: Node,
        parameters: &[Parameter],
        mut arguments: Arguments,
    ) -> Arguments {
        for (parameter, argument) in parameters.iter().zip(&mut arguments) {
            if argument.is_none() && parameter.default.is_none() {
                let (owner, name) = (self.text(reference.symbol()), self.text(parameter.name));
                let error = Diagnostic::error(format!("missing the template argument `{name}` of `{owner}`"));
                self.machine.report(
                    error
                        .at(reference.span(), "")
                        .label(parameter.span, "it has no default (`?` does not count)"),
                );
                *argument = Some(Expr::invalid(reference.span()));
            }
        }
        arguments
    }

    fn parameter_named(&mut self, name: Node, parameters: &[Parameter]) -> Option<usize> {
        let text =
            if name.rule() == Rule::string { name.literal().as_str()? } else { self.text(name.symbol()) };
        let names = parameters.iter().map(|parameter| self.text(parameter.name));
        let index = names.clone().position(|name| name == text);
        if index.is_none() {
            let error = Diagnostic::error(format!("unknown template argument `{text}`")).at(name.span(), "");
            let error = error.suggest(text, names);
            self.machine.report(error);
        }
        index
    }

    fn body(&mut self, node: Node) {
        self.scoped(|binder| {
            for item in node.children() {
                match item.rule() {
                    _ if binder.machine.is_halted => return,
                    Rule::binding => {
                        let binding = binder.binding(item);
                        binder.set_field(&binding);
                    }
                    Rule::declaration => binder.field(item),
                    Rule::defvar => binder.defvar(item),
                    _ => {
                        let check = binder.check(item);
                        binder.open_template().checks.push((check, 0));
                    }
                }
            }
        });
    }

    fn field(&mut self, node: Node) {
        let mut children = node.children();
        let may_be_unresolved = children.optional(Rule::field).is_some();
        let ty = self.ty(children.required());
        let name = children.required();
        let (name, span) = (name.symbol(), name.head());
        if name == self.name_symbol {
            return self.error(span, "`NAME` is reserved for the name of the record");
        }
        let name = self.name_of_field(name);
        if self.change(|machine, template| machine.declare(template, name, ty, may_be_unresolved, span))
            && let Some(value) = children.next()
        {
            let value = self.value(value);
            self.set_field(&Let { name, span, bits: None, value });
        }
    }

    /// The name under which the open record keeps a field that it declares.
    fn name_of_field(&mut self, name: Symbol) -> Symbol {
        let Identity::Class(class) = self.open_record().identity else { return name };
        let Machine { classes, names, later_fields, .. } = &mut *self.machine;
        if later_fields.contains(&(&*classes[class].name, &*names[name])) {
            return names.intern(&format!("{}{LATER}", names[name]));
        }
        name
    }

    fn set_field(&mut self, binding: &Let) {
        if binding.bits.is_none()
            && matches!(binding.value.kind, ExprKind::Field(name) if name == binding.name)
        {
            let error =
                Diagnostic::error(format!("the field `{}` is set to itself", self.text(binding.name)));
            let note = "a field hides a template argument of the same name";
            return self.machine.report(error.at(binding.value.span, "this is the field").note(note));
        }
        self.change(|machine, template| machine.apply_inner_let(template, binding));
    }
}
