// Dafny checks an assertion for every run, before anything runs.
// Task: between the markers, assert what `change` is, so that Dafny agrees.

method Main() {
  var price := 7;
  var change := 20 - 2 * price;
  assert change == /*{*/ 6 /*}*/;
  print "Your change is ", change, "\n";
}
