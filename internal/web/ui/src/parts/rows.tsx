import { ArrowUp, Inbox, RefreshCw } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useApp } from "../core/app";
import { useTitle } from "../core/hooks";
import { link } from "../core/route";
import type { Rows } from "../core/rows";
import type { Profile } from "../core/types";
import { Avatar } from "./images";
import { Notice, Pending } from "./notice";

const words = {
  en: { waiting: (count: number) => `${count} new` },
  zh: { waiting: (count: number) => `${count} 条新内容` },
};

/** A list's heading, with its Refresh button. */
export function RowsHeading({ title, note, of }: { title: string; note?: string; of: Rows }): VNode {
  const { t } = useApp();
  useTitle(title);
  return (
    <div class="heading">
      <h1>
        {title} {note && <small>{note}</small>}
      </h1>
      <button
        type="button"
        class="button quiet icon"
        name="refresh"
        title={t.refresh}
        aria-busy={of.behind}
        onClick={of.reset}
      >
        <RefreshCw />
      </button>
    </div>
  );
}

/** Links to the lists of one screen. */
export function Tabs({ tabs, here }: { tabs: [address: string, name: string][]; here: string }): VNode {
  return (
    <div class="segments tabs">
      {tabs.map(([address, name]) => (
        <a key={address} href={address} aria-current={address === here}>
          {name}
        </a>
      ))}
    </div>
  );
}

/** The rows of a list, each of which must have its id as data-id, with what stands above, below or instead of them. */
export function RowList({ of, empty, children }: { of: Rows; empty: string; children: ComponentChildren }): VNode {
  const app = useApp();
  if (!of.value) return <Pending of={of} />;
  const { rows, waiting, more } = of.value;
  if (rows.length === 0 && !more) return <Notice icon={Inbox} title={empty} />;
  const showWaiting = (): void => {
    scrollTo(0, 0);
    of.reset();
  };
  return (
    <>
      {waiting > 0 && (
        <div class="new-posts">
          <button type="button" class="button small accent" name="waiting" aria-busy={of.behind} onClick={showWaiting}>
            <ArrowUp />
            {app.words(words).waiting(waiting)}
          </button>
        </div>
      )}
      <section class={of.error || of.behind ? "page rows unconfirmed" : "page rows"}>{children}</section>
      {more && (
        <button type="button" class="button more" name="more" aria-busy={of.behind} onClick={of.showMore}>
          {app.t.more}
        </button>
      )}
    </>
  );
}

/** A user's avatar, name and id. Nicknames aren't unique, and an erased user has none. */
export function Person({ user, href }: { user: Pick<Profile, "id" | "nickname" | "avatar">; href?: string }): VNode {
  const name = user.nickname || user.id;
  return (
    <a class="person" href={href ?? link("author", user.id)}>
      <Avatar id={user.id} name={name} url={user.avatar} />
      <span>
        <bdi>{name}</bdi>
        {name !== user.id && <small>{user.id}</small>}
      </span>
    </a>
  );
}
