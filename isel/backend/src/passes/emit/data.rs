//! The first values of variables.

use super::Names;
use patsel_ir::{Chunk, Error, Global, Result, Variable};

const BYTES_PER_LINE: usize = 64;

pub(super) fn initializer(
    global: &Global,
    variable: &Variable,
    names: &Names,
    out: &mut Vec<u8>,
) -> Result<()> {
    // Even an empty variable has an address of its own.
    if variable.size == 0 {
        line!(out, "\t.zero\t1");
    }
    for chunk in variable.initializer.iter().flatten() {
        match *chunk {
            Chunk::Zeros(count) => line!(out, "\t.zero\t{count}"),
            Chunk::Bytes(ref bytes) => {
                bytes.chunks(BYTES_PER_LINE).for_each(|bytes| string(".ascii", bytes, out))
            }
            Chunk::Address { address, relative_to, size: size @ (1 | 2 | 4 | 8) } => {
                let directive = ["byte", "2byte", "4byte", "8byte"][size.ilog2() as usize];
                let origin = relative_to.map(|origin| format!("-{}", names.base(origin))).unwrap_or_default();
                line!(out, "\t.{directive}\t{}{origin}", names.address(address));
            }
            Chunk::Address { size, .. } => {
                return Err(Error::new(
                    global.offset,
                    format!("an address of {size} bytes is not supported"),
                ));
            }
        }
    }
    Ok(())
}

/// A directive that takes a string.
pub(super) fn string(directive: &str, bytes: &[u8], out: &mut Vec<u8>) {
    for text in ["\t", directive, "\t\""] {
        out.extend_from_slice(text.as_bytes());
    }
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
            b' '..=b'~' => out.push(byte),
            _ => {
                out.extend_from_slice(&[b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)])
            }
        }
    }
    out.extend_from_slice(b"\"\n");
}
