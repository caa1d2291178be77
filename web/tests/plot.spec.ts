import { expect, test } from "./playground";

const SQUARE_ROOT = {
  view: "error",
  source: "sqrt(x)",
  types: "f16",
  from: "1",
  to: "16",
  chips: ["x86", "arm"],
};

test("the plot overlays the chips, and its worst case opens", async ({ app, page }) => {
  await app.open();
  await app.button("Error plot").click();
  await expect(app.rows("Worst errors")).toHaveText([
    /sm_90a0.8889x/,
    /gfx9421.489x/,
    /x860.4889x/,
  ]);
  const dashes = await page
    .locator(".series")
    .evaluateAll((lines) => lines.map((line) => getComputedStyle(line).strokeDasharray));
  expect(new Set(dashes).size).toBe(3);
  await app.rows("Worst errors").nth(1).getByRole("button").click();
  await expect(app.answer("gfx942")).toContainText("error -1.489 ulp");
});

test("the range zooms by dragging, by button and by key", async ({ app, page }) => {
  await app.open(SQUARE_ROOT);
  const plot = page.getByRole("img", { name: /^Plot/ });
  const expectCases = (count: string | RegExp) =>
    expect(page.getByText(/cases were tried/)).toContainText(count);
  await expectCases("All 4,097");
  await app.button("Zoom in").click();
  await expect(app.field("From")).toHaveValue("2.0");
  await expectCases("All 2,064");
  await app.button("Zoom out").click();
  await expectCases("All 4,097");

  await plot.hover({ position: { x: 400, y: 100 } });
  await page.mouse.down();
  await plot.hover({ position: { x: 500, y: 100 } });
  await page.mouse.up();
  await expectCases(/All \d{3} /);
  expect(Math.floor(Number(await app.field("From").inputValue()))).toBe(4);

  await plot.press("-");
  await expectCases("All 4,097");
  await plot.press("ArrowRight");
  await expect(app.field("At the cursor")).toHaveText(/ to .*: x86 0.\d+, arm 0.\d+$/);
});

test("a long search runs in a worker, shows progress, and is cancelled", async ({ app, page }) => {
  const started = page.waitForEvent("worker");
  await app.open({ view: "error", source: "tanh.approx.f32", chips: "H100", effort: "complete" });
  const ended = (await started).waitForEvent("close");
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", /^0\.\d+/);
  await app.button("Cancel").click();
  await ended;
  await expect(page.getByText("The search was cancelled.")).toBeVisible();
  await app.field("Cases").selectOption("quick");
  await expect(app.rows("Worst errors")).toHaveCount(1);
});

test("a bad range or reference is told beside its field, and the plot stays", async ({
  app,
  page,
}) => {
  await app.open(SQUARE_ROOT);
  await expect(page.locator(".series")).toHaveCount(2);
  await app.field("To").fill("many");
  await expect(app.field("To")).toHaveAccessibleDescription(/`many`/);
  await app.field("To").fill("0.5");
  await expect(page.getByRole("alert")).toHaveText(/holds no value/);
  await app.field("To").fill("2");
  await app.field("True value").fill("sqrt(");
  await expect(app.field("True value")).toHaveAccessibleDescription(/the reference/);
  await expect(page.locator(".series")).toHaveCount(2);
});
