import { instructionsFor } from "@/lib/changes/instructions";
import { getInstructions } from "@/lib/changes/schemas";
import { route } from "@/lib/http/route";

export const GET = route(getInstructions, ({ params }) => instructionsFor(params.changeId));
