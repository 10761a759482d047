//! Between a struct's bytes and the values that stand for it in a call.

use super::{Builder, Values};
use crate::error::Checked;
use crate::prototype::{Grouping, Object, Passing};
use patsel_core::{Op, Type};
use patsel_ir::{Access, Align, Value, host};

impl Builder {
    /// Adds the values that stand for `value`, which is a number or the address of a record.
    pub(super) fn give(&mut self, passing: &Passing, value: Value, values: &mut Values) -> Checked<()> {
        match *passing {
            Passing::Number(..) => values.push(value),
            Passing::ByValue(object, align) if align <= object.align => values.push(value),
            Passing::ByValue(object, align) => values.push(self.duplicate(value, object, align)?),
            Passing::Reference(object) => values.push(self.duplicate(value, object, object.align)?),
            Passing::Pieces(object, ref pieces, grouping) => {
                let loaded = pieces.iter().map(|&(offset, ty)| self.load_piece(value, object, offset, ty));
                let loaded = loaded.collect::<Checked<Values>>()?;
                match grouping.whole(pieces, &mut self.ir.types) {
                    Some(whole) => values.push(self.aggregate(whole, &loaded)?),
                    None => values.extend(loaded),
                }
            }
        }
        Ok(())
    }

    /// The number, or the address of the record, for which the first few of `values` stand. It consumes those.
    pub(super) fn take(&mut self, passing: &Passing, values: &mut &[Value]) -> Checked<Value> {
        let mut next = || values.split_off_first().copied().ok_or("the convention gave too few values");
        let &Passing::Pieces(object, ref pieces, grouping) = passing else { return Ok(next()?) };
        let (types, mut room) = (&self.ir.types, object);
        for &(offset, ty) in pieces {
            room = Object {
                size: room.size.max(offset + types.size(ty)),
                align: room.align.max(types.align(ty)),
            };
        }
        let slot = self.slot(room.size, room.align);
        let whole = (grouping != Grouping::Apart).then(&mut next).transpose()?;
        for (index, &(offset, ty)) in (0..).zip(pieces) {
            let piece = match whole {
                Some(whole) => self.member(whole, index, ty)?,
                None => next()?,
            };
            let address = self.displace(slot, offset as i64)?;
            self.touch(
                Op::STORE,
                Type::VOID,
                &[piece, address],
                Access::plain(room.align.at_offset(offset)),
            )?;
        }
        Ok(slot)
    }

    fn duplicate(&mut self, record: Value, object: Object, align: Align) -> Checked<Value> {
        let slot = self.slot(align.round_up(object.size), align);
        self.copy(slot, record, object.size, object.align).map(|()| slot)
    }

    /// It reads nothing past the end of the record, which may be the end of a page.
    fn load_piece(&mut self, record: Value, object: Object, offset: u64, ty: Type) -> Checked<Value> {
        let (address, access) =
            (self.displace(record, offset as i64)?, Access::plain(object.align.at_offset(offset)));
        let bits = 8 * object.size.saturating_sub(offset);
        if bits >= ty.size().into() {
            return self.touch(Op::LOAD, ty, &[address], access);
        }
        if bits == 0 || ty.size() > Type::MAX_WIDTH {
            return Err(format!("the convention asks for {ty} at offset {offset}, past the end of a struct"));
        }
        let part = self.touch(Op::LOAD, Type::int(bits as u32), &[address], access)?;
        let padded = self.append(Op::ZEXT, Type::int(ty.size()), &[part])?;
        self.append(Op::BITCAST, ty, &[padded])
    }

    fn aggregate(&mut self, ty: Type, members: &[Value]) -> Checked<Value> {
        (0..).zip(members).try_fold(self.ir.intern_constant(ty, 0), |whole, (index, &member)| {
            let whole = self.append(host::INSERT_VALUE, ty, &[whole, member])?;
            self.ir.set_numbers(whole, &[index]);
            Ok(whole)
        })
    }

    pub(super) fn member(&mut self, whole: Value, index: i64, ty: Type) -> Checked<Value> {
        let member = self.append(host::EXTRACT_VALUE, ty, &[whole])?;
        self.ir.set_numbers(member, &[index]);
        Ok(member)
    }
}
