//! The roles of registers, and how a function starts and ends. There is no stack.

use patsel::backend::Configuration;
use patsel::machine::{Code, Frame, FrameRules, Function, Machine, Operand, PhysReg, Roles};

use crate::rules::{TABLES, class, feature, opcode};
use crate::waits;

pub struct Frameless {
    has_caller: bool,
}

impl Frameless {
    pub fn of(configuration: &Configuration) -> Frameless {
        let has = |feature| configuration.features.contains(feature);
        Frameless { has_caller: !has(feature::IsKernel) && !has(feature::IsShader) }
    }
}

/// What a function leaves alone, since it has nowhere to save it: the scratch descriptor in `s[0:3]`, the
/// return address in `s[30:31]`, and every other eight registers from `s32` and from `v40`.
fn callers_registers() -> Vec<PhysReg> {
    let numbered = |class| TABLES.class(class).registers.iter().copied().enumerate();
    let is_striped =
        |number: usize, first: usize| number.checked_sub(first).is_some_and(|above| above % 16 < 8);
    let scalars = numbered(class::SGPR32)
        .filter(|&(number, _)| matches!(number, 0..4 | 30 | 31) || is_striped(number, 32));
    let vectors = numbered(class::VGPR32).filter(|&(number, _)| is_striped(number, 40));
    scalars.chain(vectors).map(|(_, register)| register).collect()
}

impl FrameRules for Frameless {
    fn roles(&self) -> Roles {
        let reserved = if self.has_caller { callers_registers() } else { Vec::new() };
        let mut roles = Roles::default();
        roles.reserved = reserved;
        roles.stack_align = 16;
        roles
    }

    fn prologue(&self, _: &Machine, _: &Frame, _: &mut Code) {
        unreachable!("without a stack pointer, every frame is empty")
    }

    fn add_offset(&self, _: PhysReg, _: PhysReg, _: i64, _: &mut Code) {
        unreachable!("without a stack pointer, no slot has an address")
    }

    fn late_pass(&self, machine: &Machine, function: &mut Function) {
        if machine.features.contains(feature::HasEpilog) {
            end_at_the_bottom(function);
        }
        waits::insert(machine, function, self.has_caller);
    }
}

/// A shader runs off its end into its epilog, so every other return is a jump to there.
fn end_at_the_bottom(function: &mut Function) {
    let is_return =
        |function: &Function, place: usize| function.code.insts[place].opcode == opcode::FALL_INTO_EPILOG;
    let ends = function.layout.iter().filter_map(|&block| function.places(block).next_back());
    let ends: Vec<usize> = ends.collect();
    let Some((_, earlier)) = ends.split_last() else { return };
    let Some(&first) = earlier.iter().find(|&&place| is_return(function, place)) else { return };
    let (bottom, start) = (function.new_block(), function.code.insts.len());
    function.code.insts.extend_from_within(first..=first);
    function.set_block(bottom, start);
    function.layout.push(bottom);
    for place in ends {
        if is_return(function, place) {
            function.code.insts[place] = function.code.make(opcode::S_BRANCH, &[Operand::Block(bottom)]);
        }
    }
}
