import { CloudOff, KeyRound, type LucideIcon, SearchX } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { ApiError } from "../core/api";
import { useApp } from "../core/app";
import type { Loaded } from "../core/hooks";

interface NoticeProps {
  icon: LucideIcon;
  title: string;
  hint?: string;
  children?: ComponentChildren;
}

/** Stands in the place of content that isn't there. */
export function Notice({ icon: Icon, title, hint, children }: NoticeProps): VNode {
  return (
    <div class="notice">
      <Icon />
      <h2>{title}</h2>
      {hint && <p>{hint}</p>}
      {children}
    </div>
  );
}

export function SignInNotice({ title, hint }: { title?: string; hint?: string }): VNode {
  const { t, signingIn } = useApp();
  return (
    <Notice icon={KeyRound} title={title ?? t.signInNeeded} hint={hint}>
      <button type="button" class="button primary" onClick={() => (signingIn.value = true)}>
        {t.signIn}
      </button>
    </Notice>
  );
}

/** What shows until a load has a value: a placeholder, or why it failed. */
export function Pending({ of }: { of: Loaded<unknown> }): VNode {
  const app = useApp();
  const { t } = app;
  if (of.error instanceof ApiError && of.error.status === 404) {
    return <Notice icon={SearchX} title={t.missing} hint={t.missingHint} />;
  }
  if (of.error) {
    return (
      <Notice icon={CloudOff} title={app.explain(of.error)}>
        <button type="button" class="button" onClick={of.reload}>
          {t.retry}
        </button>
      </Notice>
    );
  }
  return (
    <div class="skeleton" role="progressbar" aria-label={t.loading}>
      <i />
      <i />
      <i />
    </div>
  );
}
