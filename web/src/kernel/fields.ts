// This view's part of the State. A first visit loads it, so it imports nothing.

export const KERNEL_CHOICES = {
  against: ["nothing", "chip", "kernel"],
  births: ["on", "off"],
  kernelContract: ["on", "off"],
  otherContract: ["on", "off"],
} as const;

type Chosen = { [Field in keyof typeof KERNEL_CHOICES]: (typeof KERNEL_CHOICES)[Field][number] };

/** Those that begin with `other` are the second side's. */
const TEXTS = {
  kernel: "",
  kernelEntry: "",
  kernelChip: "",
  kernelMode: "",
  grid: "1",
  block: "32",
  shared: "",
  order: "",
  otherKernel: "",
  otherEntry: "",
  otherChip: "",
  otherMode: "",
  otherGrid: "",
  otherBlock: "",
  otherShared: "",
  otherOrder: "",
  maxSteps: "",
};

export type KernelFields = Chosen & typeof TEXTS & { arguments: string[] };

export const BLANK_KERNEL: KernelFields = {
  ...TEXTS,
  against: "nothing",
  births: "on",
  kernelContract: "on",
  otherContract: "on",
  arguments: [],
};
