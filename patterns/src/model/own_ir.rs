//! What a file says of an IR of its own.

use std::collections::BTreeSet;

use patsel_core::{Op, Type};

/// The record of class `IR`.
#[derive(Debug)]
pub struct OwnIr {
    /// All that it has, declared ones included.
    pub operations: BTreeSet<Op>,
    /// The built-in operations whose meanings are the file's.
    pub redefined: BTreeSet<Op>,
    /// Of scalars and lanes; if empty, any.
    pub types: Vec<Type>,
    pub has_poison: bool,
    /// The library's rules that do not serve it, each with the reason.
    pub left_out: Vec<(String, String)>,
}

impl OwnIr {
    pub fn has_type(&self, ty: Type) -> bool {
        self.types.is_empty() || ty == Type::VOID || self.types.contains(&ty.lane())
    }
}
