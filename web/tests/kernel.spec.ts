import { readFileSync } from "node:fs";
import { evaluate } from "gpufloat";
import { elements, fill, readNpy, writeNpy } from "gpufloat/kernel";
import { example, expect, inPlace, lineOf, test } from "./kernelView";

const SOFTMAX = example("softmax.ptx");
const FOR_AMD = example("softmax.s");
const DOUBLE = inPlace("add.rn.f32 v, v, v;");

test("nothing of it is fetched until it is opened", async ({ app, page, view }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  const count = (ending: string) => fetched.filter((url) => url.endsWith(ending)).length;
  await app.open();
  await page.waitForLoadState("networkidle");
  expect([count(".wasm"), count(".js")]).toEqual([1, 1]);
  const script = await page.request.get(fetched.find((url) => url.endsWith(".js")) ?? "");
  expect(await script.text()).not.toMatch(/cm-scroller|amdhsa_kernel/);
  await app.button("Kernels").click();
  await expect(view.bar).toContainText("Done.");
  expect(count(".wasm")).toBe(2);
});

test("it opens on a kernel whose NaNs are marked where they were born", async ({ app, view }) => {
  await view.open();
  await expect(view.marked("nan")).toHaveText([/div\.full\.f32/]);
  await expect(view.marked("infinity")).toHaveText([/ex2\.approx/]);
  await expect(view.remarks()).toHaveText([/^infinity born here/, "NaN born here, 2 times"]);
  await expect(view.region("Report")).toContainText("div.full.f32(inf, inf) = nan");
  await app.field("Mark NaNs").selectOption("off");
  await view.run();
  await expect(view.remarks()).toHaveCount(0);
  await expect(app.button("2 NaN")).toBeVisible();
});

test("an error is marked on its line, until it is mended", async ({ app, page, view }) => {
  await view.open();
  const broken = `${"// a long preamble\n".repeat(300)}${inPlace("<b>add.f32 v, v, v;")}`;
  await view.paste(broken);
  await view.editor().press("ControlOrMeta+Home");
  await expect(view.pane().getByRole("alert")).toHaveText(/^line 308: /);
  await app.button("Go to line 308").click();
  await expect(view.marked("problem")).toHaveText([/<b>add\.f32/]);
  await expect(view.remarks()).toBeInViewport();
  const number = view.pane().locator(".cm-lineNumbers").getByText("308", { exact: true });
  const top = async (part: typeof number) => Math.round((await part.boundingBox())?.y ?? NaN);
  expect(await top(number)).toBe(await top(view.marked("problem")));

  await view.editor().focus();
  for (let key = 0; key < 5; key++) await page.keyboard.press("Delete");
  await expect(view.remarks()).toHaveCount(0);
  await expect(app.group("data")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(view.values("data")).toHaveCount(32);
});

test("AMD's assembly is known by its text, and runs on its own target", async ({ app, view }) => {
  await view.open();
  await view.paste(FOR_AMD.replace("v_exp_f32", "v_exq_f32"));
  await expect(view.pane().getByRole("alert")).toHaveText(/^line 16: .*v_exq_f32/);
  await view.paste(FOR_AMD);
  await view.give("logits", "repeat", { Values: "3" });
  await view.run();
  await expect(view.region("Report")).toContainText("softmax on gfx942");
  await expect(view.values("shares")).toHaveText(Array<RegExp>(32).fill(/^ 0\.0312(5|49)/));
  await view.give("logits", "repeat", { Values: "1e-40" });
  await view.run();
  await expect(view.marked("flush").filter({ hasText: "v_mul" })).toHaveCount(0);
  await app.field("MODE").fill("denorm32=flush");
  await view.run();
  await expect(view.marked("flush")).toHaveText([/v_mul_f32/]);
  await app.field("MODE").fill("nonsense");
  await expect(view.pane().getByRole("alert")).toHaveText(/nonsense/);
});

test("the entry, the chip and the launch are the visitor's", async ({ app, page, view }) => {
  const blackwells = inPlace("max.f32 v, v, 0f3F800000, 0f40400000;", "other");
  const kernel = DOUBLE + blackwells.slice(blackwells.indexOf("\n.entry"));
  await view.open({ kernel });
  await app.field("Block").fill("2");
  await view.give("data", "ramp", { "First, step": "1, 4" });
  await view.run();
  await expect(view.values("data")).toHaveText(["2.0", "10.0"]);

  await app.field("Entry").selectOption("other");
  await app.field("Chip").fill("MI300X");
  await expect(view.pane().getByRole("alert")).toHaveText(/PTX runs on NVIDIA's chips/);
  await app.field("Chip").fill("B20");
  await page.getByRole("option", { name: /^B200/ }).click();
  await view.run();
  await expect(view.values("data")).toHaveText(["3.0", "5.0"]);
  await expect(app.answer("B200")).toContainText("other on sm_100");

  await app.field("Shape").fill("2");
  await app.field("Block").fill("3");
  await view.expectRefusal(/^line 14, block \(0,0,0\), thread \(2,0,0\): .*out of bounds/);
  await expect(view.marked("problem")).toHaveText([/ld\.global/]);
  await expect(view.region("Outputs")).toHaveCount(0);
  for (const [label, text, refusal] of [
    ["Shared bytes", "9999999", /at most 232448 bytes of shared/],
    ["Block", "0x20", /the block takes whole numbers/],
    ["Grid", "-1", /the grid takes whole numbers/],
  ] as const) {
    await app.field(label).fill(text);
    await view.expectRefusal(refusal);
  }
});

test("buffers are filled from a pattern or a seed", async ({ app, view }) => {
  await view.open({ kernel: inPlace(""), block: "3" });
  await view.give("data", "repeat", { Values: "0x7fc00001, -1e-45" });
  await view.run();
  await expect(view.values("data")).toHaveText([/nan/, "-1e-45", /nan/]);
  await expect(view.cells("data").first()).toHaveAttribute("title", "0x7fc00001");
  for (const seed of [1, 2]) {
    await view.give("data", "normal", { Type: "bf16", Shape: "2, 3", Seed: String(seed) });
    await view.run();
    const expected = elements(fill("bf16", [2, 3], { normal: [0, 1], seed }));
    await expect(view.values("data")).toHaveText(expected.map(({ value }) => value));
  }
  await expect(view.cells("data").last()).toContainText("data[1,2]");
  await app.field("Mean, deviation").fill("0, wide");
  await view.expectRefusal(/^data: give two finite decimal numbers/);
  await app.field("Shape").fill("100000, 100000");
  await view.give("data", "zeros");
  await view.expectRefusal(/^data: buffers hold at most 256 MiB/);
});

test("a .npy file is dropped on an argument, and an output is saved as one", async ({
  app,
  page,
  view,
}) => {
  const drop = async (name: string, bytes: Uint8Array) => {
    const dataTransfer = await page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(file.bytes)], file.name));
        return transfer;
      },
      { name, bytes: [...bytes] },
    );
    await app.group("data").dispatchEvent("drop", { dataTransfer });
  };
  const file = (first: number) => writeNpy(fill("f32", [2], { ramp: [first, 1] }));
  await view.open({ kernel: DOUBLE, block: "2" });
  await drop("x.npy", file(1));
  await expect(app.group("data")).toContainText("x.npy: f32[2]");
  await view.run();
  await expect(view.values("data")).toHaveText(["2.0", "4.0"]);

  // Another file of the same name is another question.
  const chooser = page.waitForEvent("filechooser");
  await app.group("data").getByText("x.npy").click();
  await (await chooser).setFiles({ name: "x.npy", mimeType: "", buffer: Buffer.from(file(5)) });
  await expect(view.bar).toContainText("out of date");
  await view.run();
  const download = page.waitForEvent("download");
  await app.button("Save as .npy").click();
  const saved = readNpy(readFileSync(await (await download).path()));
  expect(elements(saved).map(({ value }) => value)).toEqual(["10.0", "12.0"]);

  await page.reload();
  await view.expectRefusal(/^data: the page no longer holds x\.npy/);
  await drop("notes.txt", Buffer.from("not an array at all"));
  await expect(app.group("data").getByRole("alert")).toHaveText(/no \.npy file/);
});

