import { ArrowLeft, Flag, Pencil, Pin, PinOff, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { useApp } from "../core/app";
import { type Loaded, useBanner, useLoad, usePlace, usePostChange, useThrottled, useTitle } from "../core/hooks";
import { link } from "../core/route";
import { stored } from "../core/stored";
import type { Detail } from "../core/types";
import { Dialog } from "../parts/dialog";
import { ImageOrLink, renewImagesMillis } from "../parts/images";
import { Badges, Edited, ServedChip, Tags } from "../parts/labels";
import { Moderate } from "../parts/moderate";
import { Pending } from "../parts/notice";
import { Follow } from "./author";
import { Byline, ReactionButtons } from "./card";
import { ProseBy, useRenderer } from "./prose";

export function PostPage({ id }: { id: string }): VNode {
  const { t, api, store, visits } = useApp();
  const renderer = useRenderer();
  const loaded = useLoad(async () => {
    const [post, served] = await api.timed("knowposts/detail/{id}", { path: { id } });
    store.reactions.learn(post);
    return { post, served, content: await api.content(post) };
  });
  const renewImages = useThrottled(loaded.reload, renewImagesMillis);
  useTitle(loaded.value && (loaded.value.post.title || t.untitled));
  useBanner(loaded.value && loaded);
  usePlace(loaded.value && renderer.value);
  if (!loaded.value) return <Pending of={loaded} />;

  const { post, served, content } = loaded.value;
  const back = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visits.backToList();
  };
  return (
    <div class="column">
      <div class="heading">
        <a class="button quiet back" href={visits.listAddress} onClick={back}>
          <ArrowLeft />
          {t.back}
        </a>
        <ServedChip served={served} />
      </div>
      <article class="panel post">
        <h1 dir="auto">{post.title || t.untitled}</h1>
        {post.description && (
          <p class="lead" dir="auto">
            {post.description}
          </p>
        )}
        <div class="post-author">
          <Byline post={post}>
            <Edited time={post.editTime} />
            <Badges isTop={post.isTop} visible={post.visible} status={post.status} />
          </Byline>
          <Follow userId={post.authorId} />
        </div>
        <div class="gallery">
          {post.images.map((url) => (
            <ImageOrLink key={url} url={url} onBroken={renewImages} />
          ))}
        </div>
        <ProseBy renderer={renderer} markdown={content} imageQuery={post.imageQuery} onBrokenImage={renewImages} />
        <Tags tags={post.tags} />
        <footer>
          {post.status !== "draft" && <ReactionButtons post={post} />}
          <Actions post={post} loaded={loaded} />
        </footer>
      </article>
    </div>
  );
}

function Actions({ post, loaded }: { post: Detail; loaded: Loaded<unknown> }): VNode {
  const app = useApp();
  const { t, api, viewer } = app;
  const [deleting, setDeleting] = useState(false);
  // Null while the dialog is shut. What has been typed outlives a reload and an expired token.
  const reason = useMemo(() => stored<string | null>(`report.${post.id}.${viewer?.id}`, null, "sessionStorage"), []);
  const path = { id: post.id };
  const published = post.status !== "draft";

  const pin = usePostChange(() => app.api.patch("knowposts/{id}/top", { path, body: { isTop: !post.isTop } }), loaded);
  const remove = async (): Promise<void> => {
    // Even a call that fails may have deleted it.
    await api.delete("knowposts/{id}", { path }).finally(() => app.revision.value++);
    app.writing.forget(post.authorId, post.id);
    app.tell(t.deleted);
    location.replace(link(published ? "mine" : "drafts"));
  };
  const askForReason = (): void => {
    if (viewer) reason.value = "";
    else app.askToSignIn();
  };
  const report = async (answer: string): Promise<void> => {
    await api.post("knowposts/{id}/report", { path, body: { reason: answer } });
    reason.value = null;
    app.tell(t.reported);
  };

  return (
    <div class="actions">
      {viewer?.id === post.authorId ? (
        <>
          <a class="button small quiet" href={link("edit", post.id)}>
            <Pencil />
            {t.edit}
          </a>
          {published && (
            <button type="button" class="button small quiet" name="pin" aria-pressed={post.isTop} {...pin}>
              {post.isTop ? <PinOff /> : <Pin />}
              {post.isTop ? t.unpin : t.pin}
            </button>
          )}
          <button type="button" class="button small quiet" name="delete" onClick={() => setDeleting(true)}>
            <Trash2 />
            {t.delete}
          </button>
        </>
      ) : (
        <button type="button" class="button small quiet" name="report" onClick={askForReason}>
          <Flag />
          {t.report}
        </button>
      )}
      {app.isModerator && published && <Moderate post={post} loaded={loaded} />}
      {deleting && (
        <Dialog title={t.deleteTitle} action={t.delete} danger onSubmit={remove} onClose={() => setDeleting(false)}>
          <p class="muted">{t.deleteHint}</p>
        </Dialog>
      )}
      {reason.value !== null && (
        <Dialog title={t.reportTitle} action={t.report} onSubmit={report} onClose={() => (reason.value = null)}>
          <label>
            {t.reason}
            <textarea
              name="answer"
              rows={3}
              required
              value={reason.value}
              onInput={(event) => (reason.value = event.currentTarget.value)}
            />
          </label>
        </Dialog>
      )}
    </div>
  );
}
