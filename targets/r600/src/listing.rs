//! A kernel's text, as llc writes it: the control-flow program, then the fetch clauses, then the ALU clauses.
//!
//! Addresses and lengths count units of 64 bits. A fetch takes two, and a pair of literals one.

use patsel::FeatureSet;
use patsel::machine::{Code, Function, Inst};

use crate::group::{Group, SLOTS};
use crate::operands::{Source, Unit, channels, constants, overlap, words};
use crate::rules::{TABLES, opcode};
use crate::temporaries::registers_used;

const LONGEST_ALU_CLAUSE: usize = 128;
const LONGEST_FETCH_CLAUSE: usize = 16;

/// What the group before left in each slot.
const PREVIOUS: [&str; SLOTS] = ["PV.X", "PV.Y", "PV.Z", "PV.W", "PS"];
const LITERALS: [&str; 4] = ["literal.x", "literal.y", "literal.z", "literal.w"];
const SWIZZLES: [&str; 6] =
    ["", " BS:VEC_021/SCL_122", " BS:VEC_120/SCL_212", " BS:VEC_102/SCL_221", " BS:VEC_201", " BS:VEC_210"];

/// An instruction of the control-flow program.
enum Step {
    Alu { groups: Vec<Group>, length: usize },
    Fetch(Vec<Inst>),
    Other(Inst),
}

fn steps(code: &Code, insts: &[Inst]) -> Vec<Step> {
    let mut steps = Vec::new();
    for bundle in insts.split_inclusive(|inst| !inst.marks.bundled) {
        let first = bundle[0];
        // A clause's fetches are all under way at once.
        let feeds_first = |&earlier: &Inst| {
            overlap(&words(code.operands(earlier)[0].defined()), &words(code.operands(first)[1].used()))
        };
        match (Unit::of(first), steps.last_mut()) {
            (Unit::ControlFlow, _) => steps.push(Step::Other(first)),
            (Unit::Fetch, Some(Step::Fetch(fetches)))
                if fetches.len() < LONGEST_FETCH_CLAUSE && !fetches.iter().any(feeds_first) =>
            {
                fetches.push(first)
            }
            (Unit::Fetch, _) => steps.push(Step::Fetch(vec![first])),
            (_, last) => {
                let group = Group::of(code, bundle).expect("the scheduler has formed it");
                let own = bundle.len() + group.literals().len().div_ceil(2);
                match last {
                    Some(Step::Alu { groups, length }) if *length + own <= LONGEST_ALU_CLAUSE => {
                        groups.push(group);
                        *length += own;
                    }
                    _ => steps.push(Step::Alu { groups: vec![group], length: own }),
                }
            }
        }
    }
    steps
}

pub fn body(function: &Function) -> String {
    let code = &function.code;
    let steps = steps(code, function.insts(function.layout[0]));
    let mut fetch_address = steps.len().next_multiple_of(2);
    let fetches = steps.iter().map(|step| if let Step::Fetch(fetches) = step { fetches.len() } else { 0 });
    let mut alu_address = fetch_address + 2 * fetches.sum::<usize>();

    let (mut program, mut fetch_clauses, mut alu_clauses) = (Vec::new(), Vec::new(), Vec::new());
    for step in &steps {
        match step {
            Step::Other(inst) => program.push(text(code, *inst)),
            Step::Fetch(fetches) => {
                program.push(format!("TEX {} @{fetch_address}", fetches.len() - 1));
                fetch_clauses.push(format!("Fetch clause starting at {fetch_address}:"));
                fetch_clauses.extend(fetches.iter().map(|&fetch| format!("  {}", text(code, fetch))));
                fetch_address += 2 * fetches.len();
            }
            Step::Alu { groups, length } => {
                let is_constant = |source| matches!(source, Source::Constant(_));
                let locked =
                    if groups.iter().flat_map(Group::sources).any(is_constant) { "CB0:0-32" } else { "" };
                program.push(format!("ALU {}, @{alu_address}, KC0[{locked}], KC1[]", length - 1));
                alu_clauses.push(format!("ALU clause starting at {alu_address}:"));
                let mut previous = [None; SLOTS];
                for group in groups {
                    write_group(code, group, &previous, &mut alu_clauses);
                    previous = group.slots.each_ref().map(|slot| slot.as_ref().map(|member| member.result));
                }
                alu_address += length;
            }
        }
    }
    program.resize(steps.len().next_multiple_of(2), "PAD".into());
    [program, fetch_clauses, alu_clauses].iter().flatten().map(|line| format!("\t{line}\n")).collect()
}

fn text(code: &Code, inst: Inst) -> String {
    let text = TABLES.assembly(FeatureSet::EMPTY, inst.opcode, code.operands(inst), |_| String::new());
    // Only the channels that it reads are named.
    if inst.opcode == opcode::MSKOR { text.replace("XYZW", "XW") } else { text }
}

/// `previous` has the word that each slot wrote in the group before. A `*` marks the last instruction.
fn write_group(code: &Code, group: &Group, previous: &[Option<usize>; SLOTS], lines: &mut Vec<String>) {
    let swizzles = group.swizzles(previous).expect("the group was formed within the ports");
    let (literals, last) = (group.literals(), group.slots.iter().rposition(Option::is_some));
    let name = |source: &Source| match *source {
        Source::Register(word) => match previous.iter().position(|&written| written == Some(word)) {
            Some(slot) => PREVIOUS[slot],
            None => TABLES.register(channels()[word]).name,
        },
        Source::Constant(word) => TABLES.register(constants()[word]).name,
        Source::Inline(name) => name,
        Source::Literal(number) => LITERALS[literals.iter().take_while(|&&other| other != number).count()],
    };
    for (slot, member) in group.slots.iter().enumerate() {
        let Some(member) = member else { continue };
        let mnemonic: String = text(code, member.inst).chars().take_while(|&letter| letter != ' ').collect();
        let (mark, result) =
            (if Some(slot) == last { '*' } else { ' ' }, TABLES.register(channels()[member.result]).name);
        let sources: Vec<&str> = member.sources.iter().map(name).collect();
        lines.push(format!(
            "  {mnemonic} {mark} {result}, {},{}",
            sources.join(", "),
            SWIZZLES[swizzles[slot]]
        ));
    }
    for pair in literals.chunks(2) {
        lines.push(format!("{}, {}", literal(pair[0]), literal(pair.get(1).copied().unwrap_or(0))));
    }
}

/// The number, and the float with its bits as C's `%e` has it.
fn literal(number: i32) -> String {
    let float = format!("{:.6e}", f32::from_bits(number.cast_unsigned()));
    match float.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) => format!("{number}({digits}e{power:+03})"),
        None if float == "NaN" => format!("{number}(nan)"),
        None => format!("{number}({})", float.to_uppercase()),
    }
}

/// What a driver is to write to the processor's registers before it launches the kernel.
pub fn configuration(function: &Function) -> String {
    const SQ_PGM_RESOURCES_LS: usize = 0x288d4;
    const DB_SHADER_CONTROL: usize = 0x2880c;
    const SQ_LDS_ALLOC: usize = 0x288e8;
    let registers = registers_used(&function.code, function.insts(function.layout[0])).max(1);
    let numbers = [SQ_PGM_RESOURCES_LS, registers, DB_SHADER_CONTROL, 0, SQ_LDS_ALLOC, 0];
    let lines: String = numbers.iter().map(|number| format!("\t.long\t{number}\n")).collect();
    format!("\t.section\t.AMDGPU.config,\"\",@progbits\n{lines}")
}
