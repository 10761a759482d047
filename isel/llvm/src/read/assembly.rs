//! Inline assembly and its constraints.

use super::tokens::{shown, unescape};
use super::{Parser, unsupported};
use patsel_ir::{Constraint, Error, InlineAssembly, Result};

/// Several times as many as any machine has registers.
const MOST_CONSTRAINTS: usize = 1024;

impl Parser<'_, '_> {
    /// What follows `asm` in a call.
    pub(super) fn inline_assembly(&mut self) -> Result<InlineAssembly> {
        // All assembly is taken to have them.
        self.eat_word("sideeffect");
        let (aligns_stack, is_intel) = (self.eat_word("alignstack"), self.eat_word("inteldialect"));
        if self.peek_word() == b"unwind" {
            return Err(unsupported(self.offset(), "inline assembly that may `unwind`"));
        }
        let template = self.assembly_text()?;
        let mut assembly = InlineAssembly { template, aligns_stack, is_intel, ..InlineAssembly::default() };
        self.expect(b',')?;
        let (offset, list) = (self.offset(), self.assembly_text()?);
        for (count, written) in list.split_terminator(',').enumerate() {
            if count == MOST_CONSTRAINTS {
                return Err(unsupported(offset, format_args!("more than {MOST_CONSTRAINTS} constraints")));
            }
            let fault =
                || Error::new(offset, format!("cannot read the constraint {}", shown(written.as_bytes())));
            match written.strip_prefix("~{") {
                Some(rest) => assembly.clobbers.push(rest.strip_suffix('}').ok_or_else(fault)?.into()),
                None => assembly.constraints.push(constraint(written).ok_or_else(fault)?),
            }
        }
        Ok(assembly)
    }

    /// A string that goes to an assembler, so that no byte of it may be replaced.
    pub(super) fn assembly_text(&mut self) -> Result<String> {
        let offset = self.offset();
        String::from_utf8(unescape(self.string()?).into_owned())
            .map_err(|_| unsupported(offset, "assembly that is not UTF-8"))
    }
}

fn constraint(written: &str) -> Option<Constraint> {
    // `%` only allows two inputs to change places.
    let codes = written.trim_start_matches(['=', '*', '&', '%']);
    let has = |mark| written[..written.len() - codes.len()].contains(mark);
    let alternatives = codes.split('|').map(alternative).collect::<Option<Vec<_>>>()?;
    (!codes.is_empty() && !codes.starts_with(['~', '!', '+']) && alternatives.len() <= 32).then(|| {
        Constraint {
            is_output: has('='),
            is_indirect: has('*'),
            is_early: codes.contains('&') || has('&'),
            alternatives,
        }
    })
}

fn alternative(mut rest: &str) -> Option<Vec<String>> {
    let mut codes = Vec::new();
    while let Some(&first) = rest.as_bytes().first() {
        let (start, end) = match first {
            b'{' => (0, rest.find('}')? + 1),
            b'0'..=b'9' => (0, rest.bytes().take_while(u8::is_ascii_digit).count()),
            b'^' => (1, 3),
            b'@' => (2, 2 + rest.get(1..2)?.parse::<usize>().ok()?),
            _ => (0, 1),
        };
        codes.push(rest.get(start..end)?.to_owned());
        rest = &rest[end..];
    }
    Some(codes)
}
