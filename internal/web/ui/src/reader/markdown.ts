import DOMPurify from "dompurify";
import MarkdownIt from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import { imageSource } from "../core/api";
import { splitToken } from "../core/route";

// CommonMark alone doesn't close emphasis between a Chinese punctuation mark and a letter.
const parser = new MarkdownIt({ html: false, linkify: true }).use(cjkFriendly);

/** Turns a body into safe nodes. HTML in it stays text, and an image on another site becomes a link. */
export function renderMarkdown(
  markdown: string,
  outsideImage: (host: string) => string,
  imageQuery?: string,
): DocumentFragment {
  const tokens = parser.parse(markdown, {});
  for (const token of tokens) {
    // Table cells are aligned by a style attribute, which the page's policy forbids.
    const style = token.attrGet("style");
    if (style) token.attrs = [["align", String(style).replace("text-align:", "")]];
  }

  // The fragment belongs to an inert document, so nothing in it loads before it is put on the page.
  const fragment = DOMPurify.sanitize(parser.renderer.render(tokens, parser.options, {}), {
    ALLOWED_ATTR: ["href", "src", "alt", "title", "align", "start"],
    RETURN_DOM_FRAGMENT: true,
  });
  if (!fragment) return new DocumentFragment();
  for (const image of fragment.querySelectorAll("img")) {
    const address = URL.parse(image.getAttribute("src") ?? "", location.href);
    const own = address && imageSource(address.href, imageQuery);
    if (own) {
      image.loading = "lazy";
      image.src = own;
    } else if (address?.protocol.startsWith("http")) {
      const anchor = document.createElement("a");
      anchor.className = "outside-image";
      anchor.href = address.href;
      anchor.textContent = [image.alt, outsideImage(address.host)].filter(Boolean).join(" · ");
      image.replaceWith(anchor);
    } else {
      image.replaceWith(image.alt);
    }
  }
  for (const cell of fragment.querySelectorAll("th, td")) {
    const content = cell.ownerDocument.createElement("div");
    content.className = "cell";
    content.append(...cell.childNodes);
    cell.append(content);
  }
  for (const anchor of fragment.querySelectorAll("a")) direct(anchor);
  return fragment;
}

/** A route opens in this tab, and any other link in a new one. No link signs its reader in. */
function direct(anchor: HTMLAnchorElement): void {
  const href = anchor.getAttribute("href") ?? "";
  const address = URL.parse(href, location.href);
  const { token, rest } = splitToken(address?.hash ?? "");
  if (href.startsWith("#/")) {
    anchor.href = rest;
  } else if (href.startsWith("#") || (token !== null && address?.origin === location.origin)) {
    anchor.removeAttribute("href");
  } else {
    anchor.target = "_blank";
    anchor.rel = "noopener noreferrer nofollow";
  }
}
