//! From an operand's codes to the kind of place that it gets.

use super::registers::{carrier, upper_half};
use super::{Planned, results_of};
use crate::Constraint;
use crate::assembler::Assembler;
use crate::context::editor::Editor;
use crate::vocabulary::is_listed;
use patsel_core::Type;
use patsel_ir::{Base, GlobalId, InlineAssembly, Value};
use patsel_machine::PhysReg;

pub(super) struct Operand {
    pub place: Place,
    /// Of its value. For memory that the call points to, that of the address.
    pub ty: Type,
    /// What the call passes for it: an input's value, or an address.
    pub argument: Option<Value>,
    pub is_output: bool,
    /// Whether its register may hold no other input: it is written early, or an input is tied to it.
    pub is_exclusive: bool,
    /// Whether it is an output in a named register that nothing reads, and so only a clobber.
    pub is_ignored: bool,
    /// The registers that it, or its address, may be in.
    pub candidates: Vec<PhysReg>,
    pub register: Option<PhysReg>,
    /// The register of its high half, if it is in a pair.
    pub upper: Option<PhysReg>,
}

#[derive(PartialEq)]
pub(super) enum Place {
    Register,
    /// The one register that its constraint names.
    Named,
    /// An output that nothing reads, under a name that is not one register's. All its candidates are overwritten.
    Discarded,
    /// The register of the output with this number.
    Tied(usize),
    /// A register that is set afterwards, to whether this condition holds.
    Condition(String),
    /// What its argument points to.
    Memory,
    /// Room in the frame.
    Temporary,
    Number(i64),
    Symbol(GlobalId, i64),
}

impl Operand {
    /// Its registers, the low half's first.
    pub fn registers(&self) -> impl Iterator<Item = PhysReg> + use<> {
        self.register.into_iter().chain(self.upper)
    }

    /// Whether its register is written, rather than read.
    pub fn is_written(&self) -> bool {
        self.is_output && !matches!(self.place, Place::Memory | Place::Temporary)
    }
}

/// The operands under one of the alternatives, without their registers.
pub(super) fn resolve(
    e: &Editor,
    assembler: &Assembler,
    call: Value,
    assembly: &InlineAssembly,
    alternative: usize,
) -> Planned<Vec<Operand>> {
    let all = &assembly.constraints;
    let mut results = results_of(e, call, all.iter().filter(|own| own.is_result()).count()).into_iter();
    let mut arguments = e.ir.operands(call).iter().copied();
    let mut operands = Vec::new();
    for own in all {
        let argument = if own.is_result() { None } else { arguments.next() };
        let (ty, is_read) =
            argument.map(|value| (e.ir.ty(value), true)).or_else(|| results.next()).expect("verified");
        let (place, is_output, is_exclusive, is_ignored) =
            (Place::Register, own.is_output, own.is_early, !is_read);
        let (candidates, register, upper) = Default::default();
        operands.push(Operand {
            place,
            ty,
            argument,
            is_output,
            is_exclusive,
            is_ignored,
            candidates,
            register,
            upper,
        });
    }

    let codes_of =
        |number: usize| all[number].alternatives.get(alternative).unwrap_or(&all[number].alternatives[0]);
    let mut is_tied = vec![false; all.len()];
    for number in 0..all.len() {
        let Some(output) = codes_of(number).iter().find_map(|code| code.parse::<usize>().ok()) else {
            continue;
        };
        let is_free = all.get(output).is_some_and(|own| own.is_output) && !is_tied[output];
        if !is_free || all[number].is_output || all[number].is_indirect {
            return Err(format!("inline assembly that ties operand {number} to operand {output}"));
        }
        (operands[number].place, operands[output].is_exclusive, is_tied[output]) =
            (Place::Tied(output), true, true);
        operands[output].is_ignored = false;
        // It goes through a register, and is stored afterwards.
        if all[output].is_indirect {
            operands[output].ty = operands[number].ty;
        }
    }
    for (number, operand) in operands.iter_mut().enumerate().filter(|(_, own)| own.place == Place::Register) {
        let (codes, is_indirect) = (codes_of(number), all[number].is_indirect && !is_tied[number]);
        let offers = codes.iter().flat_map(|code| offers(e, assembler, code, operand, is_indirect));
        let offers =
            offers.filter(|(place, _)| !is_tied[number] || matches!(place, Place::Register | Place::Named));
        let cost = |(place, _): &(Place, _)| match place {
            Place::Number(_) => 0,
            // Unlike a symbol, a register serves in position-independent code too.
            Place::Symbol(..) if !codes.iter().any(|code| code == "X") => 2,
            Place::Symbol(..) => 0,
            Place::Temporary => 3,
            _ => 1,
        };
        (operand.place, operand.candidates) = offers.min_by_key(cost).ok_or_else(|| {
            let what = if is_indirect { "memory".into() } else { e.ir.types.brief(operand.ty) };
            format!(
                "the constraint `{}` for operand {number} of inline assembly, here {what},",
                codes.concat()
            )
        })?;
        operand.is_ignored &= operand.place == Place::Named;
    }
    Ok(operands)
}

