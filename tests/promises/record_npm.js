// Prints the declarations of a built package as one module, which exports what its index does.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.argv[2];
const read = (name) => readFileSync(join(folder, name), "utf8");
const index = read("index.d.ts");
const isExported = (name, file) =>
  index.includes(`* from "./${file.replace(".d.ts", ".js")}"`) ||
  new RegExp(`\\b${name}\\b[^;]*from`).test(index);

console.log("// Made by tests/promises/record.\nexport {};");
for (const file of readdirSync(folder).sort()) {
  if (["index.d.ts", "node.d.ts"].includes(file)) continue;
  const text = read(file)
    // A private field would make a class unlike any other.
    .replace(/^(import .*|export \{\};| *#private;)\n/gm, "")
    .replace(/^export ((?:declare )?\w+ (\w+))/gm, (all, rest, name) =>
      isExported(name, file) ? all : rest,
    );
  process.stdout.write(text.replace(/\n +/g, " ").replace(/;\n\}/g, "; }"));
}
