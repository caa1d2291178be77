// The page, as every test reaches it. Any console error or outside request fails the test.

import { test as base, expect, type Locator, type Page } from "@playwright/test";

export { expect };

export class Playground {
  constructor(readonly page: Page) {}

  /** With the fields of a link, or a whole fragment; with neither, at the bare address. */
  async open(link?: string | Record<string, string | string[]>) {
    const pairs = Object.entries(link ?? {}).flatMap(([field, value]) =>
      [value].flat().map((each) => [field, each]),
    );
    const fragment =
      typeof link === "object" ? `#${new URLSearchParams(pairs).toString()}&v=1` : link;
    await this.page.goto(`/${fragment ?? ""}`);
    await expect(this.page.getByRole("main")).toBeVisible();
  }

  get source() {
    return this.field("Instruction, expression or PTX");
  }

  field(label: string, within: Page | Locator = this.page) {
    return within
      .getByLabel(label, { exact: true })
      .and(this.page.locator("input, select, textarea, output"));
  }

  button(name: string, within: Page | Locator = this.page) {
    return within.getByRole("button", { name, exact: true });
  }

  group(name: string) {
    return this.page.getByRole("group", { name, exact: true });
  }

  answer(chip: string) {
    return this.page.getByRole("article", { name: chip, exact: true });
  }

  rows(table: string) {
    return this.page.getByRole("table", { name: table }).locator("tbody tr");
  }

  async expectBits(...bits: string[]) {
    await expect(this.field("Hex", this.page.getByRole("article"))).toHaveText(bits);
  }

  async copy(label: string) {
    const button = this.button(label);
    await button.click();
    await expect(button.locator("+ [role=status]")).toHaveText("Copied");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

export const test = base.extend<{ app: Playground }>({
  app: async ({ page, context, baseURL }, run) => {
    const faults: string[] = [];
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on(
      "request",
      (request) => request.url().startsWith(`${baseURL ?? ""}/`) || faults.push(request.url()),
    );
    await run(new Playground(page));
    expect(faults).toEqual([]);
  },
});
