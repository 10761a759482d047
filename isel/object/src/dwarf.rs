//! Turns what gimli writes into pieces of a fragment.

use crate::sink::{Address, Name, Piece};
use gimli::write::{EndianVec, RelocateWriter, Relocation, RelocationTarget};
use gimli::{DW_EH_PE_pcrel, LittleEndian};

/// One section, as gimli writes it.
#[derive(Clone)]
pub struct DwarfWriter {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl Default for DwarfWriter {
    fn default() -> DwarfWriter {
        DwarfWriter { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for DwarfWriter {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

impl DwarfWriter {
    /// The contents of the fragment called `own`. `name_of` says what gimli's symbols and sections stand for.
    pub fn into_pieces(mut self, own: Name, name_of: impl Fn(RelocationTarget) -> Name) -> Vec<Piece> {
        self.relocations.sort_by_key(|relocation| relocation.offset);
        let (bytes, mut done) = (self.bytes.slice(), 0);
        let mut pieces = Vec::with_capacity(2 * self.relocations.len() + 1);
        for &Relocation { offset, size, target, addend, eh_pe } in &self.relocations {
            pieces.extend((done < offset).then(|| Piece::Bytes(bytes[done..offset].into())));
            let address = Address { base: name_of(target), offset: addend };
            pieces.push(match eh_pe.is_some_and(|encoding| encoding.application() == DW_EH_PE_pcrel) {
                true => Piece::relative(address, own, offset as u64, size),
                false => Piece::Address { address, origin: None, size },
            });
            done = offset + usize::from(size);
        }
        pieces.push(Piece::Bytes(bytes[done..].into()));
        pieces
    }
}
