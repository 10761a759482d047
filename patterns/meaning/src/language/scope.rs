//! How an expression learns what its names mean.

use std::sync::Arc;

use ethnum::I256;
use patsel_tablegen::Span;

/// Gives the meaning of every name that is not a `let` or a built-in function.
pub trait Scope {
    /// Says where a piece of code was written, and so which names it sees.
    type Place: Clone + PartialEq;

    /// What `name` means at `place`.
    fn lookup(&mut self, place: &Self::Place, name: &str) -> Option<Name<Self::Place>>;

    /// The names visible at `place`, to suggest one in an error.
    fn names(&self, place: &Self::Place) -> Vec<String>;
}

/// What a name stands for.
#[derive(Clone, Debug)]
pub enum Name<Place> {
    /// A binding whose value may be read.
    Binding(u32),
    /// A binding whose value exists only when the compiled program runs. It has a width, and facts.
    RunTime(u32),
    /// An integer.
    Int(I256),
    /// True or false.
    Bool(bool),
    /// An integer that depends on the mode.
    Parameter(u32),
    /// Another expression.
    Code(Code<Place>),
    /// A function, which is inlined where it is called.
    Helper {
        /// The names of its parameters.
        parameters: Vec<String>,
        /// Its result.
        body: Code<Place>,
    },
}

/// The text of an expression.
#[derive(Clone, Debug)]
pub struct Code<Place> {
    /// What stands between `[{` and `}]`.
    pub text: Arc<str>,
    /// Where exactly that text is.
    pub span: Span,
    /// Where its names are looked up.
    pub place: Place,
}
