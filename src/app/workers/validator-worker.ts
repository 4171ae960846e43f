// Loaded from its own URL, a worker is outside the page's `<meta>` CSP, so ajv may compile here.
import { serveJobs } from "../../base/worker-queue.ts";
import { runValidation } from "../../schema/validation-job.ts";

const take = serveJobs(runValidation, (reply) => postMessage(reply));
onmessage = ({ data }): void => take(data);
