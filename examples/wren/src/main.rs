//! Wren's compiler. The instructions and the rules that choose them are in `wren.pat`.

use patsel::Type;
use patsel::backend::{Architecture, Argument, Assigner, CallingConvention, Configuration};
use patsel::backend::{Description, Emitter, Target, Tuning};
use patsel::machine::{Code, Frame, FrameRules, Machine, Opcode, Operand, PhysReg, Roles};
use reg::*;

patsel::rules!("src/wren.pat");

fn main() -> std::process::ExitCode {
    patsel::command(&[&Wren])
}

struct Wren;

impl Target for Wren {
    fn description(&self) -> &'static Description {
        &DESCRIPTION
    }

    fn architectures(&self) -> &[Architecture] {
        &[Architecture { names: &["wren"], data_layout: "e-p:32:32-i64:32-n32-S32", cpu: "w1", features: "" }]
    }

    fn convention(&self, _: &Configuration) -> Result<Box<dyn CallingConvention>, String> {
        Ok(Box::new(Wren))
    }

    fn frame(&self, _: &Configuration) -> Box<dyn FrameRules> {
        Box::new(Wren)
    }

    fn tuning(&self, _: &Configuration) -> Tuning {
        let mut tuning = Tuning::default();
        tuning.offset_bits = 16;
        tuning.tail_calls = false;
        tuning
    }
}

const ARGUMENTS: [PhysReg; 4] = [R1, R2, R3, R4];

/// Values go word by word: in registers while they last, then on the stack.
impl CallingConvention for Wren {
    fn argument(&self, argument: &Argument, places: &mut Assigner) {
        if argument.abi.byval.is_some() {
            places.indirect();
        }
        places.words(argument.ty, Type::I32, &ARGUMENTS, 4);
    }

    fn result(&self, result: &Argument, places: &mut Assigner) {
        places.words(result.ty, Type::I32, &ARGUMENTS, 4);
    }

    fn variadic_registers(&self) -> &[PhysReg] {
        &ARGUMENTS
    }
}

impl FrameRules for Wren {
    fn roles(&self) -> Roles {
        let mut roles = Roles::default();
        roles.stack_pointer = Some(SP);
        roles.frame_pointer = Some(FP);
        roles.base_pointer = Some(R11);
        roles.scratch = Some(R12);
        roles.return_address = Some(LR);
        roles.callee_saved = vec![FP, R8, R9, R10, R11];
        roles.stack_align = 4;
        roles.small_frame = 32_000;
        roles
    }

    fn prologue(&self, machine: &Machine, frame: &Frame, out: &mut Code) {
        frame.emit_prologue(machine, out, |align, out| {
            // No argument arrives in r7, so it is free here.
            self.add_offset(R7, ZERO, -i64::from(align), out);
            out.push(opcode::AND, &[Operand::write(SP), Operand::read(SP), Operand::read(R7)]);
        });
    }

    fn add_offset(&self, to: PhysReg, base: PhysReg, offset: i64, out: &mut Code) {
        if i16::try_from(offset).is_ok() {
            return out.push(opcode::ADDI, &[Operand::write(to), Operand::read(base), Operand::Imm(offset)]);
        }
        let temporary = if to == base { R12 } else { to };
        let (write, read) = (Operand::write(temporary), Operand::read(temporary));
        out.push(opcode::LUI, &[write, Operand::Imm(offset >> 16 & 0xffff)]);
        out.push(opcode::ORI, &[write, read, Operand::Imm(offset & 0xffff)]);
        out.push(opcode::ADD, &[Operand::write(to), Operand::read(base), read]);
    }
}

impl Hooks for Rules {
    /// Adds a shifted copy for each set bit of the factor. A rule cannot loop, so this is Rust.
    fn shift_and_add(emitter: &mut Emitter, _: Opcode, operands: &[Operand]) {
        let &[product, value, Operand::Imm(factor)] = operands else { unreachable!("the operands of TIMES") };
        let mut sum = None;
        for bit in (0..5).filter(|bit| factor >> bit & 1 == 1) {
            let term = if bit == 0 { value } else { emitter.emit(opcode::SHLI, &[value, Operand::Imm(bit)]) };
            sum = Some(sum.map_or(term, |sum| emitter.emit(opcode::ADD, &[sum, term])));
        }
        emitter.define(product, sum.unwrap_or(Operand::read(ZERO)));
    }
}
