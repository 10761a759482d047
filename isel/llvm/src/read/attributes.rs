//! Calling conventions, and the attributes of parameters and functions.

use super::tokens::{shown, unescape};
use super::{Parser, unsupported};
use patsel_ir::{Abi, Attribute, Attributes, Convention, Extension, Hardening, Protector, Result, Signing};
use std::sync::Arc;

/// What is kept of a list of function attributes.
#[derive(Clone, Default)]
pub(super) struct FunctionAttributes {
    pub flags: Attributes,
    pub hardening: Hardening,
    pub cpu: Option<Arc<str>>,
    pub features: Option<Arc<str>>,
    /// Whether `"use-soft-float"` is true.
    pub has_soft_floats: bool,
    pub entry_hook: Option<&'static str>,
    pub exit_hook: Option<&'static str>,
    /// Those that are neither kept above nor known to be harmless.
    pub others: Vec<Attribute>,
}

impl FunctionAttributes {
    fn add_group(&mut self, group: &FunctionAttributes) {
        self.flags |= group.flags;
        self.hardening = self.hardening.with(group.hardening);
        self.cpu = group.cpu.clone().or(self.cpu.take());
        self.features = group.features.clone().or(self.features.take());
        self.has_soft_floats |= group.has_soft_floats;
        self.entry_hook = group.entry_hook.or(self.entry_hook);
        self.exit_hook = group.exit_hook.or(self.exit_hook);
        self.others.extend_from_slice(&group.others);
    }

    /// Makes its processor and features the same strings as `last`'s where they are equal, and else notes them in `last`.
    /// Most groups repeat them, and the back end configures a subtarget once for each address of such a string.
    pub fn share_subtarget(&mut self, last: &mut FunctionAttributes) {
        for (own, last) in [(&mut self.cpu, &mut last.cpu), (&mut self.features, &mut last.features)] {
            if own == last {
                own.clone_from(last);
            } else if own.is_some() {
                last.clone_from(own);
            }
        }
    }

    /// Adds `"key"="value"`, as it is written.
    fn add_string(&mut self, key: &[u8], value: &[u8], offset: u32) {
        let text = |written| String::from_utf8_lossy(&unescape(written)).into_owned();
        let hook = || listed(HOOKS, value.strip_prefix(b"\\01").unwrap_or(value));
        let number = || text(value).parse::<u32>().ok();
        match (key, value) {
            _ if let Some(flags) = heeded_string(key, value) => self.flags |= flags,
            (b"target-cpu", _) => self.cpu = Some(text(value).into()),
            (b"target-features", _) => self.features = Some(text(value).into()),
            (b"stack-protector-buffer-size", _) if number().is_some() => {
                self.hardening.buffer_size = number()
            }
            (b"probe-stack", b"inline-asm") => self.hardening.probes_stack = true,
            (b"stack-probe-size", _) if number().is_some() => self.hardening.probe_size = number(),
            (b"branch-target-enforcement", b"" | b"true") => self.hardening.marks_branch_targets = true,
            (b"sign-return-address", b"non-leaf") => self.hardening.signing = Signing::IfSaved,
            (b"sign-return-address", b"all") => self.hardening.signing = Signing::Always,
            (b"sign-return-address-key", b"a_key") => {}
            (b"use-soft-float", b"true") => self.has_soft_floats = true,
            (b"instrument-function-entry-inlined", _) if hook().is_some() => self.entry_hook = hook(),
            (b"instrument-function-exit-inlined", _) if hook().is_some() => self.exit_hook = hook(),
            _ if listed(HARMLESS_STRINGS, key).is_some() || key.starts_with(b"no-builtin") => {}
            _ => self.others.push(Attribute { name: text(key), value: text(value), offset }),
        }
    }
}

const TARGET_CONVENTIONS: &str = "arm_aapcscc arm_aapcs_vfpcc amdgpu_kernel amdgpu_cs amdgpu_ps amdgpu_vs amdgpu_gs \
    amdgpu_gfx riscv_vector_cc x86_64_sysvcc";