/// The places that one code allows an operand, each with its candidates.
fn offers(
    e: &Editor,
    assembler: &Assembler,
    code: &str,
    operand: &Operand,
    is_indirect: bool,
) -> Vec<(Place, Vec<PhysReg>)> {
    let ask = |code: &str, ty| (assembler.dialect.constraint)(code, ty);
    let fitting = |registers: &[PhysReg], ty| -> Vec<PhysReg> {
        let fits = |&register: &PhysReg| {
            upper_half(e, ty, register).is_some() || carrier(e, ty, register, operand.is_output).is_some()
        };
        registers.iter().copied().filter(fits).collect()
    };
    let general = |ty| match ask("r", e.pointer) {
        Some(Constraint::Registers(registers)) => fitting(registers, ty),
        _ => Vec::new(),
    };
    let (ty, input) = (operand.ty, operand.argument.filter(|_| !operand.is_output && !is_indirect));
    let any_number = Constraint::Number(|_| true);
    let kinds: Vec<Constraint> = match code {
        _ if let Some(name) = code.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) => {
            let (place, candidates) = match name.strip_prefix("@cc") {
                Some(condition) if operand.is_output => (Place::Condition(condition.into()), general(ty)),
                _ if operand.is_ignored => match assembler.registers_clobbered(name) {
                    // It would overwrite another register too.
                    Some(all)
                        if ty.size() > e.pointer.size()
                            && fitting(&all, ty).is_empty()
                            && general(e.pointer).iter().any(|register| all.contains(register)) =>
                    {
                        return Vec::new();
                    }
                    Some(all) => (if all.len() == 1 { Place::Named } else { Place::Discarded }, all),
                    None => return Vec::new(),
                },
                _ if is_listed(assembler.dialect.upper_parts, &name.to_ascii_lowercase()) => {
                    return Vec::new();
                }
                _ => (Place::Named, fitting(&assembler.registers_named(name), ty)),
            };
            let fits = !is_indirect && (candidates.len() == 1 || place != Place::Named);
            return Vec::from_iter(fits.then_some((place, candidates)));
        }
        "p" if input.is_some() && ty == e.pointer => return vec![(Place::Memory, general(ty))],
        "m" | "o" | "V" | "<" | ">" => vec![Constraint::Memory],
        "n" => vec![any_number],
        "s" => vec![Constraint::Symbol],
        "i" => vec![any_number, Constraint::Symbol],
        "g" | "X" => {
            [any_number, Constraint::Symbol, Constraint::Memory].into_iter().chain(ask("r", ty)).collect()
        }
        _ => ask(code, ty).into_iter().collect(),
    };
    let offer = |kind: Constraint| match kind {
        Constraint::Memory => {
            Some((if is_indirect { Place::Memory } else { Place::Temporary }, general(e.pointer)))
        }
        Constraint::Registers(registers) => {
            Some((Place::Register, fitting(registers, ty))).filter(|(_, all)| !all.is_empty() && !is_indirect)
        }
        Constraint::Number(holds) => {
            let value = input.filter(|_| ty.is_int() && !ty.is_vector())?;
            let (signed, unsigned) = (e.signed(value)?, e.ir.constant_bits(value)? as i128);
            let readings = [if ty == Type::I1 { unsigned } else { signed }, unsigned];
            let number =
                readings.into_iter().filter_map(|number| i64::try_from(number).ok()).find(|&it| holds(it))?;
            Some((Place::Number(number), Vec::new()))
        }
        Constraint::Symbol => {
            let address = e.ir.address(input?)?;
            let Base::Global(id) = address.base else { return None };
            Some((Place::Symbol(id, address.offset), Vec::new()))
        }
    };
    kinds.into_iter().filter_map(offer).collect()
}
