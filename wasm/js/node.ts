// Node cannot fetch a file, but it can read one at once.

import { readFileSync } from "node:fs";
import { initFromBytes } from "./load.js";

initFromBytes(readFileSync(new URL("binding_bg.wasm", import.meta.url)));

export * from "./index.js";
