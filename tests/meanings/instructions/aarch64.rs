use super::Subject;
use super::assembler::Assembler;
use super::bench::{Bench, Exception, FlagMoves, thread_local};

const ONLY_IN_PAIRS: &str = "its meaning holds only together with that of its partner";

const NEOVERSE_N1: Bench = Bench {
    triple: "aarch64-linux-gnu",
    cpu: "neoverse-n1",
    features: "",
    qemu: &["qemu-aarch64", "-cpu", "neoverse-n1"],
    start: "adrp x0, table; mov sp, x0",
    finish: "mov x0, #1; adrp x1, table; movz x2, #:abs_g1:table_size; movk x2, #:abs_g0_nc:table_size; \
             mov x8, #64; svc #0; mov x0, #0; mov x8, #93; svc #0",
    flags: &[FlagMoves {
        class: "NZCV",
        part_of: None,
        set: "lsl {r}, {r}, #28; msr nzcv, {r}",
        read: "mrs {r}, nzcv; lsr {r}, {r}, #28",
    }],
    unaligned: &[],
    exceptions: &[
        Exception { instruction: "BREAK", when: None, reason: "it waits for a debugger" },
        Exception { instruction: "ADRPgot*", when: None, reason: ONLY_IN_PAIRS },
        Exception { instruction: "LDRgot*", when: None, reason: ONLY_IN_PAIRS },
        Exception {
            instruction: "XPACLRI",
            when: None,
            reason: "the system chooses the bits of a signature",
        },
        thread_local("MOVZtprel"),
        thread_local("MOVKtprel"),
        thread_local("CallDescriptor"),
    ],
    cases: 24,
};

fn flags(features: &[&str]) -> Vec<String> {
    vec![
        "--triple=aarch64".into(),
        format!("--mattr={}lse", if features.contains(&"lse") { '+' } else { '-' }),
    ]
}

tests_of!(Subject {
    target: &patsel_aarch64::AArch64,
    assembler: Assembler { flags, packet: None },
    benches: &[NEOVERSE_N1],
    blind_to: &[],
});
