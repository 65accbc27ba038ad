// The course view as a student finds their way around it.

import { expect, type Locator, type Page } from "@playwright/test";
import { Playground } from "./playground";

export const SHIPPED = "courses/first-proofs";

export class Student extends Playground {
  readonly exercises: Locator;
  readonly tasks: Locator;
  readonly hints: Locator;

  constructor(page: Page) {
    super(page);
    this.exercises = page.getByRole("navigation", { name: "Exercises" });
    this.tasks = page.getByRole("region", { name: "Tasks" });
    this.hints = page.getByRole("region", { name: "Hints" });
  }

  exercise(title: string): Locator {
    return this.exercises.getByRole("button", { name: title });
  }

  async begin(url: string, title: string): Promise<void> {
    await this.page.goto(url);
    await this.exercise(title).click();
    await expect(this.tasks).toContainText("done.");
  }

  async replace(old: string, replacement: string): Promise<void> {
    const text = await this.download();
    expect(text).toContain(old);
    await this.write(text.replace(old, replacement));
  }

  /** Presses a button of the ladder, and waits for the step with this heading. */
  async climb(button: string, heading: string): Promise<void> {
    await this.button(button).click();
    await expect(this.hints.locator(".reason").last()).toContainText(heading);
  }
}
