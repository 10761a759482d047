//! The functions that a module may call without defining them: the `Libcall` records, and a few of C's.

use crate::passing::{Places, size_of};
use crate::{Binding, Bits, Error, Isa, Meaning, Memory, Result};
use patsel_backend::Compiled;
use patsel_backend::passing::Passing;
use patsel_core::Type;
use patsel_ir::{Parameter, Signature};
use patsel_patterns::model::{Libcall, Operation, Slot};
use std::io::Write;

/// A function of the library, ready to be called.
pub(crate) struct Routine {
    passing: Passing,
    action: Action,
}

enum Action {
    Meaning(Box<Meaning>),
    C(CFunction),
}

type CFunction = fn(&mut Host, [u64; 3]) -> Result<u64>;

/// What a C function works on.
struct Host<'a> {
    memory: &'a mut Memory,
    output: &'a mut dyn Write,
    /// The bytes that it has read or written.
    work: u64,
}

impl Routine {
    /// The function called `name`, as `caller`'s subtarget calls it.
    pub fn named(name: &str, isa: &Isa, caller: &Compiled) -> Result<Routine> {
        let is_it = |libcall: &Libcall| libcall.symbol == name && libcall.condition.holds(isa.features);
        let mut operations = isa.model.operations.iter().map(|(_, operation)| operation);
        let (result, parameters, action) = match operations.find(|it| it.libcall.as_ref().is_some_and(is_it))
        {
            Some(operation) => libcall(operation, isa)?,
            None => {
                let known = c_function(name, isa.pointer);
                let (result, parameters, function) =
                    known.ok_or_else(|| Error::new("it is an unknown function"))?;
                (result, parameters, Action::C(function))
            }
        };
        let plain = |ty| Parameter { ty, abi: Default::default() };
        let mut signature = Signature::default();
        signature.convention = caller.library_convention(name);
        signature.result = plain(result);
        signature.parameters = parameters.into_iter().map(plain).collect();
        Ok(Routine { passing: caller.passing(&signature).map_err(Error::new)?, action })
    }

    /// Takes the arguments and leaves the result. Gives the number of steps to count for it.
    pub fn call(&mut self, places: &mut Places, output: &mut dyn Write) -> Result<u64> {
        let mut arguments = Vec::new();
        for argument in &self.passing.arguments {
            arguments.push(match argument.points_to {
                None => places.take(argument)?,
                Some(ty) => {
                    let address = places.take_address(argument)?;
                    places.processor.memory.read(address, size_of(ty))?
                }
            });
        }
        let mut host = Host { memory: &mut places.processor.memory, output, work: 1 };
        let value = match &mut self.action {
            Action::Meaning(meaning) => host.evaluate(meaning, arguments)?,
            Action::C(function) => {
                let word = |index: usize| arguments.get(index).map_or(0, |bits| bits.number() as u64);
                Bits::new(function(&mut host, [0, 1, 2].map(word))?.into(), u64::BITS)
            }
        };
        let work = host.work;
        match &self.passing.result {
            None => {}
            Some(result) if result.points_to.is_none() => places.put(result, &value)?,
            Some(result) => {
                let address = places.take_address(result)?;
                places.processor.memory.write(address, &value)?;
            }
        }
        Ok(work)
    }
}

fn libcall(operation: &Operation, isa: &Isa) -> Result<(Type, Vec<Type>, Action)> {
    let type_of = |slot: &Slot| if let Slot::Fixed(ty) = slot { ty[isa.mode] } else { isa.pointer };
    let parameters: Vec<Type> = operation.signature.operands.iter().map(|(_, slot)| type_of(slot)).collect();
    let result = type_of(&operation.signature.result);
    let bindings: Vec<Binding> = parameters.iter().chain([&result]).map(|&ty| ty.into()).collect();
    let outputs = (result != Type::VOID).then(|| result.size());
    let meaning = Meaning::new(&operation.semantics, &bindings, outputs.as_slice(), isa.model, isa.mode)?;
    Ok((result, parameters, Action::Meaning(Box::new(meaning))))
}

/// Its result, its parameters, and what it does.
fn c_function(name: &str, word: Type) -> Option<(Type, Vec<Type>, CFunction)> {
    const INT: Type = Type::I32;
    Some(match name {
        "memcpy" | "memmove" => (word, vec![word; 3], |host, [to, from, size]| {
            let bytes = host.read(from, size)?;
            host.write(to, size, || bytes)
        }),
        "memset" => (word, vec![word, INT, word], |host, [to, byte, size]| {
            host.write(to, size, || std::iter::repeat_n(byte as u8, size as usize).collect())
        }),
        "memcmp" | "bcmp" => (INT, vec![word; 3], |host, [first, second, size]| {
            Ok((host.read(first, size)?.cmp(&host.read(second, size)?) as i64).cast_unsigned())
        }),
        "strlen" => (word, vec![word], |host, [text, ..]| Ok(host.string(text)?.len() as u64)),
        "putchar" => {
            (INT, vec![INT], |host, [letter, ..]| host.print(&[letter as u8]).map(|()| letter & 0xff))
        }
        "puts" => (INT, vec![word], |host, [text, ..]| {
            let line = [&host.string(text)?, &b"\n"[..]].concat();
            host.print(&line).map(|()| 0)
        }),
        // With one thread, a variable's index is its address.
        "__tls_get_addr" => (word, vec![word], |_, [index, ..]| Ok(index)),
        "abort" => (Type::VOID, Vec::new(), |_, _| Err(Error::new("the program aborts"))),
        _ => return None,
    })
}

impl Host<'_> {
    fn evaluate(&mut self, meaning: &mut Meaning, mut arguments: Vec<Bits>) -> Result<Bits> {
        arguments.push(Bits::default());
        let effects = meaning.run(&arguments, &mut |address| self.memory.peek(address));
        let effects = effects.ok_or_else(|| {
            Error::new(format!("it has no value for {:?}", &arguments[..arguments.len() - 1]))
        })?;
        effects.loads.iter().try_for_each(|&(address, size)| self.memory.check_read(address, size))?;
        effects.stores.iter().try_for_each(|(address, value)| self.memory.write(*address, value))?;
        Ok(effects.outputs.into_iter().next().unwrap_or_default())
    }

    /// With a size of 0, any address will do.
    fn read(&mut self, address: u64, size: u64) -> Result<Bits> {
        let bytes = if size == 0 { Bits::default() } else { self.memory.read(address, size as usize)? };
        self.work += size;
        Ok(bytes)
    }

    /// Gives `address`. The bytes are made only once there is known to be room for them.
    fn write(&mut self, address: u64, size: u64, bytes: impl FnOnce() -> Bits) -> Result<u64> {
        if size != 0 {
            self.memory.check_write(address, size as usize)?;
            self.memory.write(address, &bytes())?;
            self.work += size;
        }
        Ok(address)
    }

    fn string(&mut self, start: u64) -> Result<Vec<u8>> {
        let bytes = (start..=u64::MAX).map(|address| self.read(address, 1).map(|byte| byte[0]));
        bytes.take_while(|byte| *byte != Ok(0)).collect()
    }

    fn print(&mut self, text: &[u8]) -> Result<()> {
        self.output.write_all(text).map_err(|cause| Error::new(format!("cannot write its output: {cause}")))
    }
}
