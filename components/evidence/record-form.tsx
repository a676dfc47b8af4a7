import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWrite } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { Button } from "@/components/ui/button";
import { type Entries, Field, FileInput, Form, filesIn, Select, TextArea } from "@/components/ui/form";
import { essentialsOf } from "@/lib/evidence/catalogue";
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS, type Particulars, type Run, recordRun } from "@/lib/evidence/schemas";
import { type Outcome, WORDS } from "@/lib/evidence/vocabulary";
import { FIRST_MODERN_VERSION } from "@/lib/protocol/versions";
import type { CellAddress } from "./cell-link";
import { useScenarios } from "./results";
import { SubjectFields, subjectIn } from "./subject-fields";

interface Line {
  key: number;
  scenario: string;
  outcome?: Outcome;
}

const attachmentOf = (file: File): Promise<Particulars["attachments"][number]> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: String(reader.result).replace(/^[^,]*,?/, "") });
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });

function ResultLine({ line, onRemove }: { line: Line; onRemove(): void }): ReactNode {
  const scenarios = useScenarios();
  const [scenario, setScenario] = useState(line.scenario);
  return (
    <div className="flex gap-2">
      <Select
        name="scenario"
        aria-label="Scenario"
        value={scenario}
        onChange={({ target }) => setScenario(target.value)}
        className="flex-1"
      >
        {[...Map.groupBy(scenarios, ({ group }) => group)].map(([group, own]) => (
          <optgroup key={group} label={group}>
            {own.map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
          </optgroup>
        ))}
      </Select>
      <Select name="outcome" aria-label="Outcome" required defaultValue={line.outcome ?? ""}>
        <option value="" disabled>
          Outcome…
        </option>
        {(["passed", "failed", "notTestable", "skipped"] as const).map((outcome) => (
          <option key={outcome} value={outcome}>
            {WORDS[outcome]}
          </option>
        ))}
      </Select>
      <Button look="ghost" aria-label="Remove this scenario" onClick={onRemove}>
        <X />
      </Button>
    </div>
  );
}

function firstLines(cell: CellAddress | undefined, correcting: Run | undefined): Line[] {
  const corrected = correcting?.results.filter(({ scenario }) => !scenario.includes(":")) ?? [];
  const essentials = essentialsOf(cell?.client ? "client" : "gateway", cell?.version ?? FIRST_MODERN_VERSION);
  return (corrected.length > 0 ? corrected : essentials.map((scenario) => ({ scenario }))).map((line, key) => ({
    ...line,
    key,
  }));
}

export function RecordForm({
  cell,
  correcting,
  close,
}: {
  cell?: CellAddress;
  correcting?: Run;
  close(): void;
}): ReactNode {
  const { params } = useView();
  const [lines, setLines] = useState(() => firstLines(cell, correcting));
  const write = useWrite(recordRun);

  async function record(entries: Entries): Promise<void> {
    const { text, data } = entries;
    const outcomes = data.getAll("outcome") as Outcome[];
    const body = {
      ...subjectIn(entries),
      results: outcomes.map((outcome, i) => ({ scenario: String(data.getAll("scenario")[i]), outcome })),
      note: text("note") || undefined,
      links: text("links").split(/\s+/).filter(Boolean),
      attachments: await Promise.all(filesIn(entries, "attachments").map(attachmentOf)),
      supersedes: correcting?.id,
      // A correction is no new test, so it must not make an old one fresh.
      testedAt: correcting?.testedAt,
    };
    write.mutate({ params, body }, { onSuccess: close });
  }

  return (
    <Form write={write} submit="Record" disabled={lines.length === 0} onSubmit={record}>
      <SubjectFields cell={cell} path={correcting?.path} />
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="mb-1 font-medium">Results</legend>
        {lines.map((line) => (
          <ResultLine key={line.key} line={line} onRemove={() => setLines(lines.filter((other) => other !== line))} />
        ))}
        <Button
          look="ghost"
          className="self-start"
          onClick={() => setLines([...lines, { key: (lines.at(-1)?.key ?? 0) + 1, scenario: "streaming" }])}
        >
          <Plus /> Add a scenario
        </Button>
      </fieldset>
      <Field label={correcting ? "What was wrong" : "Notes"}>
        <TextArea name="note" rows={2} maxLength={5000} required={!!correcting} />
      </Field>
      <Field label="Links" hint="One on each line.">
        <TextArea name="links" rows={1} placeholder="https://" />
      </Field>
      <Field
        label="Attachments"
        hint={`Up to ${MAX_ATTACHMENTS} of ${MAX_ATTACHMENT_BYTES / 2 ** 20} MB. They are kept for good, so leave secrets out.`}
      >
        <FileInput name="attachments" multiple />
      </Field>
    </Form>
  );
}
