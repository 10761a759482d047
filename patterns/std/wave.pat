// What a target needs whose threads run in lockstep, as the lanes of a wave.
//
// A meaning is that of one lane. To it, a lane mask is the lane's own bit.

#ifndef PATSEL_WAVE
#define PATSEL_WAVE

include "target.pat"

// Each lane has its own copy of these. The wave shares all other registers and flags; where lanes write
// one together, flags get a bit that any lane sets, and a register gets the first lane's value.
class LaneRegister<string name, list<Register> halves = []> : Register<name, halves>;
class LaneFlags<int width> : FlagsClass<width>;

// Shared registers with a bit for each lane.
class LaneMaskClass<list<Register> members> : RegisterClass<[i1], members> {
  int BusLimit = 0;  // as in a Source
}

// What an instruction's source may be: a register of `classes`, or a constant that the engine puts in its place.
class Source<list<RegisterClass> classes>
    : RegisterClass<classes[0].Types, !listflatten(!foreach(each, classes, each.Members))> {
  let Halves = classes[0].Halves;
  list<Immediate> Inline = [];   // constants that cost nothing
  list<Immediate> Literal = [];  // constants that follow the instruction; it has at most one
  // The sources of one instruction that have a limit read at most that many shared registers and literals
  // between them, and then a literal is their only constant. The engine copies the rest to the lanes.
  int BusLimit = 0;
}

let isLaneWise = false, propagatesPoison = false in {
  // Where lanes have parted, the engine turns each load and store into one of these.
  let Undefined = [{ is_poison(mask) || mask == 1 && (is_poison(address) || address % alignment(result) != 0) }] in {
    def masked_load : Op<(AnyType iPTR:$address, i1:$mask), [{ if mask == 1 { load(address, size_of(result)) } else { 0 } }]> {
      let Poison = [{ mask == 0 }];
    }
    def masked_store : Op<(isVoid AnyType:$a, iPTR:$address, i1:$mask), [{ if mask == 1 { store(address, size_of(a), a) } }]>;
  }

  // Reads whole words of arguments that came in memory, which nothing writes.
  let Undefined = [{ is_poison(address) || address % 4 != 0 }] in
  def load_argument : Op<(AnyType iPTR:$address), load.Semantics>;
}

#endif
