import { Bookmark, Heart, type LucideIcon, SmilePlus, ThumbsDown } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import type { Reactable } from "../core/reactions";

/** Of a site with more kinds than this, those that nobody has chosen wait behind a button. */
const kindsInView = 2;

const icons = new Map<string, LucideIcon>([
  ["like", Heart],
  ["fav", Bookmark],
  ["down", ThumbsDown],
]);

export function ReactionButton({ subject, kind }: { subject: Reactable; kind: string }): VNode {
  const app = useApp();
  const { reactions } = app.store;
  const { on, count, saving } = reactions.get(subject, kind);
  const Icon = icons.get(kind);
  const known = kind === "like" || kind === "fav" || kind === "down";
  const name = known ? app.t[kind] : kind;
  return (
    <button
      type="button"
      class={kind === "like" || kind === "fav" ? `reaction ${kind}` : "reaction other"}
      title={name}
      aria-label={`${name} ${count}`}
      aria-pressed={on}
      aria-busy={saving}
      onClick={() => app.choose({ kind, subject: reactions.snapshot(subject), on: !on })}
    >
      {Icon ? <Icon /> : <bdi>{kind}</bdi>}
      {app.format.compact(count)}
    </button>
  );
}

/** Like, and the kinds that the site adds. */
export function SiteReactions({ subject }: { subject: Reactable }): VNode {
  const { t, store } = useApp();
  const [open, setOpen] = useState(false);
  const kinds = Object.keys(subject.reactions ?? {}).filter((kind) => kind !== "like");
  const all = open || kinds.length <= kindsInView;
  const shown = kinds.filter((kind) => all || store.reactions.get(subject, kind).count > 0);
  return (
    <>
      {["like", ...shown].map((kind) => (
        <ReactionButton key={kind} subject={subject} kind={kind} />
      ))}
      {(open || shown.length < kinds.length) && (
        <button
          type="button"
          class="reaction"
          name="react"
          title={t.moreReactions}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          <SmilePlus />
        </button>
      )}
    </>
  );
}
