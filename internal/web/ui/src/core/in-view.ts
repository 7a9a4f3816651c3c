import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

/** Whether an element is in the window, or within the margin of it. */
export function useInView<E extends Element>(margin = 0): [element: RefObject<E | null>, inView: boolean] {
  const element = useRef<E>(null);
  const [inView, setInView] = useState(false);
  useEffect(() => {
    if (!element.current) return;
    const observer = new IntersectionObserver((entries) => setInView(entries.at(-1)?.isIntersecting === true), {
      rootMargin: `${margin}px`,
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [margin]);
  return [element, inView];
}

/** Whether an element has come near the window, so that what only it shows is worth reading. */
export function useReached<E extends Element>(): [element: RefObject<E | null>, reached: boolean] {
  const [element, near] = useInView<E>(600);
  const reached = useRef(false);
  reached.current ||= near;
  return [element, reached.current];
}
