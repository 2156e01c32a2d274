import { useEffect, useRef, useState } from "preact/hooks";
import { api, body } from "../api/client";
import { isCutOff } from "../api/events";
import type { Image } from "../api/types";
import { t } from "../words";

interface Props {
  image: Image;
  /** The session that has its bytes, if it is only a link. */
  session?: string;
}

export function Picture({ image, session }: Props) {
  if (!image.base64 && image.id && session) return <Linked session={session} image={image.id} />;
  return (
    <img class="picture" alt={t().image} src={`data:${image.media_type};base64,${image.base64}`} />
  );
}

/** Reads an image once it is in view. An `img` cannot do that itself, since it sends no token. */
function Linked({ session, image }: { session: string; image: string }) {
  const place = useRef<HTMLDivElement>(null);
  const [address, setAddress] = useState<string>();
  const [hasFailed, setFailed] = useState(false);
  // A read that has failed is tried again when the server is back, or the place comes into view.
  const isWanted = !address && !isCutOff.value;

  useEffect(() => {
    if (!isWanted || !place.current) return;
    const reading = new AbortController();
    const read = async () => {
      const { signal } = reading;
      const params = { path: { id: session, image } };
      const request = api.GET("/api/sessions/{id}/images/{image}", {
        params,
        signal,
        parseAs: "blob",
      });
      const bytes = await body(request).catch(() => undefined);
      if (signal.aborted) return;
      if (bytes) setAddress(URL.createObjectURL(bytes));
      else setFailed(true);
    };
    const observer = new IntersectionObserver((entries) => {
      if (entries.at(-1)?.isIntersecting) void read();
    });
    observer.observe(place.current);
    return () => {
      observer.disconnect();
      reading.abort();
    };
  }, [session, image, isWanted]);
  useEffect(() => (address ? () => URL.revokeObjectURL(address) : undefined), [address]);

  if (address) return <img class="picture" alt={t().image} src={address} />;
  return (
    <div ref={place} class="picture unloaded">
      {hasFailed ? t().imageFailed : t().image}
    </div>
  );
}
