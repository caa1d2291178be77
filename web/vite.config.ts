import { defineConfig, type Plugin } from "vite";

// Only in a build, since the development server injects inline styles.
const noOutsideRequests: Plugin = {
  name: "no-outside-requests",
  apply: "build",
  transformIndexHtml: () => [
    {
      tag: "meta",
      attrs: {
        "http-equiv": "Content-Security-Policy",
        content:
          "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'; form-action 'none'",
      },
    },
  ],
};

export default defineConfig({
  base: "./",
  plugins: [noOutsideRequests],
  build: { assetsInlineLimit: 0, license: { fileName: "licences.md" } },
  server: { fs: { allow: [".", "../wasm/dist"] } },
  worker: { format: "es" },
});
