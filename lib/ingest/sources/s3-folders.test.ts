import { expect, test } from "vitest";
import { mayMatter } from "./s3-folders";

const range = { from: Date.parse("2026-12-31T22:00Z"), to: Date.parse("2027-01-01T03:00Z") };

test.each([
  ["AWSLogs/1/CloudTrail/eu-west-1/2026/", true],
  ["AWSLogs/1/CloudTrail/eu-west-1/2026/11/", false],
  ["AWSLogs/1/CloudTrail/eu-west-1/2026/12/31/a.json.gz", true],
  ["AWSLogs/1/CloudTrail/eu-west-1/2027/01/02/", false],
  ["AWSLogs/1/CloudTrail/us-east-1/", false],
  ["AWSLogs/1/CloudTrail-Digest/", false],
  ["AWSLogs/1/WAFLogs/eu-west-1/acl/2027/01/01/00/05/a.log.gz", true],
  ["year=2025/", false],
  ["year=2027/month=01/day=01/hour=00/", true],
  ["projects/2024/logs/", true],
  ["projects/2024/logs/2026/12/30/", false],
])("%s may matter: %s", (path, expected) => {
  expect(mayMatter(path, "eu-west-1", range)).toBe(expected);
});
