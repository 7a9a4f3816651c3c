import type { VNode } from "preact";
import { useApp } from "../core/app";
import { useLoad } from "../core/hooks";
import { link } from "../core/route";
import { editorText } from "../i18n/editor";
import { Field } from "../parts/field";
import type { Work } from "./work";

/** Says who reads a post for followers, which depends on whether its author approves each of them. */
export function FollowersHint(): VNode {
  const app = useApp();
  const text = editorText(app).followers;
  const me = useLoad(() => app.api.get("auth/me"));
  return (
    <p class="news audience">
      {text.who} {me.value && (me.value.approveFollows ? text.byRequest : text.open)}{" "}
      <a href={link("people", "followers")}>{text.manage}</a>
    </p>
  );
}

/** The spaces in which the writer may post, and the one that the post is in. It is absent from a site that has none. */
export function SpacePicker({ work, error }: { work: Work; error: unknown }): VNode | null {
  const app = useApp();
  const { t } = app;
  const { spaces } = app.store;
  const { space: chosen = "" } = work.fields;
  const stored = work.base?.body.space ?? "";
  const writable = spaces.listed.value.filter((space) => app.mayPostIn(space)).map(({ id }) => id);
  const ids = [...new Set([stored, chosen, ...writable])].filter(Boolean);
  if (ids.length === 0) return null;

  const forMembers = (id: string): boolean => id !== "" && spaces.get(id)?.read === "members";
  const confined = work.base?.draft === false && forMembers(stored);
  const choose = (event: Event): void => {
    if (error) work.failure.value = null;
    work.edit({ space: (event.target as HTMLSelectElement).value });
  };
  return (
    <Field label={t.space} error={error}>
      <select name="space" value={chosen} disabled={work.saving.value !== null} aria-invalid={!!error} onInput={choose}>
        {["", ...ids].map((id) => (
          <option key={id} value={id} disabled={confined && id !== stored}>
            {id ? spaces.nameOf(id) : t.noSpace}
          </option>
        ))}
      </select>
      {forMembers(chosen) && <small>{t.membersSpaceHint}</small>}
    </Field>
  );
}
