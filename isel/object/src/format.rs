//! What a target says of its object files.

/// The facts of a processor's ELF supplement that its instructions' fixups do not give.
///
/// The tables of relocations are for data of 1, 2, 4 and 8 bytes, and have 0 where there is none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectFormat {
    /// `e_machine`.
    pub machine: u16,
    /// `e_flags`.
    pub flags: u32,
    /// Whether relocations hold their addends. If not, the fields that they fill in do.
    pub has_addends: bool,
    /// The relocations for an address.
    pub absolute: [u32; 4],
    /// The relocations for an address less that of the data itself.
    pub relative: [u32; 4],
    /// The relocations that add one address and subtract another.
    pub difference: [(u32, u32); 4],
    /// The byte between functions.
    pub padding: u8,
    /// The names of the symbols that mark where code starts and where data does, in a section that runs.
    pub mapping_symbols: Option<(&'static str, &'static str)>,
    /// What the linker is told of the processor.
    pub attributes: Option<BuildAttributes>,
    /// For the JIT, code that jumps to the address in the word that follows it. Its length is a multiple of 8.
    pub stub: &'static [u8],
}

impl ObjectFormat {
    /// A format with addends in its relocations, and nothing else to it yet.
    pub fn new(machine: u16) -> ObjectFormat {
        ObjectFormat {
            machine,
            flags: 0,
            has_addends: true,
            absolute: [0; 4],
            relative: [0; 4],
            difference: [(0, 0); 4],
            padding: 0,
            mapping_symbols: None,
            attributes: None,
            stub: &[],
        }
    }
}

/// One of several instruction sets that functions of the same file may be in.
#[derive(Debug, PartialEq, Eq)]
pub struct InstructionSet {
    /// What tells an assembler so, before a function's label.
    pub directives: &'static str,
    /// The name of the symbol that marks where such code starts.
    pub mapping_symbol: &'static str,
    /// The bits that are set in the address of such a function, as bit 0 is for Thumb.
    pub address_bits: u8,
}

/// A section of build attributes that hold for the whole file.
#[derive(Clone, Debug)]
pub struct BuildAttributes {
    /// The section's name.
    pub section: &'static str,
    /// Who defines the tags.
    pub vendor: &'static str,
    /// Each tag and its value, encoded.
    pub tags: Vec<u8>,
}

impl BuildAttributes {
    pub(crate) fn contents(&self) -> Vec<u8> {
        const WHOLE_FILE: u8 = 1;
        let inner = 5 + self.tags.len() as u32;
        let outer = 5 + self.vendor.len() as u32 + inner;
        let vendor = self.vendor.as_bytes();
        [b"A", &outer.to_le_bytes()[..], vendor, &[0, WHOLE_FILE], &inner.to_le_bytes(), &self.tags].concat()
    }
}
