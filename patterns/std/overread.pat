// Rules that load more than they were asked for.

#ifndef PATSEL_OVERREAD
#define PATSEL_OVERREAD

// For a rule, as a second class. Its right side may read the whole of each aligned unit of so many bytes that the left
// side reads a part of. That cannot fault, as long as memory is protected in such units or larger ones.
class ReadsAlignedUnits<int bytes> {
  int ReadUnit = bytes;  // a power of two, up to 256
}

#endif
