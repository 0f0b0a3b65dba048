import { runBatch } from "../../../src/batch/job/run-batch.ts";
import { fixedBackend, JOB } from "./fixed-backend.ts";

const [input, out] = process.argv.slice(2);
await runBatch({ ...JOB, input, out }, fixedBackend());
