// npm runs this for `npm pack` and for an install from git, which need a build, and for an install in a checkout, which does not.
import { build } from "./prepare.mjs";

const { npm_command, npm_config_global, INIT_CWD = "" } = process.env;
const isInCheckout = INIT_CWD.startsWith(process.cwd()) && npm_config_global !== "true";
if (["pack", "publish"].includes(npm_command) || !isInCheckout) await build();