test("a variable can be set, and one that is not is noted", async ({ app, view }) => {
  const kernel = inPlace("ld.const.f32 v, [scale];").replace(".entry", ".const .f32 scale;\n$&");
  await view.open({ kernel, block: "1" });
  await view.run();
  await expect(view.region("Report")).toContainText("Nothing sets the constant `scale`");
  await app.button("Set a variable").click();
  await app.field("Variable").fill("scale");
  await app.field("Value").fill("2.5");
  await app.field("Value").press("Enter");
  await expect(view.values("data")).toHaveText(["2.5"]);
});

test("a long run leaves the page free, and can be cancelled", async ({ app, page, view }) => {
  const kernel = inPlace("again: add.rn.f32 v, v, v; bra again;");
  await view.open({ kernel, maxSteps: "100000000000000" });
  await expect(app.group("data")).toBeVisible();
  await app.button("Run").click();
  await app.button("Formats").click();
  await app.button("Kernels").click();
  await expect(view.bar.getByRole("progressbar")).toBeVisible();
  await app.button("Cancel").click();
  await expect(view.bar).toContainText("Cancelled.");
  await expect.poll(() => page.workers().length).toBe(0);

  // An edit stops it too.
  await app.button("Run").click();
  await app.field("Limit on steps").fill("1000");
  await expect.poll(() => page.workers().length).toBe(0);
  await view.expectRefusal(/^line 8, .*may be endless/);
});

