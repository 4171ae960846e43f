// The entry of the core's workers in Node. It is bundled as job-worker.js, beside whatever uses platform.ts.
import { parentPort, workerData } from "node:worker_threads";
import type { WorkerName } from "../base/platform.ts";
import { serveJobs } from "../base/worker-queue.ts";
import { shapeResult } from "../bridge/shaping/shape.ts";
import { runValidation } from "../schema/validation-job.ts";

const WORK: Record<WorkerName, (job: never) => unknown> = { validator: runValidation, shaping: shapeResult };

const take = serveJobs(WORK[workerData as WorkerName], (reply) => parentPort?.postMessage(reply));
parentPort?.on("message", (job) => take(job as never));
