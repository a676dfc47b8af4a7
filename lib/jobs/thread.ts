import { runWorker } from "./worker";

// The server ends this thread when it stops. Each job is a transaction, so that may happen at any moment.
await runWorker(new AbortController().signal);
