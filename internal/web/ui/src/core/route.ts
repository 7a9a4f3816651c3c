export type ListName =
  "latest" | "hot" | "active" | "following" | "favorites" | "mine" | "drafts" | "tag" | "author" | "space";

export interface ListRoute {
  view: "list";
  list: ListName;
  /** The tag, or the id of the author or the space. */
  subject: string;
  /** What of a space is shown, if not its latest posts. */
  part?: (typeof spaceParts)[number];
}

export type Route =
  | ListRoute
  | { view: "post"; id: string; commentId?: string }
  | { view: "edit"; id: string }
  | { view: "write"; space?: string }
  | { view: "moderation" | "people"; path: string[] }
  | { view: "spaces" | "profile" | "console" | "notifications" | "missing" };

const spaceParts = ["hot", "active", "members"] as const;

export function link(name: ListName | Exclude<Route["view"], "list">, ...path: string[]): string {
  if (name === "latest") return "#/";
  return ["#", name, ...path.filter(Boolean).map(encodeURIComponent)].join("/");
}

/** The address of a post, or of a comment under it. */
export function postLink(postId: string, commentId?: string | null): string {
  return commentId ? link("post", postId, "comment", commentId) : link("post", postId);
}

const isId = (text = ""): boolean => /^\d+$/.test(text);

export function parseRoute(hash: string): Route {
  // A query, such as one that a mailing list adds, is no part of the route.
  const [, name = "", ...encoded] = hash.replace(/\?.*/, "").split("/");
  let path: string[];
  try {
    path = encoded.filter(Boolean).map(decodeURIComponent);
  } catch {
    return { view: "missing" };
  }
  const [subject = "", part, partId] = path;
  switch (name) {
    case "":
      return { view: "list", list: "latest", subject: "" };
    case "hot":
    case "active":
    case "following":
    case "favorites":
    case "mine":
    case "drafts":
      return { view: "list", list: name, subject: "" };
    case "tag":
    case "author":
      return subject ? { view: "list", list: name, subject } : { view: "missing" };
    case "space":
      if (!subject) return { view: "missing" };
      return { view: "list", list: name, subject, part: spaceParts.find((known) => known === part) };
    case "post":
      if (!isId(subject)) return { view: "missing" };
      return { view: name, id: subject, commentId: part === "comment" && isId(partId) ? partId : undefined };
    case "edit":
      return isId(subject) ? { view: name, id: subject } : { view: "missing" };
    case "moderation":
    case "people":
      return { view: name, path };
    case "write":
      return { view: name, space: path[0] };
    case "notifications":
    case "spaces":
    case "profile":
    case "console":
      return { view: name };
    default:
      return { view: "missing" };
  }
}

/** Splits a sign-in link, #token=T or #/route?token=T, into its token and where it leads. */
export function splitToken(hash: string): { token: string | null; rest: string } {
  const [, route, query] = /^(#\/[^?]*)\??(.*)/.exec(hash) ?? [hash, link("latest"), hash.slice(1)];
  return { token: new URLSearchParams(query).get("token"), rest: route ?? "" };
}
