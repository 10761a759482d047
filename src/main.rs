//! The `patsel` command, with every bundled target.

/// It asks the system for large pages, which spares a short run most of its page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    patsel::command(&[
        &patsel_riscv::RiscV,
        &patsel_arm::Arm,
        &patsel_hexagon::Hexagon,
        &patsel_amdgpu::AmdGpu,
    ])
}
