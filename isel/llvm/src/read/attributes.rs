//! Calling conventions, and the attributes of parameters and functions.

use super::tokens::shown;
use super::{Parser, unsupported};
use patsel_ir::{Abi, Attributes, Convention, Error, Extension, Result};
use std::sync::Arc;

/// What is kept of a list of function attributes.
#[derive(Clone, Default)]
pub(super) struct FunctionAttributes {
    pub flags: Attributes,
    pub cpu: Option<Arc<str>>,
    pub features: Option<Arc<str>>,
}

const TARGET_CONVENTIONS: &str = "arm_aapcscc arm_aapcs_vfpcc amdgpu_kernel amdgpu_cs amdgpu_ps amdgpu_vs amdgpu_gs \
    amdgpu_gfx riscv_vector_cc";

/// The function attributes that change nothing in a back end.
const OTHER_FUNCTION_ATTRIBUTES: &str = "alignstack allockind allocsize alwaysinline argmemonly builtin convergent \
    disable_sanitizer_instrumentation hot inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable memory \
    mustprogress nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree \
    noimplicitfloat noinline nomerge nonlazybind nooutline noprofile norecurse noredzone nosanitize_bounds \
    nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone readnone readonly \
    skipprofile speculatable strictfp uwtable vscale_range willreturn writeonly";

