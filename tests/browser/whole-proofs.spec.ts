// Whole proofs: the tree of goals, and the skeleton that is left when the search fails.

import { expectAccessible } from "./support/access";
import { expect, test } from "./support/fixtures";
import { fragment } from "./support/sharing";

const REVERSE = `function Rev(a: seq<int>): seq<int> {
  if a == [] then [] else Rev(a[1..]) + [a[0]]
}

lemma Twice(a: seq<int>)
  ensures Rev(Rev(a)) == a
{
}
`;

test("a lemma goes from an empty body to a verified proof with a helper lemma", {
  tag: "@needs-dafny-4",
}, async ({ app, page }) => {
  await app.visit(fragment({ files: [{ name: "reverse.dfy", text: REVERSE }] }));
  await app.repairButton.click();
  await expect(app.candidates).toContainText("Verified by");
  const goals = app.region("Goals");
  await expect(goals).toContainText("A new lemma");
  await expect(goals.locator("li li").first()).toBeVisible();
  await expect(goals).not.toContainText("Open:");
  const panes = [goals, app.placeholder, app.examples, app.candidates];
  const tops = await Promise.all(panes.map(async (pane) => (await pane.boundingBox())?.y));
  expect(new Set(tops).size).toBe(1);
  await expect(app.editor.locator(".cm-preview", { hasText: "lemma " })).toHaveCount(1);
  await expectAccessible(page);

  await app.button("Apply").click();
  await expect(app.proofs).toContainText("Everything is verified.");
  expect((await app.download()).match(/^lemma /gm)?.length).toBeGreaterThan(1);
});

// Which true claims are beyond the search changes with the search, so this one's end is recorded.
test("a proof with an open case is offered as partial, and never as verified", async ({ app }) => {
  const at = (start: number) => ({ file: 0, span: { start, end: start } });
  const goal = (depth: number, kind: string, text: string, is_open: boolean) => ({
    ...{ depth, kind, text, is_open },
    explanation: "",
  });
  const member = { name: "Twice", location: at(REVERSE.indexOf("Twice")), errors: [] };
  const text = "  if a != [] {\n    // This case is open.\n  }\n";
  const events = [
    {
      diagnosed: {
        dafny: { major: 4, minor: 11, patch: 0 },
        member: { ...member, verdict: "not_proved" },
      },
    },
    {
      sketched: {
        approach: "Use induction on `a`.",
        goals: [
          goal(0, "member", "Twice", true),
          goal(1, "case", "a == []", false),
          goal(1, "case", "a != []", true),
        ],
        skeleton: [{ file: 0, offset: REVERSE.lastIndexOf("}"), text }],
      },
    },
    { learnt: ["It held on 5,000 inputs."] },
    { finished: "no_hint" },
  ];
  const recording = { moments: events.map((event) => ({ at: 0, event })), omitted: 0 };
  await app.visit(fragment({ files: [{ name: "reverse.dfy", text: REVERSE }], recording }));
  const goals = app.region("Goals");
  await expect(goals).toContainText("Partial");
  await expect(goals.locator("li li")).toHaveText([/^Closed:a == \[]/, /^Open:a != \[]/]);
  await expect(app.candidates).toContainText(/No hint found.*It held on 5,000 inputs/);
  await app.button("Insert the skeleton").click();
  await expect(app.editor).toContainText("// This case is open.");
  await expect(app.member("Twice")).toContainText("Not proved");
  await app.button("Undo").click();
  expect(await app.download()).toBe(REVERSE);
});
