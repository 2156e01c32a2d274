import type { Image } from "../api/types";
import { t } from "../words";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** The most that the host takes. */
const MOST_BYTES = 5_000_000;
/** Even noise of this size fits as a JPEG, and models see no more detail. */
const LONGEST_SIDE = 2000;

export async function readImage(file: File): Promise<Image> {
  if (!IMAGE_TYPES.includes(file.type)) throw new Error(t().notAnImage(file.name));
  const fitting = file.size > MOST_BYTES ? await scaledDown(file) : file;
  return { media_type: fitting.type, base64: await base64Of(fitting) };
}

async function scaledDown(file: File) {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(t().notAnImage(file.name));
  });
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(
    Math.round(bitmap.width * scale),
    Math.round(bitmap.height * scale),
  );
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  // In a JPEG, what is transparent would turn black.
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
}

function base64Of(blob: Blob) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
