import { loader } from "../loader.js";
import * as binding from "./binding.js";

const own = loader("gpufloat/kernel", binding);

/** As the `init` of `gpufloat`, for the module of `gpufloat/kernel`. Neither needs the other. */
export const init = own.init;

/** @internal */
export const { initFromBytes, loaded } = own;
