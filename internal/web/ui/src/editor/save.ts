// The editor's requests. Each step notes what it is about to send and what came of it, so that doing it all again,
// after a lost answer or a reload, has the effect of doing it once.
import { ApiError, newIdempotencyKey } from "@tierfeed/client";
import type { Api } from "../core/api";
import { changes, type Fields, same, type Version, versionOf } from "./fields";
import { bodyOf, type Work } from "./work";

/** "edit" is for a post that its writer knows to be published. */
export type Intent = "draft" | "publish" | "edit";

/** The node that is asked after a conflict may be a second behind the one that refused. */
const conflictWaitsMillis = [0, 400, 800];

/** The picked file is no longer in the browser's storage. */
export class MissingFile extends Error {}

function refusedAs(error: unknown, reason: ApiError["reason"]): boolean {
  return error instanceof ApiError && error.reason === reason;
}

function hadNoEffect(error: unknown): boolean {
  return error instanceof ApiError && !error.maybeApplied;
}

async function readVersion(work: Work, api: Api, id: string, signal?: AbortSignal): Promise<Version> {
  const post = await work.readPost(api, id, signal);
  return versionOf(post, await api.content(post, { signal }));
}

async function sync(work: Work, api: Api, id: string, signal: AbortSignal): Promise<boolean> {
  return work.rebase(await readVersion(work, api, id, signal));
}

/**
 * Moves a draft past its revision, so that the server refuses a request that names it and is still on its way. Only a
 * change does that, so a line break is added and taken away again. Gives the post as it then is.
 */
async function outdate(work: Work, api: Api, draft: Version, signal?: AbortSignal): Promise<Version> {
  const replaceContent = async ({ id, revision }: Version, content: string): Promise<Version> => {
    await api.patch("knowposts/{id}", { path: { id }, body: { content, revision }, signal }).catch((error) => {
      if (!refusedAs(error, "stale_revision")) throw error;
    });
    return readVersion(work, api, id, signal);
  };
  const { content } = draft.body;
  const moved = await replaceContent(draft, `${content}\n`);
  return moved.body.content === `${content}\n` ? replaceContent(moved, content) : moved;
}

/** Brings the work up to date with the server. Unsaved text is shown even if the server can't be asked. */
export async function load(work: Work, api: Api, signal: AbortSignal): Promise<void> {
  await work.loadFiles();
  const { postId, base } = work.unsaved.value;
  const id = base?.id ?? postId;
  if (id === null || work.saving.value) return;
  try {
    await sync(work, api, id, signal);
  } catch (error) {
    if (!work.pending || signal.aborted) throw error;
    if (refusedAs(error, "no_post")) work.detach();
    else work.failure.value = { error };
    return;
  }
  work.update({ sent: [] });
  if (postId !== null || work.base?.draft) return;
  // A new post was published after all.
  if (work.edited || work.news.value === "changed") {
    work.update({ postId: id });
  } else {
    work.reset(null);
    work.news.value = "wasPublished";
  }
}

/** Saves the form as it is now. The result is null if it stopped because the post had changed, which the work tells. */
export async function save(work: Work, api: Api, intent: Intent, signal: AbortSignal): Promise<Version | null> {
  const { fields } = work;
  const { unanswered } = work.unsaved.value;
  if (intent !== "draft" && fields.title.trim() === "") {
    throw new ApiError({ status: 400, code: "BAD_REQUEST", reason: "required", field: "title", message: "no title" });
  }
  try {
    const { id } = work.base ?? (await create(work, api, signal));
    await upload(work, api, id, fields.images, signal);
    let base = await write(work, api, fields, intent, signal);
    if (base?.draft && base.revision === unanswered) {
      base = await outdate(work, api, base, signal);
      if (!work.rebase(base) || !base.draft) return null;
    }
    if (base) work.update({ postId: id, base, provisional: false, sent: [], unanswered: null });
    return base;
  } catch (error) {
    if (!refusedAs(error, "no_post")) throw error;
    work.failure.value = null;
    work.detach();
    return null;
  }
}

/** Always makes a draft, so that nothing goes public before its images, or by a repeat after a change of mind. */
async function create(work: Work, api: Api, signal?: AbortSignal): Promise<Version> {
  const earlier = work.unsaved.value.creating;
  const creating = earlier ?? { key: newIdempotencyKey(), body: { ...bodyOf(work.unsaved.value), imgUrls: [] } };
  work.update({ creating });
  try {
    const { id } = await api.createPost({ ...creating.body, draft: true }, { idempotencyKey: creating.key, signal });
    // A repeat answers with the post as it is now, but this body was its first revision.
    const base = { id, revision: 1, draft: true, body: creating.body };
    work.update({ base, provisional: true, creating: null });
    return base;
  } catch (error) {
    const invalid = error instanceof ApiError && (error.status === 400 || error.status === 413);
    if (invalid || (!earlier && hadNoEffect(error))) work.update({ creating: null });
    // It was the earlier text that was refused, and the form may have been mended since.
    if (invalid && earlier) return create(work, api, signal);
    throw error;
  }
}

