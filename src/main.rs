//! The `patsel` command, with the bundled targets that its features name.

/// It asks the system for large pages, which spares a short run most of its page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    patsel::command(&[
        #[cfg(feature = "x86")]
        &patsel_x86::X86,
        #[cfg(feature = "riscv")]
        &patsel_riscv::RiscV,
        #[cfg(feature = "arm")]
        &patsel_arm::Arm,
        #[cfg(feature = "aarch64")]
        &patsel_aarch64::AArch64,
        #[cfg(feature = "hexagon")]
        &patsel_hexagon::Hexagon,
        #[cfg(feature = "amdgpu")]
        &patsel_amdgpu::AmdGpu,
        #[cfg(feature = "r600")]
        &patsel_r600::R600,
    ])
}
