// The running time of a playlist: its first track, then the rest.
function Duration(tracks: seq<nat>): nat {
  if tracks == [] then 0 else tracks[0] + Duration(tracks[1..])
}

// Playing two lists back to back takes as long as playing each.
lemma BackToBack(first: seq<nat>, second: seq<nat>)
  ensures Duration(first + second) == Duration(first) + Duration(second)
{
  if first == [] {
    assert first + second == second;
  } else {
    BackToBack(first[1..], second);
  }
}
