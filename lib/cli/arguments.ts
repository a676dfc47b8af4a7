import { type Command, InvalidArgumentError } from "commander";
import { GATEWAY_ID } from "@/lib/gateways/id";

export function gatewayId(value: string): string {
  if (!GATEWAY_ID.test(value)) throw new InvalidArgumentError("Give the gateway's id, such as shop-gw-a1b2c3d4e5.");
  return value;
}

export const onGateway = (command: Command): Command =>
  command
    .argument("[gateway]", "needed only if there are several", gatewayId)
    .option("--json", "print the result as JSON");

export function number(value: string): number {
  if (value.trim() === "" || !(Number(value) >= 0)) throw new InvalidArgumentError("Give a number.");
  return Number(value);
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
export const commaSeparated = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(/[\s,]+/).filter(Boolean),
];
