import { useEffect, useRef, useState } from "preact/hooks";

export interface Loaded<T> {
  value?: T;
  error?: unknown;
  /** Loads again, and keeps the present value on show meanwhile. */
  reload: () => void;
}

/** Loads a value, anew when the key changes. A late answer to an earlier load is dropped. */
export function useLoad<T>(load: () => Promise<T>, key = ""): Loaded<T> {
  const [state, setState] = useState<{ value?: T; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    let current = true;
    load().then(
      (value) => current && setState({ value }),
      (error) => current && setState({ error }),
    );
    return () => {
      current = false;
    };
  }, [key, attempt]);
  return { ...state, reload: () => setAttempt((count) => count + 1) };
}

/** Runs a task now and then again and again while the tab is visible, never two at once. The task must not throw. */
export function usePoll(task: () => Promise<void>, millis: number): void {
  const latest = useRef(task);
  latest.current = task;
  useEffect(() => {
    let running = false;
    const run = async (): Promise<void> => {
      if (running || document.hidden) return;
      running = true;
      await latest.current();
      running = false;
    };
    const timer = setInterval(run, millis);
    document.addEventListener("visibilitychange", run);
    run();
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", run);
    };
  }, [millis]);
}

export function useTitle(title: string | null | undefined): void {
  useEffect(() => {
    if (title) document.title = `${title} · tierfeed`;
  }, [title]);
}
