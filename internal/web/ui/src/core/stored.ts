import { type Signal, signal } from "@preact/signals";

/** A signal whose value outlives the page. Where storage is blocked or full, it lasts as long as the page. */
export function stored<T>(
  name: string,
  initial: T,
  area: "localStorage" | "sessionStorage" = "localStorage",
): Signal<T> {
  const key = `tierfeed.${name}`;
  const state = signal(initial);
  try {
    state.value = JSON.parse(window[area].getItem(key) ?? "null") ?? initial;
  } catch {}
  state.subscribe((value) => {
    try {
      if (value === initial) window[area].removeItem(key);
      else window[area].setItem(key, JSON.stringify(value));
    } catch {}
  });
  if (area === "localStorage") {
    // Signing out in one tab signs the same person out of the others.
    addEventListener("storage", (event) => {
      if (event.key === key && !event.newValue && event.oldValue === JSON.stringify(state.value)) state.value = initial;
    });
  }
  return state;
}
