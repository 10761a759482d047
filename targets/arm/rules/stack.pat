// What prologues and epilogues save registers with. The lists are in rising order, and `sp` is the stack pointer.

include "frames.pat"

class RegisterList<dag kind, RegisterClass of, int count, int size, RegisterClass last = of> {
  list<int> Places = !range(count);
  list<string> Names = !foreach(i, Places, "r" # i);
  dag Operands = !dag(!getdagop(kind), !listconcat(!listsplat(of, !sub(count, 1)), [last]), Names);
  string Text = "{$" # !interleave(Names, ", $") # "}";
  int Bytes = !mul(count, size);
  list<string> Stores = !foreach(i, Places, "store(sp - " # !mul(!sub(count, i), size) # ", " # !mul(size, 8) # ", r" # i # "); ");
  list<string> Loads = !foreach(i, Places, ", load(sp + " # !mul(i, size) # ", " # !mul(size, 8) # ")");
}

class Push<string mnemonic, RegisterList saved> : Instruction<
    (outs GPRsp:$top), !con((ins GPRsp:$sp), saved.Operands), mnemonic # " " # saved.Text,
    !interleave(saved.Stores, "") # "sp - " # saved.Bytes>;
class Pop<string mnemonic, RegisterList saved, string first = ""> : Instruction<
    !con((outs GPRsp:$top), saved.Operands), (ins GPRsp:$sp), mnemonic # " " # saved.Text,
    first # "(sp + " # saved.Bytes # !interleave(saved.Loads, "") # ")">;

// These are all cases of `stmdb` and `ldm`, but a list of one is a plain store or load that moves its base.
let isAlias = true in
foreach count = 1...9 in {
  defvar names = !interleave(RegisterList<(ins), GPR, count, 4>.Names, ", ");
  defvar last = !sub(count, 1);
  defvar final = "r" # last;
  defvar others = !subst(", " # final, "", names);
  defvar is_one = !eq(count, 1);
  def PUSH#count : Push<"push", RegisterList<(ins), GPR, count, 4>>,
      Encodes<!if(is_one, [{ 0xe52d r0 0x004 }], [{ 0xe92d set(16, names) }]),
              !if(is_one, [{ 0xb4 set(8, r0); 0xb500 where r0 == LR; 0xf84d r0 0xd04 }],
                  [{ 0xb4 set(8, names); 0xb5 set(8, others) where final == LR; 0xe92d set(16, names) }])>;
  def POP#count : Pop<"pop", RegisterList<(outs), GPR, count, 4>>,
      Encodes<!if(is_one, [{ 0xe49d r0 0x004 }], [{ 0xe8bd set(16, names) }]),
              !if(is_one, [{ 0xbc set(8, r0); 0xf85d r0 0xb04 }], [{ 0xbc set(8, names); 0xe8bd set(16, names) }])>;

  // The last of the list is the link register, whose value goes straight to the program counter.
  def POP_RET#count : Pop<"pop", RegisterList<(outs), SavedGPR, count, 4, GPR>, "jump(load(sp + " # !mul(last, 4) # ", 32)); ">,
      Encodes<!if(is_one, [{ 0xe49df004 }], [{ 0xe8bd 1 set(15, others) }]),
              !if(is_one, [{ 0xbd00 }], [{ 0xbd set(8, others); 0xe8bd 1 set(15, others) }])> {
    let AsmString = !subst("$r" # last, "pc", "pop " # RegisterList<(outs), GPR, count, 4>.Text);
    let isReturn = true;
  }
}
// These take only neighbours.
foreach count = 1...8 in {
  defvar neighbours = !interleave(!foreach(i, !range(count), "r" # i # " == r0 + " # i), " && ");
  def VPUSH#count : Push<"vpush", RegisterList<(ins), DPR, count, 8>>,
      Encoded<[{ 0xed2d r0 0xb count[6:0] 0 where neighbours }]>;
  def VPOP#count : Pop<"vpop", RegisterList<(outs), DPR, count, 8>>,
      Encoded<[{ 0xecbd r0 0xb count[6:0] 0 where neighbours }]>;
}

// An offset that no instruction takes is added a byte at a time.
def AddOffset : AddOffsetPseudo<GPRsp>;
def lowest_byte : Fn<(ops $v), [{ v & 0xff << (trailing_zeros(v, 32) & 30) }]>;
multiclass AddByBytes<Instruction step, int sign> {
  defvar Distance = [{ sign * signed(offset, 32) }];
  let When = [{ Distance >= int(sign < 0) && is_addend(Distance) }] in
  def : Expand<(AddOffset $base, $offset), (step $base, Distance)>;
  let When = [{ Distance > 0 && !is_addend(Distance) }] in
  def : Expand<(AddOffset $base, $offset),
               (AddOffset (step $base, [{ lowest_byte(Distance) }]), [{ sign * (Distance - lowest_byte(Distance)) }])>;
}
defm : AddByBytes<ADDri, 1>;
defm : AddByBytes<SUBri, -1>;

def AlignDown : AlignDownPseudo<GPR>;
def : Expand<(AlignDown $address, $log), (BFC $address, 0, [{ log }])>;
