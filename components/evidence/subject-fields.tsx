import { type ReactNode, useId, useState } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { type Entries, Field, Input, Select } from "@/components/ui/form";
import { unique } from "@/lib/base/collections";
import { clientTitle } from "@/lib/clients/schemas";
import { getMatrix, type Particulars } from "@/lib/evidence/schemas";
import { type Path, WORDS } from "@/lib/evidence/vocabulary";
import { byNewest, FIRST_MODERN_VERSION, PUBLISHED_VERSIONS } from "@/lib/protocol/versions";
import type { CellAddress } from "./cell-link";

const [GATEWAY, OTHER] = ["gateway", "other"];

export function subjectIn({ text }: Entries): Pick<Particulars, "client" | "build" | "version" | "path"> {
  const [chosen, version] = [text("tested"), text("version")];
  if (chosen === GATEWAY) return { version };
  const client = chosen === OTHER ? { name: text("name") } : Number(chosen);
  return { client, version, build: text("build"), path: text("path") as Path };
}

/** What was tested: the gateway or a client's build, on one version. */
export function SubjectFields({ cell, path }: { cell?: CellAddress; path?: Path }): ReactNode {
  const { params, query } = useView();
  const matrix = useRead(getMatrix, { params, query }).data;
  const [chosen, setChosen] = useState(String(cell?.client ?? GATEWAY));
  const buildsId = useId();
  const rows = matrix?.rows ?? [];
  const clients = new Map(rows.flatMap(({ client }) => (client ? [[String(client.id), clientTitle(client)]] : [])));
  // The matrix may be loading, or too long to hold it, and the field would then name the gateway.
  if (cell?.client && !clients.has(String(cell.client))) clients.set(String(cell.client), "This client");
  return (
    <div className="grid grid-cols-2 gap-3">
      <Field label="What was tested">
        <Select name="tested" value={chosen} onChange={({ target }) => setChosen(target.value)}>
          <option value={GATEWAY}>The gateway</option>
          {[...clients].map(([id, title]) => (
            <option key={id} value={id}>
              {title}
            </option>
          ))}
          <option value={OTHER}>Another client…</option>
        </Select>
      </Field>
      <Field label="Protocol version">
        <Select name="version" defaultValue={cell?.version ?? FIRST_MODERN_VERSION}>
          {unique([...PUBLISHED_VERSIONS, ...(matrix?.versions ?? [])])
            .sort(byNewest)
            .map((version) => (
              <option key={version}>{version}</option>
            ))}
        </Select>
      </Field>
      {chosen === OTHER && (
        <div className="col-span-2">
          <Field label="Client name" hint="Exactly as it sends it in clientInfo.">
            <Input name="name" required maxLength={120} />
          </Field>
        </div>
      )}
      {chosen !== GATEWAY && (
        <>
          <Field label="Build">
            <Input name="build" required maxLength={120} list={buildsId} defaultValue={cell?.build} />
          </Field>
          <datalist id={buildsId}>
            {rows.map(
              ({ client, build }) => String(client?.id) === chosen && <option key={build} value={build ?? ""} />,
            )}
          </datalist>
          <Field label="Path">
            <Select name="path" defaultValue={path}>
              <option value="client">{WORDS.client}</option>
              <option value="whole">{WORDS.whole}</option>
            </Select>
          </Field>
        </>
      )}
    </div>
  );
}
