//! The operations that a target may declare and select for the back end's own use.

use patsel_ir::AtomicOp;

/// Each is an `Op` record with its meaning, mostly in a built-in file. A target has those that it includes or declares.
#[derive(Clone, Copy)]
pub(crate) enum TargetOp {
    GotEntry,
    /// The address of a local function in position-independent code, if it is not found as other symbols are.
    LocalFunction,
    TlsOffset,
    TlsGotOffset,
    TlsIndex,
    TlsResolver,
    ThreadPointer,
    /// A return address without the signature that it may have.
    StripSignature,
    Fence,
    CompareSwap,
    AtomicLoad,
    VolatileLoad,
    VolatileStore,
    DebugTrap,
    /// The form of the operation of this name that only the lanes of a mask perform.
    Masked(&'static str),
    LoadArgument,
    Shuffle,
    TableEntry,
    TlsDescriptorOffset,
    /// The same as another, but with the address of the global offset table as one more operand.
    InTable(&'static TargetOp),
    LoopStart,
    LoopStartOrSkip,
    LoopEnd,
    AtomicUpdate(AtomicOp),
    /// An operation on the stack of x87's floats, by what follows `extended_` in its name.
    Extended(&'static str),
    /// One of LLVM's intrinsics on floats, under the name that it has there, such as `floor`.
    Float(&'static str),
}

impl TargetOp {
    /// Whether the record called `name` is this one.
    pub fn is_called(self, name: &str) -> bool {
        let own = match self {
            TargetOp::GotEntry => "got_entry",
            TargetOp::LocalFunction => "local_function",
            TargetOp::TlsOffset => "tls_offset",
            TargetOp::TlsGotOffset => "tls_got_offset",
            TargetOp::TlsIndex => "tls_index",
            TargetOp::TlsResolver => "tls_resolver",
            TargetOp::ThreadPointer => "thread_pointer",
            TargetOp::StripSignature => "strip_signature",
            TargetOp::Fence => "fence",
            TargetOp::CompareSwap => "compare_swap",
            TargetOp::AtomicLoad => "atomic_load",
            TargetOp::VolatileLoad => "volatile_load",
            TargetOp::VolatileStore => "volatile_store",
            TargetOp::DebugTrap => "debugtrap",
            TargetOp::Masked(own) => return name.strip_prefix("masked_") == Some(own),
            TargetOp::TableEntry => "table_entry",
            TargetOp::Shuffle => "shuffle",
            TargetOp::TlsDescriptorOffset => "tls_descriptor_offset",
            TargetOp::LoopStart => "loop_start",
            TargetOp::LoopStartOrSkip => "loop_start_or_skip",
            TargetOp::LoopEnd => "loop_end",
            TargetOp::LoadArgument => "load_argument",
            TargetOp::AtomicUpdate(AtomicOp::Exchange) => "atomic_swap",
            TargetOp::AtomicUpdate(AtomicOp::Nand) => "atomic_nand",
            TargetOp::AtomicUpdate(AtomicOp::Apply(op)) => {
                return name.strip_prefix("atomic_").is_some_and(|rest| op.name() == Some(rest));
            }
            TargetOp::InTable(plain) => {
                return name.strip_suffix("_in_table").is_some_and(|rest| plain.is_called(rest));
            }
            TargetOp::AtomicUpdate(_) => return false,
            TargetOp::Extended(own) => return name.strip_prefix("extended_") == Some(own),
            TargetOp::Float(own) => own,
        };
        name == own
    }
}
