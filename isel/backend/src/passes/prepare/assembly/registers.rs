//! Chooses the registers of the operands.

use super::constraints::{Operand, Place};
use super::{Planned, is_plain_value};
use crate::assembler::Assembler;
use crate::context::editor::Editor;
use patsel_core::Type;
use patsel_machine::PhysReg;

/// The type in which a value goes into `register` or comes out of it, if it can.
pub(super) fn carrier(e: &Editor, ty: Type, register: PhysReg, is_output: bool) -> Option<Type> {
    if !is_plain_value(ty) {
        return None;
    }
    // Assembly does not keep a class's promise about the bits above a narrow integer.
    let needs_whole_register = ty.is_int() && !ty.is_vector() && (is_output || ty.width() < 8);
    let is_held = |ty| {
        e.subtarget.rules.home(ty).is_some_and(|home| e.subtarget.machine.contains(home.class, register))
    };
    let all = [ty, e.pointer, Type::F32, Type::F64, Type::F128];
    all.into_iter().skip(needs_whole_register.into()).find(|&wide| wide.size() >= ty.size() && is_held(wide))
}

/// The register of the high half, if a value of type `ty` takes a pair that starts at `low`.
pub(super) fn upper_half(e: &Editor, ty: Type, low: PhysReg) -> Option<PhysReg> {
    let pair = e.subtarget.assembler.as_ref()?.dialect.pairs.iter().find(|pair| pair[0] == low)?;
    (is_plain_value(ty) && ty.size() == 2 * e.pointer.size()).then_some(pair[1])
}

/// Whether no function keeps a value in it.
pub(super) fn is_reserved(e: &Editor, register: PhysReg) -> bool {
    let machine = &e.subtarget.machine;
    let mut reserved = machine.roles.reserved.iter().chain(&machine.roles.stack_pointer);
    machine.tables.register(register).is_constant || reserved.any(|&other| machine.overlap(register, other))
}

pub(super) fn clobbered(e: &Editor, assembler: &Assembler, names: &[String]) -> Planned<Vec<PhysReg>> {
    let mut all = Vec::new();
    // All assembly is taken to change memory and the flags.
    for name in
        names.iter().filter(|name| !matches!(name.as_str(), "memory" | "cc" | "flags" | "dirflag" | "fpsr"))
    {
        let registers = assembler
            .registers_clobbered(name)
            .ok_or_else(|| format!("the clobber `{name}` of inline assembly"))?;
        all.extend(registers.into_iter().filter(|&register| !is_reserved(e, register)));
    }
    Ok(all)
}

/// Gives a register to each operand that needs one. Those with the fewest candidates choose first.
/// The answer has the clobbers and the registers of the discarded outputs.
pub(super) fn assign(e: &Editor, operands: &mut [Operand], clobbers: &[PhysReg]) -> Planned<Vec<PhysReg>> {
    let discarded =
        operands.iter().filter(|own| own.place == Place::Discarded).flat_map(|own| &own.candidates);
    let mut clobbers = Vec::from_iter(clobbers.iter().chain(discarded).copied());
    clobbers.sort_unstable();
    clobbers.dedup();
    let machine = &e.subtarget.machine;
    let (roles, among) =
        (&machine.roles, |register, all: &[PhysReg]| all.iter().any(|&it| machine.overlap(it, register)));
    let of_frame =
        Vec::from_iter([roles.frame_pointer, roles.base_pointer, roles.scratch].into_iter().flatten());
    let preserved = Vec::from_iter(roles.callee_saved.iter().copied().chain(roles.return_address));

    let is_in = |register, own: &Operand| own.registers().any(|it| machine.overlap(it, register));

    let is_constant = |own: &Operand| {
        matches!(own.place, Place::Discarded | Place::Tied(_) | Place::Number(_) | Place::Symbol(..))
    };
    let mut order: Vec<usize> =
        (0..operands.len()).filter(|&number| !is_constant(&operands[number])).collect();
    order.sort_by_key(|&number| (operands[number].place != Place::Named, operands[number].candidates.len()));
    for (done, &number) in order.iter().enumerate() {
        let own = &operands[number];
        let is_named = own.place == Place::Named;
        let others = |register| {
            let earlier = order[..done].iter().map(|&other| &operands[other]);
            earlier.filter(move |other| is_in(register, other))
        };
        let may_share = |other: &Operand| match (own.is_written(), other.is_written()) {
            (true, true) => false,
            (false, false) => is_named && other.place == Place::Named && own.argument == other.argument,
            _ => is_named || !own.is_exclusive && !other.is_exclusive,
        };
        let holds_value = is_named || own.place == Place::Register;
        let upper = |low| upper_half(e, own.ty, low).filter(|_| holds_value);
        let halves = |low| [low].into_iter().chain(upper(low));
        let is_usable = |register| {
            (own.is_ignored || !is_reserved(e, register))
                && (is_named || !among(register, &clobbers))
                && others(register).all(may_share)
        };
        let usable = own.candidates.iter().copied().filter(|&low| halves(low).all(is_usable));
        let cost = |register| {
            (among(register, &of_frame), others(register).next().is_some(), among(register, &preserved))
        };
        let chosen =
            usable.min_by_key(|&low| halves(low).map(cost).max()).ok_or_else(
                || match own.candidates[..] {
                    [only] => {
                        let name = machine.tables.register(only).name;
                        format!(
                            "inline assembly with operand {number} in {name}, which is reserved or taken,"
                        )
                    }
                    _ => format!("inline assembly that leaves no register for operand {number}"),
                },
            )?;
        let upper = upper(chosen);
        (operands[number].register, operands[number].upper) = (Some(chosen), upper);
    }
    for number in 0..operands.len() {
        let Place::Tied(output) = operands[number].place else { continue };
        let is_taken = |register| operands.iter().any(|other| !other.is_written() && is_in(register, other));
        let (ty, upper) = (operands[number].ty, operands[output].upper);
        let fits = |&register: &PhysReg| {
            upper_half(e, ty, register) == upper
                && (upper.is_some() || carrier(e, ty, register, false).is_some())
                && !operands[output].registers().any(is_taken)
        };
        let fault = || {
            format!("inline assembly whose operand {number} cannot be in the register of operand {output}")
        };
        operands[number].register = Some(operands[output].register.filter(fits).ok_or_else(fault)?);
        operands[number].upper = upper;
    }
    Ok(clobbers)
}
