import { serveJobs } from "../../base/worker-queue.ts";
import { shapeResult } from "../../bridge/shaping/shape.ts";

const take = serveJobs(shapeResult, (reply) => postMessage(reply));
onmessage = ({ data }): void => take(data);
