import type { Output } from "@tierfeed/client";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import { useBanner, useLoad } from "../core/hooks";
import { postLink } from "../core/route";
import { useRows } from "../core/rows";
import { deskText } from "../i18n/desk";
import { Time } from "../parts/labels";
import { DeskList, useUserLink } from "./frame";

export type Report = Output<"get", "admin/reports/{id}">;
type Text = Report["copy"];

/** Texts that were cut short may differ in the rest. */
export function sameText(a: Text, b: Text): boolean {
  return (
    !a.truncated && !b.truncated && a.title === b.title && a.description === b.description && a.content === b.content
  );
}

export function ClosedReports(): VNode {
  const app = useApp();
  const text = deskText(app);
  const userLink = useUserLink();
  const rows = useRows({
    read: (at) => app.api.get("admin/reports", { query: { ...at, status: "closed" } }),
    idOf: (report) => report.id,
  });
  return (
    <DeskList tab="closed" rows={rows}>
      {rows.value?.rows.map(({ id, item: report }) => (
        <article key={id} class="panel case" data-id={id}>
          <header>
            <h2>
              <a href={postLink(report.postId, report.commentId)}>
                {report.commentId ? text.comment(report.commentId) : text.post(report.postId)}
              </a>
            </h2>
            <small>
              {text.author}{" "}
              <a class="user" href={userLink(report.authorId)}>
                {report.authorId}
              </a>
            </small>
            <Reasons reports={[report]} count={1} />
          </header>
          <Copy report={report} part="copy" />
          {report.laterCopy && <Copy report={report} part="laterCopy" />}
        </article>
      ))}
    </DeskList>
  );
}

/** Why something was reported, and by whom, which a space's moderator isn't told. */
export function Reasons({ reports, count }: { reports: Report[]; count: number }): VNode {
  const text = deskText(useApp());
  const userLink = useUserLink();
  return (
    <ul class="reasons">
      {reports.map(({ id, reason, userId, time }) => (
        <li key={id}>
          <p dir="auto">{reason}</p>
          <small>
            {userId !== null && (
              <>
                {text.reportedBy}{" "}
                <a class="user" href={userLink(userId)}>
                  {userId}
                </a>
                {" · "}
              </>
            )}
            <Time value={time} />
          </small>
        </li>
      ))}
      {count > reports.length && (
        <li>
          <small>{text.moreReports(count - reports.length)}</small>
        </li>
      )}
    </ul>
  );
}

/** A report's copy of the text. A list has only the start of a long one. */
export function Copy({ report, part }: { report: Report; part: "copy" | "laterCopy" }): VNode {
  const app = useApp();
  const text = deskText(app);
  const [asked, setAsked] = useState(false);
  const whole = useLoad(
    async () => (asked ? app.api.get("admin/reports/{id}", { path: { id: report.id } }) : undefined),
    `${asked} ${report.time}`,
  );
  useBanner(whole);
  const copy = (whole.value ?? report)[part];
  return (
    <TextBlock kind="copy" label={part === "copy" ? text.asReported : text.asReportedAgain} text={copy} titled>
      {copy?.truncated && (
        <button type="button" class="button small" name="read-all" aria-busy={asked} onClick={() => setAsked(true)}>
          {text.readAll}
        </button>
      )}
    </TextBlock>
  );
}

interface TextBlockProps {
  kind: "copy" | "now";
  label: string;
  badges?: ComponentChildren;
  text: Text | null;
  /** Whether to show its title. */
  titled: boolean;
  children: ComponentChildren;
}

/** So many characters fill a text's box at any width. */
const longText = 3000;

/** A text as its source, so that a link shows where it leads and nothing in it is fetched. */
export function TextBlock({ kind, label, badges, text, titled, children }: TextBlockProps): VNode {
  return (
    <section class={`version ${kind}`}>
      <h3>
        {label}
        {badges}
      </h3>
      {text && (
        <div class={text.content.length > longText ? "source long" : "source"} dir="auto">
          {titled && text.title && <b>{text.title}</b>}
          {text.description && <p class="muted">{text.description}</p>}
          {text.content && <p>{text.truncated ? `${text.content}…` : text.content}</p>}
        </div>
      )}
      {children}
    </section>
  );
}
