// What becomes of a student's stored answers, and of the exercises that a teacher makes.

import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import { expectAccessible } from "./support/access";
import { SHIPPED, Student } from "./support/course";
import { test as base, expect } from "./support/fixtures";

const test = base.extend<{ student: Student }>({
  student: ({ app }, use) => use(new Student(app.page)),
});

/** Reloads the page as if the teacher had edited the starters and started the server again. */
async function changeStarters(page: Page): Promise<void> {
  await page.route("**/api/course", async (route) => {
    const course = await (await route.fetch()).json();
    for (const { starter } of course.exercises) starter.text += "// Corrected on Monday.\n";
    await route.fulfill({ json: course });
  });
  await page.reload();
}

test("a changed starter replaces one that was only opened, and loses no edit", async ({
  student,
  course,
}) => {
  const { page } = student;
  const notice = page.getByRole("region", { name: "Changed starter" });
  await student.begin(course, "Equal sets");
  await student.begin(course, "Equal sequences");
  await student.replace("// END", "assert served >= 0;");
  await changeStarters(page);

  await expect(notice).toContainText("Your teacher has changed this exercise.");
  await expect(notice).toContainText("Corrected on Monday.");
  await expect(student.editor).toContainText("assert served >= 0;");
  await expectAccessible(page);
  await student.button("Start from the new starter").click();
  await expect(student.editor).toContainText("Corrected on Monday.");
  await page.reload();
  await expect(notice).toContainText("assert served >= 0;");

  await student.exercise("Equal sets").click();
  await expect(student.editor).toContainText("Corrected on Monday.");
  await expect(notice).toBeHidden();
});

test("an answer that the first release stored opens, and gets its points", async ({
  student,
  course,
}) => {
  const text = await readFile(`${SHIPPED}/05-queue.dfy`, "utf8");
  const answers = [{ exercise: "05-queue.dfy", text, hints: 1, points: null }];
  await student.page.goto(course);
  await student.page.evaluate(
    (json) => localStorage.setItem("laurel.course.First proofs/05-queue.dfy", json),
    JSON.stringify({ format: 1, course: "First proofs", answers }),
  );
  const fetched: string[] = [];
  student.page.context().on("request", (request) => fetched.push(request.url()));
  await student.begin(course, "A first assertion");
  await expect(student.exercise("Equal sequences")).toContainText("1/1");
  // The one module draws, checks and grades.
  expect(new Set(fetched.join().match(/\w+\.wasm/g))).toEqual(new Set(["classroom_bg.wasm"]));
  await student.exercise("Equal sequences").click();
  await expect(student.tasks).toContainText("The exercise is solved.");
  expect(await student.download()).toBe(text);
});

test("an answer that is left before its check ends is not checked, and then has its points", async ({
  student,
  course,
}) => {
  const { page } = student;
  const handedInPoints = async () => {
    const download = page.waitForEvent("download");
    await student.button("Download to hand in").click();
    return JSON.parse(await readFile(await (await download).path(), "utf8")).answers[0].points;
  };
  await student.begin(course, "A first assertion");
  await page.context().route("**/api/check", (route) => route.abort());
  const answer = (await student.download()).replace("/*{*/", "6");
  await student.writeAndPress(answer, student.exercise("Equal sets"));
  await expect(student.exercise("A first assertion")).toContainText("not checked");
  expect(await handedInPoints()).toBeNull();

  await page.context().unroute("**/api/check");
  await expect(student.exercise("A first assertion")).toContainText("1/1");
  expect(await handedInPoints()).toBe(1);
});

test("an exercise is made under a name of its own, with just the tasks that the dialog lists", async ({
  student: teacher,
}) => {
  await teacher.visit();
  await teacher.write(`function {:opaque} Two(): int { 2 }
lemma Even() ensures Two() == 2 { reveal Two(); }
lemma Spare() ensures 1 < 2 { assert 0 < 1; }
`);
  await teacher.button("Make an exercise").click();
  await teacher.dialog.getByRole("checkbox", { name: "assert 0 < 1;" }).check();
  await expect(teacher.dialog).toContainText("Students are left with Even.");
  await teacher.button("Download the exercise").click();
  await expect(teacher.dialog).toContainText("The exercise needs a name");

  await teacher.dialog.getByRole("textbox", { name: "Name of the exercise" }).fill("Even two");
  const download = teacher.page.waitForEvent("download");
  await teacher.button("Download the exercise").click();
  const files = unzipSync(await readFile(await (await download).path()));
  expect(Object.keys(files).sort()).toEqual([
    "Even-two.dfy",
    "Even-two_solution.dfy",
    "course.toml",
  ]);
  const manifest = strFromU8(files["course.toml"] ?? new Uint8Array());
  expect(manifest).toContain('format = 1\ntitle = "Even two"');
  expect(manifest.match(/^points.*/gm)).toEqual(['points."Even" = 1']);
});
