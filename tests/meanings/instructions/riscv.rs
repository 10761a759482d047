use super::Subject;
use super::assembler::Assembler;
use super::bench::{Bench, Exception, thread_local};

const RV64: Bench = Bench {
    triple: "riscv64",
    cpu: "generic-rv64",
    features: "+m,+a,+f,+d,+zba,+zbb,+zbs",
    qemu: &["qemu-riscv64", "-cpu", "rv64,zba=true,zbb=true,zbs=true"],
    start: "la sp, table",
    finish: "li a0, 1; la a1, table; li a2, table_size; li a7, 64; ecall; li a0, 0; li a7, 93; ecall",
    flags: &[],
    unaligned: &[],
    exceptions: &[
        thread_local("LA_TLS_IE"),
        thread_local("LA_TLS_GD"),
        thread_local("LoadThreadOffset"),
        Exception { instruction: "EBREAK", when: None, reason: "it waits for a debugger" },
        Exception {
            instruction: "CTZW",
            when: Some(|inputs| inputs[0].number() as u32 == 0 && inputs[0].number() != 0),
            reason: "QEMU 7.2 goes on counting past bit 31",
        },
    ],
    cases: 100,
};

const RV32: Bench = Bench {
    triple: "riscv32",
    cpu: "generic-rv32",
    qemu: &["qemu-riscv32", "-cpu", "rv32,zba=true,zbb=true,zbs=true"],
    ..RV64
};

/// Compressed instructions are left out, since `Size` is for the longest form.
fn flags(features: &[&str]) -> Vec<String> {
    let extensions = features.iter().filter(|name| !["64bit", "pic", "c"].contains(name));
    let triple = if features.contains(&"64bit") { "riscv64" } else { "riscv32" };
    let extensions: Vec<String> = extensions.map(|name| format!("+{name}")).collect();
    vec![format!("--triple={triple}"), format!("--mattr={}", extensions.join(","))]
}

tests_of!(Subject {
    target: &patsel_riscv::RiscV,
    assembler: Assembler { flags, packet: None },
    benches: &[RV32, RV64],
    blind_to: &[],
});
