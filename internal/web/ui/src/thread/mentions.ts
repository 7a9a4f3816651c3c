// A mention is a Markdown link to a person's page whose text begins with @, so it is kept and edited with the comment.
import { link, parseRoute } from "../core/route";

const mostMentions = 20;

export interface Person {
  id: string;
  nickname: string;
}

export function mention({ id, nickname }: Person): string {
  const address = link("author", id).replaceAll("(", "%28").replaceAll(")", "%29");
  return `[@${nickname.replace(/[\\[\]*_`~<&]/g, "\\$&").replace(/\s+/g, " ")}](${address})`;
}

export function mentionsIn(text: string): string[] {
  const ids = [...text.matchAll(/\[@(?:\\.|[^\\[\]])*\]\((#\/author\/[^\s()]+)\)/g)].flatMap(([, address = ""]) => {
    const route = parseRoute(address);
    return route.view === "list" ? [route.subject] : [];
  });
  return [...new Set(ids)].slice(0, mostMentions);
}

/** The start of a comment with its mentions as plain names. It may end in the middle of one. */
export function withPlainMentions(excerpt: string): string {
  return excerpt.replace(/\[(@(?:\\.|[^\\[\]])*)\]\(#\/author\/[^\s()]*(?:\)|$)/g, (_, name: string) =>
    name.replace(/\\(.)/g, "$1"),
  );
}

/** What follows an @ just before the caret. Chinese has no space before it, but an e-mail address is left alone. */
export function nameBeingTyped(beforeCaret: string): string | undefined {
  return /(?<![\w[])[@＠]([^\s@＠\]]{0,32})$/.exec(beforeCaret.slice(-40))?.[1];
}
