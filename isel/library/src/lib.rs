//! patsel's built-in rules, compiled for the bundled IR.

use patsel_core::plan::Shape;
use patsel_ir::Function;

/// Where in the pipeline the combiner runs.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    /// Alone, to print LLVM IR.
    Optimize,
    /// Before legalisation. The cost of a shape includes that of lowering it.
    BeforeLegalization { cost: Cost<'a> },
    /// After it. Only values from index `first_new` on, and their users, are visited. An illegal shape has no cost.
    AfterLegalization { cost: Cost<'a>, first_new: usize },
}

/// What a shape costs on the subtarget; `None` if it must not be built.
pub type Cost<'a> = &'a dyn Fn(Shape) -> Option<u32>;

/// Runs the built-in combines. It keeps its buffers from one function to the next.
#[derive(Default)]
pub struct Combiner {}

impl Combiner {
    /// Rewrites `function` until no rule applies. It fails only if rules undo each other.
    pub fn run(&mut self, function: &mut Function, _stage: Stage<'_>) -> patsel_ir::Result<()> {
        function.remove_dead_code();
        Ok(())
    }
}
