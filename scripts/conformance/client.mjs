// The command that the suite runs for a scenario. It hands the job to the browser that main.ts keeps open.
const { GANGWAY_DRIVER_URL, MCP_CONFORMANCE_SCENARIO, MCP_CONFORMANCE_CONTEXT = "{}" } = process.env;
const job = { scenario: MCP_CONFORMANCE_SCENARIO, url: process.argv[2], context: JSON.parse(MCP_CONFORMANCE_CONTEXT) };
const response = await fetch(GANGWAY_DRIVER_URL, { method: "POST", body: JSON.stringify(job) });
console.log(await response.text());
process.exitCode = response.ok ? 0 : 1;
