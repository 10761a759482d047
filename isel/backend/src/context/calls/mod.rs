//! Applies the calling convention, so that calls, arguments and returns deal only in registers.

mod assign;
mod buffer;
mod incoming;
mod members;
mod outgoing;
mod pieces;
mod tail;
mod unnamed;

pub(crate) use assign::{Assignment, CallLayouts, Part, Placer};
pub(crate) use incoming::{Incoming, arrival, lower_return, receive_arguments};
pub(crate) use outgoing::{call_for_address, call_library, is_lowered, library_value, lower_call};
pub(crate) use tail::make_tail_calls;
pub(crate) use unnamed::ListLayout;
