//! Fully resolved values. Cloning one copies at most a pointer.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::Span;

/// A record of [`Records`](crate::Records), which it indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordId(pub(crate) u32);

impl RecordId {
    /// A number below [`Records::id_bound`](crate::Records::id_bound), for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a field holds. Equality ignores spans.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// `?`
    Unset,
    /// A `bit`.
    Bit(bool),
    /// An `int`.
    Int(i64),
    /// A `bits<n>`, the least significant first.
    Bits(Arc<[Bit]>),
    /// A string that was written in quotes.
    String(Arc<str>),
    /// A string that was written in `[{ }]`, whether its field is declared `code` or `string`.
    Code(Arc<Code>),
    /// A `list<...>`.
    List(Arc<List>),
    /// A `dag`.
    Dag(Arc<Dag>),
    /// A record, to be looked up in [`Records`](crate::Records).
    Record(RecordId),
}

impl Value {
    /// Whether it is `?`.
    pub fn is_unset(&self) -> bool {
        matches!(self, Value::Unset)
    }

    /// The number that an `int`, a `bit`, or a fully set `bits` of at most 64 stands for.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Value::Int(number) => Some(*number),
            Value::Bit(bit) => Some(*bit as i64),
            Value::Bits(bits) if bits.len() <= 64 => {
                bits.iter().rev().try_fold(0, |number, bit| Some(number << 1 | bit.as_bool()? as i64))
            }
            _ => None,
        }
    }

    /// Whether a number is other than zero.
    pub fn as_bool(&self) -> Option<bool> {
        self.as_int().map(|number| number != 0)
    }

    /// The text of a string or of code.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::String(text) => Some(text),
            Value::Code(code) => Some(&code.text),
            _ => None,
        }
    }

    /// The code, if it is code.
    pub fn as_code(&self) -> Option<&Arc<Code>> {
        if let Value::Code(code) = self { Some(code) } else { None }
    }

    /// The items of a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Value::List(list) = self { Some(&list.items) } else { None }
    }

    /// The dag, if it is one.
    pub fn as_dag(&self) -> Option<&Arc<Dag>> {
        if let Value::Dag(dag) = self { Some(dag) } else { None }
    }

    /// The record, if it is one.
    pub fn as_record(&self) -> Option<RecordId> {
        if let Value::Record(id) = self { Some(*id) } else { None }
    }

    /// What kind of value it is, for messages: "an int", "a dag".
    pub fn kind(&self) -> &'static str {
        match self {
            Value::Unset => "an unset value",
            Value::Bit(_) => "a bit",
            Value::Int(_) => "an int",
            Value::Bits(_) => "a bits value",
            Value::String(_) => "a string",
            Value::Code(_) => "code",
            Value::List(_) => "a list",
            Value::Dag(_) => "a dag",
            Value::Record(_) => "a record",
        }
    }

    pub(crate) fn list(items: Vec<Value>) -> Value {
        let mut extent = Extent::LEAF;
        for item in &items {
            extent.hold(item);
        }
        Value::List(Arc::new(List { items, extent }))
    }

    pub(crate) fn dag(span: Span, operator: Argument, args: Vec<Argument>) -> Value {
        let mut extent = Extent::LEAF;
        extent.hold(&operator.value);
        for argument in &args {
            extent.hold(&argument.value);
        }
        Value::Dag(Arc::new(Dag { span, operator, args, extent }))
    }

    pub(crate) fn code(text: Arc<str>, span: Span, captures: Vec<(Arc<str>, Value)>) -> Value {
        let mut extent = Extent::of_text(&text);
        for (_, value) in &captures {
            extent.hold(value);
        }
        Value::Code(Arc::new(Code { text, span, captures, extent }))
    }

    pub(crate) fn extent(&self) -> Extent {
        match self {
            Value::List(list) => list.extent,
            Value::Dag(dag) => dag.extent,
            Value::Code(code) => code.extent,
            Value::String(text) => Extent::of_text(text),
            Value::Bits(bits) => Extent { size: 1 + bits.len() / 8, depth: 0 },
            _ => Extent::LEAF,
        }
    }
}

/// How large a value is when its shared parts are written out: what a walk over it costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Extent {
    pub size: usize,
    pub depth: usize,
}

impl Extent {
    const LEAF: Extent = Extent { size: 1, depth: 0 };

    fn of_text(text: &str) -> Extent {
        Extent { size: 1 + text.len() / 8, depth: 0 }
    }

    fn hold(&mut self, part: &Value) {
        let part = part.extent();
        self.size += part.size;
        if self.depth <= part.depth {
            self.depth = part.depth + 1;
        }
    }
}

/// One bit of a `bits<n>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Bit {
    /// 0 or 1.
    Known(bool),
    /// `?`
    Unset,
    /// An unset bit of another field of the record, as in an instruction's encoding.
    Of {
        /// The other field.
        field: Arc<str>,
        /// Which of its bits; none if the field is a `bit`.
        index: Option<u32>,
    },
    /// The result of an operator on something unset. Only a field declared with `field` holds one.
    Unresolved,
}

impl Bit {
    /// The bit, if it is known.
    pub fn as_bool(&self) -> Option<bool> {
        if let Bit::Known(bit) = self { Some(*bit) } else { None }
    }
}

/// The items of a list; it dereferences to a slice.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct List {
    items: Vec<Value>,
    extent: Extent,
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items
    }
}

/// `(operator:$name argument:$name, ...)`
#[derive(Debug)]
pub struct Dag {
    /// From `(` to `)`, or the operator call that built it.
    pub span: Span,
    /// What stands first, with its name.
    pub operator: Argument,
    /// What follows.
    pub args: Vec<Argument>,
    extent: Extent,
}

/// The operator of a dag, or one of its arguments.
#[derive(Clone, Debug)]
pub struct Argument {
    /// Unset where only a name was written.
    pub value: Value,
    /// Without the `$`.
    pub name: Option<Arc<str>>,
    /// The value and the name together.
    pub span: Span,
}

/// The text between `[{` and `}]`, with what it may name from TableGen's scope.
#[derive(Debug)]
pub struct Code {
    /// The text, without the brackets.
    pub text: Arc<str>,
    /// Where the text is, or the operator call that built it.
    pub span: Span,
    /// Each identifier of the text that was a template argument, a loop variable or a `defvar` where
    /// the text was written, with its value.
    pub captures: Vec<(Arc<str>, Value)>,
    extent: Extent,
}

impl Code {
    /// The value that `name` had where the text was written.
    pub fn capture(&self, name: &str) -> Option<&Value> {
        self.captures.iter().find(|capture| *capture.0 == *name).map(|capture| &capture.1)
    }

    /// Where some bytes of the text are; all of `span` if an operator built the text.
    pub fn span_of(&self, bytes: Range<usize>) -> Span {
        let is_verbatim = (self.span.end - self.span.start) as usize == self.text.len();
        if is_verbatim { self.span.slice(bytes) } else { self.span }
    }
}

macro_rules! compare_by {
    ($type:ty: $($field:ident),+) => {
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&+
            }
        }

        impl Eq for $type {}

        impl Hash for $type {
            fn hash<H: Hasher>(&self, state: &mut H) {
                $(self.$field.hash(state);)+
            }
        }
    };
}

compare_by!(Dag: operator, args);
compare_by!(Argument: value, name);
compare_by!(Code: text, captures);
