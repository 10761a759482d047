//! Statements other than those that define records and classes.

use std::rc::Rc;

use super::Binder;
use crate::Value;
use crate::program::{Check, Expr, ExprKind, Let, Local, Statement};
use crate::run::Defset;
use crate::syntax::{Node, Rule};
use crate::types::Type;

impl Binder<'_> {
    pub(super) fn statements(&mut self, block: Node) {
        for statement in block.children() {
            if self.machine.is_halted {
                return;
            }
            self.statement(statement);
        }
    }

    fn statement(&mut self, node: Node) {
        match node.rule() {
            Rule::defset | Rule::deftype if self.own_name.is_some() => {
                self.error(
                    node.head(),
                    format!("`{}` is not allowed in a multiclass", self.text(node.symbol())),
                );
            }
            Rule::class | Rule::multiclass if self.postponed.is_some() => {
                let keyword = self.text(node.symbol());
                self.error(
                    node.head(),
                    format!("`{keyword}` is not allowed in a `foreach`, an `if` or a multiclass"),
                );
            }
            Rule::def => self.def(node),
            Rule::defm => self.defm(node),
            Rule::class => self.class(node),
            Rule::multiclass => self.multiclass(node),
            Rule::let_in => self.let_in(node),
            Rule::foreach => self.foreach(node),
            Rule::if_then => self.if_then(node),
            Rule::defvar => self.defvar(node),
            Rule::defset => self.defset(node),
            Rule::deftype => self.deftype(node),
            _ => {
                let check = self.check(node);
                self.emit(Statement::Check(check));
            }
        }
    }

    pub(super) fn emit(&mut self, statement: Statement) {
        match &mut self.postponed {
            Some(body) => body.push(statement),
            None => self.machine.run(statement),
        }
    }

    /// The statements that `bind` emits, which are not run yet.
    pub(super) fn postpone(&mut self, bind: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let outer = self.postponed.replace(Vec::new());
        self.scoped(bind);
        std::mem::replace(&mut self.postponed, outer).unwrap_or_default()
    }

    fn let_in(&mut self, node: Node) {
        let (outer, mut children) = (self.lets.len(), node.children());
        while let Some(binding) = children.optional(Rule::binding) {
            let binding = self.binding(binding);
            self.lets.push(binding);
        }
        self.scoped(|binder| binder.statements(children.required()));
        self.lets.truncate(outer);
    }

    pub(super) fn binding(&mut self, node: Node) -> Let {
        let mut children = node.children();
        let name = children.required();
        let ranges = children.optional(Rule::bit_ranges).or_else(|| children.optional(Rule::angle_ranges));
        let bits = ranges.map(|ranges| self.bit_indices(ranges));
        let value = self.value(children.required());
        let value = if matches!(bits, Some(None)) { Expr::invalid(value.span) } else { value };
        Let { name: name.symbol(), span: name.head(), bits: bits.flatten(), value }
    }

    fn foreach(&mut self, node: Node) {
        let mut children = node.children();
        let (name, source, block) = (children.required(), children.required(), children.required());
        let list = match source.rule() {
            Rule::range => self.range(source),
            _ => self.ranges(source.children(), source.span()),
        };
        let variable = self.fresh_variable();
        let body = self.postpone(|binder| {
            binder.declare(name.symbol(), ExprKind::Variable(variable), list.ty.item(), name.head());
            binder.scoped(|binder| binder.statements(block));
        });
        let (span, name) = (name.head(), self.machine.names[name.symbol()].clone());
        self.emit(Statement::Foreach { variable, name, span, list, body });
    }

    fn if_then(&mut self, node: Node) {
        let mut children = node.children();
        let condition = self.condition(children.required());
        let mut branch = |block: Option<Node>| {
            self.postpone(|binder| block.into_iter().for_each(|block| binder.statements(block)))
        };
        let (then, otherwise) = (branch(children.next()), branch(children.next()));
        self.emit(Statement::If { condition, then, otherwise });
    }

    pub(super) fn condition(&mut self, node: Node) -> Rc<Expr> {
        let condition = self.value(node);
        if condition.ty.is_number() {
            return condition;
        }
        self.machine.coerce(condition, &Type::Int, &|_| "a condition".into())
    }

    pub(super) fn defvar(&mut self, node: Node) {
        let mut children = node.children();
        let name = children.required();
        self.name_was_used = false;
        let mut value = self.value(children.required());
        let kind = if let ExprKind::Constant(_) | ExprKind::Invalid = value.kind {
            value.kind.clone()
        } else if let Some(record) = &mut self.record {
            record.template.locals.push(Local { parameter: None, value: value.clone(), base: 0 });
            ExprKind::Local(record.template.locals.len() - 1)
        } else if self.postponed.is_some() {
            let variable = self.fresh_variable();
            self.emit(Statement::Defvar(variable, value.clone()));
            ExprKind::Variable(variable)
        } else {
            value = self.machine.settle(value);
            value.kind.clone()
        };
        if self.scope_start.is_none() {
            return self.declare_global(name, &value);
        }
        if self.record.as_ref().is_some_and(|record| record.template.position(name.symbol()).is_some()) {
            self.error(
                name.head(),
                format!("`{}` is already a field of this record", self.text(name.symbol())),
            );
        }
        let depends_on_name = self.name_was_used;
        self.declare(name.symbol(), kind, value.ty.clone(), name.head()).depends_on_name = depends_on_name;
    }

    fn defset(&mut self, node: Node) {
        let mut children = node.children();
        let (written_type, name, block) = (children.required(), children.required(), children.required());
        let ty = self.ty(written_type);
        if !matches!(ty, Type::List(_) | Type::Unknown) {
            self.error(written_type.span(), "the type of a `defset` must be a list");
        }
        self.machine.defsets.push(Defset { item: ty.item(), span: name.head(), members: Vec::new() });
        self.statements(block);
        let members = self.machine.defsets.pop().map(|set| set.members).unwrap_or_default();
        self.declare_global(name, &Expr::constant(Value::list(members), ty, name.head()));
    }

    fn deftype(&mut self, node: Node) {
        let mut children = node.children();
        let (name, written_type) = (children.required(), children.required());
        let ty = self.ty(written_type);
        if matches!(ty, Type::Record(_)) {
            self.error(written_type.span(), "`deftype` cannot give a class another name");
        }
        if self.classes.contains_key(&name.symbol()) || self.aliases.insert(name.symbol(), ty).is_some() {
            self.error(name.head(), format!("the type `{}` is already defined", self.text(name.symbol())));
        }
    }

    /// An `assert` or a `dump`.
    pub(super) fn check(&mut self, node: Node) -> Check {
        let mut children = node.children();
        if node.rule() == Rule::dump {
            return Check::Dump(self.value(children.required()));
        }
        Check::Assert {
            condition: self.condition(children.required()),
            message: self.value(children.required()),
        }
    }
}
