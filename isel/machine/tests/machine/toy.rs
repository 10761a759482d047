//! An awkward machine: few registers, pairs, predicates that cannot be stored, over-aligned spills,
//! flags, fixed registers, memory forms, and short offsets and branches.

use patsel_code::FoldedOperand::{self, Same};
use patsel_code::MemoryForm;
use patsel_core::FeatureSet;
use patsel_machine::OperandInfo::{Def, EarlyDef, Imm, Label, TiedUse, Use};
use patsel_machine::*;

pub const fn r(number: u16) -> PhysReg {
    PhysReg(number)
}

pub const FRAME_POINTER: PhysReg = r(8);
pub const SCRATCH: PhysReg = r(9);
pub const LINK: PhysReg = r(10);
pub const STACK: PhysReg = r(11);
pub const ZERO: PhysReg = r(12);
pub const FIRST_PAIR: PhysReg = r(13);
pub const CALLEE_SAVED: [PhysReg; 6] = [r(4), r(5), r(6), r(7), FRAME_POINTER, r(21)];

pub const WORD: ClassId = ClassId(0);
pub const LOW: ClassId = ClassId(1);
pub const PAIR: ClassId = ClassId(2);
pub const PREDICATE: ClassId = ClassId(3);
pub const VECTOR: ClassId = ClassId(4);

const fn single(name: &'static str, units: &'static [u16]) -> RegisterInfo {
    RegisterInfo { name, units, halves: None, is_constant: false }
}

const fn pair(name: &'static str, units: &'static [u16], low: u16) -> RegisterInfo {
    RegisterInfo { halves: Some([r(low), r(low + 1)]), ..single(name, units) }
}

// The units straddle two words.
#[rustfmt::skip]
static REGISTERS: [RegisterInfo; 22] = [
    single("r0", &[61]), single("r1", &[62]), single("r2", &[63]), single("r3", &[64]), single("r4", &[65]),
    single("r5", &[66]), single("r6", &[67]), single("r7", &[68]), single("r8", &[69]), single("r9", &[70]),
    single("lr", &[71]), single("sp", &[72]), RegisterInfo { is_constant: true, ..single("zero", &[73]) },
    pair("d0", &[61, 62], 0), pair("d1", &[63, 64], 2), pair("d2", &[65, 66], 4), pair("d3", &[67, 68], 6),
    single("p0", &[0]), single("p1", &[1]), single("v0", &[200]), single("v1", &[201]), single("v2", &[202]),
];

static CLASSES: [ClassInfo; 5] = [
    ClassInfo {
        name: "Word",
        registers: &[r(0), r(1), r(2), r(3), r(4), r(5), r(6), r(7), r(8), r(9), LINK, STACK, ZERO],
        spill_layout: |_| (4, 4),
        half: None,
    },
    ClassInfo { name: "Low", registers: &[r(1), r(2), r(4)], spill_layout: |_| (4, 4), half: None },
    ClassInfo {
        name: "Pair",
        registers: &[r(13), r(14), r(15), r(16)],
        spill_layout: |_| (8, 8),
        half: Some(WORD),
    },
    ClassInfo { name: "Predicate", registers: &[r(17), r(18)], spill_layout: |_| (4, 4), half: None },
    ClassInfo { name: "Vector", registers: &[r(19), r(20), r(21)], spill_layout: |_| (4, 32), half: None },
];

pub const OFFSETS: std::ops::Range<i64> = -128..128;
const OFFSET: OperandInfo =
    Imm(&ImmInfo { fits: |value, _| OFFSETS.contains(&value), format: ImmFormat::Signed });
const NUMBER: OperandInfo = Imm(&ImmInfo { fits: |_, _| true, format: ImmFormat::Hex });

const SPACE: Piece = Piece::Text(" ");
const EXIT: Traits = Traits::RETURN.with(Traits::BARRIER);
const GOTO: Traits = Traits::BRANCH.with(Traits::BARRIER);

macro_rules! instructions {
    ($($name:ident [$($operand:expr),*] $($field:ident: $value:expr),*;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($name),* }
        $(pub const $name: Opcode = Opcode(Number::$name as u16);)*
        static INSTRUCTIONS: &[InstInfo] = &[$(InstInfo {
            name: stringify!($name),
            assembly: [Piece::Text(stringify!($name)), SPACE, Piece::Operand(0), SPACE, Piece::Operand(1), SPACE, Piece::Operand(2)]
                .split_at(match <[OperandInfo]>::len(&[$($operand),*]) { count @ ..3 => 1 + 2 * count, _ => 7 }).0,
            operands: &[$($operand),*],
            $($field: $value,)*
            ..InstInfo::PLAIN
        }),*];
    };
}

