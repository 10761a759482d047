//! Finds the records that spell a statement, by reading their text backwards: from what is printed to the operands.

use super::Assembler;
use super::expression::Scope;
use super::statements::{arguments, first_word, is_word, token_length};
use crate::vocabulary::is_listed;
use patsel_core::FeatureSet;
use patsel_machine::{
    ClassId, Encoder, Fixup, ImmFormat, ImmInfo, InstInfo, Opcode, Operand, OperandInfo, Piece, Referent,
    Symbol,
};

/// How often a statement may be spelled anew.
const MOST_RESPELLINGS: u32 = 3;
const LONGEST_STATEMENT: usize = 1 << 13;
/// How far to search for the immediate that a record prints as another number.
const SEARCHED: i64 = 1 << 12;

/// One form of an instruction. A fixup's target is a [`Symbol::Global`] with a number in the [`Scope`].
#[derive(Default)]
pub(super) struct Encoding {
    pub instruction: (Opcode, Vec<Operand>),
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup>,
}

/// The forms of one instruction, shortest first. There is at least one.
pub(super) type Forms = Vec<Encoding>;

impl Assembler {
    /// The instructions that a statement stands for.
    pub(super) fn instructions(&self, text: &str, scope: &mut Scope) -> Option<Vec<Forms>> {
        let mut all = [self.features].into_iter().chain(self.dialect.other_features.iter().copied());
        all.find_map(|features| self.respelled(text, features, scope, MOST_RESPELLINGS))
    }

