import { spawnSync } from "node:child_process";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { unzipSync } from "fflate";
import { expectAccessible } from "./support/access";
import { SHIPPED, Student } from "./support/course";
import { test as base, expect } from "./support/fixtures";
import { required, type Server, serve } from "./support/server";

const test = base.extend<{ student: Student; teach: (...flags: string[]) => Promise<string> }>({
  student: ({ app }, use) => use(new Student(app.page)),
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
  teach: async ({}, use) => {
    const servers: Server[] = [];
    await use(async (...flags) => {
      const server = await serve(["--course", ...flags]);
      servers.push(server);
      return server.url;
    });
    await Promise.all(servers.map((server) => server.stop()));
  },
});

function laurel(...words: string[]) {
  const flags = [...words, "--dafny", required("LAUREL_TEST_DAFNY")];
  return spawnSync(required("LAUREL_BIN"), flags, { encoding: "utf8" });
}

test("a student climbs the ladder, keeps their work, and is graded on it", async ({
  student,
  course: url,
  browser,
}, info) => {
  await student.begin(url, "A first assertion");
  await expect(student.tasks).toContainText("The blank is still empty.");
  await student.replace("/*{*/", "6");
  await expect(student.tasks).toContainText("The exercise is solved.");
  await student.page.getByRole("button", { name: /^Run( needs a newer Dafny)?$/ }).click();
  await expect(student.output).toContainText(/Your change is 6|needs Dafny 4/);
  await student.button("Next exercise").click();
  await expect(student.editor).toContainText("method Larger");

  await student.exercise("Equal sequences").click();
  await student.replace("// END", "assume false;\n  // END");
  await expect(student.tasks).toContainText("makes Dafny take a claim on trust");
  await student.replace("assume false;", "assert served >= 0;");
  await student.climb("Give me a hint", "Where");
  await student.climb("Tell me more", "An assertion");
  await student.climb("Tell me more", "A similar proof");
  await expect(student.button("Apply")).toBeHidden();
  await student.page.setViewportSize({ width: 1280, height: 800 });
  await student.climb("Show the answer", "The answer");
  await expect(student.button("Apply")).toBeInViewport({ ratio: 1 });
  await expectAccessible(student.page);
  await student.page.reload();
  await student.button("Apply").click();
  await expect(student.tasks).toContainText("The exercise is solved.");
  expect(await student.download()).toMatch(/\/\/ END\n}/);

  await student.page.reload();
  await expect(student.editor).toContainText("assert served >= 0;");
  await expect(student.exercise("A first assertion")).toContainText("1/1");
  const download = student.page.waitForEvent("download");
  await student.button("Download to hand in").click();
  const handIn = info.outputPath("hand-in.json");
  await (await download).saveAs(handIn);
  const { stdout, status } = laurel("grade", "--course", SHIPPED, handIn);
  expect(stdout).toContain("05-queue.dfy,OneMore,1.0,1.0,pass,,,4,");
  expect(stdout).toContain("06-club.dfy,SignUpTwice,0.0,1.0,fail,");
  expect(status).toBe(1);

  const elsewhere = new Student(await browser.newPage());
  await elsewhere.begin(url, "Equal sequences");
  await elsewhere.open({ "a.json": await readFile(handIn) }, "Open downloaded work");
  await expect(elsewhere.tasks).toContainText("The exercise is solved.");
  await elsewhere.open({ "a.json": "{" }, "Open downloaded work");
  await expect(elsewhere.exercises).toContainText("not work that the playground saved");
  await elsewhere.page.close();
});

test("a wrong invariant is explained, and where no search helps the teacher does", async ({
  student,
  course: url,
  context,
}) => {
  await student.begin(url, "A wrong invariant");
  await student.button("Give me a hint").dblclick();
  await expect(student.hints.locator(".reason")).toHaveText([/An invariant is false on entry\./]);
  await student.climb("Tell me more", "before the first round");

  await student.exercise("Keeping a promise").click();
  await student.replace("// END", "most := oops;");
  await expect(student.tasks).toContainText("unresolved identifier");
  await student.climb("Give me a hint", "From your teacher");
  await student.climb("Show the answer", "if a > b then a else b");

  const second = new Student(await context.newPage());
  await second.begin(url, "Keeping a promise");
  await second.replace("oops", "a; if b > a { most := b; } assert true");
  await expect(student.tasks).toContainText("The exercise is solved.");
});

