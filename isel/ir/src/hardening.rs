//! The defences that a function asks for.

/// What a function's attributes say of its stack and its branches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hardening {
    pub protector: Protector,
    /// `"stack-protector-buffer-size"`: the bytes from which an array counts as large.
    pub buffer_size: Option<u32>,
    /// `"probe-stack"="inline-asm"`.
    pub probes_stack: bool,
    /// `"stack-probe-size"`.
    pub probe_size: Option<u32>,
    /// `"branch-target-enforcement"`.
    pub marks_branch_targets: bool,
    /// `"sign-return-address"`.
    pub signing: Signing,
}

/// Which functions get a guard between their arrays and their return address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protector {
    #[default]
    None,
    /// `ssp`: those with a large array of bytes, or an object whose size varies.
    Buffers,
    /// `sspstrong`: those with any array, or an object whose address is taken.
    Strong,
    /// `sspreq`: all.
    Required,
}

/// When a function signs its return address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signing {
    #[default]
    Never,
    IfSaved,
    Always,
}

impl Hardening {
    /// What two lists of attributes ask for together.
    pub fn with(self, other: Hardening) -> Hardening {
        Hardening {
            protector: self.protector.max(other.protector),
            buffer_size: other.buffer_size.or(self.buffer_size),
            probes_stack: self.probes_stack || other.probes_stack,
            probe_size: other.probe_size.or(self.probe_size),
            marks_branch_targets: self.marks_branch_targets || other.marks_branch_targets,
            signing: self.signing.max(other.signing),
        }
    }
}
