import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useApp } from "../core/app";
import { useLoad, useTitle } from "../core/hooks";
import { link } from "../core/route";
import { stored } from "../core/stored";
import type { Profile } from "../core/types";
import { editorText } from "../i18n/editor";
import { blamed, Failure, Field } from "../parts/field";
import { FilePreview } from "../parts/file-preview";
import { imageTypes, takeFiles, tooLarge } from "../parts/image-file";
import { Avatar } from "../parts/images";
import { Pending } from "../parts/notice";

const typed = ["nickname", "bio"] as const;
type Typed = (typeof typed)[number];

/** The viewer's nickname, bio and avatar. */
export function ProfileEditor(): VNode {
  const app = useApp();
  useTitle(editorText(app).editProfile);
  const loaded = useLoad(() => app.api.get("auth/me"));
  return loaded.value ? <Form profile={loaded.value} /> : <Pending of={loaded} />;
}

function Form({ profile }: { profile: Profile }): VNode {
  const app = useApp();
  const { t, api } = app;
  const text = editorText(app);
  // Only what was typed is kept and sent, so a change made elsewhere to the rest stays.
  const edits = useMemo(
    () => stored<Partial<Record<Typed, string>> | null>(`profile.${profile.id}`, null, "sessionStorage"),
    [],
  );
  // A new avatar, or "" for none.
  const [avatar, setAvatar] = useState<File | "" | null>(null);
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<{ error: unknown; file?: File } | null>(null);
  const { error, file: failedFile } = failure ?? {};
  const atFault = failedFile ? "avatar" : blamed(error, typed);
  const shown = { ...profile, ...edits.value };
  const left = useMemo(() => new AbortController(), []);
  useEffect(() => () => left.abort(), []);

  const bind = (name: Typed) => ({
    name,
    value: shown[name],
    readOnly: busy,
    "aria-invalid": name === atFault,
    onInput: (event: Event): void => {
      if (name === atFault) setFailure(null);
      edits.value = { ...edits.value, [name]: (event.target as HTMLInputElement).value };
    },
  });
  const choose = (choice: File | ""): void => {
    const error = choice && tooLarge(choice);
    setFailure(error ? { error, file: choice } : null);
    if (!error) setAvatar(choice);
  };
  const show = ({ id, nickname, avatar }: Profile): void => {
    if (app.viewer?.id === id) app.session.viewer.value = { ...app.viewer, nickname, avatar };
    app.revision.value++;
  };
  const leave = (): void => {
    edits.value = null;
    if (!left.signal.aborted) location.replace(link("author", profile.id));
  };

  // Both requests are safe to repeat.
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    setFailure(null);
    let file: File | undefined;
    try {
      const body = { ...edits.value, avatar: avatar === "" ? "" : undefined };
      show(await api.patch("profile", { body }));
      file = avatar || undefined;
      if (file) show(await api.setAvatar(file));
      app.tell(t.saved);
      leave();
    } catch (error) {
      setFailure({ error, file });
      if (left.signal.aborted) app.tell(app.explain(error), true);
    }
    setBusy(false);
  };

  return (
    <div class="column">
      <div class="heading">
        <h1>{text.editProfile}</h1>
      </div>
      <form class="panel form profile" autocomplete="off" onSubmit={submit}>
        <div class="field">
          {text.avatar}
          <div class="avatar-picker">
            {avatar ? (
              <FilePreview file={avatar} class="avatar" />
            ) : (
              <Avatar id={profile.id} name={shown.nickname} url={avatar === "" ? null : profile.avatar} />
            )}
            <label class="button">
              {text.chooseAvatar}
              <input
                type="file"
                accept={imageTypes}
                disabled={busy}
                onChange={(event) => takeFiles(event).forEach(choose)}
              />
            </label>
            {(avatar ?? profile.avatar) && (
              <button type="button" class="button quiet" name="no-avatar" disabled={busy} onClick={() => choose("")}>
                {text.removeAvatar}
              </button>
            )}
          </div>
          <Failure subject={failedFile?.name} error={failedFile && error} />
          <small>{text.avatarHint}</small>
        </div>
        <Field label={text.nickname} error={atFault === "nickname" && error}>
          <input {...bind("nickname")} dir="auto" />
        </Field>
        <Field label={text.bio} error={atFault === "bio" && error}>
          <textarea {...bind("bio")} dir="auto" rows={4} />
        </Field>
        <Failure error={!atFault && error} />
        <div class="actions">
          <button type="button" class="button quiet" disabled={busy} onClick={leave}>
            {t.cancel}
          </button>
          <button type="submit" class="button primary" aria-busy={busy}>
            {t.save}
          </button>
        </div>
      </form>
    </div>
  );
}
