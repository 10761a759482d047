//! Finds the types of a rule's instance in the table that the macro wrote.
//!
//! A row has the types of the left side, then those that only the right side has, each as
//! [`Type::to_bits`] gives it. The last column is the set of modes in which the row holds.

use patsel_core::Type;

/// A search through so few compiles to a handful of compares with constants.
const FEW_ROWS: usize = 8;

/// The types of the first row that starts with `key` and holds in `mode`. The rows are sorted by their keys.
#[inline]
pub fn find<const KEY: usize, const ROW: usize>(
    rows: &[[u32; ROW]],
    mode: u32,
    key: [Type; KEY],
) -> Option<[Type; ROW]> {
    let key = key.map(Type::to_bits);
    let holds = |row: &&[u32; ROW]| row[..KEY] == key && row[ROW - 1] >> mode & 1 != 0;
    let found = if rows.len() <= FEW_ROWS {
        rows.iter().find(holds)
    } else {
        let wanted = prefix(&key);
        let first = rows.partition_point(|row| prefix(&row[..KEY]) < wanted);
        rows[first..].iter().take_while(|row| prefix(&row[..KEY]) == wanted).find(holds)
    };
    found.map(|row| row.map(Type::from_bits))
}

/// The first two columns of a key, as one number that sorts as they do.
#[inline(always)]
fn prefix(key: &[u32]) -> u64 {
    let column = |place: usize| u64::from(key.get(place).copied().unwrap_or(0));
    column(0) << 32 | column(1)
}

/// As [`find`], for a lane-wise rule: `key` may be vectors of one length, and then so are the types found.
#[inline]
pub fn find_lanes<const KEY: usize, const ROW: usize>(
    rows: &[[u32; ROW]],
    mode: u32,
    key: [Type; KEY],
) -> Option<[Type; ROW]> {
    let mut types = find(rows, mode, key.map(Type::lane))?;
    if key.iter().any(|ty| ty.is_vector()) {
        types[..ROW - 1].iter_mut().for_each(|ty| *ty = key[0].with_lane(*ty));
    }
    (types[..KEY] == key).then_some(types)
}

/// Whether `key` is all scalars, or all vectors of one length.
#[inline]
pub fn have_one_length<const KEY: usize>(key: [Type; KEY]) -> bool {
    let length = |ty: Type| ty.to_bits() ^ ty.lane().to_bits();
    key.iter().all(|&ty| length(ty) == length(key[0]))
}

/// The one row of instance `number`, as a table.
#[inline]
pub fn only<const ROW: usize>(rows: &[[u32; ROW]], number: u32) -> &[[u32; ROW]] {
    rows.get(number as usize).map_or(&[], std::slice::from_ref)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: [[u32; 4]; 3] = [
        [Type::I8.to_bits(), Type::I1.to_bits(), Type::I32.to_bits(), 0b01],
        [Type::I8.to_bits(), Type::I1.to_bits(), Type::I64.to_bits(), 0b10],
        [Type::I16.to_bits(), Type::I1.to_bits(), Type::I32.to_bits(), 0b01],
    ];

    #[test]
    fn the_mode_chooses_among_equal_keys() {
        let third = |mode, ty| find(&ROWS, mode, [ty, Type::I1]).map(|types| types[2]);
        assert_eq!([third(0, Type::I8), third(1, Type::I8)], [Some(Type::I32), Some(Type::I64)]);
        assert_eq!([third(1, Type::I16), third(0, Type::I32)], [None, None]);
    }

    #[test]
    fn a_long_table_gives_each_of_its_rows() {
        let types = [Type::I8, Type::I16, Type::I32];
        let keys = types.iter().flat_map(|&a| types.iter().flat_map(move |&b| types.map(|c| [a, b, c])));
        let row = |[a, b, c]: [Type; 3]| [a.to_bits(), b.to_bits(), c.to_bits(), 0b01];
        let mut rows: Vec<_> = keys.clone().filter(|key| key[2] != Type::I16).map(row).collect();
        rows.sort_unstable();
        for key in keys {
            let found = |mode| find(&rows, mode, key).map(|[a, b, c, _]| [a, b, c]);
            assert_eq!([found(0), found(1)], [(key[2] != Type::I16).then_some(key), None]);
        }
    }

    #[test]
    fn vectors_need_equal_lengths() {
        let third = |key| find_lanes(&ROWS, 0, key).map(|types| types[2]);
        let [bytes, bits] = [Type::I8, Type::I1].map(|lane| lane.with_lanes(4));
        assert_eq!(third([bytes, bits]), Some(Type::I32.with_lanes(4)));
        assert_eq!([third([bytes, Type::I1]), third([Type::I8, bits])], [None, None]);
        assert_eq!(find(&ROWS, 0, [bytes, bits]), None);
    }
}
