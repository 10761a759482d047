//! Finished records: what evaluation gives.

use std::fmt::Write;
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::names::LATER;
use crate::{Argument, Bit, Diagnostics, Label, RecordId, Span, Value};

/// A named value of a record: a field, or a template argument of one of its classes.
#[derive(Clone, Debug)]
pub struct Field {
    /// Unqualified.
    pub name: Arc<str>,
    /// The final value.
    pub value: Value,
    /// The expression that set it last. Where that only names a template argument, the expression passed for it.
    pub span: Span,
    /// Whether it was declared with the keyword `field`, which lets it stay unresolved.
    pub may_be_unresolved: bool,
    /// Whether it depends on something unset. The value is then [`Value::Unset`].
    pub is_unresolved: bool,
}

/// One link of the chain of loops, `defm`s and class instances that made a record.
#[derive(Debug)]
pub(crate) struct Expansion {
    pub span: Span,
    pub cause: Cause,
    pub outer: Option<Arc<Expansion>>,
}

#[derive(Debug)]
pub(crate) enum Cause {
    Iteration { variable: Arc<str>, value: Value },
    Defm { multiclass: Arc<str> },
    Instance { owner: Arc<str> },
}

/// A `def`, or an instance of a class such as `Foo<1>`.
#[derive(Clone, Debug)]
pub struct Record {
    pub(crate) id: RecordId,
    pub(crate) name: Arc<str>,
    pub(crate) is_anonymous: bool,
    pub(crate) span: Span,
    pub(crate) expansion: Option<Arc<Expansion>>,
    pub(crate) superclasses: Arc<Vec<Arc<str>>>,
    pub(crate) fields: Vec<Field>,
    pub(crate) arguments: Vec<Field>,
    pub(crate) overridden: Vec<Field>,
}

impl Record {
    /// What a [`Value::Record`] holds for it.
    pub fn id(&self) -> RecordId {
        self.id
    }

    /// Its name; `anonymous_N` if it was given none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it was given no name.
    pub fn is_anonymous(&self) -> bool {
        self.is_anonymous
    }

    /// The `def` and its name, or the whole of an instance such as `Foo<1>`.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The loops, `defm`s and records whose expansion made it, innermost first: "with Logic = and".
    pub fn chain(&self, records: &Records) -> Vec<Label> {
        records.chain(self.expansion.as_deref())
    }

    /// Whether it derives from the class, directly or not.
    pub fn is_a(&self, class: &str) -> bool {
        self.superclasses.iter().any(|name| **name == *class)
    }

    /// All the classes that it derives from, each after its own superclasses.
    pub fn superclasses(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.superclasses.iter().map(|name| &**name)
    }

    /// Its fields, in the order of their declarations.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| *field.name == *name)
    }

    /// One of the [`Sources::later_fields`](crate::Sources::later_fields).
    pub fn later_field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name.strip_suffix(LATER) == Some(name))
    }

    /// What its [`Sources::watched_fields`](crate::Sources::watched_fields) were before an enclosing `let`, and before each
    /// `let` after that.
    pub fn overridden(&self) -> &[Field] {
        &self.overridden
    }

    /// The value of the field of this name.
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.field(name).map(|field| &field.value)
    }

    /// The template arguments of all its classes, each class before its superclasses.
    pub fn template_arguments(&self) -> &[Field] {
        &self.arguments
    }

    /// The template argument of this name; of the most derived class, if several have one.
    pub fn template_argument(&self, name: &str) -> Option<&Field> {
        self.arguments.iter().find(|argument| *argument.name == *name)
    }
}

/// All the records of a file and what it includes.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// By id. An instance that was begun and given up keeps its place here, but not in `order`.
    pub(crate) all: Vec<Record>,
    pub(crate) order: Vec<RecordId>,
    pub(crate) by_name: FxHashMap<Arc<str>, RecordId>,
    pub(crate) classes: Vec<Arc<str>>,
    pub(crate) dumps: Diagnostics,
}

