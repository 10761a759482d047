//! Inline assembly. Its operands get their registers here, so that its text is final, and the allocator sees only an
//! instruction with fixed operands, as a call is.

mod constraints;
mod registers;
mod template;

use crate::assembler::Assembler;
use crate::boundary::{ASSEMBLY, BARRIER, OPAQUE_COPY, RESULT};
use crate::context::editor::{Editor, Values};
use crate::context::parts;
use constraints::{Operand, Place};
use patsel_core::{Op, Type};
use patsel_ir::{Access, Align, InlineAssembly, PointerType, Result, Value, host};
use patsel_machine::{InlineBlock, PhysReg};
use patsel_rewrite::Operation;
use registers::carrier;

/// Builds the code for a call of inline assembly, and gives its result if it has one.
pub(super) fn lower(e: &mut Editor, call: Value, number: u32) -> Result<Option<Value>> {
    let (assembly, subtarget) = (e.ir.assembly(number).clone(), e.subtarget);
    let planned = match &subtarget.assembler {
        Some(assembler) => plan(e, assembler, call, &assembly),
        None => Err("inline assembly (`asm`)".into()),
    };
    match planned {
        Ok((operands, block)) => {
            e.code.needs.aligned_stack |= assembly.aligns_stack;
            match conceal(e, call, &operands, &block) {
                Some(result) => Ok(Some(result)),
                None => build(e, call, &operands, block),
            }
        }
        Err(what) => barrier(e, call, &assembly).ok_or_else(|| e.unsupported(what)),
    }
}

/// The error is what is not supported.
type Planned<T> = std::result::Result<T, String>;

fn plan(
    e: &Editor,
    assembler: &Assembler,
    call: Value,
    assembly: &InlineAssembly,
) -> Planned<(Vec<Operand>, InlineBlock)> {
    let clobbers = registers::clobbered(e, assembler, &assembly.clobbers)?;
    let attempt = |alternative: usize| -> Planned<_> {
        let mut operands = constraints::resolve(e, assembler, call, assembly, alternative)?;
        let written = registers::assign(e, &mut operands, &clobbers)?;
        Ok((operands, written))
    };
    let count = assembly.constraints.iter().map(|own| own.alternatives.len()).max().unwrap_or(1);
    let (operands, written) =
        attempt(0).or_else(|fault| (1..count).find_map(|other| attempt(other).ok()).ok_or(fault))?;

    let text = template::fill(e, &assembler.dialect, assembly, &operands)?;
    let (size, position) = (assembler.size_bound(&text), e.ir.offset(call));
    let mut block = InlineBlock { text, size, position, written, ..InlineBlock::default() };
    for (operand, register) in operands.iter().flat_map(|own| own.registers().map(move |it| (own, it))) {
        if operand.is_written() && !registers::is_reserved(e, register) && !block.written.contains(&register)
        {
            block.written.push(register);
        }
        block.operands.extend((!operand.is_ignored).then_some(register));
    }
    Ok((operands, block))
}

/// Assembly without text needs no registers, if its one result is an input: it only keeps accesses from crossing it.
fn barrier(e: &mut Editor, call: Value, assembly: &InlineAssembly) -> Option<Option<Value>> {
    let ty = e.ir.ty(call);
    let mut results = assembly.constraints.iter().enumerate().filter(|(_, own)| own.is_result());
    let result = match (assembly.template.trim().is_empty(), results.next(), results.next()) {
        (true, None, _) => None,
        (true, Some((number, _)), None) => {
            let mut arguments = assembly.constraints.iter().filter(|own| !own.is_result());
            let tied = arguments.position(|own| own.alternatives[0] == [number.to_string()])?;
            Some(Some(e.ir.operand(call, tied)).filter(|&input| e.ir.ty(input) == ty)?)
        }
        _ => return None,
    };
    e.build(BARRIER, Type::VOID, &[]);
    Some(result)
}

/// `asm("" : "+r"(x))` only hides a value and keeps accesses from crossing it, so the allocator may choose the register.
fn conceal(e: &mut Editor, call: Value, operands: &[Operand], block: &InlineBlock) -> Option<Value> {
    let ([output, input], &[register]) = (operands, &block.written[..]) else { return None };
    let is_tied = output.place == Place::Register && input.place == Place::Tied(0) && output.ty == input.ty;
    // A copy that nothing reads would be dropped, and with it the work that the assembly is there to keep.
    if !block.text.is_empty() || !is_tied || e.ir.use_count(call) == 0 {
        return None;
    }
    let carrier = carrier(e, input.ty, register, false)?;
    let held = convert(e, input.argument?, carrier);
    let hidden = e.build(OPAQUE_COPY, carrier, &[held]);
    e.build(BARRIER, Type::VOID, &[]);
    Some(convert(e, hidden, output.ty))
}

