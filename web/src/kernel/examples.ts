// The view's own gallery. These kernels were written for it, and hold no vendor's code.

import saxpy from "./examples/saxpy.ptx?raw";
import softmax from "./examples/softmax.ptx?raw";
import softmaxForAmd from "./examples/softmax.s?raw";
import sum from "./examples/sum.ptx?raw";
import tile from "./examples/tile.ptx?raw";
import { BLANK_KERNEL, type KernelFields } from "./fields";
import { type Row, rowText } from "./rows";

export interface Example {
  title: string;
  story: string;
  fields: KernelFields;
}

/** Each is named as its parameter is. */
function given(...rows: (Partial<Row> & { name: string })[]): string[] {
  return rows.map((row, place) => rowText({ parameter: `${place}:${row.name}`, ...row }));
}

const ON_H100 = { ...BLANK_KERNEL, kernelChip: "H100" };

export const FIRST_EXAMPLE: Example = {
  title: "Where a NaN is born",
  story: "This softmax does not subtract its row's maximum, so the second row overflows.",
  fields: {
    ...ON_H100,
    kernel: softmax,
    grid: "2",
    arguments: given(
      { name: "x", fill: "ramp", shape: "2, 32", values: "-4, 1.5" },
      { name: "y", fill: "zeros", shape: "2, 32" },
    ),
  },
};

export const EXAMPLES: Example[] = [
  FIRST_EXAMPLE,
  {
    title: "PTX beside AMD's assembly",
    story: "The same softmax, step for step. Each vendor has its own approximate units.",
    fields: {
      ...ON_H100,
      against: "kernel",
      kernel: softmax,
      otherKernel: softmaxForAmd,
      otherChip: "MI300X",
      grid: "2",
      arguments: given(
        { name: "x", fill: "normal", shape: "2, 32", values: "0, 2" },
        { name: "y", fill: "zeros", shape: "2, 32" },
      ),
    },
  },
  {
    title: "Two tensor cores",
    story: "One instruction, but an A100 and an H100 align and cut its terms differently.",
    fields: {
      ...BLANK_KERNEL,
      against: "chip",
      kernel: tile,
      kernelChip: "A100",
      otherChip: "H100",
      arguments: given(
        { name: "a", fill: "normal", type: "f16", shape: "16, 16", values: "0, 1", seed: "1" },
        { name: "b", fill: "normal", type: "f16", shape: "8, 16", values: "0, 1", seed: "2" },
        { name: "c", fill: "zeros", shape: "16, 8" },
      ),
    },
  },
  {
    title: "Fused or not",
    story: "The PTX multiplies and then adds. ptxas fuses the two, unless it is told not to.",
    fields: {
      ...ON_H100,
      against: "chip",
      kernel: saxpy,
      otherChip: "H100",
      otherContract: "off",
      arguments: given(
        { name: "n", fill: "number", values: "32" },
        { name: "a", fill: "number", values: "0.1" },
        { name: "x", fill: "uniform", values: "-8, 8", seed: "1" },
        { name: "y", fill: "uniform", values: "-1, 1", seed: "2" },
      ),
    },
  },
  {
    title: "Atomics in another order",
    story: "A card does not fix the order of its atomics. Each seed is one that it might take.",
    fields: {
      ...ON_H100,
      against: "chip",
      kernel: sum,
      grid: "8",
      otherChip: "H100",
      otherOrder: "1",
      arguments: given(
        { name: "x", fill: "normal", values: "0, 1" },
        { name: "total", fill: "zeros", shape: "1" },
      ),
    },
  },
];
