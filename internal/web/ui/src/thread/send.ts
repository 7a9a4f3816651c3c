// A draft notes what it is about to send, so that sending it again, after a lost answer or a reload, makes one comment.
import { ApiError, type Comment, newIdempotencyKey } from "@tierfeed/client";
import type { Api } from "../core/api";
import type { App } from "../core/app";
import { hasStatus } from "../core/failure";
import { type CommentDrafts, type Draft, draftKey, type Slot } from "./drafts";
import { mentionsIn } from "./mentions";

/** Sends the text that was in a box when its button was pressed, after a sign-in if one is needed. */
export function send(app: App, slot: Slot, text: string): Promise<void> {
  const drafts = app.commentDrafts;
  return app.act(async () => {
    const key = draftKey(app.viewer?.id ?? "", slot);
    const draft = drafts.get(key);
    // A sign-in may have brought back other text, which its writer must see first.
    if (draft?.text !== text || drafts.attempts.value[key]?.sending) return;
    drafts.note(key, { sending: true });
    try {
      const comment = await save(app.api, drafts, draft);
      const latest = drafts.get(key);
      if (latest && latest.text !== text) drafts.put({ ...latest, sent: undefined });
      else drafts.remove(key);
      drafts.note(key);
      if (app.viewer?.id === draft.userId) drafts.saved.value = comment;
    } catch (error) {
      drafts.note(key, hasStatus(error, 401) ? undefined : { error });
      // Someone who has left the post is told too.
      const route = app.route.value;
      if (hasStatus(error, 401) || route.view !== "post" || route.id !== slot.postId) throw error;
    }
  });
}

async function save(api: Api, drafts: CommentDrafts, draft: Draft): Promise<Comment> {
  let id = draft.commentId ?? "";
  if (draft.kind !== "edit") {
    const [comment, sent] = await create(api, drafts, draft);
    if (sent === draft.text) return comment;
    id = comment.id;
  }
  await api.patch("comments/{id}", { path: { id }, body: { content: draft.text, mentions: mentionsIn(draft.text) } });
  return api.get("comments/{id}", { path: { id } });
}

/** Gives the comment and the text that it was made with, which is an earlier attempt's if that had no clear answer. */
async function create(api: Api, drafts: CommentDrafts, draft: Draft): Promise<[Comment, string]> {
  const { text, commentId, sent: earlier } = draft;
  const note = (sent: Draft["sent"]): void => {
    const latest = drafts.get(draftKey(draft.userId, draft));
    if (latest) drafts.put({ ...latest, sent });
  };
  const sent = earlier ?? {
    key: newIdempotencyKey(),
    body: { content: text, replyTo: commentId, mentions: mentionsIn(text) },
  };
  note(sent);
  try {
    return [await api.createComment(draft.postId, sent.body, { idempotencyKey: sent.key }), sent.body.content];
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const invalid = error.status === 400 || error.status === 413;
    if (invalid || error.reason === "no_comment" || (!earlier && !error.maybeApplied)) note(undefined);
    // It was the earlier text that was refused, and it has been changed since.
    if (invalid && sent.body.content !== text) return create(api, drafts, { ...draft, sent: undefined });
    throw error;
  }
}
