import { signal } from "@preact/signals";
import type { Comment, NewComment } from "@tierfeed/client";
import { storageName } from "../core/site";

const prefix = `${storageName}.comment.`;

/** Which box a text is typed in. */
export interface Slot {
  postId: string;
  kind: "comment" | "reply" | "edit";
  /** The comment that is answered or edited. */
  commentId?: string;
}

export interface Draft extends Slot {
  /** Empty for someone who has yet to sign in. */
  userId: string;
  text: string;
  /** A create that got no clear answer. It must be repeated as it was, to learn the id. */
  sent?: { key: string; body: NewComment };
}

export function draftKey(userId: string, { postId, kind, commentId }: Slot): string {
  return prefix + JSON.stringify([userId, postId, kind, commentId]);
}

/**
 * The comments that are being typed, stored in the browser at each change. All tabs show the same text in a box, so none
 * overwrites another's, and two that send it use one idempotency key.
 */
export class CommentDrafts {
  /** The drafts that are being sent, and why the others' last attempts failed. */
  readonly attempts = signal<Record<string, { sending?: boolean; error?: unknown } | undefined>>({});
  /** The comment that was last saved, until its thread has shown it. The view may be made anew meanwhile. */
  readonly saved = signal<Comment | null>(null);
  /** The drafts that the browser's storage refused. */
  readonly notStored = signal<string[]>([]);
  private readonly drafts = signal<Record<string, Draft>>({});

  constructor() {
    this.read();
    addEventListener("storage", () => this.read());
    addEventListener("pageshow", () => this.read());
    addEventListener("beforeunload", (event) => {
      if (this.notStored.value.length > 0) event.preventDefault();
    });
  }

  get(key: string): Draft | undefined {
    return this.drafts.value[key];
  }

  of(userId: string): Draft[] {
    return Object.values(this.drafts.value).filter((draft) => draft.userId === userId);
  }

  put(draft: Draft): void {
    const key = draftKey(draft.userId, draft);
    this.drafts.value = { ...this.drafts.value, [key]: draft };
    try {
      localStorage.setItem(key, JSON.stringify(draft));
      this.markStored(key);
    } catch {
      this.notStored.value = [...new Set([...this.notStored.value, key])];
    }
  }

  remove(key: string): void {
    const { [key]: _, ...others } = this.drafts.value;
    this.drafts.value = others;
    this.note(key);
    this.markStored(key);
    try {
      localStorage.removeItem(key);
    } catch {
      // Storage is blocked, so nothing was written.
    }
  }

  note(key: string, attempt?: { sending?: boolean; error?: unknown }): void {
    this.attempts.value = { ...this.attempts.value, [key]: attempt };
  }

  /** Gives the user what was typed before they signed in, below any text that they already had in that box. */
  adopt(userId: string): void {
    this.read();
    for (const draft of this.of("")) {
      const own = this.get(draftKey(userId, draft));
      this.remove(draftKey("", draft));
      this.put(own ? { ...own, text: `${own.text}\n\n${draft.text}`.trim() } : { ...draft, userId });
    }
  }

  forget(userId: string): void {
    for (const draft of this.of(userId)) this.remove(draftKey(userId, draft));
  }

  private markStored(key: string): void {
    if (this.notStored.value.includes(key))
      this.notStored.value = this.notStored.value.filter((other) => other !== key);
  }

  private read(): void {
    try {
      const stored = Object.keys(localStorage)
        .filter((key) => key.startsWith(prefix))
        .map((key) => [key, JSON.parse(localStorage.getItem(key) ?? "")]);
      const inMemory = this.notStored.value.map((key) => [key, this.get(key)]);
      this.drafts.value = Object.fromEntries([...stored, ...inMemory]);
    } catch {}
  }
}
