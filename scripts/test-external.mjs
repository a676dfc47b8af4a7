// The tests that need moto, nginx, cfn-lint or Python. Arguments choose among them, as for Vitest.
import { bundle, run } from "./prepare.mjs";

await bundle();
process.env.EXTERNAL_TESTS = "true";
run(["vitest run", ...process.argv.slice(2)].join(" "));
