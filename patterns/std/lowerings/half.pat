// Conversions of half, for a target that has no instructions for them.
// Few run-time libraries have these functions, so the back end gives a file its own copy of all but those on fp128.

#ifndef PATSEL_LOWERINGS_HALF
#define PATSEL_LOWERINGS_HALF

include "lowerings/library.pat"

foreach t = LibraryFloats in {
  def : LowerCastToCall<fpext, t.Type, f16, "__extendhf" # t.Mode # "2">;
  def : LowerCastToCall<fptrunc, f16, t.Type, "__trunc" # t.Mode # "hf2">;
}

#endif