test("a capped ladder ends early, and assessed work has none", async ({ student, teach }, info) => {
  const folder = info.outputPath("course");
  await cp(SHIPPED, folder, { recursive: true });
  const manifest = await readFile(`${folder}/course.toml`, "utf8");
  await writeFile(`${folder}/course.toml`, `ladder = "why"\n${manifest}`);
  await student.begin(await teach(folder), "A first invariant");
  await student.climb("Give me a hint", "Where");
  await student.climb("Tell me more", "A loop invariant");
  await expect(student.hints.locator(".card-foot")).toBeEmpty();

  await student.begin(await teach(SHIPPED, "--assessed"), "Equal sets");
  await expect(student.hints).toBeHidden();
  await expect(student.button("Playground")).toBeHidden();
  await student.replace("// END", "assert members + {name} == members;");
  await expect(student.tasks).toContainText("The exercise is solved.");
});

test("a teacher turns a verified program into a course that is served", async ({
  student: teacher,
  teach,
}, info) => {
  const solved = await readFile(`${SHIPPED}/15-ballots.dfy`, "utf8");
  const plain = solved.replace(/^ *\/\/ (FIXME|END)\n/gm, "");
  await teacher.visit();
  await teacher.open({ "votes.dfy": plain.replace("  assert", "  assert 1 < 2;\n    assert") });
  await teacher.button("Make an exercise").click();
  await expect(teacher.dialog).toContainText("The starter fails, as it should.");
  const hint = (name: string) => teacher.dialog.getByRole("checkbox", { name });
  await expect(hint("assert 1 < 2;")).not.toBeChecked();
  await hint("invariant votes").uncheck();
  await hint("invariant i <=").uncheck();
  await expect(teacher.dialog).toContainText("The starter fails, as it should.");
  await expectAccessible(teacher.page);

  const download = teacher.page.waitForEvent("download");
  await teacher.button("Download the exercise").click();
  const folder = info.outputPath("made");
  await mkdir(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(
    unzipSync(await readFile(await (await download).path())),
  )) {
    await writeFile(`${folder}/${name}`, bytes);
  }
  expect(laurel("course", "check", folder).stdout).toBe("ok     votes.dfy: Count\n");
  await teacher.begin(await teach(folder), "votes");
  await expect(teacher.editor).toContainText("invariant votes");
  await expect(teacher.editor).not.toContainText("assert ballots");
});

test("a student's contract earns its points only if it is as good as the teacher's", async ({
  student,
  teach,
}, info) => {
  const folder = info.outputPath("course");
  await mkdir(folder, { recursive: true });
  const method = `method Distance(here: int, there: int) returns (miles: int)
  // FIXME
  ensures miles >= 0 && (here + miles == there || there + miles == here)
  // END
{ miles := if here < there then there - here else here - there; }`;
  await writeFile(`${folder}/trip.dfy`, method);
  const reworded = "ensures miles == if here > there then here - there else there - here";

  await student.begin(await teach(folder), "trip");
  await student.replace("// END", "ensures miles >= 0");
  await expect(student.tasks).toContainText("promises too little. It allows the outcome");
  await expect(student.exercise("trip")).toContainText("0/1");
  await student.page.screenshot({ path: info.outputPath("refuted.png") });
  await student.replace("ensures miles >= 0", reworded);
  await expect(student.tasks).toContainText("The exercise is solved.");
  await expect(student.exercise("trip")).toContainText("1/1");

  await student.begin(await teach(folder, "--assessed"), "trip");
  await student.replace("// END", reworded);
  await expect(student.tasks).toContainText("is marked after the hand-in");
  await expect(student.exercise("trip")).toContainText("0/1");
  await expectAccessible(student.page);
  await student.page.screenshot({ path: info.outputPath("withheld.png") });
});
