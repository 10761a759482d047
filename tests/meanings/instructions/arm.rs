use super::Subject;
use super::assembler::Assembler;
use super::bench::{Bench, Exception, FlagMoves};

const NEEDS_THE_STACK: &str = "it moves the stack pointer, which points at the table";
const NEEDS_THREADS: &str = "it needs a thread's variable";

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
    ],
    cases: 60,
};

/// The triple implies NEON, which goes with the registers that it needs.
fn flags(features: &[&str]) -> Vec<String> {
    let added: String =
        features.iter().filter(|name| **name != "pic").map(|name| format!(",+{name}")).collect();
    vec!["--triple=armv7a".into(), format!("--mattr=-fpregs{added}")]
}

tests_of!(Subject {
    target: &patsel_arm::Arm,
    assembler: Assembler { flags, packet: None },
    benches: &[CORTEX_A15],
    blind_to: &[],
});
