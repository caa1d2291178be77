// The visitor's card, through WebGPU.

import type { Card, Job } from "gpufloat";

export const hasWebGpu = () => "gpu" in navigator;

const LOST =
  "The browser lost its hold on the card, as it does when a driver restarts or a laptop changes cards. Run again, or reload the page.";

/** Opens the card for the length of `work`, whose jobs fail once `signal` is aborted. */
export async function withCard<T>(
  signal: AbortSignal,
  work: (card: Card) => Promise<T>,
): Promise<T> {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("This browser has WebGPU, but offers no card through it.");
  const device = await adapter.requestDevice();
  const { vendor, architecture, description } = adapter.info;
  const name = description || `${vendor} ${architecture}`.trim() || "an unnamed card";
  signal.addEventListener("abort", () => device.destroy());
  try {
    signal.throwIfAborted();
    return await work({ name, driver: "WebGPU", run: (job) => run(device, job) });
  } catch (error) {
    // A lost device goes on taking calls. Only waiting for its results fails, and in these ways.
    const isLost =
      error instanceof DOMException && ["AbortError", "OperationError"].includes(error.name);
    throw isLost ? new Error(LOST) : error;
  } finally {
    device.destroy();
  }
}

async function run(
  device: GPUDevice,
  { shader, input, length, workgroups }: Job,
): Promise<Uint32Array> {
  // Otherwise a failed dispatch would leave zeros, which would pass for results.
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code: shader });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const size = length * Uint32Array.BYTES_PER_ELEMENT;
  const operands = device.createBuffer({ size: input.byteLength, usage: STORAGE | COPY_DST });
  const results = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
  const readable = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  device.queue.writeBuffer(operands, 0, input);

  const entries = [operands, results].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(workgroups);
  pass.end();
  encoder.copyBufferToBuffer(results, 0, readable, 0, size);
  device.queue.submit([encoder.finish()]);

  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  await readable.mapAsync(GPUMapMode.READ);
  return new Uint32Array(readable.getMappedRange());
}
