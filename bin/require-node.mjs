// npm only warns about `engines`, and an older Node would fail later with no hint of the cause.
if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(`Erawatch needs Node 26 or later, and this is ${process.versions.node}.`);
  process.exit(3);
}
