import { signal } from "@preact/signals";
import { ApiError, newIdempotencyKey } from "@tierfeed/client";
import type { Api } from "../core/api";
import type { Detail } from "../core/types";
import {
  type Body,
  changes,
  emptyBody,
  type Fields,
  fieldsOf,
  narrower,
  parseTags,
  same,
  type Version,
} from "./fields";
import type { Entry, Unsaved, UnsavedStore } from "./storage";

/** The server deletes an upload that no post has named for a day. */
const uploadLifeMillis = 12 * 3600_000;
const filePrefix = "file:";

/** Something that the writer must be told, beside the form. */
export type News = "changed" | "live" | "deleted" | "typedSince" | "stopped" | "wasPublished";

export function isFile(image: string): boolean {
  return image.startsWith(filePrefix);
}

export function bodyOf({ fields, base, uploads }: Unsaved): Body {
  const { tags, images, ...text } = fields;
  const imgUrls = images.map((image) => uploads[image]?.url ?? image);
  return { ...text, tags: parseTags(tags, base?.body.tags ?? []), imgUrls };
}

function untouched(postId: string | null, base: Version | null): Unsaved {
  const fields = fieldsOf(base?.body ?? emptyBody);
  return { postId, fields, base, provisional: false, creating: null, sent: [], unanswered: null, uploads: {} };
}

/** One post being written in one tab. Every change is stored in the browser at once, until the server has it. */
export class Work {
  readonly unsaved;
  readonly news = signal<News | null>(null);
  /** Why the last save failed, and the picked file at fault if one was. */
  readonly failure = signal<{ error: unknown; image?: string } | null>(null);
  /** The save under way. */
  readonly saving = signal<AbortController | null>(null);
  /** The latest answer about the post, whose image addresses are signed. */
  readonly post = signal<Detail | null>(null);
  readonly files = signal<Record<string, File>>({});
  /** Other unsaved work on this post: from before it changed, from another tab, or from one that crashed. */
  readonly offers = signal<Entry[]>([]);

  private key = newIdempotencyKey();
  private readonly textStored = signal(true);
  private readonly offersNotStored = new WeakSet<Entry>();
  private readonly filesNotStored = signal<Record<string, "writing" | "failed" | undefined>>({});

  constructor(
    private readonly store: UnsavedStore,
    readonly userId: string,
    postId: string | null,
  ) {
    this.unsaved = signal(untouched(postId, null));
    const closed = this.others().find((entry) => entry.state === "closed");
    if (closed) this.takeOver(closed);
    this.offers.value = this.others();
  }

  get fields(): Fields {
    return this.unsaved.value.fields;
  }

  get base(): Version | null {
    return this.unsaved.value.base;
  }

  /** The form differs from the post. A new post's space is not worth keeping by itself. */
  get edited(): boolean {
    return !same(bodyOf(this.unsaved.value), this.base?.body ?? { ...emptyBody, space: this.fields.space });
  }

  /** There is text to keep, or a save to finish. */
  get pending(): boolean {
    const { provisional, creating, sent, unanswered } = this.unsaved.value;
    return this.edited || provisional || creating !== null || sent.length > 0 || unanswered === this.base?.revision;
  }

  /** The browser's storage refused some of the work. */
  get storageFailed(): boolean {
    return this.textNotStored || this.fields.images.some((image) => this.filesNotStored.value[image] === "failed");
  }

  /** Some of the work is only in this page's memory. */
  get atRisk(): boolean {
    return this.textNotStored || this.fields.images.some((image) => this.filesNotStored.value[image]);
  }

  update(change: Partial<Unsaved>): void {
    this.unsaved.value = { ...this.unsaved.value, ...change };
    if (this.pending) {
      this.textStored.value = this.write("open");
    } else {
      this.store.remove(this.key);
      this.textStored.value = true;
    }
  }

  edit(change: Partial<Fields>): void {
    this.update({ fields: { ...this.fields, ...change } });
  }

  /** Empties the form, or puts a version of the post in it. */
  reset(base: Version | null): void {
    this.update(untouched(this.unsaved.value.postId, base));
  }

  /** Leaves the work for the next editor of this post. What another tab has taken or deleted is not brought back. */
  close(): void {
    if (this.store.entries(this.userId).some(({ key }) => key === this.key)) this.write("closed");
  }

