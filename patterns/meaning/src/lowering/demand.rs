//! Makes the terms for those bits of a number that are asked for.

use super::{Lowering, Number, NumberData, Source};
use crate::{Binary, FloatOp, MAX_WIDTH, Op, Term, Terms, Unsupported};

const MAX_DEPTH: u32 = 200;

type Built = Result<Term, Unsupported>;
type Build = fn(&mut Terms, Term, Term) -> Term;

impl Lowering {
    /// The `width` bits of `number` from bit `low` up, in two's complement.
    pub fn bits(&mut self, number: Number, low: u32, width: u32) -> Built {
        if width > MAX_WIDTH {
            return Err(Unsupported(format!(
                "this needs arithmetic on {width} bits, and the limit is {MAX_WIDTH}"
            )));
        }
        let NumberData { source, range, .. } = self.entry(number);
        let (size, signed) = (range.width(), range.may_be_negative());
        match *source {
            Source::Constant(value) => {
                return Ok(self.terms.constant(width, (value >> low.min(255)).as_u256()));
            }
            _ if !signed && low >= size => return Ok(self.terms.zero(width)),
            _ => {}
        }
        let low = low.min(size - 1);
        let part = self.inside(number, low, width.min(size - low))?;
        Ok(self.terms.extended(part, signed, 0, width))
    }

    /// Bits that lie within the number's own width.
    fn inside(&mut self, number: Number, low: u32, width: u32) -> Built {
        let key = (number.0 as u128) << 64 | (low as u128) << 32 | width as u128;
        if let Some(term) = self.slices.get(&key) {
            return Ok(*term);
        }
        if self.depth == MAX_DEPTH {
            return Err(Unsupported("this is too long a chain of operations on wide values".into()));
        }
        self.depth += 1;
        let term = match self.entry(number).source {
            Source::Constant(_) => self.bits(number, low, width),
            Source::Term(term) => Ok(self.terms.extract(term, low, width)),
            Source::Window(a, base) => self.bits(a, base + low, width),
            Source::Assumed(a) => self.bits(a, low, width),
            Source::Binary(op, a, b) => self.binary_bits(op, a, b, low, width),
            Source::If(condition, then, otherwise) => {
                self.chosen_bits(condition, then, otherwise, low, width)
            }
            Source::Scan(op, a, size) => self.bits(a, 0, size).map(|a| {
                let whole = self.terms.unary(op, a);
                self.terms.extended(whole, false, low, width)
            }),
            Source::Lanes(string) => self.string_bits(string, low, width),
            Source::Pick { string, width: size, index, count } => {
                self.picked_bits(string, (count, size), index, low, width)
            }
            Source::Float { op, from, to, operands, owner } if width == to => {
                self.float(op, (from, to), operands, owner)
            }
            Source::Float { to, .. } => {
                self.inside(number, 0, to).map(|whole| self.terms.extract(whole, low, width))
            }
        };
        self.depth -= 1;
        let term = term?;
        self.slices.insert(key, term);
        Ok(term)
    }

    fn chosen_bits(
        &mut self,
        condition: Number,
        then: Number,
        otherwise: Number,
        low: u32,
        width: u32,
    ) -> Built {
        let condition = self.bits(condition, 0, 1)?;
        if let Some(known) = self.terms.as_constant(condition) {
            return self.bits(if known == 0 { otherwise } else { then }, low, width);
        }
        let (then, otherwise) = (self.bits(then, low, width)?, self.bits(otherwise, low, width)?);
        Ok(self.terms.ite(condition, then, otherwise))
    }

    fn binary_bits(&mut self, op: Binary, a: Number, b: Number, low: u32, width: u32) -> Built {
        // Logic needs the same bits of its operands, and arithmetic those below as well.
        let (build, from): (Build, u32) = match op {
            Binary::And => (Terms::and, low),
            Binary::Or => (Terms::or, low),
            Binary::Xor => (Terms::xor, low),
            Binary::Add => (Terms::add, 0),
            Binary::Sub => (Terms::sub, 0),
            Binary::Mul => (Terms::mul, 0),
            Binary::Shl => return self.shl_bits(a, b, low, width),
            Binary::Shr => return self.shr_bits(a, b, low, width),
            Binary::Div | Binary::Rem => return self.division_bits(op, a, b, low, width),
            Binary::Equal => return self.equal(a, b),
            Binary::Less => return self.less(a, b),
            _ => unreachable!("the constructors reduce the other operators to these"),
        };
        let (a, b) = (self.bits(a, from, low + width - from)?, self.bits(b, from, low + width - from)?);
        let result = build(&mut self.terms, a, b);
        Ok(self.terms.extract(result, low - from, width))
    }

    fn whole(&mut self, number: Number) -> Built {
        self.bits(number, 0, self.range(number).width())
    }

    fn shl_bits(&mut self, a: Number, amount: Number, low: u32, width: u32) -> Built {
        let from = self.as_constant(amount).map_or(0, |amount| low.saturating_sub(amount.as_u32()));
        let (a, amount) = (self.bits(a, from, low + width - from)?, self.whole(amount)?);
        let shifted = self.terms.shl(a, amount);
        Ok(self.terms.extract(shifted, low - from, width))
    }

