import { defineConfig } from "@playwright/test";

const PORT = Number(process.env.PORT ?? 4183);

export default defineConfig({
  testDir: "tests",
  snapshotPathTemplate: "tests/copied/{arg}{ext}",
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 20_000 },
  webServer: { command: `vite preview --port ${PORT} --strictPort`, port: PORT },
  use: {
    viewport: { width: 1360, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      args: ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"],
    },
  },
});
