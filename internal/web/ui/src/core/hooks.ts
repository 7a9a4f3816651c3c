import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useApp } from "./app";
import { isTransient } from "./failure";
import type { LiveEvent, Watch } from "./live";

const firstRetryMillis = 1000;
const longestRetryMillis = 10_000;
const refreshMillis = 1000;

export interface Loaded<T> {
  value?: T;
  error?: unknown;
  loading?: boolean;
  /** Loads again, and keeps the present value on show meanwhile. */
  reload: () => void;
}

/**
 * Loads a value, anew when the key changes. A late answer to an earlier load is dropped. Through an outage the last
 * value stays, and the load is tried again. `refresh` is for live events: it loads again unnoticed, after the load that
 * is under way, and at most once a second.
 */
export function useLoad<T>(load: () => Promise<T>, key: unknown = ""): Loaded<T> & { refresh: () => void } {
  const [state, setState] = useState<Omit<Loaded<T>, "reload">>({ loading: true });
  const [attempt, setAttempt] = useState(0);
  const [outdated, setOutdated] = useState(false);
  const latest = useRef({ began: 0, ended: false });
  useEffect(() => {
    const turn = { began: Date.now(), ended: false };
    latest.current = turn;
    const end = (next: Parameters<typeof setState>[0]): void => {
      if (turn.ended) return;
      turn.ended = true;
      setState(next);
    };
    load().then(
      (value) => end({ value }),
      (error) => end(({ value }) => ({ error, value: isTransient(error) ? value : undefined })),
    );
    return () => {
      turn.ended = true;
    };
  }, [key, attempt]);
  useEffect(() => {
    if (!outdated || !latest.current.ended) return;
    const again = (): void => {
      setOutdated(false);
      setAttempt((count) => count + 1);
    };
    const timer = setTimeout(again, Math.min(latest.current.began + refreshMillis - Date.now(), refreshMillis));
    return () => clearTimeout(timer);
  }, [outdated, state, attempt]);
  const reload = (): void => {
    setState((before) => ({ ...before, loading: true }));
    setAttempt((count) => count + 1);
  };
  useRetry({ ...state, reload });
  return { ...state, reload, refresh: () => setOutdated(true) };
}

/** After a failure that may pass, loads again at growing intervals, and at once when the network returns. */
export function useRetry({ error, loading, reload }: Loaded<unknown>): void {
  const failures = useRef(0);
  useEffect(() => {
    if (!error) failures.current = 0;
    if (loading || !isTransient(error)) return;
    const wait = Math.min(firstRetryMillis * 2 ** failures.current++, longestRetryMillis);
    const timer = setTimeout(reload, wait * (1 + Math.random() / 2));
    addEventListener("online", reload);
    return () => {
      clearTimeout(timer);
      removeEventListener("online", reload);
    };
  }, [error, loading]);
}

/** Shows a failure in the page's banner. It is for a load that has no room of its own to say so. */
export function useBanner(loaded: Loaded<unknown> | undefined): void {
  const { failedLoads } = useApp();
  useLayoutEffect(() => {
    if (!loaded?.error) return;
    failedLoads.value = [...failedLoads.value, loaded];
    return () => {
      failedLoads.value = failedLoads.value.filter((other) => other !== loaded);
    };
  }, [loaded?.error, loaded?.loading]);
}

/** Keeps the reader's place in a view. Pass what it shows, once it does; the place is found again when that changes. */
export function usePlace(content: unknown): void {
  const { visits } = useApp();
  useLayoutEffect(() => (content ? visits.show() : undefined), [content]);
}

/** Hears the live events about these topics while the view is on show. */
export function useLive(topics: Watch[], listener: (event: LiveEvent) => void): void {
  const { live } = useApp().store;
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    if (topics.length > 0) return live.watch(topics, (event) => latest.current(event));
  }, [live, JSON.stringify(topics)]);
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

/**
 * The properties of a button that changes a post. It is busy until the post has been loaded again, which is done after a
 * failure too, since the change may have been made.
 */
export function usePostChange(
  change: () => Promise<unknown>,
  post: Loaded<unknown>,
): { "aria-busy": boolean; onClick: () => void } {
  const app = useApp();
  const [sending, setSending] = useState(false);
  const busy = sending || post.loading === true;
  const run = async (): Promise<void> => {
    setSending(true);
    try {
      await change();
    } finally {
      app.revision.value++;
      setSending(false);
      post.reload();
    }
  };
  return { "aria-busy": busy, onClick: () => busy || app.act(run) };
}

/** Gives a function that runs the task at most once in the interval, and drops other calls. */
export function useThrottled(task: () => void, millis: number): () => void {
  const last = useRef(Number.NEGATIVE_INFINITY);
  return () => {
    if (Date.now() - last.current < millis) return;
    last.current = Date.now();
    task();
  };
}

export function useTitle(title: string | null | undefined): void {
  useLayoutEffect(() => {
    if (!title) return;
    document.title = `${title} · tierfeed`;
    // A private post's title must not stay in the tab after a sign-out.
    return () => {
      document.title = "tierfeed";
    };
  }, [title]);
}
