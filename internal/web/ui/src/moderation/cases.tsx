import type { ItemOf } from "@tierfeed/client";
import type { ComponentChildren, VNode } from "preact";
import type { Api } from "../core/api";
import { useApp } from "../core/app";
import { useReached } from "../core/in-view";
import { useOutcome } from "../core/outcome";
import { postLink } from "../core/route";
import { type At, type Row, type Rows, useRows } from "../core/rows";
import { actText } from "../i18n/acts";
import { deskText } from "../i18n/desk";
import { Time } from "../parts/labels";
import { Person } from "../parts/rows";
import { type Act, ActButtons } from "./acts";
import { Record } from "./audit";
import { DeskList, useUserLink } from "./frame";
import { Images } from "./images";
import { Copy, Reasons, type Report, sameText, TextBlock } from "./reports";

type Subject = Omit<ItemOf<"admin/takedowns">, "time">;
/** What a case doesn't say of its post. */
interface About {
  postTitle?: string;
  hasCover: boolean;
}

/** A comment's id may equal a post's. */
const idOf = ({ postId, commentId }: Subject): string => (commentId ? `${postId}-${commentId}` : postId);

/** Read before the page is shown, so that no row changes its height later. */
async function withPosts<P extends { items: Subject[] }>(
  api: Api,
  page: P,
): Promise<Omit<P, "items"> & { items: (P["items"][number] & About)[] }> {
  const ids = [...new Set(page.items.map((subject) => subject.postId))];
  const posts = ids.length > 0 ? (await api.get("knowposts/batch", { query: { ids } })).items : [];
  const items = page.items.map((subject) => {
    const post = posts.find(({ id }) => id === subject.postId);
    return { ...subject, postTitle: post?.title, hasCover: !subject.commentId && Boolean(post?.coverImage) };
  });
  return { ...page, items };
}

/** The open reports, by what they report. */
export function Cases(): VNode {
  const app = useApp();
  const { api } = app;
  const text = deskText(app);
  const rows = useRows({
    read: async (query: At) => withPosts(api, await api.get("admin/cases", { query })),
    idOf,
    steady: true,
  });
  const open = rows.value?.firstPage.openCount;
  return (
    <DeskList tab="cases" rows={rows} note={open ? text.openCases(app.format.count(open)) : undefined}>
      {rows.value?.rows.map((row) => (
        <SubjectRow key={row.id} row={row} rows={rows} reports={row.item.reports}>
          <span class="badge count">{text.reportCount(row.item.openCount)}</span>
          <Reasons reports={row.item.reports} count={row.item.openCount} />
        </SubjectRow>
      ))}
    </DeskList>
  );
}

export function Takedowns(): VNode {
  const { api } = useApp();
  const rows = useRows({
    read: async (query: At) => withPosts(api, await api.get("admin/takedowns", { query })),
    idOf,
    steady: true,
  });
  return (
    <DeskList tab="takedowns" rows={rows}>
      {rows.value?.rows.map((row) => (
        <SubjectRow key={row.id} row={row} rows={rows} reports={[]}>
          <small>
            <Time value={row.item.time} />
          </small>
        </SubjectRow>
      ))}
    </DeskList>
  );
}

/** What may be done about a subject as it now is. */
function actsOn(subject: Subject, name: string, reported: boolean, mayActOnAuthor: boolean): Act[] {
  const { postId, commentId, author, authorSuspended } = subject;
  const thing = { postId, commentId, name, authorSuspended };
  const acts: Act[] = [];
  if (mayActOnAuthor) {
    acts.push({ kind: authorSuspended ? "lift" : "suspend", userId: author.id, name: author.nickname || author.id });
  }
  if (reported) acts.push({ kind: "dismiss", ...thing });
  if (subject.takedownReason !== null) acts.push({ kind: "restore", ...thing });
  else if (subject.status !== "deleted") acts.push({ kind: "takedown", ...thing });
  return acts;
}

interface SubjectProps {
  row: Row<Subject & About>;
  rows: Rows;
  /** Its open reports. There are none in the list of takedowns. */
  reports: Report[];
  /** Why it is in this list. */
  children: ComponentChildren;
}

