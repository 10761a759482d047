//! IR to text.

mod dump;
mod llvm;
mod spell;

use crate::host;
use patsel_core::{Flags, Type};

fn flag_names(flags: Flags) -> impl Iterator<Item = &'static str> {
    let fast_math = host::FAST_MATH.into_iter().filter(move |(flag, _)| flags.contains(*flag));
    flags.iter().chain(fast_math).map(|(_, name)| name)
}

/// An integer constant as LLVM writes it: signed, but for `i1`.
fn signed(bits: u128, ty: Type) -> i128 {
    if ty.width() == 1 { bits as i128 } else { crate::sign_extend(bits, ty.width()) }
}
