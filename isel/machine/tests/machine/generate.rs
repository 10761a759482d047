//! Random functions for the toy machine, with any control flow. All of them stop.

use crate::simulate::mix;
use crate::toy::*;
use patsel_machine::Operand::{Def, FixedDef, FixedUse, Imm, Use};
use patsel_machine::{Block, ClassId, Function, Opcode, Operand, OperandInfo, Reg, Slot};

struct Generator {
    state: u64,
    function: Function,
    /// The values that dominate the end of the block being filled.
    values: Vec<Reg>,
    /// How many of the latest values operands are mostly taken from, which sets the register pressure.
    window: usize,
    classes: &'static [ClassId],
    objects: Vec<Operand>,
    /// Of every hundred instructions.
    calls: usize,
}

pub fn program(seed: u64) -> Function {
    let (function, values, objects) = Default::default();
    let mut this =
        Generator { state: mix(seed, 7), function, values, window: 0, classes: &[], objects, calls: 0 };
    this.function.number = seed as u32;
    this.window = this.choose(&[2, 4, 8, 40]);
    this.calls = this.choose(&[0, 1, 4, 15]);
    this.classes =
        this.choose(&[&[WORD][..], &[WORD, WORD, PAIR], &[WORD, WORD, LOW, PAIR, PREDICATE, VECTOR]]);
    this.function.needs.returns_twice = this.below(20) == 0;
    let (count, length, phis) =
        (this.choose(&[1, 3, 6, 12, 30]), this.choose(&[2, 6, 25]), this.choose(&[1, 4, 16]));
    let successors: Vec<Vec<usize>> = (0..count).map(|block| this.edges(block, count)).collect();
    let dominators = dominators(&successors);

    let mut at_end: Vec<Vec<Reg>> = Vec::new();
    for (number, targets) in successors.iter().enumerate() {
        let (block, start) = (this.function.new_block(), this.function.code.insts.len());
        this.function.blocks[number].is_cold = this.below(10) == 0;
        if number == 0 {
            this.enter();
        } else {
            this.values = at_end[(dominators[number] & !(1 << number)).max(1).ilog2() as usize].clone();
            for _ in 0..this.below(phis + 1) {
                let class = this.choose(this.classes);
                this.emit(Opcode::PHI, class, &[]);
            }
        }
        for _ in 0..this.below(length + 1) {
            this.instruction();
        }
        // Each class has a value for the phis that follow.
        this.classes.iter().for_each(|&class| _ = this.value(class));
        this.leave(number, targets);
        this.function.set_block(block, start);
        at_end.push(std::mem::take(&mut this.values));
    }

    for (source, targets) in successors.iter().enumerate() {
        this.values = std::mem::take(&mut at_end[source]);
        for target in (0..count).filter(|target| targets.contains(target)) {
            for place in this.function.places(Block(target as u32)) {
                let inst = this.function.code.insts[place];
                if inst.opcode == Opcode::PHI {
                    let result = this.function.code.operands(inst)[0].defined().unwrap();
                    let value = this.value(this.function.classes[result.index()]);
                    this.function.code.append_operand(place, Operand::Block(Block(source as u32)));
                    this.function.code.append_operand(place, Use(value));
                }
            }
        }
    }
    this.function
}

