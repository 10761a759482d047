//! Reads off a prologue or an epilogue what each of its instructions does to the frame.

use crate::unwind::State;
use crate::{Code, Error, Frame, Function, Inst, Machine, Opcode, Operand, PhysReg, Reg, Traits};
use smallvec::SmallVec;

pub(super) struct Describer<'a> {
    machine: &'a Machine,
    frame: &'a Frame,
    is_wanted: bool,
    /// Whether saved registers stay intact below the stack pointer once they are popped.
    is_within_red_zone: bool,
    /// What signs the return address and what checks it, if this frame does so.
    signing: Option<[(Opcode, &'static [Operand]); 2]>,
}

/// What one instruction does. Sets of saved registers have a bit for each of [`Frame::saved`].
struct Step {
    /// How far it moves the stack pointer, unless a register says so.
    distance: Option<i64>,
    stored: u64,
    written: u64,
    writes_frame_pointer: bool,
}

impl<'a> Describer<'a> {
    /// Notes the whole frame in `function`.
    pub fn new(machine: &'a Machine, frame: &'a Frame, function: &mut Function) -> Result<Self, Error> {
        let (roles, needs, unwinding) = (&machine.roles, &function.needs, &mut function.unwinding);
        if let Some(abi) = roles.unwinding.as_ref().filter(|_| needs.unwinds || needs.frame_rules) {
            let number = |register: PhysReg| {
                let name = machine.tables.register(register).name;
                abi.number(register).ok_or_else(|| Error(format!("the target gives {name} no DWARF number")))
            };
            if frame.saved.len() >= u64::BITS as usize {
                return Err(Error("it saves too many registers for its unwind tables".into()));
            }
            for &(register, offset) in &frame.saved {
                unwinding.saved.push((number(register)?, offset));
            }
            if let Some((register, offset)) = roles.frame_pointer.zip(frame.frame_pointer) {
                unwinding.frame_pointer = Some((number(register)?, offset));
            }
            unwinding.size = frame.size;
        }
        let is_within_red_zone = !needs.no_red_zone && frame.saved_size <= roles.red_zone;
        let is_exposed = frame.saved.iter().any(|saved| Some(saved.0) == roles.return_address);
        let signing = roles
            .branch_protection
            .and_then(|own| own.signing)
            .filter(|_| needs.signs_return_address && is_exposed);
        unwinding.is_signed = signing.is_some();
        Ok(Describer { machine, frame, is_wanted: needs.frame_rules, is_within_red_zone, signing })
    }

    /// Appends what signs the return address, or else what checks it, if the frame asks for that.
    pub fn sign(&self, is_signed: bool, code: &mut Code, states: &mut Vec<State>) {
        let Some((opcode, operands)) = self.signing.map(|both| both[usize::from(!is_signed)]) else { return };
        code.push(opcode, operands);
        if self.is_wanted {
            code.append_operand(code.insts.len() - 1, Operand::FrameState(states.len() as u32));
            states.push(State { is_signed, ..State::ENTRY });
        }
    }

    /// Marks the instructions from place `start` on with the states that they leave.
    pub fn prologue(&self, code: &mut Code, start: usize, states: &mut Vec<State>) -> Result<(), Error> {
        if !self.is_wanted {
            return Ok(());
        }
        let steps: SmallVec<[Step; 16]> =
            code.insts[start..].iter().map(|&inst| self.step(code, inst)).collect();
        let exact = self.follow(&steps, |step| step.stored)?;
        // Until a saved register is overwritten, it makes no difference where its value is read.
        let after = |index: usize| (exact[index + 1], steps[index].written != 0 || index + 1 == steps.len());
        self.mark(code, start, exact[0], after, states);
        Ok(())
    }

    /// The same for an epilogue, which is a prologue run backwards.
    pub fn epilogue(&self, code: &mut Code, start: usize, states: &mut Vec<State>) -> Result<(), Error> {
        if !self.is_wanted {
            return Ok(());
        }
        let steps: SmallVec<[Step; 16]> =
            code.insts[start..].iter().rev().map(|&inst| self.step(code, inst)).collect();
        let exact = self.follow(&steps, |step| step.written)?;
        // A restored register's slot is good until the stack pointer has passed it.
        let after = |index: usize| {
            let index = steps.len() - 1 - index;
            (exact[index], !self.is_within_red_zone && steps[index].distance != Some(0))
        };
        self.mark(code, start, exact[steps.len()], after, states);
        Ok(())
    }

    fn step(&self, code: &Code, inst: Inst) -> Step {
        let Describer { machine, frame, .. } = *self;
        let (info, roles) = (machine.tables.info(inst.opcode), &machine.roles);
        let (mut immediate, mut bytes, mut writes_stack_pointer) = (0, 0, false);
        let mut step = Step { distance: Some(0), stored: 0, written: 0, writes_frame_pointer: false };
        for &operand in code.operands(inst) {
            let (register, is_written) =
                (operand.reg().and_then(Reg::as_physical), operand.defined().is_some());
            match (operand, register) {
                (Operand::Imm(value), _) => immediate = immediate.max(value.saturating_abs()),
                (_, None) => {}
                _ if register == roles.stack_pointer => writes_stack_pointer |= is_written,
                (_, Some(own)) => {
                    let bit =
                        frame.saved.iter().position(|saved| saved.0 == own).map_or(0, |index| 1 << index);
                    step.written |= if is_written { bit } else { 0 };
                    step.stored |= if !is_written && info.is(Traits::STORE) { bit } else { 0 };
                    step.writes_frame_pointer |= is_written && register == roles.frame_pointer;
                    bytes += machine.widest_class(own).map_or(0, |class| machine.class(class).size);
                }
            }
        }
        if writes_stack_pointer {
            let transferred = info.is(Traits::LOAD.with(Traits::STORE)).then_some(i64::from(bytes));
            step.distance = Some(immediate).filter(|&immediate| immediate != 0).or(transferred);
        }
        step
    }

    /// The state before each of the steps that build a frame, and then after the last.
    fn follow(&self, steps: &[Step], saves: fn(&Step) -> u64) -> Result<SmallVec<[State; 17]>, Error> {
        let Frame { size, frame_pointer, ref saved, .. } = *self.frame;
        let anchor = frame_pointer.and_then(|_| steps.iter().rposition(|step| step.writes_frame_pointer));
        let measured = &steps[..anchor.unwrap_or(steps.len())];
        let unknown = measured.iter().filter(|step| step.distance.is_none()).count();
        let rest = size as i64 - measured.iter().filter_map(|step| step.distance).sum::<i64>();

        let mut state = State { is_signed: self.signing.is_some(), ..State::ENTRY };
        let mut states = SmallVec::from_slice(&[state]);
        for (index, step) in steps.iter().enumerate() {
            let lowered = state.lowered.filter(|_| index < measured.len());
            state.lowered = lowered.map(|before| before + step.distance.unwrap_or(rest));
            state.saved |= saves(step);
            states.push(state);
        }
        let whole = State::whole(size, saved.len(), frame_pointer.is_some(), state.is_signed);
        match state == whole && rest >= 0 && unknown <= usize::from(anchor.is_none()) {
            true => Ok(states),
            false => {
                Err(Error("the target builds its frame in a way that no unwind table follows from".into()))
            }
        }
    }

    /// `after` gives the state after an instruction, and whether its saved registers must be told by then.
    fn mark(
        &self,
        code: &mut Code,
        start: usize,
        mut told: State,
        after: impl Fn(usize) -> (State, bool),
        states: &mut Vec<State>,
    ) {
        for place in start..code.insts.len() {
            let (exact, is_due) = after(place - start);
            let state = if is_due { exact } else { State { saved: told.saved, ..exact } };
            if state != told && !self.machine.tables.info(code.insts[place].opcode).is(Traits::RETURN) {
                code.append_operand(place, Operand::FrameState(states.len() as u32));
                states.push(state);
                told = state;
            }
        }
    }
}