async function upload(work: Work, api: Api, id: string, images: string[], signal: AbortSignal): Promise<void> {
  for (const image of images.filter((image) => work.needsUpload(image))) {
    try {
      const file = work.files.value[image];
      if (!file) throw new MissingFile();
      const url = await api.uploadImage(id, file, { signal });
      work.update({ uploads: { ...work.unsaved.value.uploads, [image]: { url, time: Date.now() } } });
    } catch (error) {
      if (!signal.aborted) work.failure.value = { error, image };
      throw error;
    }
  }
}

/** Saves the fields, and publishes if that is the intent. After a conflict over something else, such as a pin, it goes on. */
async function write(
  work: Work,
  api: Api,
  fields: Fields,
  intent: Intent,
  signal: AbortSignal,
): Promise<Version | null> {
  for (let conflicts = 0; ; conflicts++) {
    const { base } = work;
    if (!base || (intent === "draft" && !base.draft)) return null;
    try {
      const saved = await patch(work, api, base, fields, signal);
      return intent === "publish" && saved.draft ? await publish(work, api, saved, signal) : saved;
    } catch (error) {
      const wait = conflictWaitsMillis[conflicts];
      if (!refusedAs(error, "stale_revision") || wait === undefined) throw error;
      await new Promise((resolve) => setTimeout(resolve, wait));
      if (!(await sync(work, api, base.id, signal))) return null;
    }
  }
}

/** Is sent even with nothing to change, since its revision proves that the post is still what the writer saw. */
async function patch(work: Work, api: Api, base: Version, fields: Fields, signal: AbortSignal): Promise<Version> {
  const { id, revision } = base;
  const { sent, unanswered } = work.unsaved.value;
  const body = bodyOf({ ...work.unsaved.value, fields });
  const changed = !same(base.body, body);
  work.update({
    sent: [...sent.filter((other) => !same(other, body)), body],
    unanswered: changed ? revision : unanswered,
  });
  try {
    await api.patch("knowposts/{id}", { path: { id }, body: { ...changes(base.body, body), revision }, signal });
  } catch (error) {
    if (hadNoEffect(error)) work.update({ sent, unanswered });
    throw error;
  }
  // The base keeps its revision until the whole save is done, by which a discard knows that a part of it was.
  work.update({ base: { ...base, body } });
  return { ...base, body, revision: changed ? revision + 1 : revision };
}

async function publish(work: Work, api: Api, saved: Version, signal: AbortSignal): Promise<Version> {
  const { id, revision } = saved;
  const { unanswered } = work.unsaved.value;
  work.update({ unanswered: revision });
  try {
    await api.post("knowposts/{id}/publish", { path: { id }, body: { revision }, signal });
  } catch (error) {
    if (hadNoEffect(error)) work.update({ unanswered });
    throw error;
  }
  return { ...saved, draft: false, revision: revision + 1 };
}

/** What came, or may yet come, of a save that was given up. */
type Effect = "published" | "saved" | "unanswered";

/** Drops the work, and the draft that an unfinished save made. It says so if that save can't be undone. */
export async function discard(work: Work, api: Api): Promise<Effect | null> {
  let effect: Effect | null = null;
  try {
    if (work.unsaved.value.creating) await create(work, api);
    const { base, provisional, sent, unanswered } = work.unsaved.value;
    if (base && (provisional || sent.length > 0 || unanswered !== null)) {
      let latest = await readVersion(work, api, base.id);
      const ours = sent.some((body) => same(body, latest.body));
      const saved = ours && latest.revision !== base.revision;
      const unwanted = provisional && (ours || same(base.body, latest.body));
      if (!unwanted && latest.draft && latest.revision === unanswered) latest = await outdate(work, api, latest);
      if (base.draft && !latest.draft) {
        effect = "published";
      } else if (unwanted) {
        await api.delete("knowposts/{id}", { path: { id: base.id } });
      } else if (latest.revision === unanswered) {
        effect = "unanswered";
      } else if (saved) {
        effect = "saved";
      }
    }
  } catch (error) {
    // There is no post to undo: it is deleted, or its create was refused.
    const refused = !work.base && !work.unsaved.value.creating;
    if (!refused && !refusedAs(error, "no_post")) throw error;
  }
  work.reset(null);
  return effect;
}
