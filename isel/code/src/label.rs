//! The names that the back end gives to places.

/// A place that only its own file can name. A function's own have the function's number, and then theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocalLabel {
    /// A basic block.
    Block(u32, u32),
    /// A jump table.
    JumpTable(u32, u32),
    /// A function's constant.
    Constant(u32, u32),
    /// A block whose address is taken, by its number in the module.
    Taken(u32),
    /// Eight bytes that hold this number.
    Literal(i64),
    /// The first instruction of a function.
    Entry(u32),
    /// The end of one of a function's call sites.
    CallSite(u32, u32),
    /// What a function's personality reads, or on ARM its whole entry in the table.
    Handlers(u32),
    /// The start of `.eh_frame` or `.debug_frame`.
    FrameTable,
    /// A place that debug information refers to, by its number in the module.
    Debug(u32),
}

impl LocalLabel {
    /// Appends its name in assembly.
    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        let (prefix, function, number) = match self {
            LocalLabel::Block(function, number) => (".LBB", Some(function), number.into()),
            LocalLabel::JumpTable(function, number) => (".LJTI", Some(function), number.into()),
            LocalLabel::Constant(function, number) => (".LCPI", Some(function), number.into()),
            LocalLabel::Taken(number) => (".L$label", None, number.into()),
            LocalLabel::Debug(number) => (".L$debug", None, number.into()),
            LocalLabel::Literal(value) => (".L$literal", None, value.cast_unsigned()),
            LocalLabel::Entry(function) => (".L$entry", None, function.into()),
            LocalLabel::CallSite(function, number) => (".L$call", Some(function), number.into()),
            LocalLabel::Handlers(function) => (".L$handlers", None, function.into()),
            LocalLabel::FrameTable => (".L$frames", None, 0),
        };
        out.extend_from_slice(prefix.as_bytes());
        if let Some(function) = function {
            out.extend_from_slice(itoa::Buffer::new().format(function).as_bytes());
            out.push(b'_');
        }
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
}
