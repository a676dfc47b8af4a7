import * as fc from "fast-check";
import { afterAll } from "vitest";
import { closePool } from "@/lib/base/sql";

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });
afterAll(closePool);
