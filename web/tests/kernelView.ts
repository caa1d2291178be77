// The Kernels view, as its tests reach it.

import { readFileSync } from "node:fs";
import type { Locator } from "@playwright/test";
import { expect, type Playground, test as base } from "./playground";

export { expect };

export const example = (name: string) =>
  readFileSync(new URL(`../src/kernel/examples/${name}`, import.meta.url), "utf8");

export const lineOf = (text: string, part: string) =>
  text.split("\n").findIndex((line) => line.includes(part)) + 1;

/** A kernel that does `work` to `v`, which is each thread's element of its one buffer. */
export const inPlace = (work: string, name = "mine") => `.version 8.8
.target sm_80
.address_size 64
.entry ${name}(.param .u64 data) {
  .reg .b32 i, v, w; .reg .b64 p, wide; .reg .pred more;
  ld.param.u64 p, [data]; mov.u32 i, %tid.x; mad.wide.u32 p, i, 4, p;
  ld.global.f32 v, [p];
  ${work}
  st.global.f32 [p], v;
}`;

class KernelView {
  constructor(readonly app: Playground) {}

  async open(fields: Record<string, string | string[]> = {}) {
    await this.app.open({ view: "kernels", ...fields });
    await expect(this.editor()).toBeVisible();
  }

  region(name: string) {
    return this.app.page.getByRole("region", { name, exact: true });
  }

  pane(side = 0) {
    return this.app.page.locator(".panes > section").nth(side);
  }

  editor(side = 0) {
    return this.pane(side).getByRole("textbox", { name: /^(Text|Second text)$/ });
  }

  /** Through the clipboard, in the place of all that is there. */
  async paste(text: string, side = 0) {
    await this.app.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.editor(side).press("ControlOrMeta+a");
    await this.editor(side).press("ControlOrMeta+v");
  }

  /** The lines that bear a mark of this kind. */
  marked(kind: string, side = 0) {
    return this.editor(side).locator(`.marked.${kind}`);
  }

  remarks(side = 0) {
    return this.editor(side).locator(".remark");
  }

  async give(name: string, fill: string, fields: Record<string, string> = {}) {
    const row = this.app.group(name);
    await this.app.field("Given", row).selectOption(fill);
    for (const [label, text] of Object.entries(fields)) await this.app.field(label, row).fill(text);
  }

  get bar() {
    return this.app.group("Run");
  }

  async run() {
    await this.app.button("Run").click();
    await expect(this.bar).toContainText("Done.");
  }

  async expectRefusal(message: RegExp) {
    await this.app.button("Run").click();
    await expect(this.bar.getByRole("alert")).toHaveText(message);
  }

  cells(buffer: string): Locator {
    return this.region(`Buffer ${buffer}`).locator(".elements button");
  }

  values(buffer: string) {
    return this.cells(buffer).locator("span");
  }
}

export const test = base.extend<{ view: KernelView }>({
  view: ({ app }, run) => run(new KernelView(app)),
});
