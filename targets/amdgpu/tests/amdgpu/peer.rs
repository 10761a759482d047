//! Are the meanings right? If `llc`'s code, run on them, gives the right values, then its authors read the manuals
//! as this target does.

use crate::operations::{Case, cases, module};
use crate::{MODEL, PROCESSORS, TRIPLE, llvm};
use fastrand::Rng;
use patsel::backend::Target;
use patsel::machine::{Opcode, Operand, PhysReg};
use patsel_amdgpu::AmdGpu;
use patsel_patterns::model::{AsmPiece, Instruction, OperandKind, Sharing};
use patsel_simulator::{Contents, Isa, LinkedInst, Memory, Processor, physical};
use std::collections::BTreeSet;

fn register(name: &str) -> Option<PhysReg> {
    MODEL.machine.registers.iter().find(|(_, register)| register.asm_name == name).map(|(id, _)| physical(id))
}

/// The operands, if `line` is written as `instruction` is.
fn operands(instruction: &Instruction, mut line: &str) -> Option<Vec<Operand>> {
    let mut found = vec![None; instruction.operands.len()];
    for piece in &instruction.asm {
        let place = match piece {
            AsmPiece::Text(text) => {
                line = line.strip_prefix(text.as_str())?;
                continue;
            }
            AsmPiece::Operand(place) => *place,
        };
        let names = match instruction.operands[place].kind {
            OperandKind::Immediate(kind) => &MODEL.machine.immediates[kind].names[..],
            _ => &[],
        };
        let named = (0..)
            .zip(names)
            .filter(|(_, name)| line.starts_with(name.as_str()))
            .max_by_key(|(_, name)| name.len());
        let word;
        (word, line) = line
            .split_at(named.map_or(line.find([',', ' ', ')']).unwrap_or(line.len()), |(_, name)| name.len()));
        let hex = || i64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
        let number = named.map(|(number, _)| number).or(word.parse().ok()).or_else(hex);
        let float = || Some(i64::from(word.parse::<f32>().ok()?.to_bits()));
        found[place] =
            Some(number.or_else(float).map(Operand::Imm).or_else(|| register(word).map(Operand::read))?);
    }
    line.is_empty().then(|| found.into_iter().flatten().collect())
}

/// `None` if the target has no record for it. Those for masks do not apply to other pairs, so `masks` has the
/// registers that have been written as masks.
fn assemble(isa: &Isa, line: &str, masks: &mut Vec<Operand>) -> Option<LinkedInst> {
    let line = line.trim().replace("_e32", "").replace("_e64", "");
    (0..).zip(MODEL.machine.instructions.values()).find_map(|(opcode, instruction)| {
        let operands = operands(instruction, &line)?;
        let step = isa.decode(Opcode(opcode), &operands, &mut |_| 0).ok()?;
        let named = instruction.operands.iter().enumerate().filter(|(_, formal)| !matches!(formal.kind, OperandKind::Flags(_)));
        let is_mask = |kind| matches!(kind, OperandKind::Register(class) if MODEL.machine.classes[class].sharing == Sharing::LaneMask);
        let as_masks = named.zip(operands).filter(|((_, formal), _)| is_mask(formal.kind));
        let (written, read): (Vec<_>, Vec<_>) = as_masks.partition(|((place, _), _)| *place < instruction.output_count);
        read.iter().all(|(_, operand)| masks.contains(operand)).then(|| {
            masks.extend(written.into_iter().map(|(_, operand)| operand));
            step
        })
    })
}

/// The instructions of one of llc's functions, but for its waits.
fn function(isa: &Isa, assembly: &str, name: &str) -> Option<Vec<LinkedInst>> {
    let body = assembly.split(&format!("\n{name}:")).nth(1)?.split(".Lfunc_end").next()?;
    let lines = body.lines().filter_map(|line| line.split(';').next());
    let masks = &mut Vec::new();
    lines
        .filter(|line| !line.trim().is_empty() && !line.contains("s_waitcnt"))
        .map(|line| assemble(isa, line, masks))
        .collect()
}

fn processor(cpu: &str) -> Processor<'static> {
    let isa = Isa::new(&MODEL, AmdGpu.description().processor(cpu).unwrap().features).unwrap();
    Processor::new(isa, Memory::default(), Rng::with_seed(7))
}

fn llc(cpu: &str, text: &str) -> String {
    llvm("llc", &[&format!("-mtriple={TRIPLE}"), &format!("-mcpu={cpu}"), "-amdgpu-sdwa-peephole=0"], text)
}

