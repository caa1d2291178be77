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
  // tests/suite/validate.rs compiles this snapshot.
  expect(await app.copy("Rust")).toMatchSnapshot("gpu.rs");

  await app.button("Formats").click();
  await app.button("My GPU").click();
  await expect(operations).toHaveCount(14);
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

test("a run is cancelled, and the next one is not disturbed", async ({ app, page }) => {
  await app.open({ view: "gpu" });
  await page.evaluate(() => {
    const { prototype } = GPUBuffer;
    const real = Object.getOwnPropertyDescriptors(prototype);
    prototype.mapAsync = () => {
      Object.defineProperties(prototype, real);
      document.title = "stuck";
      return new Promise(() => undefined);
    };
  });
  await app.button("Run on my GPU").click();
  await expect(page).toHaveTitle("stuck");
  await app.button("Cancel").click();
  await expect(page.getByText("The run was cancelled.")).toBeVisible();
  await app.button("Run on my GPU").click();
  await expect(app.rows("Operations")).toHaveCount(14);
});

test("a lost device is told in plain words", async ({ app, page }) => {
  await app.open({ view: "gpu" });
  await page.evaluate(() => {
    const real = Object.getOwnPropertyDescriptors(GPUDevice.prototype);
    GPUDevice.prototype.pushErrorScope = function (filter) {
      this.destroy();
      real.pushErrorScope.value?.call(this, filter);
      return undefined;
    };
  });
  await app.button("Run on my GPU").click();
  await expect(page.getByRole("alert")).toHaveText(/^The browser lost its hold on the card/);
});

test("a card that matches nothing has no closest model", async ({ app, page }) => {
  await app.open({ view: "gpu" });
  await page.evaluate(() => (GPUComputePassEncoder.prototype.dispatchWorkgroups = () => undefined));
  await app.button("Run on my GPU").click();
  await expect(page.getByText(/The card resembles no model/)).not.toContainText("closest");
  await expect(app.rows("Operations").first().getByRole("cell").first()).toHaveText("none");
});
