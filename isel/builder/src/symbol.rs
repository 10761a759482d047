//! Handles of what a module declares.

use crate::prototype::Prototype;
use patsel_backend::Backend;
use patsel_ir::GlobalId;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// Tells the handles of one module or builder from those of others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Owner(u32);

impl Owner {
    pub fn new() -> Owner {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Owner(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The address of a module's function or data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub(crate) module: Owner,
    pub(crate) id: GlobalId,
}

impl Symbol {
    pub(crate) fn id_in(self, module: Owner) -> Result<GlobalId, String> {
        if self.module == module { Ok(self.id) } else { Err("the symbol is another module's".into()) }
    }
}

/// A declared function: all that is needed to build its body or to call it. Clones share it, on any thread.
#[derive(Clone)]
pub struct Function(pub(crate) Arc<Declaration>);

pub(crate) struct Declaration {
    pub symbol: Symbol,
    pub name: String,
    pub prototype: Prototype,
    pub backend: Backend,
}

impl From<&Function> for Symbol {
    fn from(function: &Function) -> Symbol {
        function.0.symbol
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Function").field(&self.0.name).finish()
    }
}
