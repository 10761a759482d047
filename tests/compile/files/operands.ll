; compile x64: --mtriple x86_64-linux-gnu

; A float in memory may be on either side of a sum or a product, but not of a difference.
define double @loaded_first(ptr %p, ptr %q, ptr %r, double %x) {
  %a = load double, ptr %p
  %product = fmul double %a, %x
  %b = load double, ptr %q
  %sum = fadd double %b, %product
  %c = load double, ptr %r
  %difference = fsub double %c, %sum
  ret double %difference
}
