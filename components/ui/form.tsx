import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId } from "react";
import { Button, type Look } from "./button";
import { Failure } from "./states";

const CONTROL = "min-w-0 rounded-md border bg-surface px-2.5 placeholder:text-muted";

export const Input = ({ className, ...props }: ComponentProps<"input">): ReactNode => (
  <input className={clsx(CONTROL, "h-8", className)} {...props} />
);

export const FileInput = (props: ComponentProps<"input">): ReactNode => (
  <Input type="file" className="py-1.5 file:mr-3 file:font-medium file:text-accent" {...props} />
);

export const Select = ({ className, ...props }: ComponentProps<"select">): ReactNode => (
  <select className={clsx(CONTROL, "h-8 px-1.5", className)} {...props} />
);

/** Options from values and their titles. */
export const Options = ({ titles }: { titles: Record<string, string> }): ReactNode =>
  Object.entries(titles).map(([value, title]) => (
    <option key={value} value={value}>
      {title}
    </option>
  ));

export const TextArea = ({ className, ...props }: ComponentProps<"textarea">): ReactNode => (
  <textarea rows={3} className={clsx(CONTROL, "py-1.5", className)} {...props} />
);

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-1">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children */}
      <label className="flex flex-col gap-1">
        <span className="font-medium">{label}</span>
        {children}
      </label>
      {hint && <p className="text-muted text-xs">{hint}</p>}
    </div>
  );
}

export function Check({ children, ...props }: ComponentProps<"input">): ReactNode {
  return (
    <label className="flex min-h-6 items-start gap-2">
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 accent-accent" {...props} />
      <span>{children}</span>
    </label>
  );
}

export interface Entries {
  /** Trimmed, and empty if the field is missing. */
  text(name: string): string;
  has(name: string): boolean;
  data: FormData;
}

/** An input with nothing chosen still sends one file, without a name. */
export const filesIn = ({ data }: Entries, name: string): File[] =>
  (data.getAll(name) as File[]).filter((file) => file.name);

export interface WriteState {
  isPending: boolean;
  error: Error | null;
}

interface FormProps {
  /** The form waits for it, and shows what it throws. */
  onSubmit(entries: Entries): unknown;
  /** Of a write that `onSubmit` starts and does not wait for. */
  write?: WriteState;
  submit: string;
  look?: Look;
  disabled?: boolean;
  children?: ReactNode;
}

export function Form({ onSubmit, write, submit, look = "primary", disabled, children }: FormProps): ReactNode {
  const submission = useMutation({ mutationFn: async (entries: Entries) => onSubmit(entries) });
  const isPending = submission.isPending || write?.isPending;
  return (
    // POST, so that a form sent before its script has loaded puts no password in the URL.
    <form
      method="post"
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        // React would also hand it to the form behind a dialog.
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        submission.mutate({ data, text: (name) => String(data.get(name) ?? "").trim(), has: (name) => data.has(name) });
      }}
    >
      {children}
      <Failure error={submission.error ?? write?.error} />
      <Button type="submit" look={look} disabled={disabled || isPending} className="mt-1 self-end">
        {isPending ? "Working…" : submit}
      </Button>
    </form>
  );
}

interface SegmentedProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly (readonly [value: Value, title: ReactNode])[];
  onChange(value: Value): unknown;
}

export function Segmented<Value extends string>({ label, value, options, onChange }: SegmentedProps<Value>): ReactNode {
  const name = useId();
  return (
    <fieldset aria-label={label} className="flex min-w-0 flex-wrap rounded-md bg-raised p-0.5">
      {options.map(([option, title]) => (
        <label
          key={option}
          className="relative flex h-7 items-center gap-1.5 rounded px-2.5 font-medium text-muted has-checked:bg-surface has-checked:text-ink has-checked:shadow-sm has-focus-visible:outline-2"
        >
          <input
            type="radio"
            name={name}
            checked={option === value}
            onChange={() => onChange(option)}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
          />
          {title}
        </label>
      ))}
    </fieldset>
  );
}
