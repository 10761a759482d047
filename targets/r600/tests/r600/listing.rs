//! Reads and runs a listing, ours or llc's, and holds it to the limits of groups and clauses.
//!
//! If llc's code gives the right values and keeps those limits, then its authors read the manual as this target does.

use crate::operations::{Case, THREADS, cases, module};
use crate::{IN, MODEL, OUT, assert_output, compile, fill_buffers, map_buffers};
use fastrand::Rng;
use patsel::FeatureSet;
use patsel::machine::{Opcode, Operand, PhysReg};
use patsel_patterns::model::AsmPiece;
use patsel_simulator::{Isa, LinkedInst, Memory, Processor, physical};
use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// Instructions that issue together.
type Packet = Vec<LinkedInst>;

fn register(name: &str) -> Option<PhysReg> {
    static ALL: LazyLock<HashMap<&str, PhysReg>> = LazyLock::new(|| {
        MODEL
            .machine
            .registers
            .iter()
            .map(|(id, register)| (register.asm_name.as_str(), physical(id)))
            .collect()
    });
    ALL.get(name.replace(".XW", ".XYZW").as_str()).copied()
}

/// `None` if the target has no record for it.
fn assemble(isa: &Isa, words: &[&str]) -> Option<LinkedInst> {
    let operand = |word: &&str| match *word {
        "0.0" => Some(Operand::Imm(0)),
        _ => word.parse().ok().map(Operand::Imm).or_else(|| register(word).map(Operand::read)),
    };
    let operands: Vec<Operand> = words.iter().filter_map(operand).collect();
    let mnemonic: String =
        words.iter().take_while(|word| operand(word).is_none()).map(|word| format!("{word} ")).collect();
    (0..).zip(MODEL.machine.instructions.values()).find_map(|(opcode, record)| {
        let is_named = matches!(&record.asm[0], AsmPiece::Text(text) if *text == mnemonic);
        is_named.then(|| isa.decode(Opcode(opcode), &operands, &mut |_| 0).ok())?
    })
}

fn words(line: &str) -> Vec<&str> {
    line.split([' ', ',', '\t']).filter(|word| !word.is_empty()).collect()
}

fn channel(name: &str) -> usize {
    "XYZW".find(name.chars().last().unwrap().to_ascii_uppercase()).unwrap()
}

/// The groups of an ALU clause, which must have this length.
fn alu_clause(isa: &Isa, mut lines: &[&str], length: usize) -> Option<Vec<Packet>> {
    let (mut packets, mut previous) = (Vec::new(), [""; 5]);
    assert!(length <= 128);
    lines = &lines[..length];
    while !lines.is_empty() {
        let group = lines.split_off(..=lines.iter().position(|line| line.contains('*')).unwrap()).unwrap();
        let pairs = lines.iter().take_while(|line| line.ends_with(')')).count();
        let literals = lines.split_off(..pairs).unwrap().iter().flat_map(|line| words(line));
        let literals: Vec<&str> = literals.map(|literal| literal.split('(').next().unwrap()).collect();
        let (mut packet, mut written, mut first_free) = (Vec::new(), [""; 5], 0);
        let (mut ports, mut halves) = (HashMap::new(), BTreeSet::new());
        for line in group {
            let mut words = words(line);
            words.retain(|word| *word != "*");
            let swizzle = words.pop_if(|word| word.starts_with("BS:")).unwrap_or("BS:VEC_012/SCL_210");
            let is_trans = words[0].starts_with("MULLO")
                || words[0].starts_with("MULHI")
                || words[0].starts_with("RECIP");
            let slot = if is_trans || channel(words[1]) < first_free { 4 } else { channel(words[1]) };
            assert!(slot >= first_free, "two instructions want a slot: {group:?}");
            (written[slot], first_free) = (words[1], slot + 1);

            let cycles = if slot == 4 { &swizzle[15..] } else { &swizzle[7..10] };
            let constants = words[2..].iter().filter(|word| !word.starts_with(['T', 'P'])).count();
            let first = words[2];
            for (index, (word, cycle)) in words[2..].iter_mut().zip(cycles.bytes()).enumerate() {
                if word.starts_with('T') && !(slot < 4 && index == 1 && *word == first) {
                    assert_eq!(
                        ports.entry((cycle, channel(word))).or_insert(*word),
                        word,
                        "a port is taken: {group:?}"
                    );
                    assert!(
                        slot < 4 || usize::from(cycle - b'0') >= constants,
                        "a constant has that cycle: {group:?}"
                    );
                } else if word.starts_with("KC") {
                    halves.insert((&word[..word.len() - 1], channel(word) / 2));
                }
                *word = match *word {
                    "PS" => previous[4],
                    _ if word.starts_with("PV.") => previous[channel(word)],
                    _ if word.starts_with("literal.") => literals[channel(word)],
                    _ => word,
                };
            }
            packet.push(assemble(isa, &words)?);
        }
        assert!(halves.len() <= 2 && pairs <= 2, "too many constants: {group:?}");
        packets.push(packet);
        previous = written;
    }
    Some(packets)
}

