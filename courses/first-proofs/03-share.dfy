// A `requires` clause is a promise that the caller makes.
// Task: add the one that makes the division safe, and still lets `Party` call `Share`.

method Share(sweets: nat, children: nat) returns (each: nat)
  /*{*/ requires children > 0 /*}*/
  ensures each == sweets / children
{
  each := sweets / children;
}

method Party() {
  var few := Share(7, 1);
  var many := Share(12, 5);
  assert few == 7 && many == 2;
}