/** A post or comment: as it was reported, as it is now, who wrote it, and what may be done. */
function SubjectRow({ row, rows, reports, children }: SubjectProps): VNode {
  const app = useApp();
  const text = deskText(app);
  const userLink = useUserLink();
  const [element, reached] = useReached<HTMLElement>();
  const { gone, outcome, record } = useOutcome<keyof typeof text.you>(row, rows);
  const subject = row.item;
  const { postId, commentId, author, current, postTitle, space, takedownReason } = subject;
  const reported = reports.length > 0;

  const ownTitle = current?.title || reports[0]?.copy.title || text.post(postId);
  const title = commentId ? (postTitle ? text.commentOn(postTitle) : text.comment(commentId)) : ownTitle;
  const name = (commentId && (current ?? reports[0]?.copy)?.content.slice(0, 300)) || title;
  const acts = actsOn(subject, name, reported, app.isModerator && author.id !== app.viewer?.id);
  const onSent = ({ kind }: Act, confirmed: boolean): void => {
    const closing = reported ? (["takedown", "dismiss"] as const) : (["restore"] as const);
    const closedBy = closing.find((other) => other === kind);
    if (confirmed && closedBy) record(closedBy);
  };

  const copies = distinctCopies(reports);
  const earlier = copies.filter(({ copy }) => !current || !sameText(copy, current));
  return (
    <article ref={element} class={gone ? "panel case gone" : "panel case"} data-id={row.id}>
      <header>
        <h2 dir="auto">{postTitle === undefined ? title : <a href={postLink(postId, commentId)}>{title}</a>}</h2>
        {space && <small>{text.inSpace(app.store.spaces.nameOf(space))}</small>}
        {children}
      </header>
      {earlier.map(({ report, part }) => (
        <Copy key={`${report.id} ${part}`} report={report} part={part} />
      ))}
      <TextBlock
        kind="now"
        label={copies.length > 0 && earlier.length === 0 ? text.unchanged : text.now}
        badges={!gone && <Statuses subject={subject} />}
        text={current}
        titled={earlier.length > 0}
      >
        {(subject.status === "private" || subject.status === "deleted") && (
          <p class="muted">{text.noText[subject.status]}</p>
        )}
        {current && !commentId && <Images subject={subject} wanted={reached && !gone} />}
        {takedownReason && (
          <p class="takedown-reason">
            <b>{text.reason}</b> <bdi>{takedownReason}</bdi>
          </p>
        )}
        {subject.authorSuspended && subject.status === "published" && (
          <small class="suspension">{actText(app).hiddenBySuspension}</small>
        )}
      </TextBlock>
      <div class="case-author">
        <Person user={author} href={userLink(author.id)} />
        {app.isModerator && <Record userId={author.id} wanted={reached} version={subject.authorSuspended} />}
      </div>
      <ActButtons acts={gone ? [] : acts} onSent={onSent}>
        {gone && <p class="outcome">{outcome ? text.you[outcome] : text.gone}</p>}
      </ActButtons>
    </article>
  );
}

/** Each text that was reported, once, oldest first. */
function distinctCopies(reports: Report[]): { report: Report; part: "copy" | "laterCopy"; copy: Report["copy"] }[] {
  const all = reports.toReversed().flatMap((report) =>
    (["copy", "laterCopy"] as const).flatMap((part) => {
      const copy = report[part];
      return copy ? [{ report, part, copy }] : [];
    }),
  );
  return all.filter(({ copy }, index) => !all.slice(0, index).some((other) => sameText(other.copy, copy)));
}

function Statuses({ subject: { status, authorSuspended, takedownReason } }: { subject: Subject }): VNode {
  const text = deskText(useApp());
  return (
    <>
      {!(status === "published" && authorSuspended) && <span class={`badge ${status}`}>{text.statuses[status]}</span>}
      {status !== "taken_down" && takedownReason !== null && (
        <span class="badge taken_down">{text.statuses.taken_down}</span>
      )}
      {authorSuspended && <span class="badge suspended">{text.authorSuspended}</span>}
    </>
  );
}
