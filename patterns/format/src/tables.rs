//! Keeps the columns of tables.
//!
//! Like tokens that stand in one column, in equally indented lines of one paragraph, are a table's column if one
//! of them is padded. They stay in one column, as far left as they all can be.

use std::collections::BTreeMap;

use patsel_tablegen::TokenKind;

use crate::lines::Layout;

/// Sorts from left to right within a table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Column<'a> {
    paragraph: usize,
    indent: Option<usize>,
    /// That of the first character; for numbers that line up on the right, that of the last.
    place: usize,
    is_right_aligned: bool,
    /// What the tokens have in common.
    role: &'a str,
}

pub fn align(layout: &mut Layout) {
    // For each line: a word, and how far from the line's start the word before it ends. It only moves right.
    let mut reached: Vec<(usize, usize)> = layout.lines.iter().map(|line| (line.words.start, 0)).collect();
    for (column, members) in columns(layout) {
        let mut edge_of = |&member: &usize| {
            let word = &layout.words[member];
            let (next, offset) = &mut reached[word.line];
            *offset += layout.words[*next..member].iter().map(|word| word.gap + word.width()).sum::<usize>();
            *next = member;
            *offset + word.gap + if column.is_right_aligned { word.width() } else { 0 }
        };
        let edges: Vec<usize> = members.iter().map(&mut edge_of).collect();
        let furthest = edges.iter().copied().max().unwrap_or(0);
        for (member, edge) in members.into_iter().zip(edges) {
            layout.words[member].gap += furthest - edge;
        }
    }
}

fn columns<'a>(layout: &Layout<'a>) -> BTreeMap<Column<'a>, Vec<usize>> {
    let words = &layout.words;
    let mut cells = Vec::new();
    let mut paragraph = 0;
    for line in &layout.lines {
        paragraph += usize::from(line.follows_blank);
        for index in line.words.clone().skip(1) {
            let Some(place) = words[index].old_column else { break };
            let role = match (words[index - 1].text, words[index].text) {
                _ if words[index].is_comment() => "//",
                (_, "," | ";" | ")" | "]" | ">") => continue,
                (_, mark @ (":" | "=" | "{" | "}" | "in")) | (mark @ ("," | ";"), _) => mark,
                _ => "",
            };
            let indent = words[line.words.start].old_column;
            cells.push((index, Column { paragraph, indent, place, is_right_aligned: false, role }));
        }
    }
    let is_padded = |members: &Vec<usize>| {
        members.len() > 1 && members.iter().any(|&member| words[member].old_gap > words[member].gap)
    };

    let mut right = BTreeMap::<Column, Vec<usize>>::new();
    for &(index, column) in cells.iter().filter(|(index, _)| words[*index].token.kind == TokenKind::Number) {
        let place = column.place + words[index].width() - 1;
        right.entry(Column { place, is_right_aligned: true, ..column }).or_default().push(index);
    }
    right.retain(|_, members| {
        is_padded(members) && members.iter().any(|&member| words[member].width() != words[members[0]].width())
    });
    let mut is_taken = vec![false; words.len()];
    right.values().flatten().for_each(|&member| is_taken[member] = true);

    let mut left = BTreeMap::<Column, Vec<usize>>::new();
    for (index, column) in cells.into_iter().filter(|(index, _)| !is_taken[*index]) {
        left.entry(column).or_default().push(index);
    }
    left.retain(|_, members| is_padded(members));
    left.append(&mut right);
    left
}
