import { serveJobs } from "../../base/worker-queue.ts";
import { shapeResult } from "./shape.ts";

serveJobs(shapeResult);
