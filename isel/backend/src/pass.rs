//! The names of the passes.

macro_rules! passes {
    ($($(#[$doc:meta])* $variant:ident $name:literal)*) => {
        /// A step that each function goes through.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Pass { $($(#[$doc])* $variant),* }

        impl Pass {
            /// Every pass, in order.
            pub const ALL: &[Pass] = &[$(Pass::$variant),*];

            /// What the command calls it.
            pub fn name(self) -> &'static str {
                match self { $(Pass::$variant => $name),* }
            }
        }
    };
}

passes! {
    /// Reads and verifies the text.
    Read "read"
    /// Leaves only generic operations on numbers and vectors, and applies the calling convention.
    Prepare "prepare"
    /// Applies the `Combine` rules.
    Combine "combine"
    /// Lowers what no instruction takes.
    Legalize "legalize"
    /// Combines what lowering made, and places constants.
    Settle "settle"
    /// Chooses instructions.
    Select "select"
    /// Replaces pseudos.
    Expand "expand"
    /// Removes copies and repeated instructions, and moves invariants out of loops.
    Optimize "optimize"
    /// Allocates registers.
    Allocate "allocate"
    /// Builds the stack frame.
    Frame "frame"
    /// Orders the blocks, and relaxes branches.
    Layout "layout"
    /// Writes assembly, or encodes the instructions.
    Print "print"
}
