use super::{Bench, Exception, compare_with_qemu, thread_local};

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

#[test]
#[ignore = "needs LLVM and QEMU"]
fn meanings_agree_with_qemu() {
    compare_with_qemu(&patsel_riscv::RiscV, &[RV32, RV64]);
}