/// A kernel's instructions, in the order in which they run.
fn kernel(isa: &Isa, assembly: &str, name: &str) -> Option<Vec<Packet>> {
    let body = assembly.split(&format!("\n{name}:")).nth(1).unwrap().lines().skip(1).map(str::trim);
    let lines: Vec<&str> =
        body.filter(|line| !line.starts_with(';')).take_while(|line| !line.starts_with('.')).collect();
    // What is at each address. A fetch takes two.
    let mut program = Vec::new();
    for &line in &lines {
        match line.split_once(" clause starting at ") {
            Some((_, address)) => assert_eq!(address, format!("{}:", program.len())),
            None => program.extend([line].repeat(if line.starts_with("VTX") { 2 } else { 1 })),
        }
    }
    let mut packets = Vec::new();
    for step in program.iter().take_while(|step| **step != "CF_END") {
        match words(step)[..] {
            [kind @ ("ALU" | "TEX"), last, address, ..] => {
                let (length, clause) =
                    (last.parse::<usize>().unwrap() + 1, &program[address[1..].parse().unwrap()..]);
                if kind == "ALU" {
                    assert!(
                        step.contains("CB0") || !clause[..length].iter().any(|line| line.contains("KC0"))
                    );
                    packets.extend(alu_clause(isa, clause, length)?);
                } else {
                    assert!(length <= 16);
                    let fetches =
                        clause.iter().step_by(2).take(length).map(|line| assemble(isa, &words(line)));
                    packets.push(fetches.collect::<Option<_>>()?);
                }
            }
            ref words => packets.push(vec![assemble(isa, words)?]),
        }
    }
    Some(packets)
}

fn processor() -> Processor<'static> {
    let mut memory = Memory::default();
    map_buffers(&mut memory);
    Processor::new(Isa::new(&MODEL, FeatureSet::EMPTY).unwrap(), memory, Rng::with_seed(7))
}

fn run(processor: &mut Processor, packets: &[Packet], arguments: &[u32], threads: u32) {
    for (word, argument) in (9..).zip(arguments) {
        let name = format!("KC0[{}].{}", word / 4, &"XYZW"[word % 4..][..1]);
        processor.registers.write(register(&name).unwrap(), &argument.to_le_bytes());
    }
    processor.remove_lanes();
    for id in 0..threads {
        processor.registers.write(register("T0.X").unwrap(), &id.to_le_bytes());
        processor.add_lane();
    }
    packets.iter().for_each(|packet| assert_eq!(processor.issue(packet), Ok(None)));
}

/// Runs the kernels that have only instructions of ours. Gives how many those are, and the instructions' names.
fn check(cases: &[Case], assembly: &str) -> (usize, BTreeSet<&'static str>) {
    let (mut processor, mut rng, mut count, mut met) = (processor(), Rng::with_seed(2), 0, BTreeSet::new());
    for (number, case) in cases.iter().enumerate() {
        let Some(packets) = kernel(&processor.isa, assembly, &format!("k{number}")) else { continue };
        let (input, wanted) = case.data(&mut rng);
        fill_buffers(&mut processor.memory, &input);
        run(&mut processor, &packets, &[OUT as u32, IN as u32], THREADS);
        assert_output(&processor.memory, wanted, &case.name());
        met.extend(
            packets.iter().flatten().map(|step| MODEL.machine.instructions[step.instruction].name.as_str()),
        );
        count += 1;
    }
    (count, met)
}

const TYPES: &[(u32, u32)] = &[(8, 1), (16, 1), (32, 1), (32, 2), (32, 4)];

