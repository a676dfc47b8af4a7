import { XMLParser, XMLValidator } from "fast-xml-parser";
import { messageOf } from "@/lib/base/errors";
import { type Json, list, object, text } from "@/lib/ingest/formats/values";
import type { Result } from "../schemas";
import type { Outcome } from "../vocabulary";
import { type Report, type TextFile, unreadable } from "./report";
import { readTime } from "./time";

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  parseTagValue: false,
  htmlEntities: true,
  maxNestedTags: 50,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

const childrenOf = (element: unknown, name: string): unknown[] => list(object(element)[name]);
const attribute = (element: unknown, name: string): string => String(object(element)[`@${name}`] ?? "");

const suitesIn = (element: unknown): unknown[] =>
  ["testsuites", "testsuite"].flatMap((name) => childrenOf(element, name)).flatMap((each) => [each, ...suitesIn(each)]);

function outcomeOf(test: unknown): [Outcome, reason: unknown] {
  const [failure] = [...childrenOf(test, "failure"), ...childrenOf(test, "error")];
  const [skipped] = childrenOf(test, "skipped");
  const status = `${attribute(test, "status")} ${attribute(test, "result")}`;
  if (failure !== undefined || /fail|error/i.test(status)) return ["failed", failure];
  return [
    skipped !== undefined || /skip|notrun|disabled|ignored|suppressed/i.test(status) ? "skipped" : "passed",
    skipped,
  ];
}

/** A test names its scenarios by a `scenario` property, in square brackets, or by being called like one. */
function scenariosOf(test: unknown, known: Set<string>, path: string): string[] {
  const name = attribute(test, "name");
  const declared = childrenOf(test, "properties")
    .flatMap((properties) => childrenOf(properties, "property"))
    .filter((property) => attribute(property, "name") === "scenario")
    .map((property) => attribute(property, "value"));
  const stranger = declared.find((id) => !known.has(id));
  if (stranger !== undefined) throw unreadable(path, `there is no scenario ${text(stranger)}.`);
  const bracketed = Array.from(name.matchAll(/\[([\w-]{2,60})\]/g), ([, id = ""]) => id);
  const implied = [name.replace(/^test_/, ""), ...bracketed].map((id) => id.toLowerCase().replaceAll("_", "-"));
  const ids = [...declared, ...implied.filter((id) => known.has(id))];
  return ids.length > 0 ? ids : [`junit:${text(`${attribute(test, "classname")} ${name}`, 280) ?? "unnamed"}`];
}

function documentIn({ path, text: content }: TextFile): Json {
  if (/<!ENTITY/.test(content)) throw unreadable(path, "it declares entities, which no JUnit report does.");
  const validity = XMLValidator.validate(content.trimStart());
  if (validity !== true)
    throw unreadable(path, `it is not valid XML, on line ${validity.err.line}. ${validity.err.msg}`);
  try {
    return parser.parse(content);
  } catch (error) {
    throw unreadable(path, `${messageOf(error)}.`);
  }
}

/** Only names, outcomes and failure messages are read. Output and stack traces may hold secrets. */
export function readJunit(files: TextFile[], known: Set<string>): Report {
  const report: Report = { results: [], times: [] };
  for (const file of files) {
    const suites = suitesIn(documentIn(file));
    if (suites.length === 0) throw unreadable(file.path, "it is XML, but has no testsuite as a JUnit report does.");
    for (const suite of suites) {
      const time = readTime(attribute(suite, "timestamp"));
      if (typeof time === "number") report.times.push(time);
      for (const test of childrenOf(suite, "testcase")) {
        const [outcome, reason] = outcomeOf(test);
        const said = [attribute(test, "name"), attribute(reason, "message")].filter(Boolean).join(": ");
        const result: Omit<Result, "scenario"> = { outcome, detail: `${text(said, 300) ?? ""}.` };
        for (const scenario of scenariosOf(test, known, file.path)) report.results.push({ ...result, scenario });
      }
    }
  }
  return report;
}