/// Arguments arrive in `v0` or `s16` and on, and the result leaves in `v0` and on.
fn run(
    processor: &mut Processor,
    steps: &[LinkedInst],
    case: &Case,
    is_uniform: bool,
    rows: &[Vec<u64>],
) -> Vec<u64> {
    let [from, to] = case.sizes();
    let numbered = |file: char, number: u32| register(&format!("{file}{number}")).unwrap();
    processor.remove_lanes();
    for row in rows {
        let words = row
            .iter()
            .flat_map(|operand| (0..from.div_ceil(32)).map(move |word| (operand >> (32 * word)) as u32));
        for (number, word) in (0..).zip(words) {
            let place = if is_uniform { numbered('s', 16 + number) } else { numbered('v', number) };
            processor.registers.write(place, &word.to_le_bytes()[..from.min(32) as usize / 8]);
        }
        processor.add_lane();
    }
    steps.chunks(1).for_each(|step| assert_eq!(processor.issue(step), Ok(None)));
    let result = register("v[0:1]").unwrap();
    let lane = |lane| {
        processor.show_lane(lane, result);
        processor.registers.read(result, to as usize / 8).number() as u64
    };
    (0..rows.len()).map(lane).collect()
}

#[test]
#[ignore = "needs llc"]
fn the_code_of_llc_gives_the_right_values() {
    let mut met = BTreeSet::new();
    for cpu in PROCESSORS {
        // Without 16-bit instructions, llc passes a pair of shorts in two registers.
        let cases: Vec<Case> =
            cases().into_iter().filter(|case| cpu != "bonaire" || !case.is_on_vectors()).collect();
        let (assembly, mut processor) = (llc(cpu, &module(&cases)), processor(cpu));
        let mut understood = 0;
        for (number, case) in cases.iter().enumerate() {
            for (name, is_uniform) in [("lanes", false), ("uniform", true)] {
                let Some(steps) = function(&processor.isa, &assembly, &format!("{name}{number}")) else {
                    continue;
                };
                case.check(is_uniform, |rows| run(&mut processor, &steps, case, is_uniform, rows));
                met.extend(steps.iter().map(|step| &MODEL.machine.instructions[step.instruction].name));
                understood += 1;
            }
        }
        println!("{cpu}: {understood} of {} functions", 2 * cases.len());
        assert!(understood > cases.len(), "llc's code has changed so much that few functions can be read");
    }
    let all = MODEL.machine.instructions.values().iter().map(|instruction| &instruction.name);
    println!(
        "{} instructions ran; these did not: {:?}",
        met.len(),
        all.filter(|name| !met.contains(name)).collect::<Vec<_>>()
    );
}

#[test]
#[ignore = "needs llc"]
fn the_accesses_of_llc_move_the_right_bytes() {
    // What is loaded, how it is changed, what is stored, the bytes of each, and what the bytes beyond the load become.
    let moves = [
        ("i8", "zext", "i32", 1, 4, 0),
        ("i8", "sext", "i16", 1, 2, 0xff),
        ("i16", "zext", "i64", 2, 8, 0),
        ("i16", "sext", "i32", 2, 4, 0xff),
        ("i32", "trunc", "i8", 4, 1, 0),
        ("i32", "bitcast", "float", 4, 4, 0),
        ("i64", "bitcast", "double", 8, 8, 0),
        ("<4 x i32>", "bitcast", "<4 x float>", 16, 16, 0),
    ];
    let text = moves.iter().enumerate().map(|(number, (from, cast, to, ..))| {
        format!(
            "define void @f{number}(ptr addrspace(1) %p) {{\n%a = getelementptr inbounds i8, ptr addrspace(1) %p, i64 16\n\
             %b = getelementptr inbounds i8, ptr addrspace(1) %p, i64 -16\n%x = load {from}, ptr addrspace(1) %a\n\
             %y = {cast} {from} %x to {to}\nstore {to} %y, ptr addrspace(1) %b\nret void\n}}\n"
        )
    });
    let (text, start, before): (String, u64, Vec<u8>) = (text.collect(), 1 << 32, (0x80..0xb0).collect());
    for cpu in PROCESSORS {
        let (assembly, mut processor) = (llc(cpu, &text), processor(cpu));
        processor.memory.map("a buffer", start..start + 48, Contents::Variable);
        for (number, &(from, _, to, read, written, fill)) in moves.iter().enumerate() {
            let steps = function(&processor.isa, &assembly, &format!("f{number}")).expect(&assembly);
            processor.memory.write(start, &before).unwrap();
            processor.remove_lanes();
            processor.registers.write(register("v[0:1]").unwrap(), &(start + 16).to_le_bytes());
            processor.add_lane();
            steps.chunks(1).for_each(|step| assert_eq!(processor.issue(step), Ok(None)));
            let mut wanted = before.clone();
            (0..written).for_each(|at| wanted[at] = if at < read { before[32 + at] } else { fill });
            assert_eq!(processor.memory.read(start, 48).unwrap()[..], wanted, "{from} to {to} on {cpu}");
        }
    }
}
