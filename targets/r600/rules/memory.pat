// Global memory, which vertex fetches read and the random-access target writes.

def fetch_offset : UImm<16>;
def Address : ComplexPattern<[
  Form<(add $base, fetch_offset:$offset), (ops $base, $offset)>,
  Form<(value $base), (ops $base, 0)>,
]>;

multiclass Fetch<int size, RegisterClass to, list<TypeSpec> types> {
  def "" : Instruction<(outs to:$d), (ins WordX:$base, fetch_offset:$offset), NAME # " $d, $base, $offset, #1",
                       [{ load(base + offset, size) }]>, RunsOn<FetchUnit> {
    let Size = 16;
    let Cost = 2;
  }
  defvar fetch = (!cast<Instruction>(NAME) $base, $offset);
  foreach Ty = types in {
    def : Pat<(Ty (load (Address $base, $offset))), fetch>;
    if !lt(size, 32) then def : Pat<(i32 (zext (Ty (load (Address $base, $offset))))), fetch>;
  }
}
defm VTX_READ_8 : Fetch<8, WordX, [i8]>;
defm VTX_READ_16 : Fetch<16, WordX, [i16]>;
defm VTX_READ_32 : Fetch<32, WordX, WholeWords>;
defm VTX_READ_64 : Fetch<64, PairXY, [v2i32]>;
defm VTX_READ_128 : Fetch<128, Quad, [v4i32]>;

// A store counts its address in words. The engine takes apart those that are not aligned.
defvar IsAligned = [{ alignment(result) >= min(size_of(a) / 8, 4) }];
defvar Index = (LSHR $address, 2);

multiclass Store<RegisterClass from, list<TypeSpec> types> {
  def "" : Instruction<(outs), (ins from:$data, WordX:$index, UImm<1>:$is_last),
                       "MEM_RAT_CACHELESS STORE_RAW $data, $index, $is_last", [{ store(4 * index, width(data), data) }]>,
      RunsOn<ControlFlow> {
    let Size = 8;
  }
  let When = IsAligned, Types = types in def : Pat<(store $a, $address), (!cast<Instruction>(NAME) $a, Index, 0)>;
}
defm STORE_RAW_32 : Store<WordX, WholeWords>;
defm STORE_RAW_64 : Store<PairXY, [v2i32]>;
defm STORE_RAW_128 : Store<Quad, [v4i32]>;

// In one step, it clears the bits of a word that channel W has and sets those of channel X. So it leaves alone a byte
// that has neither, and does not depend on one that it clears.
def merge_byte : Fn<(ops $index, $data, $k), [{
  let (address, set, cleared) = (4 * index + k, lane(data, 8, k), lane(data, 8, 12 + k));
  if cleared == 0xff { store(address, 8, set) }
  else if cleared | set != 0 { store(address, 8, load(address, 8) & !cleared | set) }
}]>;
def MSKOR : Instruction<(outs), (ins Quad:$data, WordX:$index), "MEM_RAT MSKOR $data, $index", [{
  merge_byte(index, data, 0); merge_byte(index, data, 1); merge_byte(index, data, 2); merge_byte(index, data, 3)
}]>, RunsOn<ControlFlow> {
  let Size = 8;
}

defvar FirstBit = (LSHL $address, 3);
defvar Ones = (MOV_number [{ ones(a) }]);
defvar Masked = (pair (pair (LSHL (AND_INT $a, Ones), FirstBit), (MOV_number 0)), (pair (MOV_number 0), (LSHL Ones, FirstBit)));
def : Pat<(store i8:$a, $address), (MSKOR Masked, Index)>;
let When = IsAligned in def : Pat<(store i16:$a, $address), (MSKOR Masked, Index)>;
