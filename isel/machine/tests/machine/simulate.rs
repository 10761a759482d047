//! Runs the toy machine's code, be it selected or final.

use crate::toy::*;
use patsel_code::FoldedOperand;
use patsel_machine::{
    Block, Function, Inst, Machine, Opcode, Operand, OperandInfo, PhysReg, Reg, Slot, Symbol, Traits,
};
use std::collections::HashMap;

const ENTRY_STACK: u64 = 0x4000_0008;
const WORD_MASK: u64 = 0xffff_ffff;

pub fn mix(a: u64, b: u64) -> u64 {
    let product = (a.rotate_left(23) ^ b).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

pub struct Run<'a> {
    pub outputs: Vec<u64>,
    pub executed: Vec<Opcode>,
    machine: &'a Machine,
    function: &'a Function,
    virtuals: Vec<u64>,
    physicals: [u64; 22],
    memory: HashMap<u64, u64>,
    flag: bool,
    fuel: u32,
}

enum Control {
    Next,
    Go(Block),
    Leave,
}

pub fn run<'a>(machine: &'a Machine, function: &'a Function, seed: u64) -> Result<Run<'a>, String> {
    let mut physicals = std::array::from_fn(|register| mix(seed, register as u64) & WORD_MASK);
    (physicals[STACK.index()], physicals[ZERO.index()]) = (ENTRY_STACK, 0);
    if !function.layout.is_empty() {
        physicals[STACK.index()] -= u64::from(machine.roles.pushed_return_address);
    }
    let (outputs, executed, virtuals) = (Vec::new(), Vec::new(), vec![0; function.classes.len()]);
    let memory = HashMap::from([(ENTRY_STACK, 77)]);
    let mut run =
        Run { outputs, executed, machine, function, virtuals, physicals, memory, flag: false, fuel: 20 };
    let mut addresses = HashMap::new();
    let mut size = 0;
    for &block in &function.layout {
        addresses.insert(block, size);
        size += 4 * function.insts(block).len() as i64;
    }

    let (mut block, mut previous) = (Block(0), Block(0));
    'blocks: while run.executed.len() < 1_000_000 {
        run.enter(block, previous);
        previous = block;
        for (place, &inst) in (0..).zip(function.insts(block)).filter(|(_, inst)| inst.opcode != Opcode::PHI)
        {
            match run.execute(inst)? {
                Control::Next => {}
                Control::Go(target) => {
                    let bits = machine.tables.info(inst.opcode).branch_bits;
                    if bits != 0
                        && size != 0
                        && (addresses[&target] - addresses[&block] - 4 * place).abs() >= 1 << (bits - 1)
                    {
                        return Err(format!("{block:?} does not reach {target:?}"));
                    }
                    block = target;
                    continue 'blocks;
                }
                Control::Leave => {
                    let changed =
                        |register: &&PhysReg| run.physicals[register.index()] != physicals[register.index()];
                    return match CALLEE_SAVED.iter().chain(&[LINK, STACK]).find(changed).filter(|_| size != 0)
                    {
                        Some(register) => Err(format!("{register:?} is not preserved")),
                        None => Ok(run),
                    };
                }
            }
        }
        let place = function.layout.iter().position(|&laid| laid == block);
        block = *place.and_then(|place| function.layout.get(place + 1)).ok_or("it runs off the end")?;
    }
    Err("it does not stop".into())
}

