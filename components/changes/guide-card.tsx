import clsx from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { useView } from "@/components/gateways/gateway-context";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/states";
import { getGuide } from "@/lib/changes/schemas";

export function GuideCard(): ReactNode {
  const { params, href } = useView();
  return (
    <Card title="Migration guide" flush>
      <Loaded query={useRead(getGuide, { params })} height={130}>
        {({ stages }) => {
          const current = stages.find(({ isDone }) => !isDone);
          return (
            <ol className="grid gap-px border-t bg-line sm:grid-cols-3 xl:grid-cols-6">
              {stages.map((stage, i) => (
                <li
                  key={stage.title}
                  aria-current={stage === current ? "step" : undefined}
                  className={clsx(
                    "flex flex-col gap-1.5 bg-surface p-4",
                    stage === current && "shadow-[inset_0_2px_var(--accent)]",
                  )}
                >
                  <p className="flex items-center gap-2 font-medium">
                    <span
                      className={clsx(
                        "grid size-5 place-items-center rounded-full text-xs",
                        stage.isDone
                          ? "bg-good/10 text-good"
                          : stage === current
                            ? "bg-accent text-on-accent"
                            : "bg-raised text-muted",
                      )}
                    >
                      {stage.isDone ? <Check aria-label="Done" className="size-3" /> : i + 1}
                    </span>
                    {stage.title}
                  </p>
                  <p className={clsx("text-xs leading-snug", stage !== current && "text-muted")}>{stage.text}</p>
                  {stage === current && (
                    <Link href={href(stage.path, stage.params)} className="link mt-auto w-fit py-1 text-xs">
                      Take this step
                    </Link>
                  )}
                </li>
              ))}
            </ol>
          );
        }}
      </Loaded>
    </Card>
  );
}
