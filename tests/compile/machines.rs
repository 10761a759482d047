//! The subtargets on which code is run, and the tools that run it.

use crate::{here, output_of, patsel};
use std::path::{Path, PathBuf};
use std::process::Command;

/// QEMU runs a microcontroller only as a part of a board.
const BOARD: &str = "-M mps3-an547 -serial none -monitor none -display none -chardev stdio,id=console -semihosting-config chardev=console -kernel";

/// What a program may rely on.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Library {
    /// Only `runtime.c`, and no floats.
    Bare,
    /// Only `runtime.c`, and the float instructions.
    BareWithFloats,
    /// glibc and a 32-bit libgcc, which has no helpers for 128-bit integers.
    Hosted32,
    /// glibc and libgcc.
    Hosted,
}

#[derive(Clone, Copy)]
pub enum Linker {
    Lld,
    Gnu,
}

pub struct Machine {
    pub name: &'static str,
    triple: &'static str,
    /// For patsel and llc.
    flags: &'static str,
    clang: &'static str,
    qemu: &'static str,
    pub library: Library,
}

macro_rules! machines {
    ($($name:ident: $triple:literal $flags:literal $clang:literal $qemu:literal $library:ident;)*) => {$(
        pub mod $name {
            use super::*;

            pub const MACHINE: Machine = Machine {
                name: stringify!($name),
                triple: $triple,
                flags: $flags,
                clang: $clang,
                qemu: $qemu,
                library: Library::$library,
            };

            #[test]
            #[ignore = "needs LLVM 22, QEMU and the cross libraries"]
            fn runs_the_programs() {
                crate::running::programs(&MACHINE);
            }

            #[test]
            #[ignore = "needs LLVM 22, QEMU and the cross libraries"]
            fn runs_random_programs() {
                crate::running::random_programs(&MACHINE);
            }

            #[test]
            #[ignore = "needs LLVM 22, QEMU and the cross libraries"]
            fn runs_random_loops() {
                crate::running::random_loops(&MACHINE);
            }
        }
    )*};
}

machines! {
    rv64: "riscv64-linux-gnu" "--mattr=+m,+a,+f,+d,+c" "-march=rv64gc" "qemu-riscv64" Hosted;
    rv64_zb_pic: "riscv64-linux-gnu" "--mattr=+m,+a,+f,+d,+zba,+zbb,+zbs --relocation-model=pic" "-march=rv64gc_zba_zbb_zbs" "qemu-riscv64" Hosted;
    rv32: "riscv32-unknown-elf" "--mattr=+m" "-march=rv32im -mabi=ilp32" "qemu-riscv32" Bare;
    rv32_d: "riscv32-unknown-elf" "--mattr=+m,+a,+f,+d,+zbb" "-march=rv32g_zbb -mabi=ilp32d" "qemu-riscv32" BareWithFloats;
    arm: "armv7a-linux-gnueabihf" "--mcpu=cortex-a9" "-mcpu=cortex-a9 -marm -mfpu=vfpv3-d16" "qemu-arm" Hosted32;
    arm_div_pic: "armv7a-linux-gnueabihf" "--mcpu=cortex-a15 --relocation-model=pic" "-mcpu=cortex-a15 -marm -mfpu=vfpv3-d16" "qemu-arm" Hosted32;
    thumb: "thumbv7a-linux-gnueabihf" "--mcpu=cortex-a9" "-mcpu=cortex-a9 -mthumb -mfpu=vfpv3-d16" "qemu-arm" Hosted32;
    thumb_div_pic: "thumbv7a-linux-gnueabihf" "--mcpu=cortex-a15 --relocation-model=pic" "-mcpu=cortex-a15 -mthumb -mfpu=vfpv3-d16" "qemu-arm" Hosted32;
    cortex_m55: "thumbv8.1m.main-none-eabihf" "--mcpu=cortex-m55" "-mcpu=cortex-m55" "qemu-system-arm" BareWithFloats;
    a64: "aarch64-linux-gnu" "--mcpu=generic" "-march=armv8-a" "qemu-aarch64" Hosted;
    a64_lse_pic: "aarch64-linux-gnu" "--mattr=+lse --relocation-model=pic" "-march=armv8-a+lse" "qemu-aarch64" Hosted;
    hexagon: "hexagon-unknown-elf" "--mcpu=hexagonv60" "-mv60 -G0" "qemu-hexagon" Bare;
    hexagon_pic: "hexagon-unknown-elf" "--mcpu=hexagonv66 --relocation-model=pic" "-mv66 -G0" "qemu-hexagon" Bare;
    x64: "x86_64-linux-gnu" "--mcpu=x86-64" "-march=x86-64" "qemu-x86_64" Hosted;
    x64_v3_pic: "x86_64-linux-gnu" "--mcpu=x86-64-v3 --relocation-model=pic" "-march=x86-64-v3" "qemu-x86_64" Hosted;
}

/// A microcontroller's code, which Linux runs too.
pub fn microcontroller(name: &'static str, flags: &'static str) -> Machine {
    Machine { name, flags, ..thumb::MACHINE }
}

/// Hexagon with these flags, for patsel and for clang.
pub fn with_hvx(name: &'static str, flags: &'static str, clang: &'static str) -> Machine {
    Machine { name, flags, clang, ..hexagon::MACHINE }
}