test("a press on an element shows what made it", async ({ app, view }) => {
  const kernel = inPlace("mul.rn.f32 w, v, v;\n  rcp.approx.f32 v, w;");
  await view.open({ kernel, kernelChip: "H100", block: "64" });
  await view.give("data", "ramp");
  await view.run();
  await app.button("Next").click();
  await view.cells("data").nth(1).click();
  const [answer] = evaluate("rcp.approx.f32", [33 * 33], { chips: ["H100"] });
  const story = view.region("What made it");
  await expect(story).toContainText(`data[33] = ${answer?.value ?? ""} (${answer?.bits ?? ""})`);
  await expect(story.getByRole("listitem")).toHaveText([
    /^line 8mul\.rn\.f32\(data\[33\] = 33\.0, data\[33\] = 33\.0\) = 1089\.0.*thread \(33,0,0\)/,
    /^line 9rcp\.approx\.f32\(1089\.0\)/,
  ]);
  await expect(story.getByRole("paragraph").first()).toBeInViewport();
  await expect(view.marked("step")).toHaveText([/mul\.rn/, /rcp\.approx/]);
});

test("a report's doubts and evidence are shown", async ({ app, view }) => {
  const work =
    "mul.f32 w, v, v; setp.eq.u32 more, i, 0; @more bra on; bar.warp.sync 1;\non: add.f32 v, w, v;";
  await view.open({ kernel: inPlace(work), block: "1" });
  await view.run();
  await expect(view.region("Report").locator(".unsure")).toHaveText(/^Unsure of line 8/);
  await expect(app.button("Evidence: inferred")).toBeVisible();
});

test("two panes show where PTX and AMD's assembly part", async ({ app, view }) => {
  await view.open();
  await app.field("Example").selectOption("PTX beside AMD's assembly");
  await expect(view.marked("parting", 0)).toHaveText([/ex2\.approx/]);
  await expect(view.marked("parting", 1)).toHaveText([/v_exp_f32/]);
  const parting = view.region("Where they part");
  await expect(parting).toContainText("another approximate unit");
  await expect(parting.getByRole("button")).toHaveText([
    `line ${lineOf(SOFTMAX, "ex2")}`,
    `line ${lineOf(FOR_AMD, "v_exp")}`,
  ]);
  const differs = view.cells("y").and(app.page.locator(".differs")).first();
  await app.button("Next difference").click();
  await expect(differs).toHaveAttribute("aria-pressed", "true");
  await expect(parting).toContainText(await differs.locator("small").innerText());
  await view.cells("y").and(app.page.locator(":not(.differs)")).first().click();
  await expect(view.region("What made it")).toContainText("It is the same on both sides.");
  await expect(view.marked("parting", 1)).toHaveCount(0);
});

test("one text runs on two chips, and a fault is marked on its own side", async ({ app, view }) => {
  await view.open();
  for (const [title, cause] of [
    ["Two tensor cores", "another matrix unit"],
    ["Atomics in another order", "another order of summation"],
    ["Fused or not", "fused or not"],
  ] as const) {
    await app.field("Example").selectOption(title);
    await expect(view.region("Where they part")).toContainText(cause);
  }
  await app.field("ptxas may fuse", view.pane(1)).selectOption("on");
  await view.run();
  await expect(view.region("Outputs")).toContainText("y: all 32 elements are the same.");

  await app.field("Value", app.group("n")).fill("64");
  for (const name of ["x", "y"]) await app.field("Shape", app.group(name)).fill("32");
  for (const [side, name] of ["first", "second"].entries()) {
    await app.field("Grid", view.pane(side)).fill("2");
    await app.field("Grid", view.pane(1 - side)).fill("1");
    await view.expectRefusal(new RegExp(`^${name} H100: line \\d+, block \\(1,0,0\\)`));
    await expect(view.marked("problem", side)).toHaveText([/ld\.global/]);
    await expect(view.marked("problem", 1 - side)).toHaveCount(0);
  }
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 740 }, hasTouch: true });

  test("nothing is wider than the screen, and no number is cut off", async ({
    app,
    page,
    view,
  }) => {
    await view.open();
    await app.field("Example").selectOption("Two tensor cores");
    await app.button("Next difference").tap();
    await expect(view.region("What made it").getByRole("paragraph").first()).toBeInViewport();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    const spills = (all: Element[]) => all.filter((it) => it.scrollWidth > it.clientWidth).length;
    expect(await view.cells("c").evaluateAll(spills)).toBe(0);

    // The second editor was marked while it was out of sight.
    await view.pane(1).locator(".editor").scrollIntoViewIfNeeded();
    const line = String(lineOf(example("tile.ptx"), "mma.sync"));
    const number = view.pane(1).locator(".cm-lineNumbers").getByText(line, { exact: true });
    const top = async (part: typeof number) => (await part.boundingBox())?.y ?? NaN;
    const gap = async () => (await top(number)) - (await top(view.marked("parting", 1)));
    await expect.poll(gap).toBeCloseTo(0, 0);
  });

  test("a mark far down a text is in sight when its editor is", async ({ view }) => {
    const preamble = "// a comment that is long enough to wrap on a phone, and to wrap again\n\n";
    await view.open({
      kernel: preamble.repeat(200) + inPlace("div.rn.f32 v, v, v;") + "\n//".repeat(200),
    });
    await view.bar.evaluate((bar) => bar.scrollIntoView());
    await view.run();
    await view.pane().locator(".editor").scrollIntoViewIfNeeded();
    await expect(view.remarks()).toBeInViewport();
  });
});
