//! Calls that unwind to a landing pad.

use super::{Block, BlockData, Builder, Value};
use crate::Function;
use crate::error::Checked;
use patsel_ir::{self as ir, Base, host};

/// # Unwinding
///
/// A panic or an exception passes through every function. To act on its way, give calls a landing pad: a block that
/// starts with [`Builder::cleanup_pad`] or [`Builder::catch_pad`], and that nothing jumps to.
///
/// A pad names the function that the unwinder consults, which is the same for all pads of one function. Declare it as
/// an import, with any signature. `__gcc_personality_v0` only cleans up, and C++'s `__gxx_personality_v0` catches too.
impl Builder {
    /// Makes the calls that are built from now on, but for tail calls, unwind to `pad`. Each then ends its block, and
    /// the builder goes on in a new one. In the pad, variables hold what they held at the call.
    #[track_caller]
    pub fn unwind_to(&mut self, pad: impl Into<Option<Block>>) {
        self.effect("unwind_to", |b| {
            b.landing_pad = pad.into();
            b.landing_pad.map_or(Ok(()), |pad| b.own_block(pad).map(drop))
        })
    }

    /// Starts a landing pad that ends in [`Builder::resume`], and gives the address of the exception.
    #[track_caller]
    pub fn cleanup_pad(&mut self, personality: &Function) -> Value {
        self.value("cleanup_pad", |b| b.start_pad(personality, &[]))
    }

    /// Starts a landing pad that stops any exception, and gives its address, for the run time to dispose of.
    #[track_caller]
    pub fn catch_pad(&mut self, personality: &Function) -> Value {
        self.value("catch_pad", |b| {
            let any = b.ir.intern_constant(b.pointer, 0);
            b.start_pad(personality, &[any])
        })
    }

    /// Ends the block, and lets an exception go on to this function's caller.
    #[track_caller]
    pub fn resume(&mut self, exception: Value) {
        self.effect("resume", |b| b.end(host::RESUME, &[b.address(exception)?], &[]).map(drop))
    }

    fn start_pad(&mut self, personality: &Function, catches: &[ir::Value]) -> Checked<ir::Value> {
        let symbol = self.symbol(personality.into())?;
        let Some(Base::Global(id)) = self.ir.address(symbol).map(|address| address.base) else {
            unreachable!("a function is a global")
        };
        if *self.personality.get_or_insert(id) != id {
            return Err("the function has another personality already".into());
        }
        let pad = self.append(host::LANDING_PAD, self.pointer, catches)?;
        self.ir.set_numbers(pad, &[catches.is_empty().into()]);
        Ok(pad)
    }

    /// Ends the block after a call, if calls have a landing pad.
    pub(super) fn follow_call(&mut self, call: ir::Value) -> Checked<()> {
        let Some(pad) = self.landing_pad else { return Ok(()) };
        self.blocks
            .push(BlockData { offset: self.offset(), is_cold: self.blocks[self.block.index()].is_cold });
        let returned = self.ir.add_block();
        self.end(host::INVOKE, &[call], &[Block(self.owner, returned), pad])?;
        self.block = returned;
        Ok(())
    }
}