/// The function attributes that a back end may ignore: promises, advice, and the marks of passes that have run.
const HARMLESS_WORDS: &str = "allockind allocsize alwaysinline argmemonly builtin convergent \
    disable_sanitizer_instrumentation hot inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable memory \
    mustprogress nobuiltin nocallback nocreateundeforpoison nodivergencesource noduplicate nofree \
    noimplicitfloat noinline nomerge nonlazybind nooutline noprofile norecurse nosanitize_bounds \
    nosanitize_coverage nossp nosync null_pointer_is_valid optdebug optforfuzzing optnone readnone readonly \
    sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_numerical_stability \
    sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type skipprofile speculatable strictfp \
    vscale_range willreturn writeonly";

/// The same of those that are strings, whatever their values.
const HARMLESS_STRINGS: &str = "alloc-family alloc-variant-zeroed approx-func-fp-math \
    correctly-rounded-divide-sqrt-fp-math denormal-fp-math denormal-fp-math-f32 dontcall-warn less-precise-fpmad \
    min-legal-vector-width modular-format no-infs-fp-math no-inline-line-tables no-nans-fp-math \
    no-signed-zeros-fp-math no-trapping-math prefer-vector-width profile-sample-accurate reciprocal-estimates \
    sample-profile-suffix-elision-policy tune-cpu uniform-work-group-size unsafe-fp-math \
    use-sample-profile warn-stack-size call-inline-cost call-threshold-bonus function-inline-cost \
    function-inline-cost-multiplier function-inline-threshold inline-remark guarded-control-stack";

/// Those that ask for nothing while they are "false".
const OFF_BY_DEFAULT: &str = "branch-protection-pauth-lr branch-target-enforcement disable-tail-calls \
    no-frame-pointer-elim no-jump-tables use-soft-float";

/// Function attributes that ask for something, and may stand outside a group.
const OTHER_WORDS: &str = "alignstack coro_elide_safe coro_only_destroy_when_complete fn_ret_thunk_extern \
    hybrid_patchable presplitcoroutine safestack sanitize_memtag shadowcallstack speculative_load_hardening";

const HOOKS: &str = "mcount _mcount __mcount __cyg_profile_func_enter __cyg_profile_func_enter_bare \
    __cyg_profile_func_exit";

