import { pathOf, readReply } from "@/lib/base/api-client";
import type { Receipt } from "@/lib/ingest/receipt";
import { ingestFile } from "@/lib/ingest/schemas";

/** With XMLHttpRequest, since fetch cannot report an upload's progress. */
export async function uploadFile(
  file: File,
  about: { gateway?: string; coversFrom?: string; coversTo?: string },
  onProgress: (share: number) => void,
): Promise<Receipt> {
  const request = new XMLHttpRequest();
  await new Promise((resolve, reject) => {
    request.upload.onprogress = ({ loaded, total }) => onProgress(total > 0 ? loaded / total : 1);
    request.onload = resolve;
    request.onerror = () =>
      reject(new Error("The upload broke off. Send it again: repeats do no harm. For a folder, use erawatch ingest."));
    request.open(
      ingestFile.method,
      pathOf(ingestFile, { query: { ...about, name: file.name.slice(0, 500), wait: true } }),
    );
    request.send(file);
  });
  return readReply<typeof ingestFile>(request.status, request.responseText);
}
