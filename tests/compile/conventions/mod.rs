//! Every ABI against clang: functions of random C signatures call each other across the two compilers.

mod signatures;

use crate::machines::Machine;
use crate::running::{folder, seeds};
use std::fs;

/// Both compilers take the same source, in which each side calls the other's functions.
fn agrees_with_clang(machine: &Machine) {
    let limits = signatures::Limits {
        longest_vector: if machine.name.ends_with("hvx") { 256 } else { 32 },
        has_wide_unnamed: machine.name.contains("lp")
            || machine.name.ends_with("neon")
            || machine.name == "aapcs64",
    };
    for seed in seeds("1..2") {
        let folder = folder(machine, &format!("calls-{seed}"));
        let (source, module) = (folder.join("calls.c"), folder.join("ours.ll"));
        let text = include_str!("prelude.c").to_owned() + &signatures::program(seed, limits);
        fs::write(&source, text).unwrap();
        machine.c_to_ir(&source, "-O2 -DOURS", &module);
        let printed = machine.run(&[machine.with_patsel(&module, &folder), source.clone()], &folder);
        assert!(printed == "done\n", "these lines of {} found a wrong value:\n{printed}", source.display());
        fs::remove_dir_all(folder).unwrap();
    }
}

macro_rules! abis {
    ($($name:ident: $triple:literal $qemu:literal $clang:literal;)*) => {$(
        #[test]
        #[ignore = "needs LLVM 22 and QEMU"]
        fn $name() {
            let clang = concat!($clang, " -fforce-enable-int128");
            agrees_with_clang(&Machine::bare(stringify!($name), $triple, clang, $qemu));
        }
    )*};
}

abis! {
    ilp32: "riscv32-unknown-elf" "qemu-riscv32" "-march=rv32im -mabi=ilp32";
    ilp32_with_d: "riscv32-unknown-elf" "qemu-riscv32" "-march=rv32g -mabi=ilp32";
    ilp32f: "riscv32-unknown-elf" "qemu-riscv32" "-march=rv32imf -mabi=ilp32f";
    ilp32d: "riscv32-unknown-elf" "qemu-riscv32" "-march=rv32g -mabi=ilp32d";
    lp64: "riscv64-unknown-elf" "qemu-riscv64" "-march=rv64imac -mabi=lp64";
    lp64f_with_d: "riscv64-unknown-elf" "qemu-riscv64" "-march=rv64gc -mabi=lp64f";
    lp64d: "riscv64-unknown-elf" "qemu-riscv64" "-march=rv64gc -mabi=lp64d";
    aapcs_soft: "armv7a-linux-gnueabi" "qemu-arm" "-marm -mfloat-abi=soft";
    aapcs_softfp_neon: "armv7a-linux-gnueabi" "qemu-arm" "-marm -mfloat-abi=softfp -mfpu=neon";
    aapcs_vfp: "armv7a-linux-gnueabihf" "qemu-arm" "-marm -mfpu=vfpv3-d16";
    aapcs_neon: "armv7a-linux-gnueabihf" "qemu-arm" "-marm -mfpu=neon";
    thumb_soft: "armv7a-linux-gnueabi" "qemu-arm" "-mthumb -mfloat-abi=soft";
    thumb_vfp: "armv7a-linux-gnueabihf" "qemu-arm" "-mthumb -mfpu=vfpv3-d16";
    thumb_singles: "thumbv7em-linux-gnueabihf" "qemu-system-arm" "-mcpu=cortex-m4";
    aapcs64: "aarch64-linux-gnu" "qemu-aarch64" "-march=armv8-a";
    hexagon: "hexagon-unknown-elf" "qemu-hexagon" "-mv60 -G0";
    hexagon_hvx: "hexagon-unknown-elf" "qemu-hexagon" "-mv66 -mhvx -mhvx-length=128B -G0";
    system_v: "x86_64-linux-gnu" "qemu-x86_64" "-march=x86-64";
}
