// A pasted kernel is never lost, and an old result never passes for a current one.

import { expect, inPlace, test } from "./kernelView";

const MINE = inPlace("div.rn.f32 v, v, v; // my own");

test("a kernel outlives the gallery, another view, an example and Back", async ({
  app,
  page,
  view,
}) => {
  await app.open();
  await app.button("Kernels").click();
  await view.paste(MINE);
  await view.run();
  const expectMine = () => expect(view.editor()).toContainText("// my own");

  await app.button("fp4 ties").click();
  expect(await app.copy("Copy link")).not.toContain("kernel");
  await app.button("Kernels").click();
  await expectMine();
  await expect(view.bar).toContainText("Done.");
  await expect(view.marked("nan")).toHaveCount(1);

  await page.goBack();
  await page.reload();
  await app.button("Kernels").click();
  await expectMine();

  await app.field("Example").selectOption("Fused or not");
  await expect(view.editor()).toContainText("saxpy");
  await page.goBack();
  await expectMine();
});

test("a second kernel is kept while it is not compared", async ({ app, view }) => {
  await view.open({ kernel: inPlace(""), against: "kernel" });
  await view.paste(MINE, 1);
  for (const against of ["chip", "nothing", "kernel"]) {
    await app.field("Compare with").selectOption(against);
  }
  await expect(view.editor(1)).toContainText("// my own");
});

test("a reload keeps a kernel, even one too long for a link", async ({ app, page, view }) => {
  await view.open();
  for (const padding of [0, 40_000]) {
    await view.paste(`// with ${padding}\n${MINE}${"\n// more and more".repeat(padding)}`);
    await page.reload();
    await expect(view.editor()).toContainText(`// with ${padding}`);
    await view.run();
    await expect(app.button("32 NaN")).toBeVisible();
  }
});

test("a slow reload keeps what was pasted just before it", async ({ page, view }) => {
  await view.open();
  await expect(view.bar).toContainText("Done.");
  // The page writes its history entry meanwhile, too late for this reload.
  await page.route("/", (route) => setTimeout(() => void route.continue(), 1000));
  await view.editor().evaluate((editor) => {
    editor.addEventListener("paste", () => setTimeout(() => location.reload()));
  });
  await Promise.all([page.waitForEvent("load"), view.paste(MINE)]);
  await expect(view.editor()).toContainText("// my own");
});

test("a reload of a link does not bring back an earlier kernel", async ({ page, view }) => {
  await view.open();
  await view.paste(MINE);
  await view.open({ kernel: inPlace("// a friend's") });
  await page.reload();
  await expect(view.editor()).toContainText("// a friend's");
});

test("a link opens the same launch", async ({ app, page, view }) => {
  await view.open({ kernel: MINE, block: "2" });
  await view.give("data", "repeat", { Values: "0, 3" });
  const link = await app.copy("Copy link");
  await page.goto("about:blank");
  await page.goto(link);
  await view.run();
  await expect(view.values("data")).toHaveText([/nan/, "1.0"]);
});

test("any edit dims the results, and takes their marks away", async ({ app, view }) => {
  await view.open({ kernel: MINE });
  await expect(app.group("data")).toBeVisible();
  const edits = [
    () => view.editor().press("Enter"),
    () => app.field("Chip").fill("A100"),
    () => app.field("Block").fill("4"),
    () => app.field("Shape").fill("8"),
  ];
  for (const edit of edits) {
    await view.run();
    await view.cells("data").first().click();
    await expect(view.marked("step")).toHaveCount(1);
    await edit();
    await expect(view.bar).toContainText("The results are out of date.");
    await expect(view.editor().locator(".marked")).toHaveCount(0);
    await expect(view.region("What made it")).toHaveCount(0);
    for (const panel of ["Report", "Outputs"]) {
      await expect(view.region(panel).locator("> [inert]")).toHaveCSS("opacity", /^0\./);
    }
  }
});

test("one kernel's arguments are not passed to another", async ({ app, view }) => {
  await view.open();
  await expect(app.field("First, step")).toBeVisible();
  await view.paste(MINE.replace(".param .u64 data", "$&, .param .f32 scale"));
  await expect(app.field("Given", app.group("data"))).toHaveValue("zeros");
  await view.expectRefusal(/^scale: give it a number/);
});
