//! Resolves the names and checks the types of statements, in the order of the source.
//!
//! An error is reported where it is found, and leaves an invalid expression behind that causes no more.

mod operators;
mod records;
mod scope;
mod statements;
mod values;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::scope::Variable;
use crate::names::Symbol;
use crate::program::{Expr, Let, Multiclass, Statement, Template, VariableId};
use crate::run::{Machine, Stop};
use crate::syntax::Node;
use crate::types::{ClassId, Type};
use crate::{Diagnostic, Span};

/// Binds and runs the statements of a file.
pub fn file(machine: &mut Machine, root: Node) {
    let name_symbol = machine.names.intern("NAME");
    let mut binder = Binder {
        machine,
        name_symbol,
        classes: FxHashMap::default(),
        multiclasses: FxHashMap::default(),
        aliases: FxHashMap::default(),
        variables: Vec::new(),
        variable_count: 0,
        scope_start: None,
        lets: Vec::new(),
        record: None,
        postponed: None,
        own_name: None,
        name_was_used: false,
    };
    binder.statements(root);
}

struct Binder<'m> {
    machine: &'m mut Machine,
    name_symbol: Symbol,
    classes: FxHashMap<Symbol, ClassId>,
    multiclasses: FxHashMap<Symbol, Rc<Multiclass>>,
    /// From `deftype`.
    aliases: FxHashMap<Symbol, Type>,
    /// The local variables in scope, innermost last.
    variables: Vec<Variable>,
    variable_count: VariableId,
    /// Where the innermost scope's variables start; none in the global scope.
    scope_start: Option<usize>,
    /// The enclosing `let ... in`s, outermost first.
    lets: Vec<Let>,
    record: Option<OpenRecord>,
    /// The body so far of the innermost loop, branch or multiclass. Outside all of them, statements run at once.
    postponed: Option<Vec<Statement>>,
    /// `NAME`, in a multiclass.
    own_name: Option<Rc<Expr>>,
    /// Whether what has just been bound depends on a multiclass's `NAME`.
    name_was_used: bool,
}

/// The class or `def` being bound.
struct OpenRecord {
    template: Template,
    identity: Identity,
    /// The variables from this index on were declared in the body, and hide the fields.
    first_inner_variable: usize,
}

enum Identity {
    Class(ClassId),
    /// With its name, if that is a plain one by which it may refer to itself.
    Def(Option<Rc<Expr>>),
}

impl Binder<'_> {
    fn text(&self, symbol: Symbol) -> &str {
        &self.machine.names[symbol]
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.machine.report(Diagnostic::error(message).at(span, ""));
    }

    fn invalid(&mut self, span: Span, message: impl Into<String>) -> Rc<Expr> {
        self.error(span, message);
        Expr::invalid(span)
    }

    fn give_up(&mut self, stop: Stop, span: Span) -> Rc<Expr> {
        self.machine.give_up(stop, span)
    }

    fn redefined(&mut self, what: &str, name: Node, first: Span) {
        let error =
            Diagnostic::error(format!("the {what} `{}` is already defined", self.text(name.symbol())));
        self.machine.report(error.at(name.head(), "defined again here").label(first, "first defined here"));
    }
}
