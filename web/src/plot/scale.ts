// The plot's vertical axis, which has four steps.

import { figure } from "../parts/figures";

/** With errors beyond a few ulps, the first step reaches 1 ulp and the others are logarithmic. */
export function scaleReaching(worst: number) {
  if (worst <= 16) {
    const top = 2 ** Math.ceil(Math.log2(Math.max(worst, 0.5)));
    return { level: (ulps: number) => ulps / top, label: (part: number) => figure(top * part) };
  }
  const doublings = Math.ceil(Math.log2(worst) / 3);
  return {
    level: (ulps: number) => (ulps <= 1 ? ulps : 1 + Math.log2(ulps) / doublings) / 4,
    label: (part: number) => (part <= 0.25 ? `${4 * part}` : `2^${(4 * part - 1) * doublings}`),
  };
}
