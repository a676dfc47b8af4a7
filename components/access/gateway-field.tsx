import type { ReactNode } from "react";
import { useRead } from "@/components/api/hooks";
import { Field, Select } from "@/components/ui/form";
import { listGateways } from "@/lib/traffic/schemas";

/** Submits `gatewayId`, which is empty for all gateways. */
export function GatewayField({ label }: { label: string }): ReactNode {
  const gateways = useRead(listGateways, {}).data?.gateways ?? [];
  return (
    <Field label={label}>
      <Select name="gatewayId">
        <option value="">All gateways</option>
        {gateways.map(({ id }) => (
          <option key={id}>{id}</option>
        ))}
      </Select>
    </Field>
  );
}
