"use client";

import { useQueryClient } from "@tanstack/react-query";
import clsx from "clsx";
import { CircleAlert, CircleCheck, FileText, Upload } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useMay } from "@/components/shell/viewer";
import { buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { useClock } from "@/components/ui/clock";
import { Field, Input } from "@/components/ui/form";
import { Notice } from "@/components/ui/states";
import { Mono } from "@/components/ui/text";
import { messageOf } from "@/lib/base/errors";
import { iso } from "@/lib/base/time";
import type { Receipt } from "@/lib/ingest/receipt";
import { ReceiptDetails } from "./receipt";
import { uploadFile } from "./upload-file";

interface Transfer {
  id: number;
  name: string;
  progress: number;
  receipt?: Receipt;
  failure?: string;
}

function TransferRow({ transfer: { name, progress, receipt, failure } }: { transfer: Transfer }): ReactNode {
  const hasTrouble = failure !== undefined || (receipt?.rejected ?? 0) > 0;
  const Icon = hasTrouble ? CircleAlert : receipt ? CircleCheck : FileText;
  return (
    <li className="grid grid-cols-[1rem_minmax(0,14rem)_minmax(0,1fr)] gap-3 border-t py-2.5 last:pb-0">
      <Icon className={clsx("mt-0.5 size-4", hasTrouble ? "text-bad" : receipt ? "text-good" : "text-muted")} />
      <span className="truncate font-medium">{name}</span>
      {receipt && <ReceiptDetails receipt={receipt} />}
      {failure && <p>{failure}</p>}
      {!receipt && !failure && (
        <p className="flex items-center gap-3 text-muted">
          <progress aria-label={`Upload of ${name}`} value={progress} className="h-2 w-48 accent-accent" />
          {progress === 1 ? "Working out the figures…" : progress > 0 ? `${Math.floor(progress * 100)}%` : "Waiting"}
        </p>
      )}
    </li>
  );
}

/** @param gateway For records that name none. Without it, the user is asked. */
export function Uploader({ gateway }: { gateway?: string }): ReactNode {
  const queries = useQueryClient();
  const clock = useClock();
  const [transfers, setTransfers] = useState<Transfer[]>([]);
  const [isOver, setOver] = useState(false);
  const [typedGateway, setTypedGateway] = useState("");
  const [covers, setCovers] = useState<{ coversFrom?: string; coversTo?: string }>({});
  const queue = useRef({ done: Promise.resolve(), nextId: 0 }).current;
  if (!useMay("ingest")) return <Notice>Uploading logs takes the operator role. An admin can give it to you.</Notice>;

  function send(files: FileList | null): void {
    for (const file of files ?? []) {
      const id = queue.nextId++;
      const update = (changes: Partial<Transfer>): void =>
        setTransfers((all) => all.map((each) => (each.id === id ? { ...each, ...changes } : each)));
      setTransfers((all) => [...all, { id, name: file.name, progress: 0 }]);
      queue.done = queue.done.then(async () => {
        await uploadFile(file, { gateway: gateway ?? (typedGateway.trim() || undefined), ...covers }, (progress) =>
          update({ progress }),
        ).then(
          (receipt) => update({ receipt }),
          (error: unknown) => update({ failure: messageOf(error) }),
        );
        void queries.invalidateQueries();
      });
    }
  }

  const asksForGateway =
    gateway === undefined &&
    transfers.some(({ receipt }) => receipt?.problems.some(({ reason }) => reason.includes("names no gateway")));
  return (
    <Card
      title="Upload logs"
      hint="Bodies, arguments and tokens are read and dropped, never stored. Repeats do no harm"
    >
      <label
        className={clsx(
          "flex cursor-pointer flex-col items-center gap-2 rounded-lg border border-dashed px-4 py-7 text-center has-focus-visible:outline-2",
          isOver ? "border-accent bg-accent/5" : "border-muted/40 bg-page/60",
        )}
        onDragOver={(event) => {
          event.preventDefault();
          setOver(true);
        }}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => {
          event.preventDefault();
          setOver(false);
          send(event.dataTransfer.files);
        }}
      >
        <Upload className="size-5 text-muted" />
        <span className="font-medium">Drop log files here</span>
        <span className="max-w-xl text-muted">
          Application logs, spans, CloudTrail, WAF or access logs, just as they were exported: JSON, text or CSV,
          gzipped or not.
        </span>
        <span className={buttonClass()}>Choose files</span>
        <input
          type="file"
          multiple
          className="sr-only"
          onChange={({ target }) => {
            send(target.files);
            target.value = "";
          }}
        />
      </label>
      <p className="mt-3 text-muted text-xs">
        For folders and very large exports, run <Mono>npx erawatch ingest ./exported-logs</Mono>. The commands that
        export each kind are in <Mono>docs/aws-logs.md</Mono>.
      </p>
      <details className="mt-1 text-xs">
        <summary className="w-fit py-1 text-muted">Declare the range that the next files cover</summary>
        <p className="mb-2 text-muted">
          If they are all the logs of a range, quiet stretches in it are no gaps. This does not hold for WAF logs or
          empty files, or if a record is rejected.
        </p>
        <div className="flex max-w-md gap-3">
          {(["coversFrom", "coversTo"] as const).map((end) => (
            <Field key={end} label={`${end === "coversFrom" ? "From" : "To"} (${clock.zoneAt(Date.now())})`}>
              <Input
                type="datetime-local"
                onChange={({ target }) =>
                  setCovers({ ...covers, [end]: target.value ? iso(clock.parse(target.value)) : undefined })
                }
              />
            </Field>
          ))}
        </div>
      </details>
      {asksForGateway && (
        <p className="mt-3 flex flex-wrap items-center gap-3">
          Some records name no gateway. Give its id, and add the file again:
          <Input
            aria-label="Gateway id"
            value={typedGateway}
            onChange={({ target }) => setTypedGateway(target.value)}
          />
        </p>
      )}
      <ul aria-live="polite" aria-label="Receipts" className={clsx(transfers.length > 0 && "mt-3")}>
        {transfers.map((transfer) => (
          <TransferRow key={transfer.id} transfer={transfer} />
        ))}
      </ul>
    </Card>
  );
}