    fn respelled(
        &self,
        text: &str,
        features: FeatureSet,
        scope: &mut Scope,
        budget: u32,
    ) -> Option<Vec<Forms>> {
        if text.len() > LONGEST_STATEMENT {
            return None;
        }
        let forms = self.forms(text, features, scope);
        if !forms.is_empty() {
            return Some(vec![forms]);
        }
        let ((mnemonic, rest), budget) = (first_word(text), budget.checked_sub(1)?);
        let (mnemonic, operands) = (mnemonic.to_ascii_lowercase(), arguments(rest));
        let aliases = self.dialect.aliases.iter();
        let aliases =
            aliases.filter(|&&(names, count, _)| count == operands.len() && is_listed(names, &mnemonic));
        let aliases = aliases.map(|&(.., meaning)| substituted(meaning, &mnemonic, &operands));
        aliases.chain((self.dialect.respell)(&mnemonic, &operands, self.features)).find_map(|other| {
            let each = other.split(';').map(|text| self.respelled(text.trim(), features, scope, budget));
            Some(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }

    /// Each form of each record that spells `text` as it stands.
    fn forms(&self, text: &str, features: FeatureSet, scope: &mut Scope) -> Forms {
        let Some(encoder) = Encoder::new(self.tables, features) else { return Vec::new() };
        let (mnemonic, text) = (first_word(text).0.to_ascii_lowercase(), &compact(text));
        let stems =
            (0..=mnemonic.len().min(32)).filter_map(|end| self.index().by_stem.get(mnemonic.get(..end)?));
        let mut found = Vec::new();
        for &opcode in stems.flatten() {
            let info = self.tables.info(opcode);
            for (tokens, operands) in templates(info) {
                let (scope, found) = (&mut *scope, &mut found);
                Matcher { assembler: self, encoder, features, opcode, info, text, scope, operands, found }
                    .rest(&tokens, 0);
            }
        }
        // Of two that are alike, the one that lets the linker add a stub reaches further.
        let is_call =
            |form: &Encoding| form.fixups.iter().any(|fixup| fixup.kind.referent == Referent::Callee);
        found.sort_by_key(|form: &Encoding| (form.bytes.len(), !is_call(form)));
        if found.first().is_some_and(|form| form.fixups.is_empty()) {
            found.truncate(1);
        }
        found
    }
}

fn substituted(meaning: &str, mnemonic: &str, operands: &[&str]) -> String {
    let mut pieces = meaning.split('$');
    let mut text = String::from(pieces.next().unwrap_or_default());
    for (name, rest) in pieces.filter_map(|piece| piece.split_at_checked(1)) {
        let operand = name.parse().ok().and_then(|number: usize| operands.get(number));
        text.extend([operand.copied().unwrap_or(mnemonic), rest]);
    }
    text
}

/// A statement with spaces only between words, and one each.
fn compact(mut rest: &str) -> String {
    let mut text = String::new();
    while !rest.is_empty() {
        let word = rest.trim_start();
        if word.len() != rest.len() && text.ends_with(is_word) && word.starts_with(is_word) {
            text.push(' ');
        }
        let (token, after) = word.split_at(token_length(word));
        text += token;
        rest = after;
    }
    text
}

#[derive(Clone, Copy)]
enum Token {
    Text(&'static str),
    /// The operand in a place, with the names of the registers if they are not the usual ones.
    Operand(usize, Option<&'static [&'static str]>),
}

/// A record's text, once for each spelling of its address, with the operands that this leaves out.
fn templates(info: &InstInfo) -> Vec<(Vec<Token>, Vec<Option<Operand>>)> {
    let token = |first: u8, piece: &Piece| match *piece {
        Piece::Text(text) => Token::Text(text),
        Piece::Part(place, names) => Token::Operand((first + place).into(), Some(names)),
        Piece::Operand(place) | Piece::Address(place, _) => Token::Operand((first + place).into(), None),
    };
    let mut all = vec![(Vec::new(), vec![None; info.operands.len()])];
    for piece in info.assembly {
        let Piece::Address(first, spellings) = *piece else {
            all.iter_mut().for_each(|(tokens, _)| tokens.push(token(0, piece)));
            continue;
        };
        let (before, known) = all.swap_remove(0);
        for spelling in spellings {
            let (mut tokens, mut operands) = (before.clone(), known.clone());
            tokens.extend(spelling.text.iter().map(|piece| token(first, piece)));
            spelling
                .omitted
                .iter()
                .for_each(|&(part, default)| operands[usize::from(first + part)] = Some(default));
            all.push((tokens, operands));
        }
    }
    all
}

/// Tries every way in which one template can be a statement.
struct Matcher<'a> {
    assembler: &'a Assembler,
    encoder: Encoder,
    features: FeatureSet,
    opcode: Opcode,
    info: &'static InstInfo,
    text: &'a str,
    scope: &'a mut Scope,
    operands: Vec<Option<Operand>>,
    found: &'a mut Forms,
}

impl Matcher<'_> {
    /// Matches `tokens` to the text from `at` on.
    fn rest(&mut self, tokens: &[Token], at: usize) {
        let (place, names, tokens) = match *tokens {
            [] if at == self.text.len() => return self.encode(),
            [] => return,
            [Token::Text(text), ref tokens @ ..] => {
                return self.literal(text, at).into_iter().for_each(|at| self.rest(tokens, at));
            }
            [Token::Operand(place, names), ref tokens @ ..] => (place, names, tokens),
        };
        let readings = match self.info.operands[place] {
            OperandInfo::Imm(kind) => self.immediates(kind, at),
            kind if let Some(class) = kind.class() => Vec::from_iter(self.register(class, names, at)),
            _ => self.symbols(at),
        };
        // An operand may be printed twice.
        let known = self.operands[place];
        for (operand, end) in
            readings.into_iter().filter(|reading| known.is_none_or(|known| known == reading.0))
        {
            self.operands[place] = Some(operand);
            self.rest(tokens, end);
        }
        self.operands[place] = known;
    }

    /// Where `wanted` ends, if the text has it at `at`. A `#` may be left out.
    fn literal(&self, wanted: &str, mut at: usize) -> Option<usize> {
        for letter in wanted.chars() {
            let (before, after) = self.text.split_at(at);
            at += match after.chars().next() {
                Some(next) if next.eq_ignore_ascii_case(&letter) || (next, letter) == (' ', '\t') => {
                    next.len_utf8()
                }
                _ if letter == '#' => 0,
                _ if matches!(letter, ' ' | '\t')
                    && !(before.ends_with(is_word) && after.starts_with(is_word)) =>
                {
                    0
                }
                _ => return None,
            };
        }
        Some(at)
    }

    /// What stands at `at` if that is the name of a register, as the records spell it, and where it ends.
    fn register_name(&self, at: usize) -> (String, usize) {
        let start = at + usize::from(self.text[at..].starts_with('%'));
        let end = start
            + self.text[start..].bytes().take_while(|&it| it.is_ascii_alphanumeric() || it == b'_').count();
        let name = self.text[at..end].to_ascii_lowercase();
        match self.assembler.index().registers.contains_key(name.as_str()) {
            true => (name, end),
            false => ((self.assembler.dialect.register_alias)(&name).unwrap_or(name), end),
        }
    }

    fn register(&self, class: ClassId, names: Option<&[&str]>, at: usize) -> Option<(Operand, usize)> {
        let ((name, end), tables) = (self.register_name(at), self.assembler.tables);
        let mut members = tables.class(class).registers.iter();
        let found =
            members.find(|it| name == names.map_or(tables.register(**it).name, |names| names[it.index()]))?;
        Some((Operand::read(*found), end))
    }

    fn immediates(&mut self, kind: &ImmInfo, at: usize) -> Vec<(Operand, usize)> {
        let features = self.features;
        if let ImmFormat::Names(names) = kind.format {
            let valid = (0..).zip(names).filter(|&(value, _)| (kind.fits)(value, features));
            return valid
                .filter_map(|(value, name)| Some((Operand::Imm(value), self.literal(name, at)?)))
                .collect();
        }
        let mut rest = &self.text[at..];
        let Some(number) = self.scope.read(&mut rest).and_then(|value| value.constant()) else {
            return self.symbols(at);
        };
        let is_printed = |&value: &i64| {
            let mut printed = Vec::new();
            kind.format.write(value, features, &mut printed);
            printed == number.to_string().as_bytes()
        };
        let value = match kind.format {
            ImmFormat::Custom(_) => {
                (-SEARCHED..=SEARCHED).filter(|&it| (kind.fits)(it, features)).find(is_printed)
            }
            _ => Some(number),
        };
        Vec::from_iter(value.map(|value| (Operand::Imm(value), self.text.len() - rest.len())))
    }

    /// A symbol with an offset: bare, or under each relocation whose syntax it has.
    fn symbols(&mut self, at: usize) -> Vec<(Operand, usize)> {
        let relocations = [("", "")].into_iter().chain(self.assembler.tables.relocations.iter().copied());
        let read = |(relocation, (before, after)): (u8, (&str, &str))| {
            let start = self.literal(before, at)?;
            let (mut rest, (name, end)) = (&self.text[start..], self.register_name(start));
            if self.assembler.index().registers.contains_key(name.as_str())
                && !self.text[end..].starts_with(is_word)
            {
                return None;
            }
            let value = self.scope.read(&mut rest).filter(|value| value.minus.is_none())?;
            let (symbol, offset) = (Symbol::Global(value.plus? as u32), value.number.try_into().ok()?);
            Some((
                Operand::Symbol { symbol, offset, relocation },
                self.literal(after, self.text.len() - rest.len())?,
            ))
        };
        (0..=u8::MAX).zip(relocations).filter_map(read).collect()
    }

    /// Adds the forms that take the operands, with those that the text does not show.
    fn encode(&mut self) {
        let (mut known, info) = (self.operands.clone(), self.info);
        let agree = |known: &mut [Option<Operand>], place: usize, operand| {
            *known[place].get_or_insert(operand) == operand
        };
        let mut fits =
            info.fixed.iter().all(|&(place, fixed)| agree(&mut known, place.into(), Operand::read(fixed)));
        for (place, kind) in info.operands.iter().enumerate() {
            if let OperandInfo::TiedUse(_, result) = *kind
                && let Some(operand) = known[place].or(known[usize::from(result)])
            {
                fits &= agree(&mut known, place, operand) && agree(&mut known, result.into(), operand);
            }
        }
        // A register that is not printed has no bits either.
        let any = |kind: OperandInfo| {
            self.assembler.tables.class(kind.class()?).registers.first().copied().map(Operand::read)
        };
        let operands =
            known.into_iter().zip(info.operands).map(|(operand, &kind)| operand.or_else(|| any(kind)));
        let Some(operands) = operands.collect::<Option<Vec<Operand>>>().filter(|_| fits) else { return };
        let mut first = 0;
        loop {
            let mut form = Encoding { instruction: (self.opcode, operands.clone()), ..Encoding::default() };
            let encoded =
                self.encoder.encode_from(first, self.opcode, &operands, &mut form.bytes, &mut form.fixups);
            let Ok(number) = encoded else { return };
            if form.fixups.iter().all(|fixup| matches!(fixup.target, Operand::Symbol { .. })) {
                self.found.push(form);
            }
            first = number + 1;
        }
    }
}
