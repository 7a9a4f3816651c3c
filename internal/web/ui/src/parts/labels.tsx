import { LayoutGrid } from "lucide-preact";
import type { VNode } from "preact";
import { useApp } from "../core/app";
import { link } from "../core/route";
import type { Detail, Served } from "../core/types";

export function ServedChip({ served }: { served: Served | null | undefined }): VNode | null {
  const { t, format } = useApp();
  if (!served) return null;
  return (
    <span class={`served ${served.tier}`} title={t.servedHint}>
      <b>{t.tiers[served.tier]}</b> {format.millis(served.millis)}
    </span>
  );
}

export function Time({ value }: { value: string | null }): VNode | null {
  const { format } = useApp();
  if (!value) return null;
  return (
    <time dateTime={value} title={format.exactly(value)}>
      {format.ago(value)}
    </time>
  );
}

export function Tags({ tags }: { tags: string[] }): VNode {
  return (
    <div class="tags">
      {tags.map((tag) => (
        <a key={tag} href={link("tag", tag)} dir="auto">
          {tag}
        </a>
      ))}
    </div>
  );
}

/** What sets a post apart from an ordinary public one. */
export function Badges(
  post: Partial<Pick<Detail, "isTop" | "visible" | "status" | "locked" | "takedownReason">>,
): VNode {
  const { t } = useApp();
  const { isTop, visible, status, locked } = post;
  const suspended = status === "taken_down" && post.takedownReason === undefined;
  return (
    <>
      {isTop && <span class="badge">{t.pinned}</span>}
      {locked && <span class="badge">{t.locked}</span>}
      {visible && visible !== "public" && <span class="badge">{t.visibilities[visible]}</span>}
      {status && status !== "published" && (
        <span class={`badge ${status}`}>{suspended ? t.authorSuspended : t.statuses[status]}</span>
      )}
    </>
  );
}

export function SpaceLink({ id }: { id: string | null }): VNode | null {
  const { store } = useApp();
  if (!id) return null;
  return (
    <a class="space-link" href={link("space", id)}>
      <LayoutGrid />
      <bdi>{store.spaces.nameOf(id)}</bdi>
    </a>
  );
}

export function Edited({ time }: { time: string | null }): VNode | null {
  const { t, format } = useApp();
  if (!time) return null;
  return (
    <time class="edited" dateTime={time} title={format.exactly(time)}>
      {t.edited(format.ago(time))}
    </time>
  );
}
