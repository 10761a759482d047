// Loads and stores. `Memory` tells the pass that adds waits which counters an instruction raises.

class MemoryKind<int kind> {
  int Memory = kind;
}
defvar ScalarMemory = 1;
defvar FlatMemory = 2;
defvar GlobalMemory = 3;

// A kernel's arguments. CI counts the offset in words.
def word_offset : UImm<8>;
def byte_offset : UImm<20>;
multiclass ScalarLoad<string suffix, RegisterClass to, list<TypeSpec> types> {
  let Size = 8, Cost = 2 in {
    let Predicates = [IsCI] in
    def _CI : Plain<"s_load_" # suffix, to, (ins SGPR64:$base, word_offset:$offset), [{ load(base + 4 * offset, width(d)) }]>,
              MemoryKind<ScalarMemory>;
    let Predicates = [HasVI] in
    def _VI : Plain<"s_load_" # suffix, to, (ins SGPR64:$base, byte_offset:$offset), [{ load(base + offset, width(d)) }]>,
              MemoryKind<ScalarMemory>;
  }
  defvar OnCI = !cast<Instruction>(NAME # "_CI");
  defvar OnVI = !cast<Instruction>(NAME # "_VI");
  let Types = types in {
    foreach Load = [OnCI, OnVI] in def : Pat<(load_argument $base), (Load $base, 0)>;
    let When = [{ c % 4 == 0 && c < 1024 }] in def : Pat<(load_argument (add $base, imm:$c)), (OnCI $base, [{ c / 4 }])>;
    let When = [{ c % 4 == 0 }] in def : Pat<(load_argument (add $base, byte_offset:$c)), (OnVI $base, $c)>;
  }
}
defm S_LOAD_DWORD : ScalarLoad<"dword", SGPR32, WholeWords>;
defm S_LOAD_DWORDX2 : ScalarLoad<"dwordx2", SGPR64, In64>;
defm S_LOAD_DWORDX4 : ScalarLoad<"dwordx4", SGPR128, [v4i32]>;

// A flat access reaches any memory. GFX9 has a faster one, with an offset, for what is known to be global.
def global_offset : SImm<13>;
def GlobalAddress : ComplexPattern<[
  Form<(add $base, global_offset:$offset), (ops $base, $offset)>,
  Form<(value $base), (ops $base, 0)>,
]>;

// With `$mask`, exec is narrowed to it for the one instruction, while vcc keeps the other lanes.
class Access<dag outputs, dag inputs, string asm, code access, code otherwise, bit isMasked> : Instruction<
    outputs, !con(inputs, !if(isMasked, (ins Mask:$mask), (ins))),
    !if(isMasked, "s_and_saveexec_b64 vcc, $mask\n\t" # asm # "\n\ts_mov_b64 exec, vcc", asm),
    !if(isMasked, [{ if mask == 1 { Access } else { Otherwise } }], access)> {
  code Access = access;
  code Otherwise = otherwise;
  let Clobbers = !if(isMasked, [SCC, VCC], []<FlagsClass>);
  let Size = !if(isMasked, 16, 8);
  let Cost = 2;
}

// The four forms of an access to `$at`.
multiclass Forms<string mnemonic, string operands, dag outputs, dag data, code access, code otherwise> {
  defvar flat = "flat_" # mnemonic # " " # operands;
  defvar global = "global_" # mnemonic # " " # operands # ", off offset:$offset";
  foreach suffix = ["", "_masked"] in {
    defvar isMasked = !ne(suffix, "");
    def FLAT_#NAME#suffix : Access<outputs, !con(data, (ins VGPR64:$at)), flat, access, otherwise, isMasked>,
                            MemoryKind<FlatMemory> {
      code address = [{ at }];
    }
    let Predicates = [HasGFX9] in
    def GLOBAL_#NAME#suffix : Access<outputs, !con(data, (ins VGPR64:$at, global_offset:$offset)), global, access, otherwise, isMasked>,
                              MemoryKind<GlobalMemory> {
      code address = [{ at + signed(offset) }];
    }
  }
}
multiclass Load<string size, code loaded, RegisterClass to = VGPR32> {
  defm NAME : Forms<"load_" # size, "$d, $at", (outs to:$d), (ins), loaded, [{ 0 }]>;
}
multiclass Store<string size, int count, RegisterClass from = VGPR32> {
  defm NAME : Forms<"store_" # size, "$at, $data", (outs), (ins from:$data), [{ store(address, count, data) }], [{ () }]>;
}
defm LOAD_UBYTE : Load<"ubyte", [{ load(address, 8) }]>;
defm LOAD_SBYTE : Load<"sbyte", [{ signed(load(address, 8)) }]>;
defm LOAD_USHORT : Load<"ushort", [{ load(address, 16) }]>;
defm LOAD_SSHORT : Load<"sshort", [{ signed(load(address, 16)) }]>;
defm LOAD_DWORD : Load<"dword", [{ load(address, 32) }]>;
defm LOAD_DWORDX2 : Load<"dwordx2", [{ load(address, 64) }], VGPR64>;
defm LOAD_DWORDX4 : Load<"dwordx4", [{ load(address, 128) }], VGPR128>;
defm STORE_BYTE : Store<"byte", 8>;
defm STORE_SHORT : Store<"short", 16>;
defm STORE_DWORD : Store<"dword", 32>;
defm STORE_DWORDX2 : Store<"dwordx2", 64, VGPR64>;
defm STORE_DWORDX4 : Store<"dwordx4", 128, VGPR128>;

class Named<string name> {
  Instruction Flat = !cast<Instruction>("FLAT_" # name);
  Instruction Global = !cast<Instruction>("GLOBAL_" # name);
}
defvar IsGlobal = [{ address_space(access) != 0 }];

multiclass Accesses<string read, string write, list<TypeSpec> types> {
  let Types = types in {
    def : Pat<(load $at), (Named<read>.Flat $at)>;
    def : Pat<(load_argument $at), (Named<read>.Flat $at)>;
    def : Pat<(store $a, $at), (Named<write>.Flat $a, $at)>;
    def : Pat<(masked_load $at, $mask), (Named<read # "_masked">.Flat $at, $mask)>;
    def : Pat<(masked_store $a, $at, $mask), (Named<write # "_masked">.Flat $a, $at, $mask)>;
    let When = IsGlobal in {
      def : Pat<(load:$access (GlobalAddress $at, $offset)), (Named<read>.Global $at, $offset)>;
      def : Pat<(store:$access $a, (GlobalAddress $at, $offset)), (Named<write>.Global $a, $at, $offset)>;
      def : Pat<(masked_load:$access (GlobalAddress $at, $offset), $mask), (Named<read # "_masked">.Global $at, $offset, $mask)>;
      def : Pat<(masked_store:$access $a, (GlobalAddress $at, $offset), $mask),
                (Named<write # "_masked">.Global $a, $at, $offset, $mask)>;
    }
  }
}
defm : Accesses<"LOAD_UBYTE", "STORE_BYTE", [i8]>;
defm : Accesses<"LOAD_USHORT", "STORE_SHORT", [i16]>;
defm : Accesses<"LOAD_DWORD", "STORE_DWORD", WholeWords>;
defm : Accesses<"LOAD_DWORDX2", "STORE_DWORDX2", In64>;
defm : Accesses<"LOAD_DWORDX4", "STORE_DWORDX4", [v4i32]>;

multiclass ExtendingLoad<Op extend, ValueType Ty, string read> {
  def : Pat<(i32 (extend (Ty (load $at)))), (Named<read>.Flat $at)>;
  let When = IsGlobal in
  def : Pat<(i32 (extend (Ty (load:$access (GlobalAddress $at, $offset))))), (Named<read>.Global $at, $offset)>;
}
defm : ExtendingLoad<zext, i8, "LOAD_UBYTE">;
defm : ExtendingLoad<sext, i8, "LOAD_SBYTE">;
defm : ExtendingLoad<zext, i16, "LOAD_USHORT">;
defm : ExtendingLoad<sext, i16, "LOAD_SSHORT">;
