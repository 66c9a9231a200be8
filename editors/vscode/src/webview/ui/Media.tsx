import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { fileName } from "../../format";
import type { Media } from "../../protocol.gen";
import { call } from "../host";
import { Button, Icon } from "./controls";

/** A file that the server has checked. Sound and video can be large, so they load when asked for. */
export function MediaView({
  media: { path, mimeType },
  alt,
}: {
  media: Omit<Media, "source">;
  alt: string;
}): JSX.Element {
  const kind = mimeType.split("/")[0];
  const name = alt || fileName(path);
  const [wanted, setWanted] = useState(kind === "image");
  const [url, setUrl] = useState<string | null>();

  useEffect(() => {
    if (!wanted) return;
    const loading = call("readMedia", path).then(
      (bytes) => URL.createObjectURL(new Blob([bytes as BlobPart], { type: mimeType })),
      () => null,
    );
    void loading.then(setUrl);
    return () => void loading.then((loaded) => loaded && URL.revokeObjectURL(loaded));
  }, [path, wanted]);

  if (!wanted)
    return (
      <Button onClick={() => setWanted(true)}>
        <Icon name="play" /> Play {name}
      </Button>
    );
  if (url === undefined) return <Icon name="loading" label="Loading" />;
  if (url === null)
    return (
      <span class="muted">
        <Icon name="file-media" /> {name} cannot be shown
      </span>
    );
  const failed = () => setUrl(null);
  if (kind === "audio") return <audio src={url} aria-label={name} onError={failed} controls autoplay />;
  if (kind === "video") return <video src={url} aria-label={name} onError={failed} controls autoplay />;
  return (
    <button type="button" class="picture" title={path} onClick={() => call("openFile", path)}>
      <img src={url} alt={name} onError={failed} />
    </button>
  );
}