pub fn llvm(tool: &str) -> Command {
    Command::new(format!("{tool}-22"))
}

/// What a program prints when LLVM builds it for this computer.
pub fn run_on_host(modules: &[PathBuf], folder: &Path) -> String {
    let program = folder.join("reference");
    output_of(llvm("clang").args(["-w", "-O0"]).args(modules).args(["-lm", "-o"]).arg(&program));
    output_of(&mut Command::new(program))
}

impl Machine {
    /// One without a C library, whose subtarget patsel learns from what clang writes in the IR.
    pub fn bare(
        name: &'static str,
        triple: &'static str,
        clang: &'static str,
        qemu: &'static str,
    ) -> Machine {
        Machine { name, triple, flags: "", clang, qemu, library: Library::Bare }
    }

    fn clang(&self) -> Command {
        let mut clang = llvm("clang");
        clang.arg(format!("--target={}", self.triple)).args(self.clang.split(' ')).arg("-w");
        if self.library < Library::Hosted32 {
            clang.args(["-ffreestanding", "-nostdlib", "-fno-pic"]);
        }
        clang
    }

    pub fn c_to_ir(&self, source: &Path, flags: &str, module: &Path) {
        output_of(
            self.clang().args(flags.split(' ')).args(["-S", "-emit-llvm", "-o"]).args([module, source]),
        );
    }

    fn flags(&self) -> impl Iterator<Item = String> {
        [format!("--mtriple={}", self.triple)]
            .into_iter()
            .chain(self.flags.split_whitespace().map(String::from))
    }

    pub fn with_patsel(&self, module: &Path, folder: &Path) -> PathBuf {
        let assembly = folder.join(module.file_name().unwrap()).with_extension("s");
        output_of(patsel(module, self.flags()).arg("-o").arg(&assembly));
        // QEMU 7.2's `ctzw` counts past bit 31, so that bit is set for it.
        let mend = |line: &str| match line.strip_prefix("\tctzw").and_then(|rest| rest.split_once(',')) {
            Some((to, from)) => format!("\tbseti {to}, {from}, 32\n\tctz {to}, {to}\n"),
            None => format!("{line}\n"),
        };
        let text: String = std::fs::read_to_string(&assembly).unwrap().lines().map(mend).collect();
        std::fs::write(&assembly, text).unwrap();
        assembly
    }

    pub fn object(&self, module: &Path, folder: &Path) -> PathBuf {
        let object = folder.join(module.file_name().unwrap()).with_extension("direct.o");
        output_of(patsel(module, self.flags()).args(["--filetype=obj", "-o"]).arg(&object));
        object
    }

    /// Assembles with LLVM, which is to leave no branch for the linker to shorten.
    pub fn assemble(&self, assembly: &Path) -> PathBuf {
        let object = assembly.with_extension("llvm.o");
        output_of(
            self.clang()
                .args(["-c", "-o"])
                .args([&object, assembly])
                .args(self.triple.starts_with("riscv").then_some("-mno-relax")),
        );
        object
    }

    fn gnu(&self, tool: &str) -> String {
        format!("{}-{tool}", self.triple.replace("armv7a", "arm").replace("thumbv7a", "arm"))
    }

    pub fn with_llc(&self, module: &Path, folder: &Path) -> PathBuf {
        let assembly = folder.join(module.file_name().unwrap()).with_extension("llc.s");
        let mut llc = llvm("llc");
        if self.qemu == "qemu-hexagon" {
            // lld has no small data, and llc 22 builds some illegal packets.
            llc.args(["--hexagon-small-data-threshold=0", "--disable-packetizer"]);
        }
        output_of(llc.arg("-O1").arg(module).args(self.flags()).arg("-o").arg(&assembly));
        assembly
    }

    /// GNU's assembler must take the text too, on the machines for which Debian has one.
    pub fn assemble_with_gnu(&self, assembly: &Path) {
        if self.library >= Library::Hosted32 {
            let mut assembler = Command::new(self.gnu("as"));
            output_of(
                assembler.arg("--fatal-warnings").arg(assembly).arg("-o").arg(assembly.with_extension("o")),
            );
        }
    }

    /// Links a program, and gives what it prints.
    pub fn run(&self, files: &[PathBuf], folder: &Path) -> String {
        self.link_and_run(files, Linker::Lld, folder)
    }

    pub fn link_and_run(&self, files: &[PathBuf], linker: Linker, folder: &Path) -> String {
        self.run_with(files, &[], linker, folder)
    }

    pub fn run_with(&self, files: &[PathBuf], libraries: &[&str], linker: Linker, folder: &Path) -> String {
        let program = folder.join("program");
        let mut link = self.clang();
        link.args(["-O1", "-static"]).args(files).arg(match linker {
            Linker::Lld => "-fuse-ld=lld".into(),
            Linker::Gnu => format!("--ld-path={}", self.gnu("ld")),
        });
        match self.library {
            Library::Hosted | Library::Hosted32 => link.args(libraries).arg("-lm"),
            _ => link.arg(here("runtime.c")),
        };
        let mut qemu = Command::new("timeout");
        qemu.args(["60", self.qemu]);
        if self.qemu.starts_with("qemu-system") {
            link.arg("-T").arg(here("../board.ld"));
            qemu.args(BOARD.split(' '));
        }
        output_of(link.arg("-o").arg(&program));
        output_of(qemu.arg(program))
    }
}
