import type { VNode } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { useApp } from "../core/app";
import { type Loaded, useBanner, useRetry } from "../core/hooks";
import { type PagedRoute, Pager, type Query } from "../core/pager";
import { Pending } from "./notice";

/** Walks a list, anew when the input changes. Put a More after its items. */
export function usePager<T>(route: PagedRoute, input: { path?: Record<string, string>; query?: Query } = {}): Pager<T> {
  const { api } = useApp();
  const pager = useMemo(() => new Pager<T>(api, route, input), [api, route, JSON.stringify(input)]);
  useLayoutEffect(() => void pager.restart(), [pager]);
  return pager;
}

/** The end of a list: a placeholder or a failure until its first page has come, and then a button for the next. */
export function More({ pager, label }: { pager: Pager<unknown>; label?: string }): VNode | null {
  const { t } = useApp();
  const started = pager.pages.value.length > 0;
  const status: Loaded<unknown> = {
    error: pager.error.value,
    loading: pager.loading.value,
    reload: () => pager.retry(),
  };
  useRetry(status);
  useBanner(started ? status : undefined);
  if (!started) return <Pending of={status} />;
  if (pager.ended) return null;
  return (
    <button type="button" class="button more" name="more" aria-busy={status.loading} onClick={() => pager.more()}>
      {label ?? t.more}
    </button>
  );
}
