import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { fileNameOf } from "@/lib/base/download";
import { messageOf, Refusal } from "@/lib/base/errors";
import { exportChange, exportGateway } from "@/lib/exports/schemas";
import { chooseGateway } from "./choose-gateway";
import { connect } from "./connect";
import { print, printJson } from "./output";

interface ExportOptions {
  from?: string;
  to?: string;
  change?: number;
  output?: string;
  json?: boolean;
}

export async function exportCommand(
  id: string | undefined,
  { from, to, change, output, json }: ExportOptions,
): Promise<void> {
  const { api } = connect();
  const response =
    change === undefined
      ? await api(exportGateway, { params: { gatewayId: (await chooseGateway(api, id)).id }, query: { from, to } })
      : await api(exportChange, { params: { changeId: change } });
  const file = output ?? fileNameOf(response);
  try {
    if (!output && existsSync(file)) throw new Error("it exists already. Name a file with --output.");
    await pipeline(response.body ?? [], createWriteStream(`${file}.part`));
    await rename(`${file}.part`, file);
  } catch (error) {
    await rm(`${file}.part`, { force: true });
    throw new Refusal("unavailable", `Cannot save ${file}: ${messageOf(error)}`);
  }
  if (json) printJson({ file });
  else print(`Saved ${file}. Check it with: erawatch verify ${file} --key PUBLIC_KEY.pem`);
}
