//! What the hardware does not wait for by itself: the results of loads, and a few instructions that follow too soon.
//!
//! No load is in flight between blocks, so each block is dealt with alone.

use patsel::machine::{Block, Code, Function, Inst, Machine, Opcode, Operand, PhysReg, Reg, Traits};

use crate::rules::{class, feature, field, opcode};

/// The values of the records' field `Memory`.
#[derive(Clone, Copy, PartialEq)]
enum Memory {
    /// Counted by `lgkmcnt`, and done in any order.
    Scalar,
    /// Counted by both counters, and done in any order.
    Flat,
    /// Counted by `vmcnt`, and done in order.
    Global,
}

const MAX_VM_COUNT: usize = 15;
/// More accesses than the counters can count. Waiting for them keeps this pass linear.
const MAX_IN_FLIGHT: usize = 64;

/// A load or a store that may not be done yet.
struct Access {
    memory: Memory,
    result: Option<PhysReg>,
}

struct Waiter<'a> {
    machine: &'a Machine,
    code: &'a mut Code,
    /// Oldest first.
    in_flight: Vec<Access>,
    /// The unbroken run of accesses that the code ends in.
    clause: Vec<Inst>,
}

/// A function with a caller starts and ends with nothing in flight.
pub fn insert(machine: &Machine, function: &mut Function, has_caller: bool) {
    let has_stores =
        function.code.insts.iter().any(|inst| machine.tables.info(inst.opcode).is(Traits::STORE));
    let mut clause = Vec::new();
    for block in function.layout.clone() {
        let (places, start) = (function.places(block), function.code.insts.len());
        let mut waiter = Waiter { machine, code: &mut function.code, in_flight: Vec::new(), clause };
        if has_caller && block == Block(0) {
            waiter.wait(opcode::S_WAITCNT_ALL);
        }
        for place in places {
            let inst = waiter.code.insts[place];
            let info = machine.tables.info(inst.opcode);
            // A fence is about the accesses of other blocks too, whose stores may still be in flight.
            if inst.opcode == opcode::BUFFER_WBINVL1_VOL
                || info.is(Traits::RETURN) && has_caller && has_stores
            {
                waiter.wait(opcode::S_WAITCNT_ALL);
            } else if inst.opcode == opcode::S_ENDPGM {
                waiter.in_flight.clear();
            } else if info.is(Traits::BRANCH.with(Traits::RETURN)) {
                waiter.wait_for(|_| true);
            }
            waiter.issue(inst);
        }
        waiter.wait_for(|_| true);
        clause = waiter.clause;
        function.set_block(block, start);
    }
}

fn memory_of(inst: Inst) -> Option<Memory> {
    [None, Some(Memory::Scalar), Some(Memory::Flat), Some(Memory::Global)]
        [field::Memory[inst.opcode.index()] as usize]
}

impl Waiter<'_> {
    fn registers(&self, inst: Inst, chosen: fn(Operand) -> Option<Reg>) -> Vec<PhysReg> {
        self.code.operands(inst).iter().filter_map(|&operand| chosen(operand)?.as_physical()).collect()
    }

    fn overlap(&self, some: &[PhysReg], others: &[PhysReg]) -> bool {
        some.iter().any(|&one| others.iter().any(|&other| self.machine.overlap(one, other)))
    }

    fn issue(&mut self, inst: Inst) {
        let (machine, touched) = (self.machine, self.registers(inst, Operand::reg));
        self.wait_for(|result| touched.iter().any(|&register| machine.overlap(register, result)));
        if self.in_flight.len() == MAX_IN_FLIGHT {
            self.wait(opcode::S_WAITCNT_ALL);
        }
        if self.follows_too_soon(inst) {
            self.push(opcode::S_NOP, &[]);
        }
        self.code.insts.push(inst);
        match memory_of(inst) {
            Some(memory) => {
                self.in_flight.push(Access { memory, result: self.registers(inst, Operand::defined).pop() });
                self.clause.push(inst);
            }
            None => self.clause.clear(),
        }
    }

    fn follows_too_soon(&self, inst: Inst) -> bool {
        let Some(&last) = self.clause.last() else { return false };
        let is_store = |inst: Inst| self.machine.tables.info(inst.opcode).is(Traits::STORE);
        let written = self.registers(inst, Operand::defined);

        // A store of more than 64 bits is still reading its data during the next instruction.
        let mut stored = self.registers(last, Operand::used);
        stored.retain(|&data| is_store(last) && self.machine.contains(class::VGPR128, data));
        if self.overlap(&stored, &written) {
            return true;
        }
        // After a page fault GFX9 may replay a whole clause, which must then find its inputs as they were.
        if memory_of(inst).is_none() || !self.machine.features.contains(feature::HasGFX9) {
            return false;
        }
        let of_clause =
            |chosen| self.clause.iter().flat_map(|&inst| self.registers(inst, chosen)).collect::<Vec<_>>();
        let results = of_clause(Operand::defined);
        let inputs = [of_clause(Operand::used), self.registers(inst, Operand::used)].concat();
        !results.is_empty() && is_store(inst) || self.overlap(&[results, written].concat(), &inputs)
    }

    /// Waits until no register that `is_needed` is still being loaded.
    fn wait_for(&mut self, is_needed: impl Fn(PhysReg) -> bool) {
        while let Some(latest) =
            self.in_flight.iter().rposition(|access| access.result.is_some_and(&is_needed))
        {
            let later = &self.in_flight[latest + 1..];
            match self.in_flight[latest].memory {
                Memory::Scalar => self.wait(opcode::S_WAITCNT_LGKM),
                Memory::Global if later.iter().all(|access| access.memory != Memory::Flat) => {
                    let count = later.iter().filter(|access| access.memory == Memory::Global).count();
                    self.push(opcode::S_WAITCNT_VM, &[Operand::Imm(count.min(MAX_VM_COUNT) as i64)]);
                    let mut place = 0..;
                    self.in_flight
                        .retain(|access| place.next() > Some(latest) || access.memory != Memory::Global);
                }
                Memory::Global | Memory::Flat => self.wait(opcode::S_WAITCNT_ALL),
            }
        }
    }

    fn wait(&mut self, wait: Opcode) {
        self.push(wait, &[]);
        self.in_flight.retain(|access| wait == opcode::S_WAITCNT_LGKM && access.memory != Memory::Scalar);
    }

    fn push(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.code.push(opcode, operands);
        self.clause.clear();
    }
}