const fn folded(
    opcode: Opcode,
    input: Option<u8>,
    output: Option<u8>,
    operands: &'static [FoldedOperand],
) -> MemoryForm {
    MemoryForm { opcode, applies: |_| true, input, output, operands }
}
const AT: FoldedOperand = FoldedOperand::Slot;
const NO_OFFSET: FoldedOperand = FoldedOperand::Default(Operand::Imm(0));

// An instruction that the simulator does not know by name writes a hash of all that it reads.
instructions! {
    MOVE [Def(WORD), Use(WORD)];
    NUMBER_OF [Def(WORD), NUMBER] traits: Traits::REMATERIALIZABLE;
    ADD [Def(WORD), Use(WORD), OFFSET] address: Some((1, 2)), traits: Traits::REMATERIALIZABLE;
    ADD_FAR [Def(WORD), Use(WORD), NUMBER];
    ALIGN [Def(WORD), Use(WORD), NUMBER];
    LOAD [Def(WORD), Use(WORD), OFFSET] address: Some((1, 2)), traits: Traits::LOAD;
    STORE [Use(WORD), Use(WORD), OFFSET] address: Some((1, 2)), traits: Traits::STORE;
    MIX [Def(WORD), Use(WORD), Use(WORD)];
    MIX_TIED [Def(WORD), TiedUse(WORD, 0), Use(WORD)];
    MIX_EARLY [EarlyDef(WORD), Use(WORD), Use(WORD)];
    MIX_LOW [Def(LOW), Use(LOW), Use(WORD)];
    MIX_TWICE [Def(WORD), Def(WORD), Use(WORD)] implicit_defs: &[r(3)];
    MIX_PAIRS [EarlyDef(PAIR), Use(PAIR), Use(PAIR)];
    MIX_WIDE [Def(PAIR), TiedUse(PAIR, 0), Use(WORD)];
    MIX_TEST [Def(PREDICATE), Use(PREDICATE), Use(WORD)];
    MIX_VECTOR [Def(VECTOR), Use(VECTOR), Use(VECTOR)];
    DIVIDE [Def(WORD), Def(WORD), Use(WORD), Use(WORD)] fixed: &[(0, r(0)), (1, r(2)), (2, r(0))], traits: Traits::MAY_FAULT,
        memory_forms: &[folded(DIVIDE_LOADED, Some(3), None, &[Same(0), Same(1), Same(2), AT, NO_OFFSET])];
    DIVIDE_LOADED [Def(WORD), Def(WORD), Use(WORD), Use(WORD), OFFSET] address: Some((3, 4)), traits: Traits::LOAD,
        fixed: &[(0, r(0)), (1, r(2)), (2, r(0))];
    MIX_FLAGS [Def(WORD), TiedUse(WORD, 0), Use(WORD)] flags_written: 1, memory_forms: &[
        folded(MIX_IN_PLACE, Some(1), Some(0), &[Same(2), AT, NO_OFFSET]),
        folded(MIX_LOADED, Some(2), None, &[Same(0), Same(1), AT, NO_OFFSET]),
    ];
    MIX_IN_PLACE [Use(WORD), Use(WORD), OFFSET] address: Some((1, 2)), flags_written: 1, traits: Traits::LOAD.with(Traits::STORE);
    MIX_LOADED [Def(WORD), TiedUse(WORD, 0), Use(WORD), OFFSET] address: Some((2, 3)), flags_written: 1, traits: Traits::LOAD;
    MIX_ALONE [Def(WORD), Use(WORD)] memory_forms: &[folded(MIX_STORED, None, Some(0), &[Same(1), AT, NO_OFFSET])];
    MIX_STORED [Use(WORD), Use(WORD), OFFSET] address: Some((1, 2)), traits: Traits::STORE;
    COMPARE [Use(WORD), Use(WORD)] flags_written: 1;
    CHOOSE [Def(WORD), TiedUse(WORD, 0), Use(WORD)] flags_read: 1;
    OUTPUT [Use(WORD)] traits: Traits::SIDE_EFFECTS;
    CALL [Use(WORD)] traits: Traits::CALL;
    TAIL_CALL [Use(WORD)] traits: EXIT.with(Traits::CALL);
    RETURN [] traits: EXIT;
    JUMP [Label] traits: GOTO, branch_bits: 11;
    JUMP_FAR [Label] traits: GOTO, implicit_defs: &[SCRATCH];
    SWITCH [Use(WORD)] traits: GOTO;
    IF_ODD [Use(WORD), Label] traits: Traits::BRANCH, branch_bits: 8;
    IF_EVEN [Use(WORD), Label] traits: Traits::BRANCH, branch_bits: 8;
    IF_FLAG [Label] traits: Traits::BRANCH, branch_bits: 8, flags_read: 1;
    IF_FUEL [Label] traits: Traits::BRANCH, branch_bits: 8;
}

