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
            LocalLabel::Literal(value) => (".L$literal", None, value.cast_unsigned()),
        };
        out.extend_from_slice(prefix.as_bytes());
        if let Some(function) = function {
            out.extend_from_slice(itoa::Buffer::new().format(function).as_bytes());
            out.push(b'_');
        }
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
}
