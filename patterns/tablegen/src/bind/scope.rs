//! What a name means: variables, fields, globals, classes and types.

use std::rc::Rc;
use std::sync::Arc;

use super::{Binder, Identity};
use crate::names::Symbol;
use crate::program::{Expr, ExprKind, VariableId};
use crate::run::{Stop, within};
use crate::syntax::{Node, Rule};
use crate::types::{ClassId, Type};
use crate::{Diagnostic, Span, Value, limits};

pub(super) struct Variable {
    pub name: Symbol,
    /// What a use of it turns into.
    pub meaning: Rc<Expr>,

    pub depends_on_name: bool,
}

impl Binder<'_> {
    /// Binds something in a scope of its own.
    pub(super) fn scoped<T>(&mut self, bind: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.variables.len();
        let outer = self.scope_start.replace(start);
        let result = bind(self);
        self.variables.truncate(start);
        self.scope_start = outer;
        result
    }

    pub(super) fn fresh_variable(&mut self) -> VariableId {
        self.variable_count += 1;
        self.variable_count - 1
    }

    pub(super) fn declare(&mut self, name: Symbol, kind: ExprKind, ty: Type, span: Span) -> &mut Variable {
        let in_scope = &self.variables[self.scope_start.unwrap_or(0)..];
        if let Some(first) = in_scope.iter().find(|variable| variable.name == name) {
            let error = Diagnostic::error(format!("`{}` is already defined", self.text(name)));
            self.machine
                .report(error.at(span, "defined again here").label(first.meaning.span, "first defined here"));
        }
        let room = within(limits::VARIABLES, self.variables.len() + 1, span);
        self.machine.reported(room);
        let meaning = Expr::new(kind, ty, span);
        self.variables.push_mut(Variable { name, meaning, depends_on_name: false })
    }

    pub(super) fn declare_global(&mut self, name: Node, meaning: &Expr) {
        let text = self.machine.names[name.symbol()].clone();
        let is_free = self.machine.check_name_is_free(&text, name.head());
        if self.machine.reported(is_free).is_some() {
            self.machine
                .globals
                .insert(text, Expr::new(meaning.kind.clone(), meaning.ty.clone(), name.head()));
        }
    }

    /// A local variable or a field.
    pub(super) fn local(&mut self, name: Symbol, span: Span) -> Option<Rc<Expr>> {
        let index = self.variable_index(name);
        if let Some(record) = &self.record
            && index.is_none_or(|index| index < record.first_inner_variable)
            && let Some(field) = record.template.field(name)
        {
            return Some(Expr::new(ExprKind::Field(name), field.ty.clone(), span));
        }
        let variable = &self.variables[index?];
        self.name_was_used |= variable.depends_on_name;
        Some(used_at(&variable.meaning, span))
    }

    fn variable_index(&self, name: Symbol) -> Option<usize> {
        let (variables, mut index) = (&self.variables[..], self.variables.len());
        while index > 0 {
            index -= 1;
            if variables[index].name.0 == name.0 {
                return Some(index);
            }
        }
        None
    }

    /// A record, a global variable, or the `def` being bound.
    pub(super) fn global(&mut self, name: Symbol, span: Span) -> Rc<Expr> {
        let text = self.text(name);
        if let Some(&id) = self.machine.records.by_name.get(text) {
            return Expr::constant(Value::Record(id), self.machine.type_of(id), span);
        }
        if let Some(meaning) = self.machine.globals.get(text) {
            return used_at(meaning, span);
        }
        if let Some(record) = &self.record {
            if matches!(&record.identity, Identity::Def(Some(own)) if own.value().and_then(Value::as_str) == Some(text))
            {
                return Expr::new(ExprKind::Itself, Type::Record(record.template.parents[..].into()), span);
            }
            if record.template.is_incomplete {
                return Expr::invalid(span);
            }
        }
        if self.machine.is_halted {
            return Expr::invalid(span);
        }
        let error = self.unknown_name(name, span);
        self.give_up(Stop::Error(error), span)
    }

    fn unknown_name(&self, name: Symbol, span: Span) -> Diagnostic {
        let text = self.text(name);
        let error =
            Diagnostic::error(format!("unknown name `{text}`")).at(span, "not defined before this point");
        if self.classes.contains_key(&name) {
            return error.help(format!("`{text}` is a class; an instance of it is written `{text}<...>`"));
        }
        if let Some(help) = self.missing_include(text, &["def ", "defvar "]) {
            return error.help(help);
        }
        if let Some((_, advice)) =
            self.machine.advice.iter().find(|(names, _)| names.split(' ').any(|name| name == text))
        {
            return error.help(*advice);
        }
        let variables = self.variables.iter().map(|variable| self.text(variable.name));
        let fields =
            self.record.iter().flat_map(|record| &record.template.fields).map(|slot| self.text(slot.name));
        let globals =
            self.machine.globals.keys().chain(self.machine.records.by_name.keys()).map(|name| &**name);
        // So short a name is near too many others, and is most often a binding.
        if text.len() == 1 && text.starts_with(char::is_lowercase) {
            return error.help(format!("a name in a dag is written `${text}`"));
        }
        error.suggest(text, variables.chain(fields).chain(globals))
    }

    /// Names the plainest built-in file in which a line starts with one of `keywords` and then `name`.
    fn missing_include(&self, name: &str, keywords: &[&str]) -> Option<String> {
        let declares = |line: &str| {
            let rest = keywords
                .iter()
                .find_map(|keyword| line.trim_start().strip_prefix(keyword)?.strip_prefix(name));
            rest.is_some_and(|rest| rest.starts_with([' ', '<', ';']))
        };
        let files = self.machine.built_in.iter().filter(|(_, text)| text.lines().any(declares));
        let (file, _) = files.min_by_key(|(file, _)| file.len())?;
        // A folder's files are all included by the file of its name.
        let whole = file.split_once('/').map(|(folder, _)| format!("{folder}.pat"));
        let whole = whole.filter(|whole| self.machine.built_in.iter().any(|(name, _)| name == whole));
        Some(format!("it is declared by `include \"{}\"`", whole.as_deref().unwrap_or(file)))
    }

    /// The variables that the identifiers of some code would name if they were outside the brackets.
    pub(super) fn captures(&self, code: &str, span: Span) -> Vec<(Arc<str>, Rc<Expr>)> {
        let mut symbols: Vec<Symbol> =
            identifiers(code).filter_map(|word| self.machine.names.find(word)).collect();
        symbols.sort_unstable();
        symbols.dedup();
        let capture = |symbol| {
            let name = &self.machine.names[symbol];
            let meaning = match self.variable_index(symbol) {
                Some(index) => &self.variables[index].meaning,
                None => self.machine.globals.get(name)?,
            };
            Some((name.clone(), used_at(meaning, span)))
        };
        symbols.into_iter().filter_map(capture).collect()
    }

    pub(super) fn class_named(&mut self, name: Node) -> Option<ClassId> {
        let class = self.classes.get(&name.symbol()).copied();
        if class.is_none() && !self.machine.is_halted {
            let text = self.text(name.symbol());
            let error = Diagnostic::error(format!("unknown class `{text}`")).at(name.head(), "");
            let error = if self.multiclasses.contains_key(&name.symbol()) {
                error.help(format!("`{text}` is a multiclass, which `defm` expands"))
            } else if let Some(help) = self.missing_include(text, &["class "]) {
                error.help(help)
            } else {
                error.suggest(text, self.classes.keys().map(|&name| self.text(name)))
            };
            self.machine.report(error);
        }
        class
    }

    pub(super) fn ty(&mut self, node: Node) -> Type {
        match node.rule() {
            Rule::int_type => Type::Int,
            Rule::bit_type => Type::Bit,
            Rule::string_type => Type::String,
            Rule::dag_type => Type::Dag,
            Rule::list_type => {
                let item = self.ty(node.first());
                self.list_type(item, node.span())
            }
            Rule::bits_type => {
                let width = node.first().literal().as_int().and_then(|width| usize::try_from(width).ok());
                self.bits_type(width.unwrap_or(usize::MAX), node.span())
            }
            _ => match self.aliases.get(&node.symbol()) {
                Some(ty) => ty.clone(),
                None => self
                    .class_named(node)
                    .map_or(Type::Unknown, |class| self.machine.classes[class].ty.clone()),
            },
        }
    }

    pub(super) fn list_type(&mut self, item: Type, span: Span) -> Type {
        let fits = within(limits::VALUE_DEPTH, item.depth() + 1, span);
        self.machine.reported(fits).map_or(Type::Unknown, |()| Type::list_of(item))
    }

    pub(super) fn bits_type(&mut self, width: usize, span: Span) -> Type {
        let fits = within(limits::BITS, width, span);
        self.machine.reported(fits).map_or(Type::Unknown, |()| Type::Bits(width as u32))
    }
}

fn used_at(meaning: &Expr, span: Span) -> Rc<Expr> {
    Expr::new(meaning.kind.clone(), meaning.ty.clone(), span)
}

/// The runs of letters, digits and underscores.
fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut at) = (code.as_bytes(), 0);
    std::iter::from_fn(move || {
        let mut start = at;
        while at < bytes.len() {
            if !matches!(bytes[at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') {
                if start < at {
                    break;
                }
                start = at + 1;
            }
            at += 1;
        }
        (start < at).then(|| &code[start..at])
    })
}