const fn copy(to: ClassId, from: ClassId) -> CopyRule {
    CopyRule {
        to,
        from,
        applies: |_| true,
        emit: |out, _, to, from| out.push(MOVE, &[Operand::Def(to), Operand::Use(from)]),
    }
}

const fn spill(class: ClassId) -> SlotRule {
    SlotRule {
        class,
        applies: |_| true,
        emit: |out, _, reg, slot| out.push(STORE, &[Operand::Use(reg), slot, Operand::Imm(0)]),
    }
}

const fn reload(class: ClassId) -> SlotRule {
    SlotRule {
        class,
        applies: |_| true,
        emit: |out, _, reg, slot| out.push(LOAD, &[Operand::Def(reg), slot, Operand::Imm(0)]),
    }
}

fn invert(out: &mut Code, _: FeatureSet, opcode: Opcode, operands: &[Operand]) -> bool {
    match opcode {
        IF_ODD => out.push(IF_EVEN, operands),
        IF_EVEN => out.push(IF_ODD, operands),
        _ => return false,
    }
    true
}

pub static TABLES: Tables = Tables {
    registers: &REGISTERS,
    classes: &CLASSES,
    instructions: INSTRUCTIONS,
    relocations: &[("%hi(", ")")],
    copies: &[
        copy(WORD, WORD),
        copy(WORD, PREDICATE),
        copy(PREDICATE, WORD),
        copy(PREDICATE, PREDICATE),
        copy(WORD, VECTOR),
        copy(VECTOR, WORD),
        copy(VECTOR, VECTOR),
    ],
    spills: &[spill(WORD), spill(VECTOR)],
    reloads: &[reload(WORD), reload(VECTOR)],
    jump: JUMP,
    invert,
    banks: None,
    encodings: None,
};

struct Rules {
    has_stack: bool,
    /// Whether a call pushes a word, and there is a red zone.
    pushes: bool,
}

impl FrameRules for Rules {
    fn roles(&self) -> Roles {
        if !self.has_stack {
            let mut roles = Roles::default();
            roles.reserved = vec![STACK];
            roles.return_address = Some(LINK);
            return roles;
        }
        let mut roles = Roles::default();
        roles.stack_pointer = Some(STACK);
        roles.frame_pointer = Some(FRAME_POINTER);
        roles.base_pointer = Some(r(7));
        roles.scratch = Some(SCRATCH);
        roles.return_address = Some(LINK);
        roles.callee_saved = CALLEE_SAVED.to_vec();
        roles.stack_align = 8;
        roles.small_frame = 120;
        if self.pushes {
            (roles.pushed_return_address, roles.red_zone) = (4, 16);
        }
        roles
    }

    fn prologue(&self, machine: &Machine, frame: &Frame, out: &mut Code) {
        frame.emit_prologue(machine, out, |align, out| {
            out.push(ALIGN, &[Operand::write(STACK), Operand::read(STACK), Operand::Imm(align.into())]);
        });
    }

    fn add_offset(&self, to: PhysReg, base: PhysReg, offset: i64, out: &mut Code) {
        let opcode = if OFFSETS.contains(&offset) { ADD } else { ADD_FAR };
        if opcode == ADD_FAR && to == base {
            out.push(NUMBER_OF, &[Operand::write(SCRATCH), Operand::Imm(0xbad)]);
        }
        out.push(opcode, &[Operand::write(to), Operand::read(base), Operand::Imm(offset)]);
    }

    fn far_jump(&self, to: Block, out: &mut Code) -> bool {
        out.push(JUMP_FAR, &[Operand::Block(to)]);
        true
    }
}

pub fn machine(has_stack: bool) -> Machine {
    Machine::new(&TABLES, FeatureSet::EMPTY, Box::new(Rules { has_stack, pushes: false }))
}

pub fn pushing_machine() -> Machine {
    Machine::new(&TABLES, FeatureSet::EMPTY, Box::new(Rules { has_stack: true, pushes: true }))
}
