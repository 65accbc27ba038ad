//! `laurel contracts --reference`, where the two files have functions of their own.

use serde_json::Value;

use crate::folder::Folder;

const OWN: &str = "
method Seven() returns (n: int) ensures n == 7 { n := 6; }
method Week() returns (days: int) ensures days == 7 { days := Seven(); }
function Magic(x: int): int ensures false { x }
method Next(x: int) returns (y: int) ensures y == Magic(x) { y := x; }
predicate Small(x: int) { x < 100 }
method Digit() returns (d: int) ensures Small(d) { d := 3; }";

#[test]
fn each_contract_is_read_with_its_own_functions_and_says_what_it_rests_on() {
    let reference = OWN.replace("y == Magic(x)", "y == Magic(x) + 1").replace("x < 100", "x < 10");
    let folder = Folder::with(&[("own.dfy", OWN), ("reference.dfy", &reference)]);
    let ran = folder.run("contracts own.dfy --reference reference.dfy --json", 1);
    let json: Value = serde_json::from_str(&ran.stdout).unwrap();
    let members = json["files"][0]["members"].as_array().unwrap();
    let member = |name: &str| members.iter().find(|member| member["name"] == name).unwrap();

    assert_eq!(member("Week")["leans_on"][0], "`Seven`, which is not proved");
    assert_eq!(member("Next")["comparison"]["leans_on"][0], "`Magic`, which is not proved");
    ran.says("That is conditional on `Magic`");
    assert_eq!(member("Digit")["comparison"]["postcondition"]["relation"], "weaker");
}
