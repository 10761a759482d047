//! The first contents of a module's data.

use crate::Symbol;
use crate::c_type::MAX_SIZE;
use crate::error::{Checked, alignment};
use crate::symbol::Owner;
use patsel_ir::{Address, Align, Base, Chunk, Variable};

/// Bytes for [`Module::define_data`](crate::Module::define_data). No code may write them unless
/// they are made [writable](Data::writable).
#[derive(Clone, Debug)]
#[must_use]
pub struct Data {
    /// Empty if all are zero.
    bytes: Vec<u8>,
    size: u64,
    align: u64,
    is_writable: bool,
    addresses: Vec<(u64, Symbol, i32)>,
}

impl Data {
    /// These bytes, at a multiple of `align`.
    pub fn bytes(bytes: impl Into<Vec<u8>>, align: u64) -> Data {
        let bytes = bytes.into();
        let zeros = Data::zeros(bytes.len() as u64, align);
        if bytes.iter().all(|&byte| byte == 0) { zeros } else { Data { bytes, ..zeros } }
    }

    /// `size` zeros, at a multiple of `align`.
    pub fn zeros(size: u64, align: u64) -> Data {
        Data { bytes: Vec::new(), size, align, is_writable: false, addresses: Vec::new() }
    }

    /// Lets the program change it.
    pub fn writable(self) -> Data {
        Data { is_writable: true, ..self }
    }

    /// Puts the address of `symbol`, plus `addend`, in place of a pointer's worth of bytes at `offset`.
    pub fn address_at(mut self, offset: u64, symbol: impl Into<Symbol>, addend: i32) -> Data {
        self.addresses.push((offset, symbol.into(), addend));
        self
    }

    pub(crate) fn into_variable(mut self, module: Owner, pointer_size: u8) -> Checked<(Variable, Align)> {
        let (size, align) = (self.size, alignment(self.align)?);
        if size > MAX_SIZE {
            return Err(format!("data has at most {MAX_SIZE} bytes"));
        }
        self.addresses.sort_by_key(|&(offset, ..)| offset);
        let (mut chunks, mut done) = (Vec::new(), 0);
        for &(offset, symbol, addend) in &self.addresses {
            let end = offset.saturating_add(pointer_size.into());
            if offset < done || end > size {
                return Err(format!("the address at offset {offset} overlaps another, or the end"));
            }
            let address = Address { base: Base::Global(symbol.id_in(module)?), offset: addend.into() };
            chunks.extend(self.stretch(done, offset));
            chunks.push(Chunk::Address { address, relative_to: None, size: pointer_size });
            done = end;
        }
        chunks.extend(self.stretch(done, size));
        Ok((Variable { size, is_constant: !self.is_writable, initializer: Some(chunks) }, align))
    }

    fn stretch(&self, start: u64, end: u64) -> Option<Chunk> {
        (start < end).then(|| match self.bytes.get(start as usize..end as usize) {
            Some(bytes) => Chunk::Bytes(bytes.to_vec()),
            None => Chunk::Zeros(end - start),
        })
    }
}