  addFile(file: File): void {
    const image = filePrefix + newIdempotencyKey();
    const mark = (state?: "writing" | "failed"): void => {
      this.filesNotStored.value = { ...this.filesNotStored.value, [image]: state };
    };
    this.files.value = { ...this.files.value, [image]: file };
    this.edit({ images: [...this.fields.images, image] });
    mark("writing");
    this.store.putFile(image, file).then(
      () => mark(),
      () => mark("failed"),
    );
  }

  /** Reads the picked files back from storage. One that isn't there shows as missing. */
  async loadFiles(): Promise<void> {
    for (const image of this.fields.images.filter((image) => isFile(image) && !this.files.value[image])) {
      const file = await this.store.file(image).catch(() => undefined);
      if (file) this.files.value = { ...this.files.value, [image]: file };
    }
  }

  needsUpload(image: string): boolean {
    const upload = this.unsaved.value.uploads[image];
    if (!upload) return isFile(image);
    return Date.now() - upload.time > uploadLifeMillis && !this.base?.body.imgUrls.includes(upload.url);
  }

  /** Reads the post, and refuses someone else's. */
  async readPost(api: Api, id: string, signal?: AbortSignal): Promise<Detail> {
    const post = await api.get("knowposts/detail/{id}", { path: { id }, signal });
    if (post.authorId !== this.userId) {
      throw new ApiError({ status: 403, code: "FORBIDDEN", reason: "not_owner", message: "someone else's post" });
    }
    this.post.value = post;
    return post;
  }

  /**
   * Takes the server's version as the base. If it holds nothing but what this editor knew or sent, the form stays.
   * Otherwise the form shows the newer post, what it held becomes an offer, and the result is false.
   */
  rebase(latest: Version): boolean {
    const unsaved = this.unsaved.value;
    const { base, sent, provisional } = unsaved;
    const known = base && [base.body, ...sent, bodyOf(unsaved)].some((body) => same(body, latest.body));
    if (known) {
      if (base.draft && !latest.draft) this.news.value = "live";
      this.update({ base: latest, provisional: provisional && latest.draft });
      return true;
    }
    if (base) {
      this.update({ postId: latest.id, provisional: false });
      this.news.value = "changed";
    }
    if (this.edited) this.setAside();
    this.reset(latest);
    return base === null;
  }

  /** The post is gone, with its images. What the form holds can still become a new post. */
  detach(): void {
    const fields = { ...this.fields, images: this.fields.images.filter(isFile) };
    this.update({ ...untouched(this.unsaved.value.postId, null), fields });
    this.news.value = "deleted";
  }

  /** Puts an offer in the form. What the form held is offered in its place. */
  restore(offer: Entry): void {
    const { base } = this;
    this.dismiss(offer);
    if (this.pending) this.setAside();
    if (base && base.id === offer.base?.id) {
      // Only what its writer changed, and never to a wider audience than the post has now.
      const fields = { ...fieldsOf(base.body), ...changes(fieldsOf(offer.base.body), offer.fields) };
      fields.visible = narrower(fields.visible, base.body.visible);
      if (base.body.space !== offer.base.body.space) fields.space = base.body.space;
      this.update({ fields, uploads: offer.uploads });
    } else {
      this.takeOver(offer);
    }
    this.news.value = null;
    this.failure.value = null;
  }

  dismiss(offer: Entry): void {
    this.store.remove(offer.key);
    this.offers.value = this.offers.value.filter(({ key }) => key !== offer.key);
  }

  private get textNotStored(): boolean {
    return !this.textStored.value || this.offers.value.some((offer) => this.offersNotStored.has(offer));
  }

  private setAside(): void {
    const entry = this.entry("replaced");
    if (!this.store.put(entry)) this.offersNotStored.add(entry);
    this.offers.value = [entry, ...this.offers.value];
    this.key = newIdempotencyKey();
  }

  private takeOver({ key, userId, time, state, ...unsaved }: Entry): void {
    const { postId } = this.unsaved.value;
    this.store.remove(key);
    // A draft that was opened by its id is no longer a mere step of a save.
    this.update({ ...unsaved, postId, provisional: unsaved.provisional && postId === null });
  }

  private others(): Entry[] {
    const { postId } = this.unsaved.value;
    const fits = (entry: Entry): boolean =>
      entry.postId === postId || (postId === null ? entry.base === null : entry.base?.id === postId);
    return this.store.entries(this.userId).filter((entry) => entry.key !== this.key && fits(entry));
  }

  private entry(state: Entry["state"]): Entry {
    return { ...this.unsaved.value, key: this.key, userId: this.userId, time: Date.now(), state };
  }

  private write(state: Entry["state"]): boolean {
    return this.store.put(this.entry(state));
  }
}