impl Records {
    /// The records in the order of their definitions.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Record> + ExactSizeIterator {
        self.order.iter().map(|&id| &self[id])
    }

    /// The record of this name.
    pub fn get(&self, name: &str) -> Option<&Record> {
        self.by_name.get(name).map(|&id| &self[id])
    }

    /// The records that derive from a class, in the order of their definitions.
    pub fn derived_from<'a>(&'a self, class: &str) -> impl Iterator<Item = &'a Record> + use<'a> {
        // Class names are interned, so one search by text leaves only pointers to compare.
        let class = self.classes.iter().find(|name| ***name == *class);
        self.iter().filter(move |record| {
            class.is_some_and(|class| record.superclasses.iter().any(|name| Arc::ptr_eq(name, class)))
        })
    }

    /// The names of all classes, in the order of their declarations.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.classes.iter().map(|name| &**name)
    }

    /// More than any [`RecordId::index`].
    pub fn id_bound(&self) -> usize {
        self.all.len()
    }

    /// What `dump` statements printed.
    pub fn dumps(&self) -> &Diagnostics {
        &self.dumps
    }

    /// A value as TableGen prints it.
    pub fn show(&self, value: &Value) -> String {
        let mut text = String::new();
        self.write(&mut text, value);
        text
    }

    fn write(&self, out: &mut String, value: &Value) {
        match value {
            Value::Unset => out.push('?'),
            Value::Bit(bit) => out.push(if *bit { '1' } else { '0' }),
            Value::Int(number) => _ = write!(out, "{number}"),
            Value::String(text) => _ = write!(out, "\"{text}\""),
            Value::Code(code) => _ = write!(out, "[{{{}}}]", code.text),
            Value::Record(id) => out.push_str(self[*id].name()),
            Value::Bits(bits) => {
                let bits: Vec<String> = bits.iter().rev().map(Bit::to_string).collect();
                _ = write!(out, "{{ {} }}", bits.join(", "));
            }
            Value::List(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { ", " });
                    self.write(out, item);
                }
                out.push(']');
            }
            Value::Dag(dag) => {
                out.push('(');
                self.write_argument(out, &dag.operator);
                for (index, argument) in dag.args.iter().enumerate() {
                    out.push_str(if index == 0 { " " } else { ", " });
                    self.write_argument(out, argument);
                }
                out.push(')');
            }
        }
    }

    fn write_argument(&self, out: &mut String, argument: &Argument) {
        self.write(out, &argument.value);
        if let Some(name) = &argument.name {
            _ = write!(out, ":${name}");
        }
    }

    pub(crate) fn chain(&self, innermost: Option<&Expansion>) -> Vec<Label> {
        const MAX_LINKS: usize = 12;
        let mut labels: Vec<Label> = Vec::new();
        for link in std::iter::successors(innermost, |link| link.outer.as_deref()) {
            // Recursion passes the same place many times.
            if labels.len() < MAX_LINKS && labels.iter().all(|label| label.span != link.span) {
                let text = match &link.cause {
                    Cause::Iteration { variable, value } => format!("with {variable} = {}", self.show(value)),
                    Cause::Defm { multiclass } => format!("in this expansion of `{multiclass}`"),
                    Cause::Instance { owner } => format!("needed by `{owner}`"),
                };
                labels.push(Label { span: link.span, text });
            }
        }
        labels
    }
}

impl Index<RecordId> for Records {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.all[id.0 as usize]
    }
}

impl std::fmt::Display for Bit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Bit::Known(bit) => write!(f, "{}", *bit as u8),
            Bit::Unset | Bit::Unresolved => f.write_char('?'),
            Bit::Of { field, index: Some(index) } => write!(f, "{field}{{{index}}}"),
            Bit::Of { field, index: None } => f.write_str(field),
        }
    }
}
