use super::Subject;
use super::assembler::Assembler;
use super::bench::{Bench, Exception, FlagMoves, thread_local};
use patsel_simulator::Bits;

const NEEDS_THE_STACK: &str = "it moves the stack pointer, which points at the table";
const UPPER_HALF_VARIES: &str =
    "whether it then clears the upper half varies; the rules give it one that is clear";

fn finds_no_bit(inputs: &[Bits]) -> bool {
    inputs[1].number() as u32 == 0
}

/// `pushf` and `popf` get a stack of their own, at `room`. `status` is the mask of the flags that meanings have.
const LEVEL_3: Bench = Bench {
    triple: "x86_64-linux-gnu",
    cpu: "x86-64-v3",
    features: "",
    qemu: &["qemu-x86_64", "-cpu", "max"],
    start: ".data; status: .quad 0x8c5; room: .quad 0, 0; .text; movq $table, %rsp",
    finish: "movl $1, %edi; movq $table, %rsi; movq $table_size, %rdx; movl $1, %eax; syscall; \
             movl $0, %edi; movl $60, %eax; syscall",
    flags: &[
        FlagMoves {
            class: "EFLAGS",
            part_of: None,
            set: "pdepq status, {r}, {r}; movq %rsp, room + 8; movq $room + 8, %rsp; pushq {r}; popfq; popq %rsp",
            read: "movq %rsp, room + 8; movq $room + 8, %rsp; pushfq; popq {r}; popq %rsp; pextq status, {r}, {r}",
        },
        FlagMoves {
            class: "CF",
            part_of: Some("EFLAGS"),
            set: "btq $0, {r}",
            read: "movq $0, {r}; adcq $0, {r}",
        },
    ],
    unaligned: &["MOVUPSrm", "MOVUPSmr", "VMOVUPSrm", "VMOVUPSmr"],
    exceptions: &[
        Exception { instruction: "PUSH", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "POP", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "CALL*", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "JMPm", when: None, reason: "the table has no address of code for it" },
        Exception { instruction: "INT3", when: None, reason: "it waits for a debugger" },
        Exception { instruction: "XGETBV", when: None, reason: "the system chooses what it gives" },
        Exception { instruction: "LoadGOT", when: None, reason: "it takes no offset from its symbol" },
        Exception { instruction: "BSF32rr", when: Some(finds_no_bit), reason: UPPER_HALF_VARIES },
        Exception { instruction: "BSR32rr", when: Some(finds_no_bit), reason: UPPER_HALF_VARIES },
        thread_local("LoadTLS*"),
        thread_local("CallTLS"),
        thread_local("ReadThreadPointer"),
    ],
    cases: 12,
};
/// The forms without a VEX prefix.
const WITHOUT_AVX: Bench = Bench { features: "-avx", cases: 8, ..LEVEL_3 };

/// The processor itself is the judge, if it has all the instructions.
fn benches() -> &'static [Bench] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("bmi2")
    {
        return &[Bench { qemu: &["env"], ..LEVEL_3 }, Bench { qemu: &["env"], ..WITHOUT_AVX }];
    }
    &[LEVEL_3, WITHOUT_AVX]
}

/// The assembler takes every instruction, whatever the features.
fn flags(_: &[&str]) -> Vec<String> {
    vec!["--triple=x86_64".into()]
}

tests_of!(Subject {
    target: &patsel_x86::X86,
    assembler: Assembler { flags, packet: None },
    benches: benches(),
    blind_to: &["drop a feature"],
});