fn build(e: &mut Editor, call: Value, operands: &[Operand], block: InlineBlock) -> Result<Option<Value>> {
    let (mut inputs, mut read) = (Values::new(), Vec::<PhysReg>::new());
    let mut temporaries = vec![None; operands.len()];
    for (operand, temporary) in operands.iter().zip(&mut temporaries) {
        let Some(register) = operand.register.filter(|_| !operand.is_written()) else { continue };
        let input = match (&operand.place, operand.argument) {
            (Place::Temporary, value) => {
                let address = *temporary.insert(e.temporary(operand.ty));
                value.into_iter().for_each(|value| e.store(value, address, 0, e.natural(operand.ty)));
                address
            }
            (_, value) => value.expect("an input is an argument"),
        };
        if read.contains(&register) {
            continue;
        }
        read.extend(operand.registers());
        if operand.upper.is_some() {
            let (word, both) = (e.pointer, convert(e, input, Type::int(operand.ty.size())));
            let high = e.apply(Op::LSHR, both, word.size());
            inputs.extend([both, high].map(|half| convert(e, half, word)));
        } else {
            let carrier =
                carrier(e, e.ir.ty(input), register, false).expect("the register was chosen to fit");
            inputs.push(convert(e, input, carrier));
        }
    }
    let number = e.code.assemblies.len() as i64;
    let node = if block.text.is_empty() && block.written.is_empty() && inputs.is_empty() {
        e.build(BARRIER, Type::VOID, &[])
    } else {
        let node = e.build(ASSEMBLY, Type::VOID, &inputs);
        e.ir.set_numbers(node, &[number]);
        e.boundary.set_registers(node, &read);
        e.code.assemblies.push(block);
        node
    };

    let mut results = Values::new();
    for (operand, temporary) in operands.iter().zip(temporaries).filter(|(operand, _)| operand.is_output) {
        let value = match (&operand.place, operand.register, temporary) {
            (Place::Memory, ..) => continue,
            (.., Some(address)) => e.load(operand.ty, address, 0, e.natural(operand.ty)),
            _ if operand.upper.is_some() && !operand.is_ignored => from_pair(e, node, operand),
            (place, Some(register), _) if !operand.is_ignored => {
                let carrier = carrier(e, operand.ty, register, true).expect("the register was chosen to fit");
                let mut held = result_in(e, node, register, carrier);
                if let Place::Condition(..) = place {
                    held = convert(e, held, Type::I8);
                }
                convert(e, held, operand.ty)
            }
            _ => e.constant(operand.ty, 0),
        };
        match operand.argument {
            Some(address) => e.store(value, address, 0, Access::plain(Align::ONE)),
            None => results.push(value),
        }
    }
    match results[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        _ => parts::of_members(e, e.ir.ty(call), &results).map(Some),
    }
}

/// What the assembly at `node` leaves in `register`.
fn result_in(e: &mut Editor, node: Value, register: PhysReg, ty: Type) -> Value {
    let held = e.ir.insert_after(node, Operation::new(RESULT, ty), &[node]);
    e.boundary.set_registers(held, &[register]);
    held
}

fn from_pair(e: &mut Editor, node: Value, output: &Operand) -> Value {
    let (word, double) = (e.pointer, Type::int(output.ty.size()));
    let halves = Values::from_iter(output.registers().map(|register| result_in(e, node, register, word)));
    let [low, high] = [halves[0], halves[1]].map(|half| convert(e, half, double));
    let high = e.apply(Op::SHL, high, word.size());
    let both = e.binary(Op::OR, low, high);
    convert(e, both, output.ty)
}

/// The low bits of `value`, or those with zeros above, as a value of type `ty`.
fn convert(e: &mut Editor, value: Value, ty: Type) -> Value {
    if e.ir.ty(value).size() == ty.size() {
        return e.bitcast(value, ty);
    }
    let (from, bits) = (e.ir.ty(value), e.bits_of(value));
    let mut bits = e.resize(bits, Type::int(ty.size()), Op::ZEXT);
    // Where floats are NaN-boxed, an instruction on halves would otherwise read a NaN.
    if (from, ty) == (Type::F16, Type::F32) {
        bits = e.apply(Op::OR, bits, -1i64 << from.size());
    }
    e.bitcast(bits, ty)
}

/// The type of each result of `call`, and whether anything reads it.
fn results_of(e: &Editor, call: Value, count: usize) -> Vec<(Type, bool)> {
    let ty = e.ir.ty(call);
    if count < 2 {
        return vec![(ty, e.ir.use_count(call) != 0)];
    }
    let members = (0..).map_while(|index| e.ir.types.member(ty, index));
    let mut all: Vec<_> =
        members.map(|(member, _)| (e.ir.types.layout().as_integer(member), false)).collect();
    for user in e.ir.users(call) {
        match e.ir.op(user) {
            host::EXTRACT_VALUE => all[e.ir.numbers(user)[0] as usize].1 = true,
            _ => all.iter_mut().for_each(|result| result.1 = true),
        }
    }
    all
}

fn is_plain_value(ty: Type) -> bool {
    !ty.is_aggregate() && ty != Type::F80 && (!ty.is_vector() || ty.width() >= 8)
}
