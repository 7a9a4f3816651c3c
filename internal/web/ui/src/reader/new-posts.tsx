import { ArrowUp } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useApp } from "../core/app";
import { useLive, useLoad } from "../core/hooks";
import type { Watch } from "../core/live";
import type { Pager } from "../core/pager";
import type { Item, Page } from "../core/types";

/** Above this scroll position, posts that are added to a list's top are in view. */
const nearTop = 160;

/** Offers the posts that are newer than a list. They are added above it, and a reader who is further down stays there. */
export function NewPosts({ pager, since, topic }: { pager: Pager<Item>; since: string; topic: Watch }): VNode {
  const { t, visits } = useApp();
  const [addedAbove, setAddedAbove] = useState(false);
  // A failed look changes nothing on show, and is tried again in silence.
  const { value: found, refresh } = useLoad(async () => ({ since, page: (await pager.read({ since }))[0] }), since);
  const newer = found?.since === since && found.page.items.length > 0 ? found.page : undefined;
  useLive([topic], ({ type }) => (type === "post" || type === "reset") && refresh());
  useEffect(() => {
    if (!addedAbove) return;
    const check = (): void => setAddedAbove(scrollY > nearTop);
    addEventListener("scroll", check, { passive: true });
    return () => removeEventListener("scroll", check);
  }, [addedAbove]);

  const add = (page: Page<Item>): void => {
    if (scrollY > nearTop) {
      pager.prepend(page);
      setAddedAbove(true);
    } else {
      scrollTo(0, 0);
      pager.restart();
    }
  };
  return (
    <div class="new-posts" aria-live="polite">
      {addedAbove ? (
        <button type="button" class="button accent" name="top" onClick={() => visits.startOver()}>
          <ArrowUp />
          {t.addedAbove}
        </button>
      ) : (
        newer && (
          <button type="button" class="button accent" onClick={() => add(newer)}>
            <ArrowUp />
            {t.newPosts(newer.items.length, newer.hasMore === true)}
          </button>
        )
      )}
    </div>
  );
}
