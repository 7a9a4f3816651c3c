import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { ApiError } from "../core/api";
import { useApp } from "../core/app";
import { hasStatus } from "../core/failure";
import type { Space } from "../core/types";
import { changes } from "../editor/fields";
import { spacesText } from "../i18n/spaces";
import { Dialog } from "../parts/dialog";

type Settings = Pick<Space, "id" | "name" | "description" | "read" | "write">;

const blank: Settings = { id: "", name: "", description: "", read: "anyone", write: "anyone" };
const audiences = { read: ["anyone", "members"], write: ["anyone", "members", "moderators"] } as const;

interface SettingsProps {
  /** Absent for a new space. */
  space?: Space;
  onSaved: (space: Space) => void;
  onClose: () => void;
}

/** An admin's dialog that creates or edits a space. */
export function SpaceSettings({ space, onSaved, onClose }: SettingsProps): VNode {
  const app = useApp();
  const { t, api } = app;
  const words = spacesText(app);
  const [before] = useState(space);
  const [settings, setSettings] = useState<Settings>(space ?? blank);
  const unused = useRef<string>(undefined);

  // PUT would overwrite a space that has the id. A second attempt may find what the first one made, so it doesn't ask.
  const claim = async (id: string): Promise<void> => {
    if (unused.current === id) return;
    try {
      await api.get("spaces/{id}", { path: { id } });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      unused.current = id;
      return;
    }
    throw new ApiError({ status: 409, code: "CONFLICT", reason: "invalid", field: "newSpace", message: "id in use" });
  };
  const save = async (): Promise<void> => {
    const { id, ...fields } = settings;
    if (!before) await claim(id);
    const body = before ? changes<Omit<Settings, "id">>(before, fields) : { ...fields, name: fields.name || undefined };
    const saved = await api.put("spaces/{id}", { path: { id }, body });
    app.spacesChanged();
    onSaved(saved);
  };
  const bind = (name: keyof Settings) => ({
    name,
    value: settings[name],
    onInput: (event: Event) => setSettings({ ...settings, [name]: (event.target as HTMLInputElement).value }),
  });

  return (
    <Dialog title={space ? words.edit : words.create} action={t.save} onSubmit={save} onClose={onClose}>
      {!space && (
        <label>
          {words.id}
          <input {...bind("id")} required pattern="(?!\.\.?$).+" spellcheck={false} />
          <small>{words.idHint}</small>
        </label>
      )}
      <label>
        {words.name}
        <input {...bind("name")} dir="auto" />
      </label>
      <label>
        {words.description}
        <textarea {...bind("description")} dir="auto" rows={2} />
      </label>
      {(["read", "write"] as const).map((name) => (
        <label key={name}>
          {words[name]}
          <select {...bind(name)}>
            {audiences[name].map((audience) => (
              <option key={audience} value={audience}>
                {words.audiences[audience]}
              </option>
            ))}
          </select>
        </label>
      ))}
      {before?.read === "members" && settings.read === "anyone" && <p class="news">{words.opensUp}</p>}
    </Dialog>
  );
}
