import DOMPurify from "dompurify";
import MarkdownIt from "markdown-it";
import { ownUrl } from "../core/api";

/** Turns a body into safe nodes. HTML in it stays text, and an image on another site becomes a link. */
export function renderMarkdown(markdown: string, outsideImage: (host: string) => string): DocumentFragment {
  const parser = new MarkdownIt({ html: false, linkify: true });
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
    const own = address && ownUrl(address.href);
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
  for (const anchor of fragment.querySelectorAll("a")) {
    // A link to a fragment would be taken for a route, or for a sign-in link.
    if (anchor.getAttribute("href")?.startsWith("#")) anchor.removeAttribute("href");
    anchor.target = "_blank";
    anchor.rel = "noopener noreferrer nofollow";
  }
  return fragment;
}
