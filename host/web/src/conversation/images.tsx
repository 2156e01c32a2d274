import { ImagePlus, X } from "lucide-preact";
import { useRef } from "preact/hooks";
import type { Image } from "../api/types";
import type { Draft } from "../state/drafts";
import { report } from "../state/notes";
import { IconButton } from "../ui/buttons";
import { t } from "../words";
import { IMAGE_TYPES, readImage } from "./image-files";
import { Picture } from "./Picture";

async function attach(draft: Draft, files: File[]) {
  for (const file of files) {
    const image = await readImage(file).catch(report);
    if (image) draft.attach(image);
  }
}

/** Handlers by which an element takes pasted and dropped images. */
export function takingImages(draft: Draft) {
  const take = (event: Event, data: DataTransfer | null) => {
    if (!data?.files.length) return;
    event.preventDefault();
    void attach(draft, [...data.files]);
  };
  return {
    onDrop: (event: DragEvent) => take(event, event.dataTransfer),
    onDragOver: (event: DragEvent) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    },
    // Office programs copy a picture of the text beside the text.
    onPaste: (event: ClipboardEvent) => {
      if (!event.clipboardData?.types.includes("text/plain")) take(event, event.clipboardData);
    },
  };
}

export function AttachButton({ draft }: { draft: Draft }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={ImagePlus} label={t().attach} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        accept={IMAGE_TYPES.join()}
        multiple
        hidden
        onChange={({ currentTarget }) => {
          void attach(draft, [...(currentTarget.files ?? [])]);
          currentTarget.value = "";
        }}
      />
    </>
  );
}

export function Attached({ draft }: { draft: Draft }) {
  const images = draft.images.value;
  if (images.length === 0) return null;
  const remove = (image: Image) => {
    draft.images.value = images.filter((it) => it !== image);
  };
  return (
    <div class="attached">
      {images.map((image) => (
        <div key={image}>
          <Picture image={image} />
          <IconButton icon={X} label={t().removeImage} onClick={() => remove(image)} />
        </div>
      ))}
    </div>
  );
}
