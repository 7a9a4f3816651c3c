import { Ban, Check, EyeOff, type LucideIcon, Trash2, Undo2 } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Api } from "../core/api";
import { useApp } from "../core/app";
import { actText } from "../i18n/acts";
import { Dialog } from "../parts/dialog";
import { singleClick } from "../parts/single-click";

/** What a moderator does to a post, a comment or a user. `name` says which one in the dialog. */
export type Act = { name?: string } & (
  | { kind: "takedown" | "restore" | "dismiss"; postId: string; commentId?: string | null; authorSuspended?: boolean }
  | { kind: "suspend" | "lift" | "erase"; userId: string }
);

const icons: Record<Act["kind"], LucideIcon> = {
  takedown: EyeOff,
  restore: Undo2,
  dismiss: Check,
  suspend: Ban,
  lift: Undo2,
  erase: Trash2,
};

const isSevere = ({ kind }: Act): boolean => kind === "takedown" || kind === "suspend" || kind === "erase";

/** Each request names the state wanted, so it is safe to repeat. */
function send(api: Api, act: Act, reason: string | undefined): Promise<unknown> {
  if ("postId" in act) {
    const things = act.commentId ? "comments" : "posts";
    return api.post(`admin/${things}/{id}/${act.kind}`, {
      path: { id: act.commentId ?? act.postId },
      body: { reason },
    });
  }
  const path = { userId: act.userId };
  if (act.kind === "erase") return api.delete("admin/users/{userId}", { path, body: { reason } });
  return api.put("admin/users/{userId}", { path, body: { suspended: act.kind === "suspend", reason } });
}

/** The second press of a double click would take the focus from the reason. In the reason, it selects a word. */
function keepFocus(event: MouseEvent): void {
  if (!(event.target instanceof HTMLTextAreaElement)) singleClick(event);
}

interface ActDialogProps {
  act: Act;
  /** Called after a failure too, since the act may have been done all the same. */
  onSent?: (act: Act, confirmed: boolean) => void;
  onClose: () => void;
}

/** Asks for a reason, and does the act. */
function ActDialog({ act, onSent, onClose }: ActDialogProps): VNode {
  const app = useApp();
  const text = actText(app);
  const { kind } = act;
  const staysHidden = act.kind === "restore" && act.authorSuspended;
  const submit = async (reason: string): Promise<void> => {
    let confirmed = false;
    try {
      await send(app.api, act, reason || undefined);
      confirmed = true;
      app.tell(staysHidden ? text.restoredButHidden : text.done[kind]);
    } finally {
      app.revision.value++;
      onSent?.(act, confirmed);
    }
  };
  return (
    <div class="act" onClickCapture={singleClick} onMouseDownCapture={keepFocus}>
      <Dialog
        title={text.questions[kind]}
        action={text.buttons[kind]}
        danger={isSevere(act)}
        onSubmit={submit}
        onClose={onClose}
      >
        {act.name && <blockquote dir="auto">{act.name}</blockquote>}
        <p class="muted">{text.hints[kind]}</p>
        {staysHidden && <p class="caution">{text.staysHidden}</p>}
        <label>
          {text.reason}
          <textarea name="answer" rows={2} dir="auto" />
        </label>
        {kind === "erase" && (
          <label class="check">
            <input type="checkbox" name="sure" required />
            {text.irreversible}
          </label>
        )}
      </Dialog>
    </div>
  );
}

interface ActButtonsProps extends Pick<ActDialogProps, "onSent"> {
  acts: Act[];
  /** Set while the state that the acts were chosen for is being read again. */
  busy?: boolean;
  /** What stands before the buttons. */
  children?: ComponentChildren;
}

/** A button only opens a dialog, which keeps to its act whatever the buttons become meanwhile. */
export function ActButtons({ acts, busy = false, onSent, children }: ActButtonsProps): VNode {
  const text = actText(useApp());
  const [open, setOpen] = useState<Act | null>(null);
  return (
    <>
      <div class="actions acts" onClickCapture={singleClick}>
        {children}
        {acts.map((act) => {
          const Icon = icons[act.kind];
          return (
            <button
              key={act.kind}
              type="button"
              class={isSevere(act) ? "button small danger" : "button small"}
              name={act.kind}
              aria-busy={busy}
              onClick={() => busy || setOpen(act)}
            >
              <Icon />
              {text.buttons[act.kind]}
            </button>
          );
        })}
      </div>
      {open && <ActDialog act={open} onSent={onSent} onClose={() => setOpen(null)} />}
    </>
  );
}
