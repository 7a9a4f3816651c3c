import { Check, Clock, Pencil, Plus, Shield } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import { type Loaded, useBanner, useLoad } from "../core/hooks";
import { link } from "../core/route";
import type { User } from "../core/types";
import { authorText } from "../i18n/author";
import { Dialog } from "../parts/dialog";
import { Avatar } from "../parts/images";
import { lazy } from "../parts/lazy";
import { Pending } from "../parts/notice";
import { singleClick } from "../parts/single-click";

const SuspendAuthor = lazy(async () => (await import("../moderation/author")).SuspendAuthor);
const SuspendedAuthor = lazy(async () => (await import("../moderation/author")).SuspendedAuthor);

const counters = ["posts", "followers", "followings", "likedPosts"] as const;

interface AuthorProps {
  id: string;
  user: User | undefined;
  /** Called when a block or a suspension may have changed what the page holds. */
  onChange: () => void;
}

/** The top of an author's page. It keeps its shape while the user loads. */
export function AuthorCard({ id, user, onChange }: AuthorProps): VNode {
  const app = useApp();
  const text = authorText(app);
  const name = user?.nickname ?? id;
  return (
    <div class="panel author">
      <Avatar id={id} name={user?.nickname ?? ""} url={user?.avatar ?? null} />
      <Counters user={user} />
      {user?.bio && (
        <p class="bio" dir="auto">
          {user.bio}
        </p>
      )}
      {app.viewer?.id === id ? (
        <div class="author-actions">
          <a class="button small" href={link("profile")}>
            <Pencil />
            {text.editProfile}
          </a>
          <a class="button small" href={link("people")}>
            <Shield />
            {text.people}
          </a>
        </div>
      ) : (
        <div class="author-actions">
          <Follow userId={id} byRequest={user?.approveFollows} />
          {app.viewer && <Block userId={id} name={name} onChange={onChange} />}
          {app.isModerator && <SuspendAuthor id={id} name={name} onChange={onChange} />}
        </div>
      )}
    </div>
  );
}

export function Counters({ user }: { user: Pick<User, (typeof counters)[number]> | undefined }): VNode {
  const { t, format } = useApp();
  return (
    <dl class="counters">
      {user &&
        counters.map((counter) => (
          <div key={counter}>
            <dt>{t.counters[counter]}</dt>
            <dd>{format.compact(user[counter])}</dd>
          </div>
        ))}
    </dl>
  );
}

/** Stands for a user who has no page. */
export function HiddenAuthor({ id, user }: { id: string; user: Loaded<unknown> }): VNode {
  return useApp().isModerator ? <SuspendedAuthor id={id} user={user} /> : <Pending of={user} />;
}

/** `byRequest` says what to show until the server has said whether a follow is only a request. */
export function Follow({ userId, byRequest }: { userId: string; byRequest?: boolean }): VNode | null {
  const app = useApp();
  const { t, viewer, store } = app;
  const text = authorText(app);
  const self = viewer?.id === userId;
  useBanner(useLoad(async () => viewer && !self && store.follows.load(userId), store.made.follow.value));
  if (self) return null;

  const { on, requested, blocking, saving } = viewer ? store.follows.get(userId) : { on: false, saving: false };
  if (blocking) return <small class="blocked">{text.blocked}</small>;
  const waiting = on && (requested ?? byRequest);
  return (
    <button
      type="button"
      class={on === false ? "button small primary" : "button small"}
      name="follow"
      title={waiting ? text.withdraw : undefined}
      aria-pressed={on}
      aria-busy={saving || on === undefined || (on && requested === undefined)}
      onClick={() => app.choose({ kind: "follow", userId, on: !on })}
    >
      {waiting ? <Clock /> : on ? <Check /> : <Plus />}
      {waiting ? text.requested : on ? t.followed : t.follow}
    </button>
  );
}

function Block({ userId, name, onChange }: { userId: string; name: string; onChange: () => void }): VNode {
  const app = useApp();
  const text = authorText(app);
  const [asking, setAsking] = useState(false);
  const [sending, setSending] = useState(false);
  const { blocking } = app.store.follows.get(userId);
  const set = async (on: boolean): Promise<void> => {
    setSending(true);
    try {
      await app.store.follows.block(userId, on);
    } finally {
      // Even a call that fails may have changed it. The count of follows has the relation read again.
      app.revision.value++;
      app.store.made.follow.value++;
      setSending(false);
      onChange();
    }
  };
  const busy = sending || blocking === undefined;
  return (
    <div class="act" onClickCapture={singleClick}>
      <button
        type="button"
        class={blocking ? "button small" : "button small quiet"}
        name={blocking ? "unblock" : "block"}
        aria-busy={busy}
        onClick={() => busy || (blocking ? app.act(() => set(false)) : setAsking(true))}
      >
        {blocking ? text.unblock : text.block}
      </button>
      {asking && (
        <Dialog
          title={text.blockTitle(name)}
          action={text.block}
          danger
          onSubmit={() => set(true)}
          onClose={() => setAsking(false)}
        >
          <p class="muted">{text.blockHint}</p>
        </Dialog>
      )}
    </div>
  );
}
