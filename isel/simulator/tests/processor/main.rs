//! What instructions do, on a machine that has more kinds of state than any one target.

use fastrand::Rng;
use patsel_core::FeatureSet;
use patsel_machine::{Block, Opcode, Operand, PhysReg};
use patsel_patterns::model::Program;
use patsel_simulator::{Contents, Isa, Jump, Memory, Processor, Result};
use patsel_tablegen::Sources;
use std::sync::LazyLock;

static TOY: LazyLock<Program> = LazyLock::new(|| {
    let mut sources = Sources::new(patsel_patterns::BUILT_IN_FILES);
    let root = sources.add_text("toy.pat", include_str!("toy.pat"));
    let model = patsel_patterns::load_meanings(&mut sources, root);
    model.unwrap_or_else(|errors| panic!("{}", errors.render(&sources, false)))
});

const DATA: u64 = 0x1000;
const LABEL: u64 = 0x40;

fn register(name: &str) -> PhysReg {
    PhysReg(TOY.machine.registers.values().iter().position(|register| register.name == name).unwrap() as u16)
}

struct Toy(Processor<'static>);

impl Toy {
    fn with(r0: u32, r1: u32) -> Toy {
        let mut memory = Memory::default();
        memory.map("the data", DATA..DATA + 256, Contents::Variable);
        let mut processor =
            Processor::new(Isa::new(&TOY, FeatureSet::EMPTY).unwrap(), memory, Rng::with_seed(0));
        processor.registers.write(register("R0"), &r0.to_le_bytes());
        processor.registers.write(register("R1"), &r1.to_le_bytes());
        Toy(processor)
    }

    /// Issues a packet such as `MOVE R0 R1; SET_BYTE R1 4`.
    fn issue(&mut self, packet: &str) -> Result<Option<Jump>> {
        let operand = |word: &str| match word.parse() {
            Ok(number) => Operand::Imm(number),
            Err(_) if word == "label" => Operand::Block(Block(0)),
            Err(_) => Operand::read(register(word)),
        };
        let decode = |text: &str| {
            let words: Vec<&str> = text.split_whitespace().collect();
            let opcode =
                TOY.machine.instructions.values().iter().position(|known| known.name == words[0]).unwrap();
            let operands: Vec<Operand> = words[1..].iter().copied().map(operand).collect();
            self.0.isa.decode(Opcode(opcode as u16), &operands, &mut |_| LABEL)
        };
        let steps = packet.split(';').map(decode).collect::<Result<Vec<_>>>()?;
        self.0.issue(&steps)
    }

    fn get(&self, name: &str) -> u128 {
        self.0.registers.whole(register(name)).number()
    }
}

#[test]
fn a_pair_is_its_halves() {
    let mut toy = Toy::with(0x8000_0001, 5);
    toy.issue("DOUBLE D0 D0").unwrap();
    assert_eq!((toy.get("R0"), toy.get("R1"), toy.get("D0")), (2, 11, 11 << 32 | 2));
}

#[test]
fn a_narrow_write_leaves_noise_above() {
    let mut toy = Toy::with(0, 9);
    toy.issue("SET_BYTE R0 6").unwrap();
    assert_eq!((toy.get("R0") & 0xff, toy.get("R1")), (6, 9));
    assert_ne!(toy.get("R0") >> 8, 0);
}

#[test]
fn a_packet_reads_before_it_writes() {
    let mut toy = Toy::with(1, 2);
    toy.issue("MOVE R0 R1; MOVE R1 R0").unwrap();
    assert_eq!((toy.get("R0"), toy.get("R1")), (2, 1));
}

#[test]
fn flags_and_hard_wired_registers() {
    let mut toy = Toy::with(1, 0);
    toy.issue("ADDS Ones R0 Ones").unwrap();
    assert_eq!(toy.issue("ADDS R0 R1 Ones; JUMP_IF_CARRY label"), Ok(Some(Jump { by: 1, target: LABEL })));
    assert_eq!((toy.issue("JUMP_IF_CARRY label"), toy.get("R0")), (Ok(None), 0xffff_ffff));
}

#[test]
fn only_a_load_that_happens_can_fault() {
    let mut toy = Toy::with(0, DATA as u32 + 254);
    toy.issue("ADDS R0 R0 R0").and_then(|_| toy.issue("LOAD_IF_CARRY R0 R1")).unwrap();
    assert_eq!(toy.get("R0"), 7);
    let error = toy.issue("ADDS R0 R0 Ones").and_then(|_| toy.issue("LOAD_IF_CARRY R0 R1")).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`LOAD_IF_CARRY`: bad address: it reads 4 bytes at 0x10fe, past the end of the data"
    );
}

#[test]
fn vectors_of_128_bytes() {
    let mut toy = Toy::with(DATA as u32, DATA as u32 + 128);
    toy.0.memory.write(DATA, &Vec::from_iter(0..128)).unwrap();
    toy.issue("LOAD_REVERSED V0 R0").and_then(|_| toy.issue("STORE_VECTOR V0 R1")).unwrap();
    assert_eq!(*toy.0.memory.read(DATA + 128, 128).unwrap(), Vec::from_iter((0..128).rev()));
}

#[test]
fn what_an_assembler_would_refuse_is_refused() {
    for (packet, message) in [
        ("MUL R0 R0 R1", "the subtarget lacks it"),
        ("SET_BYTE R0 3", "its operand `n` is not valid"),
        ("SET_BYTE R0 16", "its operand `n` is not valid"),
        ("MOVE R0 V0", "its operand `s` is not valid"),
    ] {
        assert_eq!(Toy::with(0, 0).issue(packet).unwrap_err().to_string(), message);
    }
}
