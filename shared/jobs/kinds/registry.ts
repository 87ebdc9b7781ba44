// Every kind of job, under the name that callers give as `operation`. A released one stays for good.
export { analyze } from "./analyze.ts";
export { command } from "./command.ts";
export { equivalence } from "./equivalence.ts";
export { prove } from "./prove.ts";
export { simulate } from "./simulate.ts";
export { synthesize } from "./synthesize.ts";
