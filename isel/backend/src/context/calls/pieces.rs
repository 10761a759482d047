//! Between a value and the pieces that its places hold.

use super::assign::whole_type;
use crate::context::editor::{Editor, Values};
use crate::convention::{Location, Place};
use patsel_core::{Flags, Op, Type};
use patsel_ir::{Extension, Value};
use patsel_rewrite::Operation;

/// The integer that a value of type `ty` is, if it can stand in one wider place just as it is.
///
/// It can where the bits above it need be no more than its register promises.
fn unextended(
    e: &Editor,
    ty: Type,
    places: &[Place],
    extension: Extension,
    is_incoming: bool,
) -> Option<Type> {
    let &[place] = places else { return None };
    if place.ty.size() <= ty.size() || place.ty.is_float() {
        return None;
    }
    let narrow = Type::int(ty.size());
    let will_do = match place.location {
        Location::Stack(_) => is_incoming && narrow.width() >= 8 || extension == Extension::None,
        Location::Register(_) => {
            let is_promised = extension == e.subtarget.promise(narrow);
            e.subtarget.share_a_class(narrow, place.ty)
                && (is_promised || extension == Extension::None && !is_incoming)
        }
    };
    will_do.then_some(narrow)
}

/// One piece for each place.
pub(super) fn take_apart(e: &mut Editor, value: Value, places: &[Place], extension: Extension) -> Values {
    let ty = e.ir.ty(value);
    let whole =
        unextended(e, ty, places, extension, false).or(whole_type(places)).expect("the places were checked");
    let whole = if whole.size() == ty.size() {
        e.bitcast(value, whole)
    } else if whole.is_float() {
        // The ones above it make it a NaN to whoever reads the wider float.
        let bits = e.bits_of(value);
        let bits = e.resize(bits, Type::int(whole.size()), Op::ZEXT);
        let boxed = e.apply(Op::OR, bits, -1i128 << ty.size());
        e.bitcast(boxed, whole)
    } else {
        let bits = e.bits_of(value);
        e.resize(bits, whole, if extension == Extension::Sign { Op::SEXT } else { Op::ZEXT })
    };
    let mut pieces = Values::from_slice(&[whole]);
    while pieces.len() < places.len() {
        pieces = pieces.iter().flat_map(|&piece| e.halves(piece)).collect();
    }
    pieces
}

/// The value of type `ty` whose pieces `fetch` brings from their places.
pub(super) fn put_together(
    e: &mut Editor,
    ty: Type,
    places: &[Place],
    extension: Extension,
    mut fetch: impl FnMut(&mut Editor, Place) -> Value,
) -> Value {
    if let &[place] = places
        && place.ty == ty
    {
        return fetch(e, place);
    }
    let narrow = unextended(e, ty, places, extension, true);
    let mut pieces: Values =
        places.iter().map(|&place| fetch(e, Place { ty: narrow.unwrap_or(place.ty), ..place })).collect();
    while pieces.len() > 1 {
        pieces = pieces.chunks(2).map(|halves| e.pair([halves[0], halves[1]])).collect();
    }
    let mut whole = pieces[0];
    if e.ir.ty(whole).size() > ty.size() {
        let promise = match extension {
            Extension::None => Flags::NONE,
            Extension::Zero => Flags::NUW,
            Extension::Sign => Flags::NSW,
        };
        let bits = e.bits_of(whole);
        whole = e.insert(Operation::new(Op::TRUNC, Type::int(ty.size())).with_flags(promise), &[bits]);
    }
    e.bitcast(whole, ty)
}
