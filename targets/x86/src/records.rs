//! How System V takes a C struct apart: each eight bytes of a small one go in a register of their class.

use patsel::Type;
use patsel::backend::{Member, Record};

/// The value for each register, with its offset. `None` if the record goes in memory.
pub fn pieces(record: &Record) -> Option<Vec<(u64, Type)>> {
    if record.size > 16 {
        return None;
    }
    let class = |start: u64| {
        let overlaps = |member: &&Member| (member.offset / 8 == start / 8) || member.ty.size() > 64;
        let members = || record.members.iter().filter(overlaps);
        if members().any(|member| member.ty.is_int() && !member.ty.is_vector()) {
            Type::I64
        } else if record.size - start == 4 {
            Type::F32
        } else {
            Type::F64
        }
    };
    let pieces = Vec::from_iter((0..record.size).step_by(8).map(|start| (start, class(start))));
    // A vector stays whole unless a union lays an integer over it, or a number over its upper half.
    let is_low_float = |member: &Member| member.ty.is_float() && member.offset < 8;
    let is_whole = record.members.iter().all(|member| member.ty.is_vector() || is_low_float(member));
    match record.members.iter().find(|member| member.ty.is_vector()) {
        Some(vector) if is_whole => Some(vec![(0, vector.ty)]),
        _ => Some(pieces),
    }
}
