//! The standard calling convention.

use patsel::Type;
use patsel::backend::{Argument, Assigner, CallingConvention, Configuration, Record, RecordForm};
use patsel::ir::Parameter;
use patsel::machine::PhysReg;

use crate::rules::reg::*;
use crate::rules::{TABLES, class, feature};

pub const STACK_POINTER: PhysReg = R29;
pub const FRAME_POINTER: PhysReg = R30;

const WORDS: [PhysReg; 6] = [R0, R1, R2, R3, R4, R5];
const DOUBLES: [PhysReg; 3] = [D0, D1, D2];
const VECTORS: [PhysReg; 16] = [V0, V1, V2, V3, V4, V5, V6, V7, V8, V9, V10, V11, V12, V13, V14, V15];
const VECTOR_PAIRS: [PhysReg; 8] = [W0, W1, W2, W3, W4, W5, W6, W7];

pub struct Abi {
    /// The size of an HVX register, or 0 without HVX.
    vector_bytes: u32,
    /// Whether HVX has arithmetic on floats. Only then do they go in its registers.
    has_vector_floats: bool,
}

impl Abi {
    pub fn of(configuration: &Configuration) -> Result<Abi, String> {
        if configuration.environment.starts_with("musl") {
            return Err("musl's calling convention for Hexagon is not supported".into());
        }
        if let Some(name) = &configuration.abi {
            return Err(format!("the ABI `{name}` is not supported here; there is only one"));
        }
        let has = |feature| configuration.features.contains(feature);
        if has(feature::HasLongCalls) && has(feature::IsPIC) {
            return Err("the feature `long-calls` is not supported in position-independent code".into());
        }
        if has(feature::InDuplex) {
            return Err("the feature `in-duplex` is only for the encoder of packets".into());
        }
        let (vector_bytes, _) = (TABLES.class(class::HvxVR).spill_layout)(configuration.features);
        Ok(Abi {
            vector_bytes: if has(feature::UseHVX) { vector_bytes } else { 0 },
            has_vector_floats: has(feature::UseHVXV68),
        })
    }

    /// Places a value in the first `words` scalar or `vectors` vector registers while they last, then on the stack.
    fn place(&self, ty: Type, (words, vectors): (usize, usize), places: &mut Assigner) {
        let bytes = ty.size().div_ceil(8);
        let (piece, registers) = match ty.is_vector() {
            true if bytes > self.vector_bytes => (ty, &VECTOR_PAIRS[..vectors.div_ceil(2)]),
            true => (ty, &VECTORS[..vectors]),
            false if bytes > 4 => (Type::I64, &DOUBLES[..words / 2]),
            false => (Type::I32, &WORDS[..words]),
        };
        for _ in 0..ty.size().div_ceil(piece.size()) {
            // An odd register that a pair passes over stays unused.
            if piece == Type::I64 {
                places.align(&WORDS[..words], 2);
            }
            if !places.register(piece, registers) {
                places.stack(piece, piece.size() / 8, piece.size() / 8);
            }
        }
    }
}

impl CallingConvention for Abi {
    /// A small one is an integer if it would find a register, or is as aligned as it is large. Clang counts the
    /// registers as if every small argument took one, and the address of the result none.
    fn record_argument(
        &self,
        record: &Record,
        earlier: &[Parameter],
        places: &Assigner,
    ) -> Option<RecordForm> {
        let size =
            |parameter: &Parameter| parameter.abi.byval.unwrap_or(parameter.ty.size().div_ceil(8)).into();
        let sizes = earlier.iter().filter(|parameter| !parameter.abi.sret).map(size).chain([record.size]);
        let words = sizes.fold(0, |words: usize, size: u64| match size {
            ..=4 => words + 1,
            5..=8 => words.next_multiple_of(2) + 2,
            _ => words,
        });
        let is_integer = record.size <= 8 && (words <= WORDS.len() || record.size <= record.align.bytes());
        if is_integer { self.record_result(record, places) } else { Some(RecordForm::ByValue(record.align)) }
    }

    fn record_result(&self, record: &Record, _: &Assigner) -> Option<RecordForm> {
        Some(match record.size {
            ..=4 => RecordForm::Pieces(vec![(0, Type::I32)]),
            5..=8 => RecordForm::Pieces(vec![(0, Type::I64)]),
            _ => RecordForm::Reference,
        })
    }

    fn argument(&self, argument: &Argument, places: &mut Assigner) {
        match argument.abi.byval {
            Some(size) => places.stack(argument.ty, size.max(8), argument.abi.align.bytes() as u32),
            None if argument.is_unnamed => self.place(argument.ty, (0, 0), places),
            None => {
                // A vector that goes in several words starts at an even register, as a pair does.
                if argument.vector.is_some()
                    && !argument.ty.is_vector()
                    && argument.member == 0
                    && argument.members > 1
                {
                    places.align(&WORDS, 2);
                }
                self.place(argument.ty, (WORDS.len(), VECTORS.len()), places)
            }
        }
    }

    fn result(&self, result: &Argument, places: &mut Assigner) {
        self.place(result.ty, (2, 1), places);
    }

    /// Half an HVX register's worth is widened to a whole one. Less is packed in words, if its lanes are small integers.
    fn vector_piece(&self, vector: Type) -> Option<Type> {
        let (lane, bytes) = (vector.lane(), vector.size() / 8);
        let is_small_integer = matches!(lane, Type::I8 | Type::I16 | Type::I32);
        let suits_hvx = is_small_integer || self.has_vector_floats && matches!(lane, Type::F16 | Type::F32);
        match bytes {
            _ if lane == Type::I1 => None,
            _ if suits_hvx && self.vector_bytes != 0 && 2 * bytes >= self.vector_bytes => {
                (bytes < self.vector_bytes).then(|| vector.with_lanes(8 * self.vector_bytes / lane.width()))
            }
            3..=4 if is_small_integer && vector.lanes() > 1 => Some(Type::I32),
            5.. if is_small_integer && (bytes <= 8 || bytes.is_power_of_two()) => Some(Type::I64),
            _ => Some(lane),
        }
    }
}
