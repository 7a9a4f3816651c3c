import { Inbox, RefreshCw } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { useApp } from "../core/app";
import { hasStatus } from "../core/failure";
import { useBanner, useLoad, useTitle } from "../core/hooks";
import { useInView } from "../core/in-view";
import type { Watch } from "../core/live";
import type { Pager, ServedPage } from "../core/pager";
import { type ListName, type ListRoute, link } from "../core/route";
import type { Item } from "../core/types";
import { ServedChip } from "../parts/labels";
import { lazy } from "../parts/lazy";
import { Notice, Pending, SignInNotice, Skeleton } from "../parts/notice";
import { AuthorCard, HiddenAuthor } from "./author";
import { Card } from "./card";
import { useLiveCounts } from "./live-counts";
import { NewPosts } from "./new-posts";
import { Rail } from "./rail";
import { publicFeed, source, useList } from "./use-list";

/** A page that new posts have been added to may be longer than one request can count. */
const mostWatched = 100;

const SpacePage = lazy(async () => (await import("../spaces/space")).SpacePage);

/** What tells of a list's new posts, if it has the newest first. */
function topicOf({ list, subject, part }: ListRoute): Watch | undefined {
  if (list === "latest") return "feed";
  if (list === "following") return list;
  return list === "tag" || (list === "space" && !part) ? `${list}:${subject}` : undefined;
}

export function List({ route }: { route: ListRoute }): VNode {
  const { t, viewer } = useApp();
  const { list, subject } = route;
  if (!viewer && source(route)[0] !== publicFeed) return <SignInNotice />;
  if (list === "author") return <AuthorPage route={route} />;
  if (list === "space") return <SpacePage route={route} />;
  return (
    <Feed route={route} title={list === "tag" ? `#${subject}` : t.lists[list]}>
      {(list === "mine" || list === "drafts") && (
        <div class="segments">
          <a href={link("mine")} aria-current={list === "mine"}>
            {t.published}
          </a>
          <a href={link("drafts")} aria-current={list === "drafts"}>
            {t.lists.drafts}
          </a>
        </div>
      )}
    </Feed>
  );
}

function AuthorPage({ route }: { route: ListRoute }): VNode {
  const { api, store } = useApp();
  const userId = route.subject;
  const user = useLoad(() => api.get("users/{userId}", { path: { userId } }), store.made.follow.value);
  const hidden = hasStatus(user.error, 404) || hasStatus(user.error, 401);
  useBanner(hidden ? undefined : user);
  if (hasStatus(user.error, 404)) return <HiddenAuthor id={userId} user={user} />;
  if (hidden) return <Pending of={user} />;
  return (
    <Feed route={route} title={user.value?.nickname ?? "…"} onRefresh={user.reload}>
      {(refresh) => <AuthorCard id={userId} user={user.value} onChange={refresh} />}
    </Feed>
  );
}

interface FeedProps {
  route: ListRoute;
  title: string;
  onRefresh?: () => void;
  /** What stands between the heading and the posts, or what makes that, given a way to read the page again. */
  children: ComponentChildren | ((refresh: () => void) => VNode);
}

/** A list of posts with endless scroll. */
export function Feed({ route, title, onRefresh, children }: FeedProps): VNode {
  const { t } = useApp();
  const { list } = route;
  const { pager, status, refresh } = useList(route);
  const pages = pager.pages.value;
  const [first] = pages;
  const topic = topicOf(route);
  useTitle(title);
  useListKeys();
  if (!first && hasStatus(status.error, 401)) return <Pending of={status} />;

  const refreshAll = (): void => {
    refresh();
    onRefresh?.();
  };
  return (
    <div class="with-rail">
      <div class="list">
        <div class="heading">
          <h1 dir="auto">{title}</h1>
          <ServedChip served={first?.served} />
          <button
            type="button"
            class="button quiet icon"
            name="refresh"
            title={t.refresh}
            aria-busy={status.loading}
            onClick={refreshAll}
          >
            <RefreshCw />
          </button>
        </div>
        {typeof children === "function" ? children(refreshAll) : children}
        {first?.headCursor && topic && <NewPosts pager={pager} since={first.headCursor} topic={topic} />}
        {pages.map((page) => (
          <Cards key={page.number} page={page} list={list} />
        ))}
        {!first ? (
          <Pending of={status} />
        ) : first.items.length === 0 && pager.ended ? (
          <Notice icon={Inbox} title={t.empty} hint={t.emptyHints[list]} />
        ) : (
          <Tail pager={pager} />
        )}
      </div>
      <Rail page={first} onReadAgain={refreshAll} />
    </div>
  );
}

function Cards({ page, list }: { page: ServedPage<Item>; list: ListName }): VNode {
  const { t } = useApp();
  // The same elements each time, so that a long list isn't drawn again for each page that it gains.
  const cards = useMemo(() => page.items.map((item) => <Card key={item.id} item={item} list={list} />), [page]);
  const [section, inView] = useInView<HTMLElement>();
  useLiveCounts(inView && list !== "drafts" ? page.items.slice(0, mostWatched) : []);
  return (
    <section ref={section} class="page">
      {page.number > 1 && (
        <div class="page-break">
          {t.page(page.number)}
          <ServedChip served={page.served} />
        </div>
      )}
      {cards}
    </section>
  );
}

/** The end of the list, which loads the next page well before it scrolls into view. */
function Tail({ pager }: { pager: Pager<Item> }): VNode {
  const { t } = useApp();
  const tail = useRef<HTMLDivElement>(null);
  const error = pager.error.value;
  const pages = pager.pages.value;
  useEffect(() => {
    if (error || !tail.current) return;
    const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && pager.more(), {
      rootMargin: "1500px",
    });
    observer.observe(tail.current);
    return () => observer.disconnect();
  }, [pager, pages, error]);

  return <div ref={tail}>{pager.ended ? <p class="end">{t.end}</p> : <Skeleton key={pages.length} />}</div>;
}

/** J and K move the focus from post to post. */
function useListKeys(): void {
  useEffect(() => {
    const move = (event: KeyboardEvent): void => {
      const step = { j: 1, k: -1 }[event.key];
      const target = event.target as Element;
      if (!step || event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
      const cards = [...document.querySelectorAll(".card")];
      const focused = target.closest(".card");
      const next = focused
        ? cards[cards.indexOf(focused) + step]
        : cards.find((card) => card.getBoundingClientRect().top >= 0);
      next?.querySelector<HTMLElement>("h2 a")?.focus({ preventScroll: true });
      next?.scrollIntoView({ block: "nearest" });
    };
    document.addEventListener("keydown", move);
    return () => document.removeEventListener("keydown", move);
  }, []);
}
