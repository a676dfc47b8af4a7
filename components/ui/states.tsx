import clsx from "clsx";
import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { isRefusal } from "@/lib/base/errors";
import { Button, buttonClass } from "./button";
import { Link } from "./link";

export function Empty({
  title,
  children,
  action,
}: {
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}): ReactNode {
  return (
    <div className="flex flex-col items-center gap-1 px-4 py-10 text-center">
      <p className="font-medium">{title}</p>
      {children && <p className="max-w-md text-muted">{children}</p>}
      {action && <div className="mt-3 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

const NOTICES = {
  info: { Icon: Info, box: "bg-raised/60", icon: "text-muted" },
  warn: { Icon: TriangleAlert, box: "border-warn/30 bg-warn/5", icon: "text-warn" },
  bad: { Icon: CircleAlert, box: "border-bad/30 bg-bad/5", icon: "text-bad" },
};

export function Notice({ tone = "info", children }: { tone?: keyof typeof NOTICES; children: ReactNode }): ReactNode {
  const { Icon, box, icon } = NOTICES[tone];
  return (
    <div role={tone === "bad" ? "alert" : undefined} className={clsx("flex gap-2 rounded-md border px-3 py-2", box)}>
      <Icon className={clsx("mt-0.5 size-3.5 shrink-0", icon)} />
      <div className="min-w-0 flex-1 break-words">{children}</div>
    </div>
  );
}

export const Failure = ({ error }: { error: Error | null | undefined }): ReactNode =>
  error && <Notice tone="bad">{error.message}</Notice>;

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; isPlaceholderData?: boolean; refetch(): unknown };
  /** Of the skeleton, so that nothing jumps when the data arrives. */
  height?: number;
  /** For where the answer to an earlier question would mislead while this one loads. */
  exact?: boolean;
  children: (data: Data) => ReactNode;
}

export function Loaded<Data>({ query, height = 120, exact, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined && !(exact && query.isPlaceholderData)) return children(query.data);
  if (isRefusal(query.error) && query.error.code === "notFound") {
    return (
      <Empty
        title="Not found"
        action={
          <Link href="/" className={buttonClass()}>
            Go to the dashboard
          </Link>
        }
      >
        {query.error.message}
      </Empty>
    );
  }
  if (query.error) {
    return (
      <Empty title="This could not be loaded" action={<Button onClick={() => query.refetch()}>Try again</Button>}>
        {query.error.message}
      </Empty>
    );
  }
  return (
    <div
      role="status"
      aria-label="Loading"
      style={{ height }}
      className="bg-raised/60 starting:opacity-0 transition-opacity delay-200"
    />
  );
}
