//! Whole runs as a user reads them: the files, the command, and all that it prints.

use insta::assert_snapshot;

use crate::folder::Folder;
use crate::support::warm_laurel;

/// One member for each thing that `fix` may have to say.
const SHOP: &str = "function Price(items: seq<int>): int

lemma Doubled(n: nat)
  ensures n + n == 2 * n
{
}

lemma NothingAdded(items: seq<int>)
  ensures Price(items + []) == Price(items)
{
}

lemma NeverFree(items: seq<int>)
  ensures Price(items) > 0
{
  assume {:axiom} Price(items) > 0;
}

lemma NoDozens(count: nat)
  ensures count != 12
{
}
";

const PADDED: &str = "function Price(items: seq<int>): int

lemma NothingAdded(items: seq<int>)
  ensures Price(items + []) == Price(items)
{
  assert |items| >= 0;
  assert items + [] == items;
}
";

const SHARE: &str = "method Share(total: int, heads: int) returns (each: int)
{
  each := total / heads;
}
";

fn session(files: &[(&str, &str)], commands: &[&str]) -> String {
    let folder = Folder::with(files);
    let mut shown = String::new();
    for (name, text) in files {
        shown += &format!("$ cat {name}\n{text}\n");
    }
    for command in commands {
        let output = warm_laurel().current_dir(&folder.0).args(command.split(' ')).output();
        let output = output.unwrap();
        shown += &format!("$ laurel {command}\n");
        for line in String::from_utf8(output.stderr).unwrap().lines() {
            // This line is printed only when a check is slow.
            if !line.starts_with("Dafny is checking ") {
                shown += &format!("stderr | {line}\n");
            }
        }
        shown += &String::from_utf8(output.stdout).unwrap();
        shown += &format!("[{}]\n\n", output.status);
    }
    shown
}

#[test]
fn fix_in_the_terminal_needs_dafny_4() {
    assert_snapshot!("fix", session(&[("shop.dfy", SHOP)], &["fix shop.dfy --model none"]));
}

#[test]
fn fix_as_json_needs_dafny_4() {
    let command = "fix shop.dfy --model none --json";
    assert_snapshot!("fix_json", session(&[("shop.dfy", SHOP)], &[command]));
}

#[test]
fn trim_in_the_terminal_needs_dafny_4() {
    let shown = session(&[("shop.dfy", PADDED)], &["trim shop.dfy"]);
    // Z3's count of its effort differs from one build of it to another.
    let is_effort = |word: &str| word.parse::<u32>().is_ok_and(|number| number > 1000);
    let words: Vec<&str> =
        shown.split(' ').map(|word| if is_effort(word) { "[effort]" } else { word }).collect();
    assert_snapshot!("trim", words.join(" "));
}

#[test]
fn contracts_in_the_terminal_needs_dafny_4() {
    let command = "contracts share.dfy --model none";
    assert_snapshot!("contracts", session(&[("share.dfy", SHARE)], &[command]));
}

#[test]
fn what_dafny_cannot_read_needs_dafny_4() {
    let files = [
        ("syntax.dfy", "lemma A()\n  ensures 1 + == 2\n{}\n"),
        ("names.dfy", "lemma B()\n{\n  Missing();\n}\n"),
    ];
    assert_snapshot!("unreadable", session(&files, &["fix syntax.dfy names.dfy"]));
}

#[test]
fn mistakes_on_the_command_line_needs_dafny_4() {
    let files = [("good.dfy", "lemma Fine() {}\n"), ("notes.txt", "lemma A() {}\n")];
    let commands = [
        "fix absent.dfy",
        "fix notes.txt",
        "fix good.dfy --member Fin",
        "fix good.dfy --time-limit soon",
        "fix good.dfy --model oracle",
        "fix good.dfy -- --no-verify",
        "share good.dfy --base-url example.org",
    ];
    assert_snapshot!("mistakes", session(&files, &commands));
}
