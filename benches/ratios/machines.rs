//! The subtargets that are measured, and the commands that compile for them.

use crate::tools::{self, run, scratch, source};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Machine {
    pub name: &'static str,
    pub qemu: &'static str,
    triple: &'static str,
    /// For patsel and llc.
    flag: &'static str,
    clang: &'static str,
}

pub const MACHINES: [Machine; 5] = [
    Machine {
        name: "rv64",
        qemu: "qemu-riscv64",
        triple: "riscv64-unknown-linux-gnu",
        flag: "--mattr=+m,+a,+f,+d,+c",
        clang: "-march=rv64gc",
    },
    Machine {
        name: "arm",
        qemu: "qemu-arm",
        triple: "armv7a-unknown-linux-gnueabihf",
        flag: "--mcpu=cortex-a9",
        clang: "-mcpu=cortex-a9 -marm -mfpu=vfpv3-d16",
    },
    Machine {
        name: "thumb",
        qemu: "qemu-arm",
        triple: "thumbv7a-unknown-linux-gnueabihf",
        flag: "--mcpu=cortex-a9",
        clang: "-mcpu=cortex-a9 -mthumb -mfpu=vfpv3-d16",
    },
    Machine {
        name: "a64",
        qemu: "qemu-aarch64",
        triple: "aarch64-unknown-linux-gnu",
        flag: "--mcpu=generic",
        clang: "-march=armv8-a",
    },
    Machine {
        name: "x64",
        qemu: "qemu-x86_64",
        triple: "x86_64-unknown-linux-gnu",
        flag: "--mcpu=x86-64",
        clang: "-march=x86-64",
    },
];

impl Machine {
    fn clang(&self) -> Command {
        let mut clang = Command::new("clang-22");
        clang.arg(format!("--target={}", self.triple)).args(self.clang.split(' ')).arg("-w");
        clang
    }

    /// The optimised IR of one of the programs. It is kept until the program changes.
    pub fn ir_of(&self, program: &str) -> PathBuf {
        let c = source(&format!("programs/{program}.c"));
        let ir = scratch(&format!("{program}-{}.ll", self.name));
        let age = |path: &Path| path.metadata().and_then(|data| data.modified()).ok();
        if age(&ir) < age(&c) {
            let mut clang = self.clang();
            clang.args(["-O2", "-fno-vectorize", "-fno-slp-vectorize", "-ffp-contract=off"]);
            clang.args(["-I/usr/share/duktape", "-idirafter", "/usr/include", "-S", "-emit-llvm"]);
            run(clang.arg(c).arg("-o").arg(&ir));
        }
        ir
    }

    pub fn patsel(&self, ir: &Path) -> Command {
        self.compile(tools::patsel("compile"), ir)
    }

    pub fn llc(&self, level: &str, ir: &Path) -> Command {
        let mut llc = Command::new("llc-22");
        llc.arg(level);
        self.compile(llc, ir)
    }

    fn compile(&self, mut compiler: Command, ir: &Path) -> Command {
        compiler.arg(ir).arg(format!("--mtriple={}", self.triple)).arg(self.flag);
        compiler.arg("-o").arg(ir.with_extension("s"));
        compiler
    }

    /// Makes a program of the assembly that `ir` was last compiled to.
    pub fn link(&self, ir: &Path) -> PathBuf {
        let program = ir.with_extension("elf");
        let mut clang = self.clang();
        run(clang
            .args(["-static", "-fuse-ld=lld"])
            .arg(ir.with_extension("s"))
            .args(["-lm", "-o"])
            .arg(&program));
        program
    }
}
