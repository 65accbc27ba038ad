// No contract yet. Propose one, and see how strong it is.
method Coldest(readings: array<int>) returns (low: int)
{
  low := readings[0];
  var i := 1;
  while i < readings.Length
  {
    if readings[i] < low {
      low := readings[i];
    }
    i := i + 1;
  }
}

// Dafny proves this contract, but it says too little.
method Distance(here: int, there: int) returns (miles: int)
  ensures miles >= 0
{
  if here < there {
    miles := there - here;
  } else {
    miles := here - there;
  }
}
