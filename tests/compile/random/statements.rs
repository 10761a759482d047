//! Control flow and memory.

use super::MEMORY;
use super::body::Body;
use super::types::{Type, list};
use std::collections::BTreeSet;

impl Body<'_> {
    pub fn statements(&mut self, count: u64, depth: u32) {
        for _ in 0..count {
            let ty = self.dice.any();
            let value = match self.dice.below(18) {
                0 if depth > 0 => self.branch(&ty, depth - 1),
                1 if depth > 0 => self.switch(&ty, depth - 1),
                2 if depth > 0 => self.repeat(&ty, depth - 1),
                3 => self.through_the_frame(&ty),
                4 | 5 => {
                    self.access_memory();
                    continue;
                }
                6 if !self.callees.is_empty() => {
                    let callee = self.dice.below(self.callees.len() as u64);
                    self.call(callee as usize);
                    continue;
                }
                _ => self.compute(&ty, 2),
            };
            self.keep(&ty, value);
        }
    }

    /// Writes the blocks with these labels, and gives a phi of what each computes.
    fn alternatives(&mut self, labels: &[String], ty: &Type, depth: u32) -> String {
        let (end, visible) = (self.name(), self.values.len());
        let mut incoming = Vec::new();
        for label in labels {
            self.start_block(label);
            let count = self.dice.below(3);
            self.statements(count, depth);
            incoming.push(format!("[ {}, %{} ]", self.value(ty), self.block));
            perform!(self, "br label %{end}");
            self.values.truncate(visible);
        }
        self.start_block(&end);
        emit!(self, "phi {ty} {}", list(incoming))
    }

    fn branch(&mut self, ty: &Type, depth: u32) -> String {
        let (condition, labels) = (self.condition(), [self.name(), self.name()]);
        perform!(self, "br i1 {condition}, label %{}, label %{}", labels[0], labels[1]);
        self.alternatives(&labels, ty, depth)
    }

    fn switch(&mut self, ty: &Type, depth: u32) -> String {
        let key_type = self.dice.integer();
        let (mask, spread) = (u128::MAX >> (128 - key_type.width()), self.dice.pick(&[8, 32, 64, 256]));
        let (base, any) = (self.dice.number(key_type.width()), self.value(&key_type));
        let offset = emit!(self, "and {key_type} {any}, {}", key_type.literal(u128::from(spread - 1)));
        let key = emit!(self, "add {key_type} {offset}, {}", key_type.literal(base.wrapping_sub(2)));

        let labels: Vec<String> = (0..2 + self.dice.below(5)).map(|_| self.name()).collect();
        let mut keys = BTreeSet::new();
        for _ in 0..self.dice.pick(&[1, 4, 10, 40]) {
            let near = base.wrapping_add(self.dice.below(spread).into());
            keys.insert(mask & if self.dice.one_in(8) { self.dice.number(key_type.width()) } else { near });
        }
        let case = |key| format!(" {key_type} {}, label %{}", key_type.literal(key), self.dice.pick(&labels));
        let cases: String = keys.into_iter().map(case).collect();
        perform!(self, "switch {key_type} {key}, label %{} [{cases} ]", labels[0]);
        self.alternatives(&labels, ty, depth)
    }

    fn repeat(&mut self, ty: &Type, depth: u32) -> String {
        let [head, latch, end, next, carried] = [(); 5].map(|()| self.name());
        let (first, before) = (self.value(ty), self.block.clone());
        perform!(self, "br label %{head}");
        self.start_block(&head);
        let count = emit!(self, "phi i32 [ 0, %{before} ], [ %{next}, %{latch} ]");
        let value = emit!(self, "phi {ty} [ {first}, %{before} ], [ %{carried}, %{latch} ]");
        self.values.push((Type::Int(32), count.clone()));
        self.keep(ty, value.clone());
        self.statements(3, depth);
        let computed = self.compute(ty, 1);
        perform!(self, "br label %{latch}");
        self.start_block(&latch);
        perform!(self, "%{carried} = freeze {ty} {computed}");
        perform!(self, "%{next} = add nsw i32 {count}, 1");
        let goes_on = emit!(self, "icmp slt i32 %{next}, {}", 1 + self.dice.below(4));
        perform!(self, "br i1 {goes_on}, label %{head}, label %{end}");
        self.start_block(&end);
        self.dice.pick(&[value, format!("%{carried}")])
    }

    /// Stores a value somewhere in a large or a dynamic object, and loads it again.
    fn through_the_frame(&mut self, ty: &Type) -> String {
        let (length, any) = (self.dice.pick(&[1, 4, 300, 3000]), self.value(&Type::Int(32)));
        let index = self.bounded(&Type::Int(32), &any, length);
        let saved = self.dice.one_in(4).then(|| emit!(self, "call ptr @llvm.stacksave()"));
        let base = match saved {
            Some(_) => {
                let count = emit!(self, "add i32 {index}, 1");
                emit!(self, "alloca {ty}, i32 {count}, align {}", self.dice.pick(&[16, 128]))
            }
            None => self.alloca(&format!("[{length} x {ty}]")),
        };
        let (address, value) = (emit!(self, "getelementptr {ty}, ptr {base}, i32 {index}"), self.value(ty));
        perform!(self, "store {ty} {value}, ptr {address}");
        self.statements(2, 0);
        let loaded = emit!(self, "load {ty}, ptr {address}");
        saved.into_iter().for_each(|saved| perform!(self, "call void @llvm.stackrestore(ptr {saved})"));
        loaded
    }

    /// The address of `size` bytes of `@memory`.
    pub fn address(&mut self, size: u64, align: u64) -> String {
        let any = self.value(&Type::Int(32));
        let index = self.bounded(&Type::Int(32), &any, 8);
        let reach = self.dice.pick(&[64, MEMORY - size - 8 * align]);
        let offset = self.dice.below(reach) / align * align;
        let row = emit!(self, "getelementptr [{align} x i8], ptr @memory, i32 {index}");
        emit!(self, "getelementptr i8, ptr {row}, i32 {offset}")
    }

    fn access_memory(&mut self) {
        let align = self.dice.pick(&[1, 2, 4, 8, 16]);
        let whole_bytes = Type::Int(self.dice.integer().width().next_multiple_of(8));
        let ty = if self.dice.one_in(6) { self.dice.vector() } else { whole_bytes };
        let (address, size) = (self.address(100, align), self.dice.pick(&[0, 3, 8, 15, 24, 100]));
        match self.dice.below(6) {
            0 => {
                let source = self.address(100, align);
                perform!(
                    self,
                    "call void @llvm.memmove(ptr align {align} {address}, ptr align {align} {source}, i32 {size}, i1 false)"
                );
            }
            1 => {
                let byte = self.value(&Type::Int(8));
                perform!(
                    self,
                    "call void @llvm.memset(ptr align {align} {address}, i8 {byte}, i32 {size}, i1 false)"
                );
            }
            2 => {
                let value = self.value(&ty);
                perform!(self, "store {ty} {value}, ptr {address}, align {align}");
            }
            _ => {
                let value = emit!(self, "load {ty}, ptr {address}, align {align}");
                self.keep(&ty, value);
            }
        }
    }
}