#[test]
fn our_listing_gives_the_right_values() {
    let cases = cases(TYPES);
    assert_eq!(check(&cases, &compile(&module(&cases)).unwrap()).0, cases.len());
}

#[test]
#[ignore = "needs llc"]
fn the_listing_of_llc_gives_the_right_values() {
    let (cases, mut llc) = (cases(TYPES), Command::new("/usr/lib/llvm-22/bin/llc"));
    let mut child = llc
        .args(["-mtriple=r600", "-mcpu=redwood"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(module(&cases).as_bytes()).unwrap();
    let done = child.wait_with_output().unwrap();
    assert!(done.status.success());
    let (count, met) = check(&cases, &String::from_utf8_lossy(&done.stdout));
    println!("{count} of {} kernels ran", cases.len());
    let names = MODEL.machine.instructions.values().iter().map(|record| record.name.as_str());
    let unmet: BTreeSet<&str> = names.filter(|name| !met.contains(name)).collect();
    assert_eq!(unmet, ["CF_END", "JUMP", "MOV_number"].into());
}

/// Many independent operations on many arguments and numbers press on every limit, and fill several clauses.
#[test]
fn crowded_groups_keep_the_limits() {
    const ARGUMENTS: usize = 24;
    const LOADS: usize = 20;
    const RESULTS: usize = 100;
    let mut processor = processor();
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let mut values: Vec<u32> = (0..ARGUMENTS + LOADS).map(|_| rng.u32(..)).collect();
        let parameters: String = (0..ARGUMENTS).map(|n| format!(", i32 %v{n}")).collect();
        let mut text = format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in{parameters}) {{\n"
        );
        for (at, n) in (ARGUMENTS..ARGUMENTS + LOADS).enumerate() {
            text += &format!(
                "%p{n} = getelementptr i32, ptr addrspace(1) %in, i32 {at}\n%v{n} = load i32, ptr addrspace(1) %p{n}\n"
            );
        }
        for n in values.len()..300 {
            let [(x, a), (y, b), (z, c)] = [(); 3].map(|()| match (rng.usize(..n + n / 4), rng.u32(..)) {
                (earlier, _) if earlier < n => (format!("%v{earlier}"), values[earlier]),
                (_, number) => (number.cast_signed().to_string(), number),
            });
            let (operation, value) = match rng.u8(..5) {
                0 => (format!("add i32 {x}, {y}"), a.wrapping_add(b)),
                1 => (format!("xor i32 {x}, {y}"), a ^ b),
                2 => (format!("mul i32 {x}, {y}"), a.wrapping_mul(b)),
                3 => (
                    format!("call i32 @llvm.fshr(i32 {x}, i32 {y}, i32 {z})"),
                    ((u64::from(a) << 32 | u64::from(b)) >> (c % 32)) as u32,
                ),
                _ => {
                    text += &format!("%c{n} = icmp ult i32 {x}, {y}\n");
                    (format!("select i1 %c{n}, i32 {z}, i32 {x}"), if a < b { c } else { a })
                }
            };
            text += &format!("%v{n} = {operation}\n");
            values.push(value);
        }
        for (at, n) in (values.len() - RESULTS..values.len()).enumerate().filter(|(at, _)| at % 2 == 0) {
            text += &format!("%q{n} = getelementptr i32, ptr addrspace(1) %out, i32 {}\n", at / 2);
            text += &format!("store i32 %v{n}, ptr addrspace(1) %q{n}\n");
        }
        let assembly = compile(&(text + "ret void\n}\n")).unwrap();
        assert!(assembly.contains("BS:") && assembly.contains("literal.z"), "{assembly}");

        let input: Vec<u8> =
            values[ARGUMENTS..][..LOADS].iter().flat_map(|value| value.to_le_bytes()).collect();
        fill_buffers(&mut processor.memory, &input);
        let packets = kernel(&processor.isa, &assembly, "k").unwrap();
        run(&mut processor, &packets, &[&[OUT as u32, IN as u32], &values[..ARGUMENTS]].concat(), 1);
        let wanted = values[values.len() - RESULTS..].iter().step_by(2).flat_map(|value| value.to_le_bytes());
        assert_output(&processor.memory, wanted.collect(), &assembly);
    }
}
