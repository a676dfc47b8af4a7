import { expect, test } from "vitest";
import { readDeclarationsCsv } from "./declarations";

const CLIENTS = [
  { name: "Year, end", caller: "svc-close", owner: "Finance", sdk: "Python 1.28", cadence: "yearly" },
  { name: "audit-job" },
];

test.each([
  'name,caller,owner,SDK,how often\n"Year, end",svc-close,Finance,Python 1.28,yearly\naudit-job\n',
  '\uFEFFsep=;\r\nClients;;;;\r\n;;;;\r\nHow Often;SDK; Owner ;CALLER;"Name"\r\nyearly;Python 1.28;Finance;svc-close;Year, end\r\n;;;;\r\n;;;;audit-job\r\n',
  "Name\n\nclient_name\tcaller\towner\tsdk\thow_often\tnotes\nYear, end\tsvc-close\tFinance\tPython 1.28\tyearly\tx\naudit-job\n",
  '```csv\nname,caller,owner,SDK,how often\n"Year, end",svc-close,Finance,Python 1.28,yearly\naudit-job\n```\n',
])("reads a file as people save it: %#", (text) => {
  expect(readDeclarationsCsv(text)).toEqual(CLIENTS);
});

test.each([
  ["owner,sdk\nFinance,Go\n", /No header row was found. The columns are: name/],
  ["name,owner\na,Finance\n,Sales\n", /Line 3, name: is empty/],
  ["name,owner\nYear, end,Finance\n", /Line 2 has more cells/],
  ['name,owner\n"open,Finance\n', /not valid CSV/],
])("names the cause for %j", (text, message) => {
  expect(() => readDeclarationsCsv(text)).toThrow(message);
});
