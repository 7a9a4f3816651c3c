import type { VNode } from "preact";
import { imageSource } from "../core/api";
import { useApp } from "../core/app";
import { hasStatus } from "../core/failure";
import { useBanner, useLoad, useThrottled } from "../core/hooks";
import { deskText } from "../i18n/desk";
import { ImageOrLink, OwnImage, renewImagesMillis } from "../parts/images";

/** It splits first, since a pattern for a whole address takes quadratic time in a text without spaces. */
const uploadsIn = (text = ""): string[] => text.split(/[\s()<>"']/).filter((word) => /\/api\/v1\/files\/./.test(word));

interface ImagesProps {
  subject: { postId: string; status: string; hasCover: boolean; current: { content: string } | null };
  /** Whether to read the post yet. */
  wanted: boolean;
}

/** A post's images, and those uploaded for its text. A taken-down post's need the signed addresses of its detail. */
export function Images({ subject, wanted }: ImagesProps): VNode | null {
  const app = useApp();
  const inText = uploadsIn(subject.current?.content);
  const hasImages = subject.hasCover || inText.length > 0;
  const loaded = useLoad(
    async () =>
      wanted && hasImages ? app.api.get("knowposts/detail/{id}", { path: { id: subject.postId } }) : undefined,
    `${wanted && hasImages} ${JSON.stringify(subject)}`,
  );
  const renew = useThrottled(loaded.reload, renewImagesMillis);
  // The list's next reading says what became of a post that is missing.
  useBanner(hasStatus(loaded.error, 404) ? undefined : loaded);
  if (!hasImages) return null;

  const post = loaded.value;
  const addresses = post ? [...post.images, ...inText] : [];
  const sources = new Set(addresses.map((address) => imageSource(address, post?.imageQuery) ?? address));
  return (
    <div class="evidence">
      {[...sources].map((source, index) =>
        imageSource(source) ? (
          <a key={source} href={source} target="_blank" rel="noopener" aria-label={deskText(app).image(index + 1)}>
            <OwnImage url={source} onBroken={renew} />
          </a>
        ) : (
          <ImageOrLink key={source} url={source} />
        ),
      )}
    </div>
  );
}