fn listed(list: &'static str, word: &[u8]) -> Option<&'static str> {
    list.split_ascii_whitespace().find(|known| known.as_bytes() == word)
}

fn heeded(word: &[u8]) -> Option<Attributes> {
    Some(match word {
        b"noreturn" => Attributes::NO_RETURN,
        b"cold" => Attributes::COLD,
        b"returns_twice" => Attributes::RETURNS_TWICE,
        b"optsize" | b"minsize" => Attributes::OPTIMIZE_SIZE,
        b"nounwind" => Attributes::NO_UNWIND,
        b"uwtable" => Attributes::UNWIND_TABLE,
        b"noredzone" => Attributes::NO_RED_ZONE,
        b"nocf_check" => Attributes::UNMARKED,
        b"naked" => Attributes::SPECIAL_FRAME,
        _ => return None,
    })
}

fn protector(word: &[u8]) -> Option<Protector> {
    Some(match word {
        b"ssp" => Protector::Buffers,
        b"sspstrong" => Protector::Strong,
        b"sspreq" => Protector::Required,
        _ => return None,
    })
}

fn heeded_string(key: &[u8], value: &[u8]) -> Option<Attributes> {
    Some(match (key, value) {
        (b"frame-pointer", b"all") | (b"no-frame-pointer-elim", b"true") => Attributes::FRAME_POINTER,
        (b"frame-pointer", b"non-leaf") | (b"no-frame-pointer-elim-non-leaf", _) => {
            Attributes::FRAME_POINTER_IF_CALLS | Attributes::RESERVES_FRAME_POINTER
        }
        (b"frame-pointer", b"non-leaf-no-reserve") => Attributes::FRAME_POINTER_IF_CALLS,
        (b"frame-pointer", b"reserved") => Attributes::RESERVES_FRAME_POINTER,
        (b"disable-tail-calls", b"true") => Attributes::NO_TAIL_CALLS,
        (b"no-jump-tables", b"true") => Attributes::NO_JUMP_TABLES,
        (b"interrupt", _) => Attributes::SPECIAL_FRAME,
        // These are what the absence of the attribute means.
        (_, b"false") if listed(OFF_BY_DEFAULT, key).is_some() => Attributes::empty(),
        (b"frame-pointer" | b"sign-return-address", b"none")
        | (b"patchable-function-entry" | b"patchable-function-prefix", b"0")
        | (b"zero-call-used-regs", b"skip") => Attributes::empty(),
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
                b"alignstack" => {
                    self.pass(word);
                    self.expect(b'(')?;
                    abi.stack_align = Some(self.alignment()?);
                    self.expect(b')')?;
                    continue;
                }
                b"byval" | b"byref" => {
                    self.pass(word);
                    self.expect(b'(')?;
                    let ty = self.sized_type()?;
                    self.expect(b')')?;
                    let size = i32::try_from(self.types.size(ty))
                        .map_err(|_| unsupported(offset, format_args!("{} of 2 GiB", shown(word))))?;
                    *(if word == b"byval" { &mut abi.byval } else { &mut abi.byref }) = Some(size as u32);
                    abi.align = self.types.align(ty);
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
                b"inalloca" | b"preallocated" | b"nest" | b"swiftself" | b"swifterror" | b"swiftasync" => {
                    return Err(unsupported(offset, format_args!("the attribute {}", shown(word))));
                }
                b"" if self.peek() == b'"' => {
                    let (key, _) = self.string_attribute()?;
                    if listed(HARMLESS_STRINGS, key).is_none() {
                        return Err(unsupported(offset, format_args!("the attribute {}", shown(key))));
                    }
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
        let offset = self.offset();
        match self.peek() {
            b'#' if self.byte(self.at + 1).is_ascii_digit() => {
                self.attribute_group()?.into_iter().for_each(|group| all.add_group(group))
            }
            0 => return Ok(false),
            b'"' => self.string_attribute().map(|(key, value)| all.add_string(key, value, offset))?,
            _ => {
                let word = self.peek_word();
                if let Some(flag) = heeded(word) {
                    all.flags |= flag;
                } else if let Some(protector) = protector(word) {
                    all.hardening.protector = all.hardening.protector.max(protector);
                } else if listed(HARMLESS_WORDS, word).is_none() {
                    let Some(name) = listed(OTHER_WORDS, word) else { return Ok(false) };
                    all.others.push(Attribute { name: name.into(), value: String::new(), offset });
                }
                self.pass_attribute(word)?;
            }
        }
        Ok(true)
    }

    /// The attributes after a call's arguments. One that asks for more than these say is refused, unless the call is
    /// only to be printed again.
    #[inline]
    pub(super) fn call_attributes(&mut self, is_kept_as_text: bool) -> Result<Attributes> {
        let mut all = FunctionAttributes::default();
        loop {
            match (self.byte(self.end), self.peek()) {
                // What is on the next line is the next instruction, and not worth a search.
                (b'\n', next) if next != b'#' => break,
                (_, b',') => break,
                _ if self.function_attribute(&mut all)? => {}
                _ => break,
            }
        }
        match all.others.first().filter(|_| !is_kept_as_text) {
            Some(other) => Err(unsupported(
                other.offset,
                format_args!("the attribute {} on a call", shown(other.name.as_bytes())),
            )),
            None => Ok(all.flags),
        }
    }

    /// As in LLVM, a group that is never defined is empty.
    fn attribute_group(&mut self) -> Result<Option<&FunctionAttributes>> {
        self.expect(b'#')?;
        let number = self.number()?;
        Ok(self.names.attribute_groups.get(&number))
    }

    /// The braces of `attributes #0 = { ... }`. Here, an unknown word can only be an attribute.
    pub(super) fn attribute_group_body(&mut self) -> Result<FunctionAttributes> {
        let mut all = FunctionAttributes::default();
        self.expect(b'{')?;
        while !self.eat(b'}') {
            if !self.function_attribute(&mut all)? {
                let (offset, word) = (self.offset(), self.peek_word());
                if word.is_empty() {
                    return Err(self.expected("an attribute"));
                }
                all.others.push(Attribute {
                    name: String::from_utf8_lossy(word).into(),
                    value: String::new(),
                    offset,
                });
                self.pass_attribute(word)?;
            }
            // Within a group, `alignstack(8)` is spelt `alignstack=8`.
            if self.eat(b'=') {
                self.skip_token()?;
            }
        }
        Ok(all)
    }
}
