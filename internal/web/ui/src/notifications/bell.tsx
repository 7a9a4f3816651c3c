import { Bell as BellIcon } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { useApp } from "../core/app";
import { useLive, useLoad } from "../core/hooks";
import { link } from "../core/route";

const words = {
  en: (count: string) => (count ? `Notifications, ${count} unread` : "Notifications"),
  zh: (count: string) => (count ? `通知，${count} 条未读` : "通知"),
};

/** The link to the notifications, with the number of unread ones. */
export function Bell(): VNode {
  const app = useApp();
  const { api, store } = app;
  const latest = useRef<object | null>(null);
  // A failure is retried in silence: the view has its own way to tell of an outage.
  const loaded = useLoad(async () => {
    const turn = {};
    latest.current = turn;
    const { count } = await api.get("notifications/unread");
    // An event that came meanwhile is followed by another for any later change.
    if (latest.current === turn) store.unread.value = count;
  }, store);
  useLive(["notifications"], (event) => {
    if (event.type === "reset") loaded.refresh();
    if (event.type !== "unread") return;
    latest.current = null;
    store.unread.value = event.data.count;
  });
  // The list makes the count unknown when it marks something read, since no event comes while the stream is down.
  const unknown = store.unread.value === undefined;
  useEffect(() => void (unknown && !loaded.loading && loaded.reload()), [unknown]);

  const count = store.unread.value ?? 0;
  const shown = count > 99 ? "99+" : count > 0 ? String(count) : "";
  const label = app.words(words)(shown);
  return (
    <a
      class="button quiet icon bell"
      href={link("notifications")}
      title={label}
      aria-label={label}
      aria-current={app.route.value.view === "notifications" ? "page" : undefined}
    >
      <BellIcon />
      {shown && <span class="unread-count">{shown}</span>}
    </a>
  );
}