fn listed(list: &'static str, word: &[u8]) -> Option<&'static str> {
    list.split_ascii_whitespace().find(|known| known.as_bytes() == word)
}

fn heeded(word: &[u8]) -> Option<Attributes> {
    Some(match word {
        b"noreturn" => Attributes::NO_RETURN,
        b"cold" => Attributes::COLD,
        b"returns_twice" => Attributes::RETURNS_TWICE,
        b"optsize" | b"minsize" => Attributes::OPTIMIZE_SIZE,
        b"naked" => Attributes::SPECIAL_FRAME,
        b"ssp" | b"sspstrong" | b"sspreq" => Attributes::STACK_PROTECTOR,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn convention(&mut self) -> Result<Convention> {
        let word = self.peek_word();
        let convention = match word {
            b"ccc" => Convention::C,
            b"fastcc" => Convention::Fast,
            b"coldcc" => Convention::Cold,
            [.., b'c', b'c'] | [b'c', b'c', ..] | [b'a', b'm', b'd', ..] => {
                let refusal =
                    || unsupported(self.offset(), format_args!("the calling convention {}", shown(word)));
                Convention::Named(listed(TARGET_CONVENTIONS, word).ok_or_else(refusal)?)
            }
            _ => return Ok(Convention::C),
        };
        self.pass(word);
        Ok(convention)
    }

    /// The attributes of a parameter, an argument or a result. The commonest need no search.
    #[inline]
    pub(super) fn parameter_attributes(&mut self) -> Result<Abi> {
        self.eat_word("noundef");
        self.eat_word("nonnull");
        let is_type_or_null = matches!(
            self.bytes(self.at).as_ref(),
            Some(b"void" | b"ptr " | b"null" | [b'i', b'0'..=b'9', ..])
        );
        if matches!(self.peek(), b'a'..=b'z' | b'"') && !is_type_or_null {
            self.some_parameter_attributes()
        } else {
            Ok(Abi::default())
        }
    }

    fn some_parameter_attributes(&mut self) -> Result<Abi> {
        let (mut abi, mut align) = (Abi::default(), None);
        loop {
            let (offset, word) = (self.offset(), self.peek_word());
            match word {
                b"zeroext" => abi.extension = Extension::Zero,
                b"signext" => abi.extension = Extension::Sign,
                b"inreg" => abi.inreg = true,
                b"sret" => abi.sret = true,
                b"align" => {
                    self.pass(word);
                    let is_bracketed = self.eat(b'(');
                    align = Some(self.alignment()?);
                    if is_bracketed {
                        self.expect(b')')?;
                    }
                    continue;
                }
                b"byval" => {
                    self.pass(word);
                    self.expect(b'(')?;
                    let ty = self.sized_type()?;
                    self.expect(b')')?;
                    let size = i32::try_from(self.types.size(ty))
                        .map_err(|_| unsupported(offset, "`byval` of 2 GiB"))?;
                    (abi.byval, abi.align) = (Some(size as u32), self.types.align(ty));
                    continue;
                }
                b"noundef"
                | b"nonnull"
                | b"noalias"
                | b"nocapture"
                | b"captures"
                | b"readonly"
                | b"readnone"
                | b"writeonly"
                | b"writable"
                | b"dereferenceable"
                | b"dereferenceable_or_null"
                | b"range"
                | b"returned"
                | b"immarg"
                | b"nofree"
                | b"nofpclass"
                | b"initializes"
                | b"dead_on_unwind"
                | b"dead_on_return"
                | b"allocalign"
                | b"allocptr"
                | b"elementtype"
                | b"noext" => {}
                b"inalloca" | b"preallocated" | b"byref" | b"nest" | b"alignstack" | b"swiftself"
                | b"swifterror" | b"swiftasync" => {
                    return Err(unsupported(offset, format_args!("the attribute {}", shown(word))));
                }
                b"" if self.peek() == b'"' => {
                    self.string_attribute()?;
                    continue;
                }
                _ => return Ok(abi.aligned(align.unwrap_or(abi.align))),
            }
            self.pass_attribute(word)?;
        }
    }

    /// Passes `word` and its arguments.
    fn pass_attribute(&mut self, word: &[u8]) -> Result<()> {
        self.pass(word);
        if self.peek() == b'(' { self.skip_group() } else { Ok(()) }
    }

    /// `"key"` or `"key"="value"`.
    fn string_attribute(&mut self) -> Result<(&[u8], &[u8])> {
        Ok((self.string()?, if self.eat(b'=') { self.string()? } else { b"" }))
    }

    /// Adds the next attribute of a function or a call to `all`, if there is one.
    #[inline]
    pub(super) fn function_attribute(&mut self, all: &mut FunctionAttributes) -> Result<bool> {
        match self.peek() {
            b'#' if self.byte(self.at + 1).is_ascii_digit() => {
                let group = self.attribute_group()?;
                all.flags = all.flags | group.flags;
                all.cpu = group.cpu.clone().or(all.cpu.take());
                all.features = group.features.clone().or(all.features.take());
            }
            0 => return Ok(false),
            b'"' => match self.string_attribute()? {
                (b"target-cpu", value) => all.cpu = Some(String::from_utf8_lossy(value).into()),
                (b"target-features", value) => all.features = Some(String::from_utf8_lossy(value).into()),
                (b"frame-pointer", b"all") => all.flags = all.flags | Attributes::FRAME_POINTER,
                (b"disable-tail-calls", b"true") => all.flags = all.flags | Attributes::NO_TAIL_CALLS,
                (b"interrupt", _) => all.flags = all.flags | Attributes::SPECIAL_FRAME,
                _ => {}
            },
            _ => {
                let word = self.peek_word();
                let other = || listed(OTHER_FUNCTION_ATTRIBUTES, word).map(|_| Attributes::NONE);
                let Some(flag) = heeded(word).or_else(other) else { return Ok(false) };
                all.flags = all.flags | flag;
                self.pass_attribute(word)?;
            }
        }
        Ok(true)
    }

    /// The attributes after a call's arguments.
    #[inline]
    pub(super) fn call_attributes(&mut self) -> Result<Attributes> {
        let mut all = FunctionAttributes::default();
        loop {
            match (self.byte(self.end), self.peek()) {
                (_, b'#') if self.byte(self.at + 1).is_ascii_digit() => {
                    all.flags = all.flags | self.attribute_group()?.flags
                }
                // What is on the next line is the next instruction, and not worth a search.
                (b'\n', _) | (_, b',') => return Ok(all.flags),
                _ if self.function_attribute(&mut all)? => {}
                _ => return Ok(all.flags),
            }
        }
    }

    fn attribute_group(&mut self) -> Result<&FunctionAttributes> {
        let offset = self.offset();
        self.expect(b'#')?;
        let number = self.number()?;
        let unknown = || Error::new(offset, format!("unknown attribute group `#{number}`"));
        self.names.attribute_groups.get(&number).ok_or_else(unknown)
    }

    /// The braces of `attributes #0 = { ... }`. Here, an unknown word can only be an attribute.
    pub(super) fn attribute_group_body(&mut self) -> Result<FunctionAttributes> {
        let mut all = FunctionAttributes::default();
        self.expect(b'{')?;
        while !self.eat(b'}') {
            if !self.function_attribute(&mut all)? {
                if self.peek_word().is_empty() && self.peek() != b'=' {
                    return Err(self.expected("an attribute"));
                }
                self.skip_token()?;
                self.pass_attribute(b"")?;
            }
        }
        Ok(all)
    }
}
