import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useApp } from "../core/app";
import { editorText } from "../i18n/editor";
import { threadText } from "../i18n/thread";
import { Dialog } from "../parts/dialog";
import { Prose } from "../reader/prose";
import { draftKey, type Slot } from "./drafts";
import { useMentionPicker } from "./mention-picker";
import { mention, nameBeingTyped, type Person } from "./mentions";
import { send } from "./send";

interface ComposerProps {
  slot: Slot;
  /** What the box is for, such as whom it answers. */
  label: string;
  /** The text before any was typed. */
  initial?: string;
  people: () => Person[];
  /** Given this, the box takes the focus when it opens, and can be closed. */
  onClose?: () => void;
}

/** The box in which a comment, a reply or an edit is typed. */
export function Composer({ slot, label, initial = "", people, onClose }: ComposerProps): VNode {
  const app = useApp();
  const { t, viewer, commentDrafts: drafts } = app;
  const words = threadText(app);
  const userId = viewer?.id ?? "";
  const key = draftKey(userId, slot);
  const draft = drafts.get(key);
  const text = draft?.text ?? initial;
  const { sending, error } = drafts.attempts.value[key] ?? {};
  const box = useRef<HTMLTextAreaElement>(null);
  const [typed, setTyped] = useState<string>();
  const [previewing, setPreviewing] = useState(false);
  const [asking, setAsking] = useState(false);
  useLayoutEffect(() => {
    if (!onClose || draft) return;
    box.current?.focus();
    box.current?.setSelectionRange(text.length, text.length);
  }, []);

  const findName = ({ value, selectionStart }: HTMLTextAreaElement): void =>
    setTyped(nameBeingTyped(value.slice(0, selectionStart)));
  const edit = (field: HTMLTextAreaElement): void => {
    if (error) drafts.note(key);
    if (field.value === "" && !draft?.sent && slot.kind === "comment") drafts.remove(key);
    else drafts.put({ ...draft, ...slot, userId, text: field.value });
    findName(field);
  };
  const picker = useMentionPicker(typed, people, (person) => {
    const field = box.current;
    if (!field || !person) return setTyped(undefined);
    const caret = field.selectionStart;
    field.setRangeText(`${mention(person)} `, caret - (typed?.length ?? 0) - 1, caret, "end");
    edit(field);
  });

  const discard = async (): Promise<void> => {
    drafts.remove(key);
    setPreviewing(false);
    onClose?.();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (sending) return;
    setPreviewing(false);
    setTyped(undefined);
    if (slot.kind === "edit" && !draft) onClose?.();
    else if (text.trim() === "") box.current?.focus();
    else send(app, slot, text);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
    else picker.onKeyDown(event);
  };
  const changed = text !== initial || draft?.sent !== undefined;

  return (
    <div class={`composer ${slot.kind}-box`}>
      {/* With autocomplete a browser keeps the text in its history, for whoever is signed in when it goes back. */}
      <form class="form" autocomplete="off" onSubmit={submit}>
        {previewing ? (
          <Prose markdown={text} />
        ) : (
          <textarea
            ref={box}
            name={slot.kind}
            dir="auto"
            rows={3}
            aria-label={label}
            placeholder={label}
            readOnly={sending}
            value={text}
            onInput={(event) => edit(event.currentTarget)}
            onClick={(event) => findName(event.currentTarget)}
            onKeyUp={(event) => /Left|Right|Home|End/.test(event.key) && findName(event.currentTarget)}
            onBlur={() => setTyped(undefined)}
            onKeyDown={onKeyDown}
          />
        )}
        {picker.list}
        {error !== undefined && (
          <p class="failure" role="alert">
            {app.explain(error)}
          </p>
        )}
        {draft?.sent && !sending && <p class="news unanswered">{words.unanswered}</p>}
        {drafts.notStored.value.includes(key) && <p class="news not-stored">{editorText(app).notStored}</p>}
        <div class="actions">
          <small>{words.hint}</small>
          {text !== "" && (
            <button type="button" class="button small quiet" name="preview" onClick={() => setPreviewing(!previewing)}>
              {previewing ? t.edit : t.preview}
            </button>
          )}
          {(onClose || draft) && (
            <button
              type="button"
              class="button small quiet"
              name="discard"
              disabled={sending}
              onClick={() => (changed ? setAsking(true) : discard())}
            >
              {changed ? t.discard : t.cancel}
            </button>
          )}
          <button type="submit" class="button small primary" aria-busy={sending === true}>
            {words.send[slot.kind]}
          </button>
        </div>
      </form>
      {asking && (
        <Dialog
          title={editorText(app).discardTitle}
          action={t.discard}
          danger
          onSubmit={discard}
          onClose={() => setAsking(false)}
        >
          <p class="muted">{draft?.sent ? words.discardUnanswered : words.discardHint}</p>
        </Dialog>
      )}
    </div>
  );
}
