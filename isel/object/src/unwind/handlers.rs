//! The table that the personalities of C, C++ and Rust read: call sites, actions, types and filters.

use super::{FrameEntry, INDIRECT, write_unsigned};
use crate::sink::{Name, Piece, SymbolId, WordKind};
use gimli::leb128::write::Leb128;
use gimli::{DW_EH_PE_absptr, DW_EH_PE_omit, DW_EH_PE_udata4, DW_EH_PE_uleb128};
use patsel_code::{CallSite, Clause, Handlers, LocalLabel, UnwindFormat};
use std::collections::BTreeMap;

/// Where a function's calls unwind to, and why.
pub struct CallSites {
    pub sites: Vec<CallSite>,
    /// In encoded code, the offset of each site's end, and that of its landing pad or 0.
    pub placed: Vec<(u32, u32)>,
    pub handlers: Handlers,
}

/// The keys of a map whose values count from 1, in that order.
fn by_number<K>(map: &BTreeMap<K, u32>) -> Vec<&K> {
    let mut entries = Vec::from_iter(map);
    entries.sort_by_key(|&(_, number)| *number);
    entries.into_iter().map(|(key, _)| key).collect()
}

fn size_of(pieces: &[Piece]) -> u64 {
    pieces.iter().map(Piece::size).sum()
}

impl CallSites {
    /// The whole table, which is to be aligned to four bytes. `reach` gives the symbol by which it refers to a global.
    pub(super) fn table(
        &self,
        entry: &FrameEntry,
        is_text: bool,
        mut reach: impl FnMut(u32) -> SymbolId,
    ) -> Vec<Piece> {
        let is_ehabi = entry.target.format == UnwindFormat::Ehabi;
        let (actions, starts, filters) = self.actions(is_ehabi);
        let sites = if is_text { self.by_labels(entry.function, &starts) } else { self.by_offsets(&starts) };
        let mut lead = vec![if is_text { DW_EH_PE_udata4.0 } else { DW_EH_PE_uleb128.0 }];
        write_unsigned(size_of(&sites), &mut lead);
        let mut pieces = vec![Piece::Bytes(lead)];
        pieces.extend(sites);
        pieces.push(Piece::Bytes(actions));

        // Landing pads count from the function's start.
        let (mut header, types) = (vec![DW_EH_PE_omit.0], by_number(&self.handlers.types));
        if types.is_empty() && filters.is_empty() {
            header.push(DW_EH_PE_omit.0);
            pieces.insert(0, Piece::Bytes(header));
            return pieces;
        }
        // The types are aligned, and the distance to their end takes more bytes as the padding grows.
        let unpadded = size_of(&pieces) + 4 * types.len() as u64;
        let is_aligned =
            |&distance: &u64| (2 + Leb128::unsigned(distance).len() as u64 + distance).is_multiple_of(4);
        let distance = (unpadded..).find(is_aligned).expect("some padding aligns it");
        header.push(if is_ehabi { DW_EH_PE_absptr.0 } else { INDIRECT });
        write_unsigned(distance, &mut header);
        pieces.insert(0, Piece::Bytes(header));
        pieces.push(Piece::Bytes(vec![0; (distance - unpadded) as usize]));

        let (own, start) = (Name::Label(LocalLabel::Handlers(entry.function)), size_of(&pieces));
        let filtered = filters
            .iter()
            .filter(|_| is_ehabi)
            .map(|&id| id.checked_sub(1).and_then(|place| *types[place as usize]));
        for (index, global) in (0..).zip(types.iter().rev().map(|&&global| global).chain(filtered)) {
            pieces.push(match global.map(|global| Name::Symbol(reach(global)).into()) {
                None => Piece::Zeros(4),
                Some(address) if is_ehabi => Piece::Word(address, WordKind::Target2),
                Some(address) => Piece::relative(address, own, start + 4 * index, 4),
            });
        }
        if !is_ehabi {
            let mut bytes = Vec::new();
            filters.iter().for_each(|&id| write_unsigned(id.into(), &mut bytes));
            pieces.push(Piece::Bytes(bytes));
        }
        pieces
    }

    /// The records of the actions; what a call site gives for each action; and the filters' types, each list ending in 0.
    fn actions(&self, is_ehabi: bool) -> (Vec<u8>, Vec<u64>, Vec<u32>) {
        let (mut records, mut starts, mut filters, mut filtered) = (Vec::new(), vec![0], Vec::new(), 0);
        for clauses in by_number(&self.handlers.actions) {
            starts.push(records.len() as u64 + 1);
            for (index, clause) in clauses.iter().enumerate() {
                let selector = match clause {
                    Clause::Cleanup => 0,
                    &Clause::Catch(id) => id.into(),
                    Clause::Filter(ids) => {
                        let selector = -1 - filtered;
                        for &id in ids.iter().chain(&[0]) {
                            filters.push(id);
                            // EHABI counts in words, and has the types themselves in place of their ids.
                            filtered += if is_ehabi { 1 } else { Leb128::unsigned(id.into()).len() as i64 };
                        }
                        selector
                    }
                };
                records.extend_from_slice(Leb128::signed(selector).bytes());
                // The distance to the next record.
                records.push((index + 1 < clauses.len()).into());
            }
        }
        (records, starts, filters)
    }

    fn by_offsets(&self, actions: &[u64]) -> Vec<Piece> {
        let (mut bytes, mut start) = (Vec::new(), 0);
        for (site, &(end, pad)) in self.sites.iter().zip(&self.placed) {
            for number in [start.into(), (end - start).into(), pad.into(), actions[site.action as usize]] {
                write_unsigned(number, &mut bytes);
            }
            start = end;
        }
        vec![Piece::Bytes(bytes)]
    }

    /// The fields have a fixed size, since a linker may yet shorten the code.
    fn by_labels(&self, function: u32, actions: &[u64]) -> Vec<Piece> {
        let distance = |from, to| Piece::Address {
            address: Name::Label(to).into(),
            origin: Some(Name::Label(from)),
            size: 4,
        };
        let (entry, mut pieces) = (LocalLabel::Entry(function), Vec::new());
        let mut start = entry;
        for (number, site) in (0..).zip(&self.sites) {
            let end = LocalLabel::CallSite(function, number);
            let pad =
                site.pad.map_or(Piece::Zeros(4), |pad| distance(entry, LocalLabel::Block(function, pad.0)));
            let action = Piece::Bytes(Leb128::unsigned(actions[site.action as usize]).bytes().into());
            pieces.extend([distance(entry, start), distance(start, end), pad, action]);
            start = end;
        }
        pieces
    }
}
