// Dafny keeps the body of an opaque function out of sight until a proof asks for it.
// Task: prove that a discount never raises the price.

function {:opaque} Discounted(price: nat): nat {
  price - price / 5
}

lemma NeverDearer(price: nat)
  ensures Discounted(price) <= price
{
  // FIXME
  reveal Discounted();
  // END
}
