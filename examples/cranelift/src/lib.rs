//! Compiles Cranelift's IR for x86-64, with patsel's combiner and selector and regalloc2.
//!
//! | module | holds |
//! |---|---|
//! | `opcodes` | which of Cranelift's opcodes is which operation of `rules/clif.pat` |
//! | `view` | a Cranelift function as rules read and build it |
//! | `combine`, `select` | what the combiner and the selector ask of it besides |
//! | `allocate`, `emit` | regalloc2 on the selected instructions, and their text |

mod allocate;
mod combine;
mod emit;
mod opcodes;
mod select;
mod view;

pub mod rules {
    patsel::rules!("rules/x64.pat");
}

pub use emit::PRELUDE;

use cranelift_codegen::ir::Function;
use patsel::select::Subtarget;

/// The assembly of `function`, to follow [`PRELUDE`] and a label. `number` keeps its own labels apart from others'.
///
/// It takes integers in the registers of the System V convention. `function` is left as the rules made it.
pub fn compile(
    function: &mut Function,
    subtarget: &Subtarget,
    number: usize,
    combines: bool,
) -> Result<String, String> {
    let mut view = view::View::new(function)?;
    if combines {
        combine::combine(&mut view)?;
    }
    let (selected, slots) = select::select(view, subtarget)?;
    let allocated = allocate::allocate(selected, subtarget, slots)?;
    Ok(emit::assembly(&allocated, subtarget, number))
}
