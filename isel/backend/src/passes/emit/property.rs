//! The note from which a linker learns that a file's code has branch protection.

use super::Emitter;
use patsel_object::{Fragment, Piece, Section, SectionFlags, SectionKind};

const NT_GNU_PROPERTY_TYPE_0: u32 = 5;

impl Emitter<'_> {
    /// Adds the note, if the module has any of `flags`, which stand for the bits of the property `kind`.
    pub fn property_note(&mut self, (kind, flags): (u32, &[&str])) {
        let is_set = |name: &str| self.module.flag(name).is_some_and(|value| value != "0");
        let bits = (0..).zip(flags).fold(0, |bits, (place, name)| bits | u32::from(is_set(name)) << place);
        if bits == 0 {
            return;
        }
        let align = u32::from(self.object.pointer_size());
        let size = 12u32.next_multiple_of(align);
        let words = [4, size, NT_GNU_PROPERTY_TYPE_0, u32::from_le_bytes(*b"GNU\0"), kind, 4, bits, 0];
        let bytes = words.into_iter().flat_map(u32::to_le_bytes).take(16 + size as usize).collect();
        let (name, flags) = (".note.gnu.property".into(), SectionFlags::default());
        let section = self.object.section(Section { name, kind: SectionKind::Note, flags, group: None });
        let (pieces, trailer) = (vec![Piece::Bytes(bytes)], String::new());
        self.object.push(Fragment { section, align: align.into(), name: None, pieces, trailer, position: 0 });
    }
}
