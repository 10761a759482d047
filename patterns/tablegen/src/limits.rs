//! What keeps a bad input from taking all the time, memory or stack. `docs/tablegen.md` lists these.

use crate::{Diagnostic, Span};

/// Address space only: a page is not used until it is reached.
pub const STACK_BYTES: usize = 256 << 20;

/// After this many errors the rest of the input is not looked at.
pub const ERRORS: usize = 30;

/// A bound on something that an input can ask for.
#[derive(Clone, Copy)]
pub struct Limit {
    pub most: usize,
    what: &'static str,
}

pub const SOURCE_BYTES: Limit = Limit { most: 16 << 20, what: "bytes of source, includes and all" };
pub const INCLUDES: Limit = Limit { most: 2_000, what: "includes" };
pub const NESTING: Limit = Limit { most: 200, what: "levels of nesting" };
pub const VARIABLES: Limit = Limit { most: 4_096, what: "local variables in scope" };
pub const FIELDS: Limit = Limit { most: 4_096, what: "fields in a record" };
pub const SUPERCLASSES: Limit = Limit { most: 1_000, what: "superclasses" };
pub const BITS: Limit = Limit { most: 65_536, what: "bits in a value" };
pub const RECORDS: Limit = Limit { most: 200_000, what: "records" };
pub const VALUE_SIZE: Limit = Limit { most: 1_000_000, what: "items in a value or a loop" };
pub const VALUE_DEPTH: Limit = Limit { most: 256, what: "levels of nesting in a value" };
pub const INSTANCE_DEPTH: Limit = Limit { most: 1_000, what: "class instances that wait for each other" };
pub const EVALUATION_DEPTH: Limit = Limit { most: 10_000, what: "levels of nested evaluation" };

/// A long file has more to do, and a short one that does as much is running away.
/// LLVM 19's AMDGPU description takes 104 million, which is 140 for each token.
pub fn steps(tokens: usize) -> Limit {
    Limit { most: (10_000_000 + 300 * tokens).min(400_000_000), what: "steps of evaluation" }
}

impl Limit {
    pub fn check(self, count: usize, span: Span) -> Result<(), Diagnostic> {
        if count <= self.most { Ok(()) } else { Err(self.exceeded(span)) }
    }

    pub fn exceeded(self, span: Span) -> Diagnostic {
        Diagnostic::error(format!("more than {} {}", self.most, self.what))
            .at(span, "the limit is reached here")
    }
}
