import { expect, test } from "./playground";

const SQUARE_ROOT = {
  view: "error",
  source: "sqrt(x)",
  types: "f16",
  from: "1",
  to: "16",
  chips: ["x86", "arm"],
  axis: "patterns",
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

test("an earlier plot is dimmed under its own name, and cannot be copied", async ({
  app,
  page,
}) => {
  await app.open({ ...SQUARE_ROOT, effort: "complete" });
  await expect(app.button("Command")).toBeVisible();
  const expectEarlier = async () => {
    await expect(page.getByText("earlier result for sqrt(x)")).toBeVisible();
    await expect(page.locator(".dimmed:has(.series)")).toHaveCSS("opacity", "0.45");
    await expect(app.button("Command")).toHaveCount(0);
    await expect(app.rows("Worst errors").first().getByRole("button")).toBeDisabled();
  };
  await app.source.fill("x / ");
  await expectEarlier();
  await app.field("Later operands").selectOption("free");
  await app.source.fill("x / y / z");
  await expect(page.getByRole("progressbar")).toBeVisible();
  await expectEarlier();
});

test("cases that were not measured are counted, with the reason", async ({ app, page }) => {
  await app.open({
    view: "error",
    source: "e4m3(x)",
    types: "f16",
    from: "400",
    to: "1000",
    chips: "ieee",
  });
  await expect(page.getByText(/cases were tried/)).toHaveText(
    "All 1,425 cases were tried. Not all could be measured.",
  );
  await expect(app.rows("Worst errors")).toContainText("193 of 1,425");
  const reason = "In 1,232 cases, the true value is not a number within the format's range.";
  await expect(page.getByText(reason)).toBeVisible();
  expect(await app.copy("Markdown")).toContain(reason);
});

test("a finished search and its zoom outlast another view", async ({ app, page }) => {
  await app.open(SQUARE_ROOT);
  await expect(page.getByText("All 4,097")).toBeVisible();
  await expect(app.button("Zoom out")).toBeDisabled();
  await app.button("Zoom in").click();
  await expect(page.getByText("All 2,064")).toBeVisible();

  let searches = 0;
  page.on("worker", () => searches++);
  await app.button("Formats").click();
  await app.button("Error plot").click();
  await expect(page.getByText("All 2,064")).toBeVisible();
  await app.button("Zoom out").click();
  await expect(page.getByText("All 4,097")).toBeVisible();
  await expect(app.field("To")).toHaveValue("16");
  expect(searches).toBe(0);
});

test("a worst case opens as a value, and Back returns to its plot", async ({ app, page }) => {
  await app.open({ ...SQUARE_ROOT, types: "", chips: "x86" });
  await app.rows("Worst errors").getByRole("button").click();
  await page.getByText("Options").click();
  await app.field("Types of variables").fill("f16");
  await expect(app.field("Hex", app.answer("x86"))).toHaveText(/^0x(3[c-f]|4[0-4])..$/);
  await page.goBack();
  await expect(app.rows("Worst errors")).toHaveCount(1);
});

test("a range across zero has a linear axis, and its sample reaches the ends", async ({
  app,
  page,
}) => {
  await app.open({ view: "error", source: "__expf(x)", from: "-10", to: "10", chips: "H100" });
  const labels = page.locator(".chart svg > text");
  await expect(labels).toHaveText(["-10.0", "-5.0", "0.0", "5.0", "10.0"]);
  // A sample by pattern alone finds only 6.7.
  const worst = await app.rows("Worst errors").getByRole("cell").first().textContent();
  expect(Number(worst)).toBeGreaterThan(7);
  await page.getByRole("radio", { name: "patterns" }).check();
  await expect(labels.nth(1)).toHaveText(/e-\d\d$/);
});

test("beside huge errors, half an ulp still shows", async ({ app, page }) => {
  await app.open({ ...SQUARE_ROOT, source: "(x + 1) - 1", from: "0", to: "0.9", chips: "x86" });
  await expect(page.locator(".chart g text")).toHaveText(["0", "1", "2^4", "2^8", "2^12"]);
  await app.source.fill("sqrt(x)");
  await app.field("True value").fill("max(sqrt(x), 0.01)");
  await app.field("To").fill("15.99");
  await expect(page.getByText(/cases were tried/)).toContainText("All 19,456");
  const path = (await page.locator(".series").getAttribute("d")) ?? "";
  // Its last band is at about half an ulp, which is half of the way from 274 to 208.
  expect(Number(/ ([\d.]+)h[\d.]+$/.exec(path)?.[1])).toBeCloseTo(241, -1);
});

test("a plot in f64 tries fewer cases, and ends within seconds", async ({ app, page }) => {
  await app.open({ view: "error", source: "sqrt(x)", types: "f64", from: "1", to: "2" });
  await expect(page.getByText(/cases were tried/)).toContainText("4,096");
  await expect(app.rows("Worst errors")).toHaveCount(5);
});