impl Run<'_> {
    fn read(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Use(reg) | Operand::FixedUse(reg, _) => match reg.as_physical() {
                None => self.virtuals[reg.index()],
                Some(register) => match self.machine.tables.register(register).halves {
                    Some([low, high]) => self.physicals[low.index()] | self.physicals[high.index()] << 32,
                    None => self.physicals[register.index()],
                },
            },
            Operand::Imm(value) => value as u64,
            Operand::Slot(slot, offset) => match slot {
                Slot::INCOMING => ENTRY_STACK,
                Slot::OUTGOING => self.physicals[STACK.index()],
                Slot::DYNAMIC => self.physicals[STACK.index()] + 8,
                Slot(number) => 0x5000_0000 + u64::from(number) * 0x10000,
            }
            .wrapping_add(offset as u64),
            _ => 0,
        }
    }

    fn write(&mut self, reg: Reg, value: u64) {
        match reg.as_physical() {
            None if self.function.classes[reg.index()] == PAIR => self.virtuals[reg.index()] = value,
            None => self.virtuals[reg.index()] = value & WORD_MASK,
            Some(register) => match self.machine.tables.register(register).halves {
                Some([low, high]) => {
                    self.write(low.into(), value);
                    self.write(high.into(), value >> 32);
                }
                None => self.physicals[register.index()] = value & WORD_MASK,
            },
        }
    }

    fn enter(&mut self, block: Block, previous: Block) {
        let phis = self.function.insts(block).iter().filter(|inst| inst.opcode == Opcode::PHI);
        let input = |operands: &[Operand]| {
            let source = operands.iter().position(|&operand| operand == Operand::Block(previous)).unwrap();
            (operands[0].defined().unwrap(), self.read(operands[source + 1]))
        };
        for (result, value) in phis.map(|&phi| input(self.function.code.operands(phi))).collect::<Vec<_>>() {
            self.write(result, value);
        }
    }

    fn execute(&mut self, inst: Inst) -> Result<Control, String> {
        let (info, operands) = (self.machine.tables.info(inst.opcode), self.function.code.operands(inst));
        self.executed.push(inst.opcode);
        for (kind, operand) in info.operands.iter().zip(operands) {
            if matches!((kind, operand), (OperandInfo::Imm(kind), &Operand::Imm(value)) if !(kind.fits)(value, self.machine.features))
            {
                return Err(format!("{operand:?} does not fit {}", info.name));
            }
        }
        let mut values: Vec<u64> = operands.iter().map(|&operand| self.read(operand)).collect();
        let (opcode, result_address) = self.unfold(inst.opcode, &mut values)?;
        let hash = values.iter().fold(opcode.0.into(), |hash, &value| mix(hash, value));
        let sum = || values[1].wrapping_add(values[2]) & WORD_MASK;
        let mut targets = Vec::new();
        for operand in operands {
            match *operand {
                Operand::Block(block) => targets.push(block),
                Operand::Symbol { symbol: Symbol::JumpTable(table), .. } => {
                    targets.extend(&self.function.jump_tables[table as usize])
                }
                _ => {}
            }
        }
        let branch = |is_taken| Ok(if is_taken { Control::Go(targets[0]) } else { Control::Next });
        let mut result = hash;
        match opcode {
            MOVE | NUMBER_OF | Opcode::COPY | Opcode::LOW_HALF | Opcode::SLOT_ADDRESS => result = values[1],
            Opcode::HIGH_HALF => result = values[1] >> 32,
            Opcode::PAIR => result = values[1] | values[2] << 32,
            ADD | ADD_FAR => result = sum(),
            ALIGN => result = values[1] & values[2].wrapping_neg(),
            LOAD => result = self.load(sum())?,
            STORE => self.store(sum(), values[0])?,
            COMPARE | MIX_FLAGS => self.flag = hash & 1 != 0,
            CHOOSE => result = values[1 + usize::from(self.flag)],
            OUTPUT | RETURN | TAIL_CALL => self.outputs.push(hash),
            CALL => self.call(hash)?,
            JUMP_FAR => self.write(SCRATCH.into(), 0xbad),
            SWITCH => return Ok(Control::Go(targets[values[0] as usize % targets.len()])),
            IF_ODD | IF_EVEN => return branch((values[0] & 1 != 0) == (inst.opcode == IF_ODD)),
            IF_FLAG => return branch(self.flag),
            IF_FUEL => {
                self.fuel = self.fuel.saturating_sub(1);
                return branch(self.fuel != 0);
            }
            _ => {}
        }
        result_address.map_or(Ok(()), |address| self.store(address, result & WORD_MASK))?;
        for &register in info.implicit_defs {
            self.write(register.into(), 0xbad);
        }
        for &operand in operands {
            match operand {
                Operand::FixedDef(reg, from) if inst.opcode == Opcode::ARGUMENTS => {
                    self.write(reg, self.read(Operand::read(from)))
                }
                Operand::Def(reg) | Operand::FixedDef(reg, _) => self.write(reg, result),
                _ => continue,
            }
            result = mix(result, 1);
        }
        if info.is(Traits::RETURN) { Ok(Control::Leave) } else { branch(info.is(Traits::BRANCH)) }
    }

    /// Makes the `values` of a memory form those of its original. Gives that, and where its result is to be stored.
    fn unfold(&self, opcode: Opcode, values: &mut Vec<u64>) -> Result<(Opcode, Option<u64>), String> {
        let original = (0..).zip(TABLES.instructions).find_map(|(number, info)| {
            Some((Opcode(number), info, info.memory_forms.iter().find(|form| form.opcode == opcode)?))
        });
        let Some((original, info, form)) = original else { return Ok((opcode, None)) };
        let [.., base, offset] = values[..] else { unreachable!("its address comes last") };
        let (address, mut unfolded) = (base.wrapping_add(offset) & WORD_MASK, vec![0; info.operands.len()]);
        for (operand, &value) in form.operands.iter().zip(&*values) {
            if let FoldedOperand::Same(place) = *operand {
                unfolded[usize::from(place)] = value;
            }
        }
        if let Some(place) = form.input {
            unfolded[usize::from(place)] = self.load(address)?;
        }
        *values = unfolded;
        Ok((original, form.output.map(|_| address)))
    }

    fn check_address(&self, address: u64) -> Result<(), String> {
        let roles = &self.machine.roles;
        let return_address = ENTRY_STACK - u64::from(roles.pushed_return_address)..ENTRY_STACK;
        match address + u64::from(roles.red_zone) < self.physicals[STACK.index()] {
            true => Err("it reaches below the stack".into()),
            false if return_address.contains(&address) && !self.function.layout.is_empty() => {
                Err("it touches the return address".into())
            }
            false => Ok(()),
        }
    }

    fn load(&self, address: u64) -> Result<u64, String> {
        self.check_address(address)?;
        Ok(*self.memory.get(&address).ok_or("it loads what it never stored")?)
    }

    fn store(&mut self, address: u64, value: u64) -> Result<(), String> {
        self.check_address(address).map(|()| _ = self.memory.insert(address, value))
    }

    fn call(&mut self, hash: u64) -> Result<(), String> {
        let stack = self.physicals[STACK.index()];
        if !stack.is_multiple_of(8) {
            return Err("the stack is misaligned at a call".into());
        }
        self.outputs.push(hash);
        if self.function.needs.outgoing != 0 {
            self.outputs.extend(self.memory.remove(&(stack + 4)));
        }
        self.memory.retain(|&address, _| address >= stack);
        self.flag = false;
        for register in [0, 1, 2, 3, 9, 10, 17, 18, 19, 20] {
            self.physicals[register] = 0xdead;
        }
        Ok(())
    }
}
