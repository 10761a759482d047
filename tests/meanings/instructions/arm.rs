use super::Subject;
use super::assembler::Assembler;
use super::bench::{Bench, Exception, FlagMoves, NEVER_ALONE};

const NEEDS_THE_STACK: &str = "it moves the stack pointer, which points at the table";
const NEEDS_THREADS: &str = "it needs a thread's variable";
const NEEDS_A_FUNCTION: &str = "a label lacks bit 0, so it would leave Thumb";

const CORTEX_A15: Bench = Bench {
    triple: "armv7a-linux-gnueabihf",
    cpu: "cortex-a15",
    features: "+read-tp-tpidruro",
    qemu: &["qemu-arm", "-cpu", "cortex-a15"],
    start: "movw r0, #:lower16:table; movt r0, #:upper16:table; mov sp, r0",
    finish: "mov r0, #1; movw r1, #:lower16:table; movt r1, #:upper16:table; \
             movw r2, #:lower16:table_size; movt r2, #:upper16:table_size; \
             mov r7, #4; svc #0; mov r0, #0; mov r7, #1; svc #0",
    flags: &[
        FlagMoves {
            class: "NZCV",
            part_of: None,
            set: "lsl {r}, {r}, #28; msr APSR_nzcvq, {r}",
            read: "mrs {r}, APSR; lsr {r}, {r}, #28",
        },
        FlagMoves {
            class: "NZ",
            part_of: Some("NZCV"),
            set: "lsl {r}, {r}, #30; msr APSR_nzcvq, {r}",
            read: "mrs {r}, APSR; lsr {r}, {r}, #30",
        },
    ],
    unaligned: &[],
    exceptions: &[
        Exception { instruction: "PUSH*", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "POP*", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "VPUSH*", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "VPOP*", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "BKPT", when: None, reason: "it waits for a debugger" },
        Exception { instruction: "LoadGOT", when: None, reason: "it takes no offset from its symbol" },
        Exception { instruction: "LoadTLS*", when: None, reason: NEEDS_THREADS },
        Exception { instruction: "LDRPC", when: None, reason: "its target is in memory" },
    ],
    cases: 40,
};

const THUMB: Bench = Bench {
    triple: "thumbv7a-linux-gnueabihf",
    start: ".arm; add r0, pc, #1; bx r0; .thumb; movw r0, #:lower16:table; movt r0, #:upper16:table; mov sp, r0",
    exceptions: &[
        Exception { instruction: "PUSH*", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "POP*", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "VPUSH*", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "VPOP*", when: None, reason: NEEDS_THE_STACK },
        Exception { instruction: "BKPT", when: None, reason: "it waits for a debugger" },
        Exception { instruction: "tLoad*", when: None, reason: "the linker and the loader choose its value" },
        Exception { instruction: "BLX", when: None, reason: NEEDS_A_FUNCTION },
        Exception { instruction: "TailBX", when: None, reason: NEEDS_A_FUNCTION },
        Exception { instruction: "IT", when: None, reason: NEVER_ALONE },
        Exception { instruction: "TB*", when: None, reason: NEVER_ALONE },
    ],
    ..CORTEX_A15
};

/// It starts from reset, with the vector unit off, and reaches the host through semihosting.
const CORTEX_M55: Bench = Bench {
    triple: "thumbv8.1m.main-none-eabihf",
    cpu: "cortex-m55",
    features: "",
    qemu: &[
        "qemu-system-arm",
        "-M",
        "mps3-an547",
        "-serial",
        "none",
        "-monitor",
        "none",
        "-display",
        "none",
        "-semihosting",
        "-kernel",
    ],
    start: ".pushsection .reset, \"a\"; .word table, _start + 1; .popsection; \
            movw r0, #0xed88; movt r0, #0xe000; mov r1, #0xf00000; str r1, [r0]; isb",
    finish: ".pushsection .data; open: .word console, 4, 3; write: .word 0, table, table_size; \
             console: .asciz \":tt\"; .popsection; \
             mov r0, #1; ldr r1, =open; bkpt #0xab; ldr r1, =write; str r0, [r1]; mov r0, #5; bkpt #0xab; \
             mov r0, #0x18; ldr r1, =0x20026; bkpt #0xab",
    unaligned: &["VLDRB", "VSTRB"],
    cases: 12,
    ..THUMB
};

/// The triple implies NEON, which goes with the registers that it needs.
fn flags(features: &[&str]) -> Vec<String> {
    let added: String =
        features.iter().filter(|name| **name != "pic").map(|name| format!(",+{name}")).collect();
    let triple = match () {
        () if features.contains(&"mclass") => "thumbv7m",
        () if features.contains(&"thumb-mode") => "thumbv7a",
        () => "armv7a",
    };
    vec![format!("--triple={triple}"), format!("--mattr=-fpregs{added}"), "--arm-implicit-it=always".into()]
}

tests_of!(Subject {
    target: &patsel_arm::Arm,
    assembler: Assembler { flags, packet: None },
    benches: &[CORTEX_A15, THUMB, CORTEX_M55],
    blind_to: &[],
});
