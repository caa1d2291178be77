import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** A ref, and the width in pixels of the element that it is given to. */
export function useWidth<T extends Element>() {
  const ref = useRef<T>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(ref.current?.clientWidth ?? 0);
    measure();
    addEventListener("resize", measure);
    return () => removeEventListener("resize", measure);
  }, []);
  return [ref, width] as const;
}
