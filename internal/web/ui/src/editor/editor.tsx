import { Lock } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "../core/api";
import { useApp } from "../core/app";
import { useLoad, useTitle } from "../core/hooks";
import { link, parseRoute } from "../core/route";
import { visibilities } from "../core/types";
import { editorText } from "../i18n/editor";
import { blamed, Failure, Field } from "../parts/field";
import { Notice, Pending } from "../parts/notice";
import { Prose } from "../reader/prose";
import { FollowersHint, SpacePicker } from "./audience";
import { ImagePicker } from "./image-picker";
import { DiscardDialog, Notices } from "./notices";
import { load } from "./save";
import type { Entry } from "./storage";
import type { Work } from "./work";

const typed = ["title", "description", "content", "tags", "visible"] as const;
type Typed = (typeof typed)[number];

/** Writes a new post, which may begin in a space, or edits the one with this id. */
export function Editor({ id, space }: { id?: string; space?: string }): VNode | null {
  const { writing, viewer } = useApp();
  const [work, setWork] = useState<Work | null>(null);
  useLayoutEffect(() => {
    if (!viewer) return;
    const opened = writing.open(viewer.id, id ?? null);
    if (space && !opened.pending) opened.edit({ space });
    setWork(opened);
    return () => writing.close(opened);
  }, []);
  return work && <Loader work={work} />;
}

function Loader({ work }: { work: Work }): VNode {
  const app = useApp();
  // A late answer must not change work that the next editor has taken over.
  const [left] = useState(() => new AbortController());
  useLayoutEffect(() => () => left.abort(), []);
  const loaded = useLoad(() => load(work, app.api, left.signal).then(() => work));
  const { postId } = work.unsaved.value;
  useTitle(postId ? app.t.editPost : app.t.newPost);
  // A new post that is saved while the typing goes on gets its address, with no new view that would lose the caret.
  useLayoutEffect(() => {
    if (postId && parseRoute(location.hash).view === "write") history.replaceState(null, "", link("edit", postId));
  }, [postId]);

  if (loaded.error instanceof ApiError && loaded.error.reason === "not_owner") {
    return <Notice icon={Lock} title={editorText(app).notYours} />;
  }
  return loaded.value ? <Form work={work} /> : <Pending of={loaded} />;
}

function Form({ work }: { work: Work }): VNode {
  const app = useApp();
  const { t, writing } = app;
  const panel = useRef<HTMLDivElement>(null);
  const [previewing, setPreviewing] = useState(false);
  const [asking, setAsking] = useState(false);
  const { fields, base } = work;
  const draft = base?.draft ?? true;
  const busy = work.saving.value !== null;
  const { error, image } = work.failure.value ?? {};
  const atFault = image ? "imgUrls" : blamed(error, [...typed, "imgUrls", "space"]);
  const errorOf = (name: Typed): unknown => name === atFault && error;

  const news = work.news.value;
  useLayoutEffect(() => {
    // Someone who is typing keeps their place.
    if (news !== "typedSince") panel.current?.querySelector(".news")?.scrollIntoView({ block: "center" });
  }, [news]);

  const bind = (name: Typed) => ({
    name,
    value: fields[name],
    "aria-invalid": name === atFault,
    onInput: (event: Event): void => {
      if (name === atFault) work.failure.value = null;
      work.edit({ [name]: (event.target as HTMLInputElement).value });
    },
  });
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    writing.save(work, draft ? "publish" : "edit");
  };
  const preview = (): void => {
    setPreviewing(true);
    // The images' signature lasts minutes. If no new one can be had, the preview is only without them.
    if (base && work.post.value?.imageQuery) work.readPost(app.api, base.id).catch(() => {});
  };
  const restore = (offer: Entry): void => {
    work.restore(offer);
    work.loadFiles();
  };
  const discard = (): void => {
    // Before the question, or the post would be published while it is on show.
    work.saving.value?.abort();
    if (work.pending) setAsking(true);
    else writing.discard(work);
  };

  return (
    <div class="column">
      <div class="heading">
        <h1>{work.unsaved.value.postId && base ? t.editPost : t.newPost}</h1>
      </div>
      <div ref={panel} class="panel form editor">
        <Notices work={work} onRestore={restore} />
        {/* With autocomplete a browser keeps the text in its history, for whoever is signed in when it goes back. */}
        <form class="form" autocomplete="off" onSubmit={submit}>
          {/* Enter in a field presses a form's first submit button. This one is disabled, so Enter never publishes. */}
          <button type="submit" disabled hidden />
          <Field label={t.title} error={errorOf("title")}>
            <input {...bind("title")} dir="auto" />
          </Field>
          <Field label={t.summary} error={errorOf("description")}>
            <input {...bind("description")} dir="auto" />
          </Field>
          <div class="field">
            <div class="segments">
              <button type="button" aria-pressed={!previewing} onClick={() => setPreviewing(false)}>
                {t.body}
              </button>
              <button type="button" name="preview" aria-pressed={previewing} onClick={preview}>
                {t.preview}
              </button>
            </div>
            {previewing ? (
              <Prose markdown={fields.content} imageQuery={work.post.value?.imageQuery} />
            ) : (
              <textarea {...bind("content")} dir="auto" aria-label={t.body} placeholder={t.bodyHint} />
            )}
            <Failure error={errorOf("content")} />
          </div>
          <ImagePicker work={work} />
          <div class="pair">
            <Field label={t.tags} error={errorOf("tags")}>
              <input {...bind("tags")} placeholder={t.tagsHint} />
            </Field>
            <Field label={t.visibility} error={errorOf("visible")}>
              {/* The save under way has taken its audience, so a change would only seem to hold. */}
              <select {...bind("visible")} disabled={busy}>
                {visibilities.map((visible) => (
                  <option key={visible} value={visible}>
                    {t.visibilities[visible]}
                  </option>
                ))}
              </select>
            </Field>
            <SpacePicker work={work} error={atFault === "space" && error} />
          </div>
          {fields.visible === "followers" && <FollowersHint />}
          <Failure error={!atFault && error} />
          <div class="actions">
            <button type="button" class="button quiet" name="discard" onClick={discard}>
              {t.discard}
            </button>
            {draft && (
              <button
                type="button"
                class="button"
                name="draft"
                aria-busy={busy}
                onClick={() => writing.save(work, "draft")}
              >
                {t.saveDraft}
              </button>
            )}
            <button type="submit" class="button primary" aria-busy={busy}>
              {draft ? t.publish : t.save}
            </button>
          </div>
        </form>
      </div>
      {asking && <DiscardDialog onDiscard={() => writing.discard(work)} onClose={() => setAsking(false)} />}
    </div>
  );
}
