import { metrics } from "@/lib/alerts/metrics";
import { getMetrics } from "@/lib/alerts/schemas";
import { route } from "@/lib/http/route";

export const GET = route(getMetrics, metrics);
