//! Assembly text.

use crate::{Block, Function, Machine, Symbols};

/// Appends the local label of a block of the function with the given number.
pub fn write_block_label(function: u32, block: Block, out: &mut Vec<u8>) {
    out.extend_from_slice(b".LBB");
    write_number(function, out);
    out.push(b'_');
    write_number(block.0, out);
}

fn write_number(number: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

impl Function {
    /// Appends the final instructions and their labels: what goes between the function's label and its `.size`.
    pub fn write_body(&self, _machine: &Machine, _symbols: &dyn Symbols, _out: &mut Vec<u8>) {}

    /// Appends the jump tables and constants, if any, after a directive that changes to the read-only section.
    pub fn write_data(&self, _machine: &Machine, _out: &mut Vec<u8>) {}

    /// Appends the code as it stands at any stage, for people to read.
    pub fn dump(&self, _machine: &Machine, _symbols: &dyn Symbols, _out: &mut Vec<u8>) {}
}
