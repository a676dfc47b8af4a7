import { type ReactNode, useState } from "react";
import { useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { type Entries, Field, FileInput, Form, filesIn, Input, Segmented } from "@/components/ui/form";
import { isResultsFile } from "@/lib/evidence/importers/files";
import { importResults } from "@/lib/evidence/schemas";
import { RecordedRuns } from "./recorded-runs";
import { SubjectFields, subjectIn } from "./subject-fields";

const KINDS = {
  conformance: [
    "Conformance suite",
    "Folder",
    "The folder that you gave the suite with -o. Scenarios that need its fixture tools are marked not testable.",
  ],
  junit: [
    "JUnit XML",
    "Files",
    "A test counts for a scenario if its name has the scenario's id in square brackets, as in [tool-call].",
  ],
  csv: [
    "CSV",
    "Files",
    "Columns: client, build, version, scenario, outcome; and optionally caller, path, date, note, link.",
  ],
} as const;

export function ImportForm({ close }: { close(): void }): ReactNode {
  const { params } = useView();
  const [kind, setKind] = useState<keyof typeof KINDS>("conformance");
  const write = useWrite(importResults);
  if (write.data) return <RecordedRuns runs={write.data.runs} onLeave={close} />;

  async function send(entries: Entries): Promise<void> {
    const chosen = filesIn(entries, "files").filter(({ name }) => kind !== "conformance" || isResultsFile(name));
    if (chosen.length === 0) throw new Error("That folder holds no checks.json.");
    const files = await Promise.all(
      chosen.map(async (file) => ({ path: file.webkitRelativePath || file.name, text: await file.text() })),
    );
    const links = entries.text("link") ? [entries.text("link")] : [];
    write.mutate({ params, body: { ...(kind !== "csv" && subjectIn(entries)), files, links } });
  }
  const [, label, hint] = KINDS[kind];
  return (
    <Form write={write} submit="Import" onSubmit={send}>
      <div className="flex">
        <Segmented
          label="Format"
          value={kind}
          onChange={(chosen) => setKind(chosen as typeof kind)}
          options={Object.entries(KINDS).map(([key, [title]]) => [key, title])}
        />
      </div>
      <Field label={label} hint={hint}>
        <FileInput key={kind} name="files" required multiple {...(kind === "conformance" && { webkitdirectory: "" })} />
      </Field>
      {kind !== "csv" && <SubjectFields />}
      <Field label="Link">
        <Input name="link" type="url" placeholder="Optional, such as the CI run" />
      </Field>
    </Form>
  );
}
