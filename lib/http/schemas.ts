import { z } from "zod";
import { contract } from "@/lib/base/contract";

export const getHealth = contract({
  method: "GET",
  path: "/api/health",
  summary: "Answers 200 once the server and its database are ready",
  permission: "public",
  response: z.object({ status: z.literal("ok") }),
});

export const getOpenApi = contract({
  method: "GET",
  path: "/api/v1/openapi.json",
  summary: "This document",
  permission: "read",
  response: z.looseObject({ openapi: z.string() }),
});
