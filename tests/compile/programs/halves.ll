; Every half as a single and a double, and back from the singles and doubles on and around each point between two halves.

declare void @show(i64)

; All NaNs count as one.
define i32 @mix(i32 %hash, half %h) {
  %bits = bitcast half %h to i16
  %size = and i16 %bits, 32767
  %is.nan = icmp ugt i16 %size, 31744
  %plain = select i1 %is.nan, i16 -1, i16 %bits
  %wide = zext i16 %plain to i32
  %spread = mul i32 %hash, 31
  %next = add i32 %spread, %wide
  ret i32 %next
}

define i32 @narrow(i32 %hash, i32 %bits, i32 %tail) {
  %single = bitcast i32 %bits to float
  %of.single = fptrunc float %single to half
  %first = call i32 @mix(i32 %hash, half %of.single)
  ; A double of the same size, if it is normal, with `%tail` as its last bits.
  %wide = zext i32 %bits to i64
  %size = and i64 %wide, 2147483647
  %placed = shl i64 %size, 29
  %rebased = add i64 %placed, 4035225266123964416
  %last = zext i32 %tail to i64
  %whole = or i64 %rebased, %last
  %double = bitcast i64 %whole to double
  %of.double = fptrunc double %double to half
  %second = call i32 @mix(i32 %first, half %of.double)
  ret i32 %second
}

define i32 @main() {
start:
  br label %each
each:
  %n = phi i32 [ 0, %start ], [ %next, %each ]
  %hash = phi i32 [ 0, %start ], [ %h5, %each ]
  %short = trunc i32 %n to i16
  %half = bitcast i16 %short to half
  %single = fpext half %half to float
  %bits = bitcast float %single to i32
  ; Whether a NaN stays signalling is left open.
  %size = and i32 %bits, 2147483647
  %is.nan = icmp ugt i32 %size, 2139095040
  %plain = select i1 %is.nan, i32 -1, i32 %bits
  %double = fpext half %half to double
  %long = bitcast double %double to i64
  %upper = lshr i64 %long, 32
  %high = trunc i64 %upper to i32
  %low = trunc i64 %long to i32
  %both = xor i32 %high, %low
  %number = select i1 %is.nan, i32 0, i32 %both
  %sum = add i32 %plain, %number
  %h0 = add i32 %hash, %sum
  %tie = add i32 %plain, 4096
  %below = sub i32 %tie, 1
  %any = shl i32 %n, 16
  %h1 = call i32 @narrow(i32 %h0, i32 %plain, i32 0)
  %h2 = call i32 @narrow(i32 %h1, i32 %tie, i32 0)
  %h3 = call i32 @narrow(i32 %h2, i32 %tie, i32 1)
  %h4 = call i32 @narrow(i32 %h3, i32 %below, i32 0)
  %h5 = call i32 @narrow(i32 %h4, i32 %any, i32 0)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 65536
  br i1 %more, label %each, label %end
end:
  %wide = zext i32 %h5 to i64
  call void @show(i64 %wide)
  ret i32 0
}
