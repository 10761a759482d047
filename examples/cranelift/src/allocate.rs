//! Gives the selected instructions to regalloc2, and puts its registers and moves in them.

use crate::rules::{Inst, reg};
use patsel::select::{Access, Base, Block, Constraint, PhysReg, Reg, Selected, Subtarget};
use regalloc2::{
    self as ra, Edit, InstOrEdit, OperandConstraint, OperandKind, OperandPos, PReg, PRegSet, RegClass, VReg,
};

/// Those that a caller saves, so that there is nothing to save here.
const ALLOCATABLE: [usize; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];
const STACK_POINTER: PhysReg = reg::R4;

/// The final instructions of each block. The stack slots take the first `slots` bytes of the frame.
pub fn allocate(
    selected: Selected<Inst>,
    subtarget: &Subtarget,
    slots: i32,
) -> Result<Vec<Vec<Inst>>, String> {
    let function = Function::new(selected);
    let registers = ALLOCATABLE.iter().map(|&number| PReg::new(number, RegClass::Int)).collect();
    let machine = ra::MachineEnv {
        preferred_regs_by_class: [registers, PRegSet::empty(), PRegSet::empty()],
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    let options = ra::RegallocOptions { validate_ssa: true, ..Default::default() };
    let output = ra::run(&function, &machine, &options).map_err(|error| error.to_string())?;

    let frame = slots + 8 * output.num_spillslots as i32;
    let adjust = |n| {
        (frame != 0).then(|| Inst::LEA { d: STACK_POINTER.into(), base: Base::Reg(STACK_POINTER.into()), n })
    };
    let register =
        |allocation: ra::Allocation| allocation.as_reg().map(|register| PhysReg(register.hw_enc() as u16));
    let offset =
        |allocation: ra::Allocation| allocation.as_stack().map(|slot| slots + 8 * slot.index() as i32);
    let transfer = |from, to| match (register(from), register(to)) {
        (Some(from), Some(to)) => subtarget.copy(to, from),
        (Some(from), None) => subtarget.spill(from, STACK_POINTER, offset(to)?),
        (None, to) => subtarget.reload(to?, STACK_POINTER, offset(from)?),
    };

    let mut blocks = Vec::new();
    for (number, block) in function.blocks.iter().enumerate() {
        let mut code = Vec::new();
        for step in output.block_insts_and_edits(&function, ra::Block::new(number)) {
            let place = match step {
                InstOrEdit::Inst(place) => place,
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    code.extend(transfer(from, to).ok_or("no rule makes a move that the allocator needs")?);
                    continue;
                }
            };
            let (mut inst, mut allocations) =
                (function.insts[place.index()].clone(), output.inst_allocs(place).iter());
            inst.visit_registers(|reg, _, _| {
                *reg = allocations
                    .next()
                    .and_then(|&at| register(at))
                    .expect("each operand asks for a register")
                    .into()
            });
            match inst {
                Inst::Arguments { .. } => code.splice(0..0, adjust(-frame)).for_each(drop),
                Inst::Copy { to, from } => code.extend((to != from).then_some(Inst::MOV { d: to, a: from })),
                Inst::SlotAddress { to, slot } => code.push(Inst::LEA { d: to, base: slot, n: 0 }),
                Inst::RET { .. } => code.extend(adjust(frame).into_iter().chain([inst])),
                _ => code.push(inst),
            }
        }
        code.extend(block.successors.get(1).map(|otherwise| Inst::JMP { to: Block(otherwise.raw_u32()) }));
        blocks.push(code);
    }
    Ok(blocks)
}

/// The instructions in one list, as regalloc2 wants them.
#[derive(Default)]
struct Function {
    insts: Vec<Inst>,
    operands: Vec<Vec<ra::Operand>>,
    blocks: Vec<BlockData>,
    registers: usize,
}

