; The sum in the entry serves the others, with the flags that all have. Neither division dominates the other.
define i32 @sharing(i32 %x, i32 %y, i1 %c) {
entry:
  %sum = add nuw nsw i32 %x, %y
  br i1 %c, label %left, label %right
left:
  %again = add nsw i32 %y, %x
  %q = udiv i32 %again, %y
  ret i32 %q
right:
  %r = udiv i32 %sum, %y
  ret i32 %r
}

; The first shift is small only because %x is otherwise poison there. That must not decide the compare.
define i1 @refinement_forgets_facts(i32 %x, i32 %y, ptr %p) {
  %cut = trunc nuw i32 %x to i8
  %wide = zext i8 %cut to i32
  %half = lshr i32 %wide, %y
  store i32 %half, ptr %p
  %plain = lshr i32 %x, %y
  %small = icmp ult i32 %plain, 256
  ret i1 %small
}

define i32 @through_phis(i8 %x, i32 %same, i1 %c) {
entry:
  %byte = zext i8 %x to i32
  br label %loop
loop:
  %small = phi i32 [ %byte, %entry ], [ 7, %loop ]
  %fixed = phi i32 [ %same, %entry ], [ %fixed, %loop ]
  %masked = and i32 %small, 255
  br i1 %c, label %loop, label %done
done:
  %product = mul i32 %masked, %fixed
  ret i32 %product
}

define i32 @undefined_behaviour_is_not_folded() {
  %zero = sub i32 4, 4
  %never = sdiv i32 1, %zero
  ret i32 %never
}

define i32 @unreachable_cycles_are_left(i32 %x) {
entry:
  %same = or i32 %x, 0
  ret i32 %same
nowhere:
  %cycle = add i32 %cycle, %same
  br label %nowhere
}
