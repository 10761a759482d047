//! What QEMU needs to be told of a subtarget.

use patsel_patterns::model::Instruction;
use patsel_simulator::Bits;

/// How to run programs on one subtarget.
#[derive(Clone, Copy)]
pub struct Bench {
    pub triple: &'static str,
    /// What both patsel and llvm-mc take as `--mcpu` and `--mattr`.
    pub cpu: &'static str,
    pub features: &'static str,
    /// The emulator, with its arguments. Without one, the text is only assembled.
    pub qemu: &'static [&'static str],
    /// Assembly that points the stack pointer at the symbol `table`.
    pub start: &'static str,
    /// Assembly that writes `table_size` bytes from `table` to standard output, and exits with 0.
    pub finish: &'static str,
    /// One for each `FlagsClass`.
    pub flags: &'static [FlagMoves],
    /// The instructions whose addresses need not be multiples of their size.
    pub unaligned: &'static [&'static str],
    pub exceptions: &'static [Exception],
    /// For each instruction.
    pub cases: usize,
}

impl Bench {
    /// Whether QEMU emulates a whole board, whose memory `tests/board.ld` describes.
    pub fn is_board(&self) -> bool {
        self.qemu.first().is_some_and(|emulator| emulator.starts_with("qemu-system"))
    }

    pub fn table_address(&self) -> u64 {
        if self.is_board() { 0x6000_0000 } else { 0x1000_0000 }
    }
}

/// The signs of the distances that a branch spans. A few of Thumb's go only one way.
pub fn directions(branch: &Instruction) -> &'static [i64] {
    match &*branch.name {
        "CBZ" | "WLS" => &[1],
        "LoopEnd" => &[-1],
        _ => &[1, -1],
    }
}

/// Assembly that moves flags, as the number that meanings use, to and from the register `{r}`.
pub struct FlagMoves {
    pub class: &'static str,
    /// The class that has the same bits among its own, if any.
    pub part_of: Option<&'static str>,
    /// It may overwrite the register.
    pub set: &'static str,
    pub read: &'static str,
}

/// Inputs on which an instruction is not compared.
pub struct Exception {
    /// A final `*` stands for any ending.
    pub instruction: &'static str,
    /// If there is no test, it is never run.
    pub when: Option<fn(&[Bits]) -> bool>,
    pub reason: &'static str,
}

impl Exception {
    pub fn is_for(&self, instruction: &Instruction) -> bool {
        let start = self.instruction.strip_suffix('*');
        start.map_or(self.instruction == instruction.name, |start| instruction.name.starts_with(start))
    }
}

/// The reason for an instruction that even the assembler takes only together with others.
pub const NEVER_ALONE: &str = "it is incomplete without the code that follows it";

pub const fn thread_local(instruction: &'static str) -> Exception {
    Exception { instruction, when: None, reason: "the linker and the loader choose its value" }
}

/// Why an instruction is not run at all.
pub fn reason_to_skip(instruction: &Instruction, bench: &Bench) -> Option<&'static str> {
    let reasons = [
        (instruction.semantics.is_none(), "it has no meaning"),
        (instruction.is_pseudo, "a pseudo has no text; its expansions are proved against its meaning"),
        (instruction.is_return && !instruction.is_call, "a meaning leaves out the return address"),
        (instruction.is_trap, "it ends the program"),
        (!instruction.forwarded.is_empty(), "it needs another in its packet"),
    ];
    let is_it = |exception: &&Exception| exception.is_for(instruction) && exception.when.is_none();
    let general = reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason));
    general.or(bench.exceptions.iter().find(is_it).map(|exception| exception.reason))
}