/// For each block, a bit for each that dominates it; only the entry's for one that is never reached.
fn dominators(successors: &[Vec<usize>]) -> Vec<u64> {
    let mut sets = vec![u64::MAX; successors.len()];
    sets[0] = 1;
    for _ in successors {
        for (source, targets) in successors.iter().enumerate() {
            for &target in targets {
                sets[target] &= sets[source] | 1 << target;
            }
        }
    }
    // A dominator with a higher number is filled too late to be of use.
    (0..).zip(sets).map(|(block, set)| if set == u64::MAX { 1 } else { set & ((2 << block) - 1) }).collect()
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = mix(self.state, 0);
        (self.state >> 16) as usize % limit
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Only the first of two edges may go back.
    fn edges(&mut self, block: usize, count: usize) -> Vec<usize> {
        let later = count - block - 1;
        if later == 0 || block > 1 && self.below(12) == 0 {
            return Vec::new();
        }
        let mut targets: Vec<usize> =
            (0..self.choose(&[0, 1, 1, 1, 1, 3])).map(|_| block + 1 + self.below(later.min(6))).collect();
        if targets.len() == 1 && block > 0 && self.below(3) == 0 {
            targets[0] = block - self.below(block.min(8));
        }
        targets.push(block + 1 + usize::from(later > 1 && self.below(4) == 0));
        targets
    }

    fn emit(&mut self, opcode: Opcode, class: ClassId, inputs: &[Operand]) -> Reg {
        let result = self.function.new_reg(class);
        self.function.code.push(opcode, &[&[Def(result)], inputs].concat());
        self.values.push(result);
        result
    }

    fn value(&mut self, class: ClassId) -> Reg {
        let window = if self.below(8) == 0 { usize::MAX } else { self.window };
        let of_class = self.values.iter().rev().filter(|value| self.function.classes[value.index()] == class);
        let choices: Vec<Reg> = of_class.take(window).copied().collect();
        if choices.is_empty() { self.convert_to(class) } else { self.choose(&choices) }
    }

    fn word(&mut self) -> Operand {
        Use(self.value(WORD))
    }

    fn convert_to(&mut self, class: ClassId) -> Reg {
        let words = [self.word(), self.word()];
        if class == PAIR {
            self.emit(Opcode::PAIR, PAIR, &words)
        } else {
            self.emit(Opcode::COPY, class, &words[..1])
        }
    }

    fn enter(&mut self) {
        self.values = (0..4).map(|_| self.function.new_reg(WORD)).collect();
        let arguments: Vec<_> =
            (0..).zip(&self.values).map(|(place, &value)| FixedDef(value, r(place))).collect();
        self.function.code.push(Opcode::ARGUMENTS, &arguments);
        self.function.needs.outgoing = self.choose(&[0, 0, 8]);
        for _ in 0..self.choose(&[0, 0, 0, 1, 2]) {
            let (size, align) = (self.choose(&[4, 40, 400]), self.choose(&[4, 4, 64]));
            let object = Operand::Slot(self.function.new_slot(size, align), size as i32 - 4);
            self.add_object(object);
        }
        if self.below(8) == 0 {
            (self.function.needs.dynamic_stack, self.function.needs.outgoing) = (true, 8);
            let stack = self.emit(Opcode::COPY, WORD, &[Operand::read(STACK)]);
            let lowered = self.emit(ADD, WORD, &[Use(stack), Imm(-16)]);
            self.function.code.push(Opcode::COPY, &[Operand::write(STACK), Use(lowered)]);
            let object = self.emit(ADD, WORD, &[Operand::Slot(Slot::DYNAMIC, 0), Imm(12)]);
            self.values.truncate(4);
            self.add_object(Use(object));
        }
    }

    fn add_object(&mut self, address: Operand) {
        let value = self.word();
        self.function.code.push(STORE, &[value, address, Imm(0)]);
        self.objects.push(address);
    }

    fn instruction(&mut self) {
        if self.below(100) < self.calls {
            return self.call();
        }
        let (a, b, class, number) =
            (self.word(), self.word(), self.choose(self.classes), Imm(self.below(4) as i64));
        match self.below(16) {
            0 => _ = self.emit(NUMBER_OF, WORD, &[number]),
            1 => {
                let high = self.emit(NUMBER_OF, WORD, &[number]);
                self.values.pop();
                self.emit(ADD, WORD, &[Use(high), Imm(9)]);
            }
            2 => _ = self.emit(Opcode::COPY, WORD, &[Operand::read(ZERO)]),
            3 => _ = self.convert_to(class),
            4 | 5 => {
                let opcode = if class == PAIR {
                    self.choose(&[Opcode::LOW_HALF, Opcode::HIGH_HALF])
                } else {
                    Opcode::COPY
                };
                let value = Use(self.value(class));
                self.emit(opcode, WORD, &[value]);
                if opcode == Opcode::LOW_HALF {
                    self.emit(Opcode::HIGH_HALF, WORD, &[value]);
                }
            }
            6 | 7 => self.function.code.push(OUTPUT, &[a]),
            8 => {
                for _ in 0..=self.below(2) {
                    let choices = [self.word(), self.word()];
                    match self.below(4) {
                        0 => _ = self.emit(MIX_FLAGS, WORD, &[a, b]),
                        1 => (0..2).for_each(|_| _ = self.emit(MIX_FLAGS, WORD, &[a, b])),
                        _ => self.function.code.push(COMPARE, &[a, b]),
                    }
                    self.emit(CHOOSE, WORD, &choices);
                }
            }
            9 if self.objects.is_empty() => {
                _ = self.emit(LOAD, WORD, &[Operand::Slot(Slot::INCOMING, 0), Imm(0)])
            }
            9 => {
                let mut address = self.choose(&self.objects.clone());
                if self.below(2) == 0 {
                    address = Use(self.emit(ADD_FAR, WORD, &[address, Imm(0)]));
                    self.values.pop();
                }
                self.emit(LOAD, WORD, &[address, Imm(0)]);
                self.function.code.push(STORE, &[a, address, Imm(0)]);
            }
            _ => self.arithmetic(class),
        }
    }

    fn arithmetic(&mut self, class: ClassId) {
        let opcode = match class {
            WORD => self.choose(&[
                MIX, MIX, MIX_TIED, MIX_EARLY, MIX_TWICE, MIX_LOW, MIX_FLAGS, MIX_FLAGS, MIX_ALONE, DIVIDE,
            ]),
            LOW => MIX_LOW,
            PAIR => self.choose(&[MIX_PAIRS, MIX_WIDE]),
            PREDICATE => MIX_TEST,
            _ => MIX_VECTOR,
        };
        let operand = |kind: &OperandInfo| match *kind {
            OperandInfo::Use(LOW) => Use(self.value(class)),
            OperandInfo::Use(class) | OperandInfo::TiedUse(class, _) => Use(self.value(class)),
            _ => Def(self.function.new_reg(class)),
        };
        let operands: Vec<_> = TABLES.info(opcode).operands.iter().map(operand).collect();
        self.function.code.push(opcode, &operands);
        self.values.extend(operands.iter().filter_map(|operand| operand.defined()));
    }

    /// A callee, and arguments in registers.
    fn arguments(&mut self, most: usize) -> Vec<Operand> {
        let mut operands = vec![self.word()];
        if self.classes.contains(&PAIR) && self.below(2) == 0 {
            operands.push(FixedUse(self.value(PAIR), FIRST_PAIR));
        } else {
            operands
                .extend((0..self.below(most + 1) as u16).map(|place| FixedUse(self.value(WORD), r(place))));
        }
        operands
    }

    fn call(&mut self) {
        let (mut operands, on_stack) = (self.arguments(4), self.word());
        if self.function.needs.outgoing != 0 {
            self.function.code.push(STORE, &[on_stack, Operand::Slot(Slot::OUTGOING, 4), Imm(0)]);
        }
        for place in 0..self.below(3) as u16 {
            let result = self.function.new_reg(WORD);
            operands.push(FixedDef(result, r(place)));
            self.values.push(result);
        }
        self.function.code.push(CALL, &operands);
    }

    fn leave(&mut self, block: usize, targets: &[usize]) {
        let blocks: Vec<Block> = targets.iter().map(|&target| Block(target as u32)).collect();
        let labels: Vec<Operand> = blocks.iter().copied().map(Operand::Block).collect();
        let (a, b, arguments, style) = (self.word(), self.word(), self.arguments(3), self.below(6));
        let code = &mut self.function.code;
        match *targets {
            [] if style == 0 => code.push(TAIL_CALL, &arguments),
            [] => code.push(RETURN, &arguments[1..]),
            [_] => {}
            [target, _] if target <= block => code.push(IF_FUEL, &labels[..1]),
            [_, _] if style == 0 => {
                code.push(COMPARE, &[a, b]);
                code.push(IF_FLAG, &labels[..1]);
                code.push(IF_EVEN, &[b, labels[0]]);
            }
            [_, _] => code.push(IF_ODD, &[a, labels[0]]),
            _ if style == 0 => code.push(SWITCH, &[&[a], &labels[..]].concat()),
            _ => {
                let table = Operand::symbol(self.function.jump_table(blocks));
                self.function.code.push(SWITCH, &[a, table]);
            }
        }
        if let [next] | [_, next] = labels[..] {
            self.function.code.push(JUMP, &[next]);
        }
    }
}
