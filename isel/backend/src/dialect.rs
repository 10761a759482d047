//! What inline assembly needs to know of a target, beyond its records.

use patsel_core::{FeatureSet, Type};
use patsel_machine::{Opcode, Operand, PhysReg};

/// How a target's inline assembly is written. Start from the default.
///
/// The instructions themselves come from the records. Here are only the other ways to spell them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dialect {
    /// What a code such as `r` or `I` allows an operand of some type. The codes that all targets share are not asked for.
    pub constraint: fn(&str, Type) -> Option<Constraint>,
    /// The text of an operand, given its modifier and whether the syntax is Intel's. `None` if it takes no such modifier.
    pub operand: fn(InlineOperand, Option<char>, bool) -> Option<String>,
    /// For an output such as `{@cceq}`: an instruction that sets a register's low byte to whether the condition holds.
    pub read_condition: fn(&str, &str) -> Option<String>,
    /// The records' name for a register that has another too. If it covers several, their names have spaces between them.
    pub register_alias: fn(&str) -> Option<String>,
    /// Clobbers that compiled code keeps nothing in, with spaces between them. A `*` stands for any text.
    pub harmless_clobbers: &'static str,
    /// Names for parts that do not start at a register's lowest bit. They may be clobbered, but hold no operand.
    pub upper_parts: &'static str,
    /// The registers that hold the low and the high half of a value as wide as two addresses.
    pub pairs: &'static [[PhysReg; 2]],
    /// Modifiers that ask for a memory operand's constant address in place of its register. Such a use is refused.
    pub displacement_modifiers: &'static str,
    /// What starts a comment within a line, besides `//`.
    pub comment: Option<char>,
    /// The most bytes that any assembler makes of an instruction with this mnemonic.
    pub longest: fn(&str) -> u32,
    /// Directives that stand for others, or for nothing. A whole statement may be listed, in place of a name.
    pub directives: &'static [(&'static str, &'static str)],
    /// Mnemonics with spaces between them, a number of operands, and what such a statement stands for. There, `$m` is
    /// the mnemonic and `$0` the first operand.
    pub aliases: &'static [(&'static str, usize, &'static str)],
    /// What else a mnemonic and its operands may stand for. Each may be several statements, with `;` between them.
    pub respell: fn(&str, &[&str], FeatureSet) -> Vec<String>,
    /// The same for a statement in Intel's syntax, on a target that has that.
    pub from_intel: Option<FromIntel>,
    /// Of all the instructions of a text, one that its neighbours forbid, as where Thumb's `it` is missing.
    pub misplaced: Misplaced,
    /// Features to try in turn on an instruction that the function's own do not have: assembly may test for them itself.
    pub other_features: Vec<FeatureSet>,
}

type Misplaced = fn(&[(Opcode, Vec<Operand>)]) -> Option<usize>;
type FromIntel = fn(&str, &[&str]) -> Option<String>;

impl Default for Dialect {
    fn default() -> Dialect {
        Dialect {
            constraint: |_, _| None,
            operand: |_, _, _| None,
            read_condition: |_, _| None,
            register_alias: |_| None,
            harmless_clobbers: "",
            upper_parts: "",
            pairs: &[],
            displacement_modifiers: "",
            comment: None,
            longest: |_| 4,
            directives: &[],
            aliases: &[],
            respell: |_, _, _| Vec::new(),
            from_intel: None,
            misplaced: |_| None,
            other_features: Vec::new(),
        }
    }
}

/// What a code allows an operand of inline assembly to be.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Constraint {
    /// One of these that can hold it. Earlier ones are preferred.
    Registers(&'static [PhysReg]),
    /// A constant for which this holds.
    Number(fn(i64) -> bool),
    /// The address of a global.
    Symbol,
    /// Memory at the address in a register.
    Memory,
}

/// An operand of inline assembly. A register has the name that its record gives it.
#[derive(Clone, Copy, Debug)]
pub enum InlineOperand<'a> {
    /// A register, and the type of its value.
    Register(&'a str, Type),
    /// One of [`Dialect::pairs`].
    Pair(&'a str, &'a str),
    /// Memory at the address in a register.
    Memory(&'a str),
    /// A constant.
    Number(i64),
    /// A symbol with its offset.
    Symbol(&'a str),
}