#[derive(Default)]
struct BlockData {
    insts: std::ops::Range<usize>,
    parameters: Vec<VReg>,
    /// Only a block with one successor passes any.
    arguments: Vec<VReg>,
    successors: Vec<ra::Block>,
    predecessors: Vec<ra::Block>,
}

fn vreg(reg: Reg) -> VReg {
    VReg::new(reg.index(), RegClass::Int)
}

impl Function {
    /// Each edge of a conditional branch gets a block for its moves. The jump after the branch is left out, so that
    /// nothing comes between the two.
    fn new(selected: Selected<Inst>) -> Function {
        let mut function = Function { registers: selected.classes.len(), ..Function::default() };
        let (count, mut edges) = (selected.blocks.len(), Vec::new());
        for mut block in selected.blocks {
            if let [.., Inst::JCC { to, .. }, _] = &mut block.insts[..] {
                let first = (count + edges.len()) as u32;
                *to = Block(first);
                block.insts.pop();
                edges.append(&mut block.successors);
                function.push(&block.parameters, block.insts, &[Block(first), Block(first + 1)], &[]);
            } else if let Some(edge) = block.successors.first() {
                function.push(&block.parameters, block.insts, &[edge.to], &edge.arguments);
            } else {
                function.push(&block.parameters, block.insts, &[], &[]);
            }
        }
        for edge in edges {
            function.push(&[], vec![Inst::JMP { to: edge.to }], &[edge.to], &edge.arguments);
        }
        for from in 0..function.blocks.len() {
            for to in function.blocks[from].successors.clone() {
                function.blocks[to.index()].predecessors.push(ra::Block::new(from));
            }
        }
        function
    }

    fn push(&mut self, parameters: &[Reg], mut insts: Vec<Inst>, successors: &[Block], arguments: &[Reg]) {
        self.blocks.push(BlockData {
            insts: self.insts.len()..self.insts.len() + insts.len(),
            parameters: parameters.iter().copied().map(vreg).collect(),
            arguments: arguments.iter().copied().map(vreg).collect(),
            successors: successors.iter().map(|to| ra::Block::new(to.index())).collect(),
            predecessors: Vec::new(),
        });
        self.operands.extend(insts.iter_mut().map(operands));
        self.insts.append(&mut insts);
    }
}

fn operands(inst: &mut Inst) -> Vec<ra::Operand> {
    let mut operands = Vec::new();
    inst.visit_registers(|reg, access, constraint| {
        let (kind, position) = match access {
            Access::Use => (OperandKind::Use, OperandPos::Early),
            Access::Def => (OperandKind::Def, OperandPos::Late),
            Access::EarlyDef => (OperandKind::Def, OperandPos::Early),
        };
        let constraint = match constraint {
            Constraint::Class(_) | Constraint::Any => OperandConstraint::Reg,
            Constraint::Fixed(register) => {
                OperandConstraint::FixedReg(PReg::new(register.index(), RegClass::Int))
            }
            Constraint::Tied(place) => OperandConstraint::Reuse(place),
        };
        operands.push(ra::Operand::new(vreg(*reg), constraint, kind, position));
    });
    operands
}

impl ra::Function for Function {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn num_vregs(&self) -> usize {
        self.registers
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block::new(0)
    }

    fn block_insns(&self, block: ra::Block) -> ra::InstRange {
        let insts = &self.blocks[block.index()].insts;
        ra::InstRange::new(ra::Inst::new(insts.start), ra::Inst::new(insts.end))
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: ra::Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        matches!(self.insts[inst.index()], Inst::RET { .. } | Inst::UD2 {})
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        matches!(self.insts[inst.index()], Inst::JMP { .. } | Inst::JCC { .. })
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[ra::Operand] {
        &self.operands[inst.index()]
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> PRegSet {
        let overwritten = self.insts[inst.index()].info().implicit_defs;
        overwritten.iter().map(|register| PReg::new(register.index(), RegClass::Int)).collect()
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
