//! Applies the calling convention, so that calls, arguments and returns deal only in registers.

mod assign;
mod incoming;
mod outgoing;
mod pieces;

pub(crate) use assign::CallLayouts;
pub(crate) use incoming::{Incoming, arrival, lower_return, receive_arguments};
pub(crate) use outgoing::{call_library, is_lowered, library_value, lower_call, make_tail_calls};
