import which from "which";

const HOW_TO_GET = {
  moto_server: "install moto from conda-forge, or `pip install 'moto[server]'`",
  "cfn-lint": "install it from conda-forge, or `pip install cfn-lint`",
  nginx: "`apt install nginx-light`, or `brew install nginx`",
  python3: "install Python 3.11 or later",
};

/** The path of a program that only `*.external.test.ts` may need. */
export function program(name) {
  const path = which.sync(name, { nothrow: true });
  if (!path) throw new Error(`This test needs ${name} on the PATH: ${HOW_TO_GET[name]}.`);
  return path;
}
