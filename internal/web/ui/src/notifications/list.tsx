import type { ItemOf } from "@tierfeed/client";
import { EyeOff } from "lucide-preact";
import { Fragment, type VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useApp } from "../core/app";
import { useBanner, useLive, useLoad } from "../core/hooks";
import { useInView } from "../core/in-view";
import { link, postLink } from "../core/route";
import { useRows } from "../core/rows";
import { notificationText } from "../i18n/notifications";
import { Avatar } from "../parts/images";
import { Time } from "../parts/labels";
import { RowList, RowsHeading } from "../parts/rows";
import { withPlainMentions } from "../thread/mentions";

type Notification = ItemOf<"notifications">;

export function Notifications(): VNode {
  const app = useApp();
  const text = notificationText(app);
  const rows = useRows({ read: (query) => app.api.get("notifications", { query }), idOf: (entry) => entry.id });
  useLive(["notifications"], (event) => {
    if (event.type === "reset" || (event.type === "unread" && event.data.count > 0)) rows.refresh();
  });

  // What was unread stays marked for this visit, though the server already counts it as read.
  const fresh = useMemo(() => new Set<string>(), []);
  for (const { id, item } of rows.value?.rows ?? []) if (item.unread) fresh.add(id);

  // What arrives above the window, or in a hidden tab, has not been shown.
  const [top, topInView] = useInView<HTMLDivElement>();
  const page = rows.value?.firstPage;
  const shown = useTabVisible() && topInView && page?.items.some((entry) => entry.unread);
  // One that arrives as another is marked leaves the count as it was, so the stream says nothing of it.
  useMarkRead(shown && page ? page.headCursor : null, rows.refresh);

  return (
    <div class="column notifications">
      <div ref={top}>
        <RowsHeading title={text.title} of={rows} />
      </div>
      <RowList of={rows} empty={text.empty}>
        {rows.value?.rows.map(({ id, item }) => (
          <Entry key={id} entry={item} unread={fresh.has(id)} />
        ))}
      </RowList>
    </div>
  );
}

function useTabVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = (): void => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  return visible;
}

/** Marks as read all up to the last cursor that it was given, and has the bell count again. */
function useMarkRead(cursor: string | null, onMarked: () => void): void {
  const { api, store } = useApp();
  const last = useRef(cursor);
  last.current = cursor ?? last.current;
  const upTo = last.current;
  const marked = useLoad(async () => {
    if (upTo === null) return;
    await api.post("notifications/read", { body: { upTo }, keepalive: true });
    store.unread.value = undefined;
    onMarked();
  }, upTo);
  useBanner(marked);
}

function addressOf({ kind, postId, commentId }: Notification): string {
  if (postId !== null) return postLink(postId, commentId);
  return link("people", kind === "follow_request" ? "requests" : "followers");
}

function Entry({ entry, unread }: { entry: Notification; unread: boolean }): VNode {
  const app = useApp();
  const text = notificationText(app);
  const { kind, actors, commentId, title, excerpt } = entry;
  const [first] = actors;
  const others = entry.actorCount - actors.length;
  const deed = commentId && (kind === "reaction" || kind === "takedown") ? text.commentDeeds[kind] : text.deeds[kind];
  return (
    <article class={unread ? "panel notification unread" : "panel notification"} data-id={entry.id}>
      {first ? (
        <Avatar id={first.id} name={first.nickname} url={first.avatar} />
      ) : (
        <span class="avatar official">
          <EyeOff />
        </span>
      )}
      <div>
        <h2>
          <a href={addressOf(entry)}>
            {actors.map((actor, index) => (
              <Fragment key={actor.id}>
                {index > 0 && text.between}
                <bdi>{actor.nickname}</bdi>
              </Fragment>
            ))}
            {others > 0 && text.others(others, app.format.count(others))}
            {deed}
          </a>
        </h2>
        {title && (
          <p class="subject" dir="auto">
            {title}
          </p>
        )}
        {excerpt && (
          <p class="muted">
            {kind === "takedown" && text.reason}
            <bdi>{withPlainMentions(excerpt)}</bdi>
          </p>
        )}
        <small>
          <Time value={entry.time} />
        </small>
      </div>
      {unread && <span class="badge">{text.unread}</span>}
    </article>
  );
}
