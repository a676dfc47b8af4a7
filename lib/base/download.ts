/** Fit for any file system, and for a header. */
export const safeFileName = (name: string): string => name.replace(/[^\w@.-]+/g, "-").replace(/^\.|\.$/g, "-");

/** A file that a browser saves and never shows, whatever is in it. */
export function download(body: BodyInit, name: string, type: string = "application/octet-stream"): Response {
  return new Response(body, {
    headers: {
      "content-type": type,
      "content-disposition": `attachment; filename="${safeFileName(name)}"`,
      "cache-control": "no-store",
    },
  });
}

/** The name that `download` gave it. */
export const fileNameOf = ({ headers }: Response): string =>
  safeFileName(/filename="(.+)"/.exec(headers.get("content-disposition") ?? "")?.[1] ?? "download");
