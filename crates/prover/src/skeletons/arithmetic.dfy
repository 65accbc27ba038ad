lemma RemainderOfProduct(x: int, y: int, d: int)
  requires d > 0
  ensures (x * y) % d == ((x % d) * (y % d)) % d
{
  var p, q, r, s := x / d, y / d, x % d, y % d;
  ProductOfSums(p, q, r, s, d);
  AddingAMultiple(r * s, p * y + r * q, d);
}

lemma ProductOfSums(p: int, q: int, r: int, s: int, d: int)
  ensures (p * d + r) * (q * d + s) == r * s + (p * (q * d + s) + r * q) * d
{
}

lemma RemainderOfSum(x: int, y: int, d: int)
  requires d > 0
  ensures (x + y) % d == (x % d + y % d) % d
{
  AddingAMultiple(x % d + y % d, x / d + y / d, d);
}

lemma AddingAMultiple(x: int, times: int, d: int)
  requires d > 0
  ensures (x + times * d) / d == x / d + times && (x + times * d) % d == x % d
{
  DivisionIsUnique(x + times * d, d, x / d + times, x % d);
}

lemma DivisionIsUnique(x: int, d: int, quotient: int, rest: int)
  requires 0 <= rest < d && x == quotient * d + rest
  ensures x / d == quotient && x % d == rest
{
  if x / d < quotient {
    MultiplicationKeepsOrder(x / d + 1, quotient, d);
  } else if quotient < x / d {
    MultiplicationKeepsOrder(quotient + 1, x / d, d);
  }
}

lemma DivisionKeepsOrder(x: int, y: int, d: int)
  requires x <= y && d > 0
  ensures x / d <= y / d
{
  if y / d < x / d {
    MultiplicationKeepsOrder(y / d + 1, x / d, d);
  }
}

lemma MultiplicationKeepsOrder(x: int, y: int, factor: int)
  requires x <= y && factor >= 0
  ensures x * factor <= y * factor
{
}

lemma ProductIsAtLeastItsFactor(x: int, times: int)
  requires x >= 0 && times >= 1
  ensures x * times >= x
{
}
