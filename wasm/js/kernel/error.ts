// The binding looks for it beside itself.

export { GpufloatError } from "../error.js";
