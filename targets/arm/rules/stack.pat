// What prologues and epilogues save registers with. The lists are in rising order, and `sp` is the stack pointer.

include "frames.pat"

def StackPointer : FixedRegister<GPR, SP>;

class RegisterList<list<RegisterClass> members, int size> {
  defvar count = !size(members);
  list<int> Places = !range(count);
  list<string> Names = !foreach(i, Places, "r" # i);
  dag Operands = !dag(ins, members, Names);
  string Text = "{$" # !interleave(Names, ", $") # "}";
  int Bytes = !mul(count, size);
  list<string> Stores = !foreach(i, Places, "store(sp - " # !mul(!sub(count, i), size) # ", " # !mul(size, 8) # ", r" # i # "); ");
  list<string> Loads = !foreach(i, Places, ", load(sp + " # !mul(i, size) # ", " # !mul(size, 8) # ")");
}

class Push<string mnemonic, RegisterList saved> : Instruction<
    (outs StackPointer:$top), !con((ins StackPointer:$sp), saved.Operands), mnemonic # " " # saved.Text,
    !interleave(saved.Stores, "") # "sp - " # saved.Bytes>;
class Pop<string mnemonic, RegisterList saved, string first = ""> : Instruction<
    !con((outs StackPointer:$top), !setdagop(saved.Operands, outs)), (ins StackPointer:$sp),
    mnemonic # " " # saved.Text,
    first # "(sp + " # saved.Bytes # !interleave(saved.Loads, "") # ")">;

// A list of one word is written as a store or a load that moves its base.
foreach count = 1...9 in {
  defvar words = RegisterList<!listsplat(GPR, count), 4>;
  defvar names = !interleave(words.Names, ", ");
  def PUSH#count : Push<"push", words>, Encoded<!if(!eq(count, 1), "0xe52d r0 0x004", "0xe92d set(16, " # names # ")")>;
  def POP#count : Pop<"pop", words>, Encoded<!if(!eq(count, 1), "0xe49d r0 0x004", "0xe8bd set(16, " # names # ")")>;

  // The last of the list is the link register, whose value goes straight to the program counter.
  defvar others = !sub(count, 1);
  defvar with_link = RegisterList<!listconcat(!listsplat(GPR, others), [FixedRegister<GPR, LR>]), 4>;
  def POP_RET#count : Pop<"pop", with_link, "jump(load(sp + " # !mul(others, 4) # ", 32)); ">,
      Encoded<!if(others, "0xe8bd 1 set(15, " # !subst(", r" # others, "", names) # ")", "0xe49df004")> {
    let AsmString = !subst("$r" # others, "pc", "pop " # words.Text);
    let isReturn = true;
  }
}
// These take only neighbours, and frames start from the first register that calls preserve.
foreach count = 1...8 in {
  defvar doubles = RegisterList<!foreach(i, !range(count), FixedRegister<DPR, DPR.Members[!add(i, 8)]>), 8>;
  def VPUSH#count : Push<"vpush", doubles>, Encoded<[{ 0xed2d8b count[6:0] 0 }]>;
  def VPOP#count : Pop<"vpop", doubles>, Encoded<[{ 0xecbd8b count[6:0] 0 }]>;
}

// An offset is added a byte at a time, as modified immediates allow.
def AddOffset : AddOffsetPseudo<GPR>;
def lowest_byte : Fn<(ops $v), [{ v & 0xff << (trailing_zeros(v, 32) & 30) }]>;
multiclass AddByBytes<Instruction step, int sign> {
  defvar Distance = [{ sign * signed(offset, 32) }];
  let When = [{ Distance >= int(sign < 0) && lowest_byte(Distance) == Distance }] in
  def : Expand<(AddOffset $base, $offset), (step $base, Distance)>;
  let When = [{ Distance > 0 && lowest_byte(Distance) != Distance }] in
  def : Expand<(AddOffset $base, $offset),
               (AddOffset (step $base, [{ lowest_byte(Distance) }]), [{ sign * (Distance - lowest_byte(Distance)) }])>;
}
defm : AddByBytes<ADDri, 1>;
defm : AddByBytes<SUBri, -1>;

def AlignDown : AlignDownPseudo<GPR>;
def : Expand<(AlignDown $address, $log), (BFC $address, 0, [{ log }])>;
