module Shop {
  predicate In_Stock'(n: int) { n > 0 }
  lemma Holds(n: nat) ensures n >= 0 {}
  lemma Fails(n: int) ensures In_Stock'(n) /* é 😀 */ { }
  method Count(n: nat) { var i := 0; while i < n invariant i == 1 { i := i + 1; } }
}
lemma Prime(x: bv64, y: bv64)
  requires x < 0x1_0000_0000 && y < 0x1_0000_0000
  ensures x * y != 0x1FFF_FFFF_FFFF_FFFF {}
