import { undeclare } from "@/lib/clients/declarations";
import { removeDeclaration } from "@/lib/clients/schemas";
import { route } from "@/lib/http/route";

export const DELETE = route(removeDeclaration, ({ actor, params }) => undeclare(actor, params.declarationId));
