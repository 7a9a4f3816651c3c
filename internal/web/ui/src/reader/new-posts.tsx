import { ArrowUp } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useApp } from "../core/app";
import { usePoll } from "../core/hooks";
import type { Pager } from "../core/pager";
import type { Item, Page } from "../core/types";

const pollMillis = 5000;
/** Above this scroll position, posts that are added to a list's top are in view. */
const nearTop = 160;

/** Offers the posts that are newer than a list. They are added above it, and a reader who is further down stays there. */
export function NewPosts({ pager, since }: { pager: Pager<Item>; since: string }): VNode {
  const { t, visits } = useApp();
  const [found, setFound] = useState<{ since: string; page: Page<Item> }>();
  const [addedAbove, setAddedAbove] = useState(false);
  const newer = found?.since === since && found.page.items.length > 0 ? found.page : undefined;

  const look = async (): Promise<void> => {
    // A failed look changes nothing, and the next one follows soon.
    const [page] = await pager.read({ since }).catch(() => []);
    if (page) setFound({ since, page });
  };
  usePoll(look, pollMillis);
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
