import { ArrowLeft, Lock, LockOpen, Pencil, Pin, PinOff, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import { hasStatus } from "../core/failure";
import {
  type Loaded,
  useBanner,
  useLive,
  useLoad,
  usePlace,
  usePostChange,
  useThrottled,
  useTitle,
} from "../core/hooks";
import { link } from "../core/route";
import type { Detail, Served } from "../core/types";
import { Dialog } from "../parts/dialog";
import { ImageOrLink, renewImagesMillis } from "../parts/images";
import { Badges, Edited, ServedChip, SpaceLink, Tags } from "../parts/labels";
import { lazy } from "../parts/lazy";
import { Pending } from "../parts/notice";
import { ReactionButton, SiteReactions } from "../parts/reactions";
import { useReport } from "../parts/report";
import { Follow } from "./author";
import { Byline } from "./card";
import { useLiveCounts } from "./live-counts";
import { ProseBy, useRenderer } from "./prose";

const commentsCode = () => import("../thread/comments");
const Comments = lazy(async () => (await commentsCode()).Comments);
const UnderMissingPost = lazy(async () => (await commentsCode()).UnderMissingPost);
const ModeratorTools = lazy(async () => (await import("../spaces/moderator-tools")).ModeratorTools);

export function PostPage({ id, commentId }: { id: string; commentId?: string }): VNode {
  const { t, api, store, visits } = useApp();
  const renderer = useRenderer();
  // Fetched beside the post rather than after it. A failure is told where the comments would be.
  useLoad(commentsCode);
  const read = async (mayRepeat: boolean): Promise<{ post: Detail; served: Served | null; content: string }> => {
    const [post, served] = await api.timed("knowposts/detail/{id}", { path: { id } });
    store.learn(post);
    try {
      return { post, served, content: await api.content(post) };
    } catch (error) {
      // Hidden between the two requests, a post has a new address for those who may still read its body.
      if (mayRepeat && hasStatus(error, 404)) return read(false);
      throw error;
    }
  };
  const loaded = useLoad(() => read(true));
  const renewImages = useThrottled(loaded.reload, renewImagesMillis);
  useTitle(loaded.value && (loaded.value.post.title || t.untitled));
  useBanner(loaded.value && loaded);
  usePlace(loaded.value && renderer.value);
  useLiveCounts(loaded.value ? [loaded.value.post] : []);
  useLive([`post:${id}`], ({ type, data }) => {
    if (type === "reset" || ((type === "changed" || type === "removed") && data.id === id)) loaded.refresh();
  });
  if (!loaded.value) {
    return (
      <>
        <Pending of={loaded} />
        {hasStatus(loaded.error, 404) && <UnderMissingPost postId={id} />}
      </>
    );
  }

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
        {post.takedownReason !== undefined && (
          <p class="failure takedown" dir="auto">
            {t.takenDown(post.takedownReason)}
          </p>
        )}
        <h1 dir="auto">{post.title || t.untitled}</h1>
        {post.description && (
          <p class="lead" dir="auto">
            {post.description}
          </p>
        )}
        <div class="post-author">
          <Byline post={post}>
            <Edited time={post.editTime} />
            <SpaceLink id={post.space} />
            <Badges {...post} isTop={post.isTop || post.pinned} />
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
          {post.status !== "draft" && (
            <div class="reactions">
              <SiteReactions subject={post} />
              <ReactionButton subject={post} kind="fav" />
            </div>
          )}
          <Actions post={post} loaded={loaded} />
        </footer>
      </article>
      {post.status !== "draft" && renderer.value && <Comments post={post} renderer={renderer} linkedId={commentId} />}
    </div>
  );
}

function Actions({ post, loaded }: { post: Detail; loaded: Loaded<unknown> }): VNode {
  const app = useApp();
  const { t, api, viewer } = app;
  const [deleting, setDeleting] = useState(false);
  const report = useReport("knowposts", post.id);
  const own = viewer?.id === post.authorId;
  const moderates = app.moderates(post.space);
  const path = { id: post.id };
  const published = post.status !== "draft";

  const pin = usePostChange(() => app.api.patch("knowposts/{id}/top", { path, body: { isTop: !post.isTop } }), loaded);
  const lock = usePostChange(() => app.api.patch("knowposts/{id}", { path, body: { locked: !post.locked } }), loaded);
  const remove = async (): Promise<void> => {
    // Even a call that fails may have deleted it.
    await api.delete("knowposts/{id}", { path }).finally(() => app.revision.value++);
    app.writing.forget(post.authorId, post.id);
    app.tell(t.deleted);
    location.replace(link(published ? "mine" : "drafts"));
  };

  return (
    <div class="actions">
      {own ? (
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
        report.button
      )}
      {published && (own || moderates) && (
        <button type="button" class="button small quiet" name="lock" aria-pressed={post.locked} {...lock}>
          {post.locked ? <LockOpen /> : <Lock />}
          {post.locked ? t.unlock : t.lock}
        </button>
      )}
      {published && moderates && <ModeratorTools post={post} loaded={loaded} />}
      {deleting && (
        <Dialog title={t.deleteTitle} action={t.delete} danger onSubmit={remove} onClose={() => setDeleting(false)}>
          <p class="muted">{t.deleteHint}</p>
        </Dialog>
      )}
      {report.dialog}
    </div>
  );
}
