//! The nested lists that canonical forms are made of.

use std::fmt::{self, Display, Write};

use patsel_core::Flags;

/// `(head item item ...)`
pub struct Form(String);

impl Form {
    pub fn new(head: &str) -> Form {
        Form(head.to_owned())
    }

    pub fn with(mut self, item: impl Display) -> Form {
        write!(self.0, " {item}").expect("a string takes any text");
        self
    }

    pub fn with_all(self, items: impl IntoIterator<Item = impl Display>) -> Form {
        items.into_iter().fold(self, Form::with)
    }

    /// A name that a user chose, after its length, so that it cannot be read as anything else.
    pub fn with_name(self, name: &str) -> Form {
        self.with(format_args!("{}:{name}", name.len()))
    }

    /// Adds `word` if it applies.
    pub fn marked(self, word: &str, applies: bool) -> Form {
        self.with_all(applies.then_some(word))
    }

    /// Adds `(head items...)` unless there are none.
    pub fn listing(self, head: &str, items: impl IntoIterator<Item = impl Display>) -> Form {
        let list = Form::new(head).with_all(items);
        if list.0.len() == head.len() { self } else { self.with(list) }
    }
}

impl Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", self.0)
    }
}

pub fn flag_names(flags: Flags) -> impl Iterator<Item = &'static str> {
    flags.iter().map(|(_, name)| name)
}
