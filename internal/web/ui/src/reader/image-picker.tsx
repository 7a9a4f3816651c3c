import { ImagePlus, X } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { useApp } from "../core/app";
import { ImageOrLink } from "../parts/images";

/** An image of the post being written: a chosen file, which has a URL once it is uploaded, or one that it had before. */
export interface Picked {
  file?: File;
  url?: string;
}

export function ImagePicker({ images, onChange }: { images: Picked[]; onChange: (images: Picked[]) => void }): VNode {
  const { t } = useApp();
  const add = (event: Event): void => {
    const input = event.target as HTMLInputElement;
    onChange([...images, ...[...(input.files ?? [])].map((file) => ({ file }))]);
    input.value = "";
  };
  return (
    <div class="field">
      {t.images}
      <div class="thumbnails">
        {images.map((image) => (
          <div key={image} class="thumbnail">
            {image.file ? <FilePreview file={image.file} /> : image.url && <ImageOrLink url={image.url} />}
            <button
              type="button"
              title={t.removeImage}
              onClick={() => onChange(images.filter((other) => other !== image))}
            >
              <X />
            </button>
          </div>
        ))}
        <label class="thumbnail add">
          <ImagePlus />
          {t.addImage}
          <input type="file" accept="image/png,image/jpeg,image/gif,image/webp" multiple onChange={add} />
        </label>
      </div>
      <small>{t.imagesHint}</small>
    </div>
  );
}

function FilePreview({ file }: { file: File }): VNode {
  const url = useMemo(() => URL.createObjectURL(file), [file]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return <img src={url} alt={file.name} />;
}
