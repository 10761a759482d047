use patsel_core::plan::Shape;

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

impl Stage<'_> {
    /// Whether the built-in `group` suits this stage.
    pub fn takes(self, group: &str) -> bool {
        match group {
            "canonical" => matches!(self, Stage::Optimize),
            "reciprocals" | "machine" => !matches!(self, Stage::Optimize),
            _ => true,
        }
    }

    pub(crate) fn cost(self, shape: Shape) -> Option<u32> {
        match self {
            Stage::Optimize => Some(0),
            Stage::BeforeLegalization { cost } | Stage::AfterLegalization { cost, .. } => cost(shape),
        }
    }
}
