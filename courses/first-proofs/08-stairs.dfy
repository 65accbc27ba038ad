// Recursion must end. A `decreases` clause names something that gets smaller with every call.
// Task: say what gets smaller here.

function StepsLeft(step: int, top: int): nat
  /*{*/ decreases top - step /*}*/
{
  if step >= top then 0 else 1 + StepsLeft(step + 2, top)
}
