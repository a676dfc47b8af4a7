/** What Erawatch's own gateway probe calls itself, in `clientInfo.name` and as the product in its User-Agent. */
export const PROBE_NAME = "erawatch-probe";
