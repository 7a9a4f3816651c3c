import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { type App, useApp } from "../core/app";
import { hasStatus } from "../core/failure";
import { type Loaded, useBanner, usePlace, useRetry } from "../core/hooks";
import { type PagedRoute, Pager, type Query } from "../core/pager";
import { reaches } from "../core/place";
import type { ListName, ListRoute } from "../core/route";
import type { Item } from "../core/types";

export const publicFeed = "knowposts/feed";

interface KeptList {
  pager: Pager<Item>;
  /** How many of the viewer's own changes bore on the list when it was last read from its top. */
  changes?: number;
}

export function source({ list, subject, part }: ListRoute): [path: PagedRoute, query: Query] {
  switch (list) {
    case "latest":
      return [publicFeed, {}];
    case "hot":
    case "active":
      return [publicFeed, { sort: list }];
    case "space":
      return [publicFeed, { space: subject, sort: part }];
    case "tag":
    case "author":
      return [publicFeed, { [list]: subject }];
    case "drafts":
      return ["knowposts/mine", { status: "draft" }];
    default:
      return [`knowposts/${list}`, {}];
  }
}

/** How many of the viewer's own changes may have added posts to a list, or taken some out. */
function changesTo(list: ListName, { revision, store }: App): number {
  const favs = list === "favorites" ? store.made.fav.value : 0;
  const follows = list === "following" || list === "author" ? store.made.follow.value : 0;
  return revision.value + favs + follows;
}

/**
 * The list of the present history entry, at the reader's place. One that is still in memory shows at once, and is read
 * again if the viewer has since changed what belongs in it. A change made in the list itself leaves its card there, so
 * that a slip can be undone.
 */
export function useList(route: ListRoute): { pager: Pager<Item>; status: Loaded<unknown>; refresh: () => void } {
  const app = useApp();
  const { api, store, visits } = app;
  const [path, query] = source(route);
  const kept = useMemo(
    () =>
      store.keep<KeptList>(visits.current.peek().key, () => ({
        pager: new Pager(api, path, { query }, () => visits.remember()),
      })),
    [],
  );
  const { pager } = kept;
  const [first] = pager.pages.value;
  usePlace(first);

  const refresh = (): void => {
    visits.remember();
    const { place } = visits;
    kept.changes = changesTo(route.list, app);
    pager.restart((items) => reaches(place, items));
  };
  useLayoutEffect(() => {
    let shown = true;
    const catchUp = (): unknown => shown && kept.changes !== changesTo(route.list, app) && refresh();
    catchUp();
    store.settled().then(catchUp);
    return () => {
      shown = false;
    };
  }, []);

  const error = pager.error.value;
  // The hot feed's cursors expire, and then only a new walk goes on.
  const expired = first !== undefined && hasStatus(error, 400);
  useEffect(() => void (expired && refresh()), [expired]);

  const status = { error, loading: pager.loading.value, reload: expired ? refresh : () => pager.retry() };
  useRetry(status);
  useBanner(first && !(expired && status.loading) ? status : undefined);
  return { pager, status, refresh };
}
