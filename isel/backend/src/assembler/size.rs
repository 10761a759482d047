//! How large a text may be, for the branches that cross it. Another assembler may be the one to read it.

use super::statements::{self, first_word};
use super::{Assembler, directives, expression};

/// What is allowed for a directive whose size cannot be told.
const UNKNOWN: u64 = 1 << 16;

impl Assembler {
    /// The most bytes that `text` adds to its function, though it may hold instructions that no record spells.
    pub(crate) fn size_bound(&self, text: &str) -> u32 {
        let Ok(all) = statements::split(&[(text, 0)], self.dialect.comment) else {
            return 16 * UNKNOWN as u32;
        };
        let sizes = all.iter().filter(|own| !own.is_label).map(|own| self.statement_bound(&own.text));
        sizes.fold(0, u64::saturating_add).min(u32::MAX.into()) as u32
    }

    fn statement_bound(&self, text: &str) -> u64 {
        if !text.starts_with('.') {
            return (self.dialect.longest)(&first_word(text).0.to_ascii_lowercase()).into();
        }
        let (name, arguments) = directives::parts(&self.dialect, text);
        let number = |place: usize| u64::try_from(expression::constant(arguments.get(place)?)?).ok();
        match name {
            "" => 0,
            ".ascii" | ".asciz" | ".string" => text.len() as u64,
            ".zero" | ".skip" | ".space" | ".nops" | ".balign" => number(0).unwrap_or(UNKNOWN),
            ".p2align" | ".align" => number(0).map_or(UNKNOWN, |log| 1 << log.min(32)),
            ".fill" => number(0).map_or(UNKNOWN, |count| count.saturating_mul(number(1).unwrap_or(8))),
            ".incbin" | ".include" | ".irp" | ".irpc" | ".org" | ".ltorg" | ".pool" => UNKNOWN,
            _ => u64::from(directives::data_size(name).unwrap_or(16)) * arguments.len() as u64,
        }
    }
}
