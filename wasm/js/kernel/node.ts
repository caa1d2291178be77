// As ../node.ts, for this module.

import { readFileSync } from "node:fs";
import { initFromBytes } from "./load.js";

initFromBytes(readFileSync(new URL("binding_bg.wasm", import.meta.url)));

export * from "./index.js";
