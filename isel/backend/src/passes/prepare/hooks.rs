//! The calls that `-pg` and `-finstrument-functions-after-inlining` ask for.

use super::intrinsics::return_address;
use crate::context::calls;
use crate::context::editor::Editor;
use patsel_core::Type;
use patsel_ir::{Base, Hook, Result};

pub(super) fn call_on_entry(e: &mut Editor) -> Result<()> {
    e.header.entry_hook.map_or(Ok(()), |hook| call(e, hook))
}

pub(super) fn call_on_exit(e: &mut Editor) -> Result<()> {
    e.header.exit_hook.map_or(Ok(()), |hook| call(e, hook))
}

/// A hook that takes no return address is not harmed by one.
fn call(e: &mut Editor, Hook { name, function }: Hook) -> Result<()> {
    let function = function.map(|id| e.ir.intern_symbol(e.pointer, Base::Global(id).into()));
    let arguments: Vec<_> = function.into_iter().chain([return_address(e)?]).collect();
    calls::call_library(e, name, Type::VOID, &arguments).map(drop)
}
