import { bundleOfChange } from "@/lib/exports/bundle";
import { exportChange } from "@/lib/exports/schemas";
import { route } from "@/lib/http/route";

export const GET = route(exportChange, ({ actor, params }) => bundleOfChange(actor, params.changeId));