    fn shr_bits(&mut self, a: Number, amount: Number, low: u32, width: u32) -> Built {
        let signed = self.range(a).may_be_negative();
        let (a, amount) = (self.whole(a)?, self.whole(amount)?);
        let shifted = if signed { self.terms.ashr(a, amount) } else { self.terms.lshr(a, amount) };
        Ok(self.terms.extended(shifted, signed, low, width))
    }

    /// The width that holds both numbers, and whether it is signed.
    fn common(&self, a: Number, b: Number) -> (u32, bool) {
        let both = self.range(a).union(&self.range(b));
        (both.width(), both.may_be_negative())
    }

    /// Divides at the least width that holds the operands, however far they were extended.
    fn division_bits(&mut self, op: Binary, a: Number, b: Number, low: u32, width: u32) -> Built {
        let (size, signed) = self.common(a, b);
        let (a, b) = (self.bits(a, 0, size)?, self.bits(b, 0, size)?);
        let terms = &mut self.terms;
        let unsigned_size = terms.unsigned_bits(a).max(terms.unsigned_bits(b)).max(1);
        let signed = signed && unsigned_size == size;
        let size = if signed { terms.signed_bits(a).max(terms.signed_bits(b)) } else { unsigned_size };
        let (a, b) = (terms.extract(a, 0, size), terms.extract(b, 0, size));
        let result = match (op, signed) {
            (Binary::Div, false) => terms.udiv(a, b),
            (Binary::Div, true) => terms.sdiv(a, b),
            (_, false) => terms.urem(a, b),
            (_, true) => terms.srem(a, b),
        };
        let extended = terms.extended(result, signed, low, width);
        if !signed || op == Binary::Rem || low + width <= size {
            return Ok(extended);
        }
        // The most negative number over -1 is the one quotient that does not fit.
        let (least, minus_one) = (terms.constant(size, crate::U256::ONE << (size - 1)), terms.ones(size));
        let (is_least, is_minus_one) = (terms.eq(a, least), terms.eq(b, minus_one));
        let (overflows, positive) =
            (terms.and(is_least, is_minus_one), terms.extended(least, false, low, width));
        Ok(terms.ite(overflows, positive, extended))
    }

    fn equal(&mut self, a: Number, b: Number) -> Built {
        let (size, _) = self.common(a, b);
        let mut all = self.terms.bool(true);
        for low in (0..size).step_by(MAX_WIDTH as usize) {
            let width = MAX_WIDTH.min(size - low);
            let (a, b) = (self.bits(a, low, width)?, self.bits(b, low, width)?);
            let equal = self.terms.eq(a, b);
            all = self.terms.and(all, equal);
        }
        Ok(all)
    }

    fn less(&mut self, a: Number, b: Number) -> Built {
        let (size, signed) = self.common(a, b);
        let (a, b) = (self.bits(a, 0, size)?, self.bits(b, 0, size)?);
        Ok(if signed { self.terms.slt(a, b) } else { self.terms.ult(a, b) })
    }

    fn string_bits(&mut self, string: usize, low: u32, width: u32) -> Built {
        let (size, mut done, mut result) = (self.strings[string].width, 0, None);
        while done < width {
            let (index, offset) = ((low + done) / size, (low + done) % size);
            let (lane, taken) = (self.force_lane(string, index)?, (size - offset).min(width - done));
            let part = self.bits(lane, offset, taken)?;
            result = Some(result.map_or(part, |below| self.terms.concat(part, below)));
            done += taken;
        }
        Ok(result.expect("a slice has at least one bit"))
    }

    /// A tree of choices, with a level for each bit of the index.
    fn picked_bits(
        &mut self,
        string: Number,
        (count, size): (u32, u32),
        index: Number,
        low: u32,
        width: u32,
    ) -> Built {
        let index = self.bits(index, 0, (count - 1).ilog2() + 1)?;
        if let Some(known) = self.terms.as_constant(index) {
            return self.bits(string, known.as_u32() * size + low, width);
        }
        let mut choices: Vec<Term> =
            (0..count).map(|lane| self.bits(string, lane * size + low, width)).collect::<Result<_, _>>()?;
        for bit in 0..self.terms.width(index) {
            let is_odd = self.terms.extract(index, bit, 1);
            choices =
                choices.chunks(2).map(|pair| self.terms.ite(is_odd, pair[pair.len() - 1], pair[0])).collect();
        }
        Ok(choices[0])
    }

    fn float(
        &mut self,
        op: FloatOp,
        (from, to): (u32, u32),
        [a, b, c]: [Number; 3],
        owner: Option<u32>,
    ) -> Built {
        let operands = [self.bits(a, 0, from)?, self.bits(b, 0, from)?, self.bits(c, 0, from)?];
        let operands = &operands[..Op::Float(op).arity()];
        Ok(match owner {
            Some(owner) => self.arithmetic(op, to, operands, owner),
            None => self.terms.float(op, to, operands),
        })
    }
}
