import { expect, test } from "./playground";

test("WebGPU runs each operation, and the closest model is named", async ({ app, page }) => {
  await app.open({ view: "gpu" });
  await app.button("Run on my GPU").click();
  await expect(page.getByText(/The card matches/)).toHaveText(
    /swiftshader The card matches no model. The closest is ieee/,
  );
  const operations = app.rows("Operations");
  await expect(operations).toHaveCount(14);
  // WGSL demands these, so every normal case must have come back from the card intact.
  for (const name of ["add", "mul", "trunc"]) {
    const normal = operations
      .filter({ has: page.getByRole("rowheader", { name }) })
      .getByRole("cell")
      .nth(1);
    await expect(normal).toHaveText(/^(\d,\d{3}) of \1$/);
  }
  expect(await app.copy("Markdown")).toContain("| ieee |");
});

test("without WebGPU, it says so", async ({ app, page }) => {
  await page.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "gpu"));
  await app.open({ view: "gpu" });
  await expect(page.getByRole("alert")).toHaveText(/has no WebGPU/);
  await expect(app.button("Run on my GPU")).toBeDisabled();
});

test("with WebGPU but no card, it says so", async ({ app, page }) => {
  await page.addInitScript(() => (navigator.gpu.requestAdapter = () => Promise.resolve(null)));
  await app.open({ view: "gpu" });
  await app.button("Run on my GPU").click();
  await expect(page.getByRole("alert")).toHaveText(/offers no card/);
});
